/* document.h: loading YAML with libyaml, within stated limits. */
#pragma once
#include "suite/node.h"

#define NS_MAX_FILE_SIZE (16 << 20)
#define NS_MAX_NESTING 32
#define NS_MAX_NODES 2000000 /* counting an alias as all that it stands for */
#define NS_BYTES_PER_NODE 64 /* long text counts as several */

/* name is what errors call the file. An empty file is an empty map. */
NsDocument *ns_document_parse(const char *name, const char *bytes, gsize length, GError **error);
NsDocument *ns_document_load(const char *path, GError **error);
NsDocument *ns_document_load_resource(const char *path, GError **error); /* util/resource.h */

void ns_document_free(NsDocument *document); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsDocument, ns_document_free)

const NsNode *ns_document_root(const NsDocument *document);

/* Returns "name:line:column: message", then the line and a caret. The caller frees it. */
char *ns_document_describe(const NsDocument *document, guint line, guint column, const char *message);

/* Returns the file as UTF-8 text without the credentials in its URLs. The caller frees it. */
char *ns_document_redacted(const NsDocument *document);

/* For trees derived from this one: both results belong to the document. A new node has the kind and place of
 * `like`, and room for count keys and values. */
NsNode *ns_document_new_node(NsDocument *document, const NsNode *like, guint count);
const char *ns_document_keep_text(NsDocument *document, const char *text);
