#include "suite/document.h"

#include "util/error.h"
#include "util/file.h"
#include "util/json.h"
#include "util/resource.h"
#include "util/text.h"

#include <string.h>
#include <yaml.h>

enum { MAX_QUOTED_LINE = 200 };

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_parser_t, yaml_parser_delete)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_event_t, yaml_event_delete)

struct NsDocument {
    char *name;
    GString *source;
    GStringChunk *texts;
    GPtrArray *nodes;
    const NsNode *root;
};

/* A subtree, and what it would come to with its aliases written out. */
typedef struct {
    const NsNode *node;
    guint64 weight;
    guint height;
} Tree;

typedef struct {
    NsDocument *document;
    yaml_parser_t *parser;
    GHashTable *anchors; /* name -> Tree */
    guint64 weight;
} Loader;

NsNode *ns_document_new_node(NsDocument *document, const NsNode *like, guint count)
{
    const guint slots = like->kind == NS_NODE_MAP ? 2 * count : count;
    NsNode *node = g_malloc0(sizeof *node + slots * sizeof(NsNode *));

    *node = *like;
    node->count = count;
    node->values = (const NsNode **)(node + 1);
    node->keys = like->kind == NS_NODE_MAP ? node->values + count : NULL;
    g_ptr_array_add(document->nodes, node);
    return node;
}

const char *ns_document_keep_text(NsDocument *document, const char *text)
{
    return g_string_chunk_insert(document->texts, text);
}

/* Returns the line without its ending, or NULL if the file is not UTF-8 or has no such line. */
static char *source_line(const NsDocument *document, guint line)
{
    const char *at = document->source->str;

    if (!g_utf8_validate(at, (gssize)document->source->len, NULL))
        return NULL;
    if (g_str_has_prefix(at, "\ufeff"))
        at += strlen("\ufeff");
    for (; line > 1 && *at; line--) {
        at += strcspn(at, "\r\n");
        at += g_str_has_prefix(at, "\r\n") ? 2 : *at != '\0';
    }
    return *at ? g_strndup(at, strcspn(at, "\r\n")) : NULL;
}

char *ns_document_describe(const NsDocument *document, guint line, guint column, const char *message)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *source = source_line(document, line);

    g_string_printf(text, "%s:%u:%u: %s", document->name, line, column, message);
    if (source && strlen(source) <= MAX_QUOTED_LINE)
        g_string_append_printf(text, "\n    %s\n    %*s", g_strdelimit(source, "\t", ' '), (int)column, "^");
    return ns_text_redact(text->str);
}

static gboolean fail_syntax(const Loader *loader, GError **error)
{
    const yaml_parser_t *parser = loader->parser;
    NsNode place = {.document = loader->document,
                    .line = parser->problem_mark.line + 1,
                    .column = parser->problem_mark.column + 1};

    if (parser->error == YAML_READER_ERROR) {
        const GString *source = loader->document->source;

        for (size_t i = 0; i < MIN(parser->problem_offset, source->len); i++) {
            place.line += source->str[i] == '\n';
            place.column = source->str[i] == '\n' ? 1 : place.column + 1;
        }
        return ns_node_fail(&place, error, "%s; save the file as UTF-8 text", parser->problem);
    }

    g_autofree char *line = source_line(loader->document, place.line);
    g_autofree char *context = parser->context ? g_strdup_printf(" (%s from line %zu)", parser->context,
                                                                 parser->context_mark.line + 1)
                                               : g_strdup("");
    const char *hint = "";
    if (line && strchr(line, '\t'))
        hint = "; indent with spaces, not tabs";
    else if (strstr(loader->document->source->str, ":\u00a0"))
        hint = "; the file has a no-break space after a colon, where YAML needs a plain one";
    else if (line && g_str_has_prefix(line, "```"))
        hint = "; remove the Markdown fence";
    else if (line && strstr(line, "${"))
        hint = "; inside [...] or {...}, write $name, or quote \"${name}\"";
    else if (strstr(parser->problem, "escape"))
        hint = "; put a regex in 'single quotes'";
    return ns_node_fail(&place, error, "not valid YAML: %s%s%s", parser->problem, context, hint);
}

static gboolean next_event(const Loader *loader, yaml_event_t *event, GError **error)
{
    yaml_event_delete(event);
    return yaml_parser_parse(loader->parser, event) || fail_syntax(loader, error);
}

static NsNode place_of(const Loader *loader, const yaml_event_t *event, NsNodeKind kind)
{
    return (NsNode){.kind = kind,
                    .document = loader->document,
                    .line = event->start_mark.line + 1,
                    .column = event->start_mark.column + 1};
}

static gboolean is_merge_key(const NsNode *key)
{
    return strcmp(key->text, "<<") == 0;
}

/* Appends to pairs the keys and values of the merged maps that are not among `seen` yet. */
static gboolean merge(const NsNode *sources, GHashTable *seen, GPtrArray *pairs, GError **error)
{
    for (guint i = 0; i < ns_node_items(sources); i++) {
        const NsNode *source = ns_node_item(sources, i);

        if (source->kind != NS_NODE_MAP)
            return ns_node_fail(source, error, "'<<' takes a map or a list of maps, such as *common");
        for (guint k = 0; k < source->count; k++) {
            if (!g_hash_table_add(seen, (gpointer)(guintptr)source->keys[k]->text))
                continue;
            g_ptr_array_add(pairs, (gpointer)(guintptr)source->keys[k]);
            g_ptr_array_add(pairs, (gpointer)(guintptr)source->values[k]);
        }
    }
    return TRUE;
}

/* pairs holds keys and values in turn. */
static const NsNode *make_map(NsDocument *document, const NsNode *place, GPtrArray *pairs, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    const NsNode *merged = NULL;

    for (guint i = 0; i < pairs->len; i += 2) {
        const NsNode *key = pairs->pdata[i];

        if (key->kind != NS_NODE_SCALAR) {
            ns_node_fail(key, error, "a key must be a single word");
            return NULL;
        }
        if (!g_hash_table_add(seen, (gpointer)(guintptr)key->text)) {
            ns_node_fail(key, error, "'%s' is given twice; remove one", key->text);
            return NULL;
        }
        if (is_merge_key(key))
            merged = pairs->pdata[i + 1];
    }
    if (!merge(merged, seen, pairs, error))
        return NULL;

    NsNode *map = ns_document_new_node(document, place, pairs->len / 2 - (merged != NULL));
    for (guint i = 0, next = 0; i < pairs->len; i += 2) {
        if (is_merge_key(pairs->pdata[i]))
            continue;
        map->keys[next] = pairs->pdata[i];
        map->values[next++] = pairs->pdata[i + 1];
    }
    return map;
}

static gboolean load_tree(Loader *loader, const yaml_event_t *event, guint depth, Tree *tree, GError **error);

static gboolean load_collection(Loader *loader, const NsNode *place, guint depth, Tree *tree, GError **error)
{
    g_autoptr(GPtrArray) children = g_ptr_array_new();
    g_auto(yaml_event_t) event = {0};

    for (;;) {
        Tree child = {0};

        if (!next_event(loader, &event, error))
            return FALSE;
        if (event.type == YAML_MAPPING_END_EVENT || event.type == YAML_SEQUENCE_END_EVENT)
            break;
        if (!load_tree(loader, &event, depth + 1, &child, error))
            return FALSE;
        g_ptr_array_add(children, (gpointer)(guintptr)child.node);
        tree->weight += child.weight;
        tree->height = MAX(tree->height, child.height + 1);
    }
    if (place->kind == NS_NODE_MAP) {
        tree->node = make_map(loader->document, place, children, error);
        return tree->node != NULL;
    }

    NsNode *list = ns_document_new_node(loader->document, place, children->len);
    for (guint i = 0; i < children->len; i++)
        list->values[i] = children->pdata[i];
    tree->node = list;
    return TRUE;
}

static gboolean load_scalar(const Loader *loader, const yaml_event_t *event, Tree *tree, GError **error)
{
    const char *text = (const char *)event->data.scalar.value;
    const NsNode place = place_of(loader, event, NS_NODE_SCALAR);
    NsNode *node = ns_document_new_node(loader->document, &place, 0);

    node->text = ns_document_keep_text(loader->document, text);
    tree->node = node;
    tree->weight += event->data.scalar.length / NS_BYTES_PER_NODE;
    return strlen(text) == event->data.scalar.length || ns_node_fail(node, error, "text cannot hold a NUL");
}

static gboolean within_limits(Loader *loader, const NsNode *place, guint64 weight, guint depth,
                              GError **error)
{
    loader->weight += weight;
    if (depth > NS_MAX_NESTING)
        return ns_node_fail(place, error, "nested deeper than the limit of %d levels", NS_MAX_NESTING);
    return loader->weight <= NS_MAX_NODES ||
           ns_node_fail(place, error, "with its aliases expanded, the file passes the limit of %d values",
                        NS_MAX_NODES);
}

static gboolean load_tree(Loader *loader, const yaml_event_t *event, guint depth, Tree *tree, GError **error)
{
    const gboolean is_map = event->type == YAML_MAPPING_START_EVENT;
    const NsNode place = place_of(loader, event, is_map ? NS_NODE_MAP : NS_NODE_LIST);
    const yaml_char_t *anchor = NULL;

    *tree = (Tree){.weight = 1};
    if (event->type == YAML_ALIAS_EVENT) {
        const char *name = (const char *)event->data.alias.anchor;
        const Tree *named = g_hash_table_lookup(loader->anchors, name);

        if (!named)
            return ns_node_fail(&place, error, "*%s has no anchor; put &%s on a value above it", name, name);
        *tree = *named;
        return within_limits(loader, &place, tree->weight, depth + tree->height, error);
    }
    if (event->type == YAML_SCALAR_EVENT) {
        anchor = event->data.scalar.anchor;
        if (!load_scalar(loader, event, tree, error) ||
            !within_limits(loader, &place, tree->weight, depth, error))
            return FALSE;
    } else {
        anchor = is_map ? event->data.mapping_start.anchor : event->data.sequence_start.anchor;
        if (!within_limits(loader, &place, 1, depth, error) ||
            !load_collection(loader, &place, depth, tree, error))
            return FALSE;
    }
    if (anchor) {
        Tree *named = g_new(Tree, 1);

        *named = *tree;
        g_hash_table_insert(loader->anchors, g_strdup((const char *)anchor), named);
    }
    return TRUE;
}

static gboolean load_stream(Loader *loader, GError **error)
{
    NsDocument *document = loader->document;
    g_auto(yaml_event_t) event = {0};

    while (event.type != YAML_STREAM_END_EVENT) {
        const gboolean at_root = event.type == YAML_DOCUMENT_START_EVENT;
        Tree tree = {0};

        if (!next_event(loader, &event, error) || (at_root && !load_tree(loader, &event, 0, &tree, error)))
            return FALSE;
        if (!tree.node || ns_node_is_blank(tree.node))
            continue;
        if (document->root)
            return ns_node_fail(tree.node, error,
                                "a second YAML document starts here; remove the '---' above");
        document->root = tree.node;
    }
    if (!document->root) {
        const NsNode empty = {.kind = NS_NODE_MAP, .document = document, .line = 1, .column = 1};

        document->root = ns_document_new_node(document, &empty, 0);
    }
    return TRUE;
}

NsDocument *ns_document_parse(const char *name, const char *bytes, gsize length, GError **error)
{
    g_autoptr(NsDocument) document = g_new0(NsDocument, 1);
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(yaml_parser_t) parser = {0};

    document->name = g_strdup(name);
    document->source = g_string_new_len(bytes, (gssize)length);
    document->texts = g_string_chunk_new(4096);
    document->nodes = g_ptr_array_new_with_free_func(g_free);
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)document->source->str, length);

    Loader loader = {.document = document, .parser = &parser, .anchors = anchors};
    return load_stream(&loader, error) ? g_steal_pointer(&document) : NULL;
}

NsDocument *ns_document_load(const char *path, GError **error)
{
    g_autoptr(GString) bytes = ns_file_read(path, NS_MAX_FILE_SIZE, error);

    if (!bytes && error)
        (*error)->code = NS_ERROR_INPUT;
    return bytes ? ns_document_parse(path, bytes->str, bytes->len, error) : NULL;
}

NsDocument *ns_document_load_resource(const char *path, GError **error)
{
    const NsResource *resource = ns_resource_find(path);

    if (!resource) {
        ns_fail(error, NS_ERROR_INPUT, "netsuite ships no file %s", path);
        return NULL;
    }
    return ns_document_parse(path, resource->data, resource->size, error);
}

void ns_document_free(NsDocument *document)
{
    if (!document)
        return;
    g_free(document->name);
    g_string_free(document->source, TRUE);
    g_string_chunk_free(document->texts);
    g_ptr_array_unref(document->nodes);
    g_free(document);
}

const NsNode *ns_document_root(const NsDocument *document)
{
    return document->root;
}

static json_t *node_as_json(const NsNode *node)
{
    if (node->kind == NS_NODE_SCALAR)
        return json_string(node->text);

    json_t *collection = node->keys ? json_object() : json_array();
    for (guint i = 0; i < node->count; i++) {
        if (node->keys)
            ns_json_set(collection, node->keys[i]->text, node_as_json(node->values[i]));
        else
            json_array_append_new(collection, node_as_json(node->values[i]));
    }
    return collection;
}

char *ns_document_redacted(const NsDocument *document)
{
    if (g_utf8_validate(document->source->str, (gssize)document->source->len, NULL))
        return ns_text_redact(document->source->str);

    /* libyaml also reads UTF-16. Such a file is kept as JSON, which is YAML too. */
    g_autoptr(json_t) json = node_as_json(document->root);
    g_autoptr(GString) text = g_string_new(NULL);
    ns_json_append(text, json);
    return ns_text_redact(text->str);
}
