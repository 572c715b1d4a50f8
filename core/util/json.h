/* json.h: Jansson with automatic cleanup, and conversions for netsuite's types. */
#pragma once
#include "util/hostlist.h"

#include <jansson.h>
#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Each returns a new reference. Text that is not UTF-8 is made printable. NULL text and a number that is not
 * finite give NULL, which ns_json_set() and json_pack()'s "o*" leave out. */
json_t *ns_json_text(const char *text);
json_t *ns_json_number(double value);
json_t *ns_json_words(const char *const *words);
json_t *ns_json_texts(const GPtrArray *texts);
json_t *ns_json_hosts(const NsHostlist *hosts);

/* Takes over value; does nothing if it is NULL. */
void ns_json_set(json_t *object, const char *key, json_t *value);

/* Readers of an object's members. A member that is missing or of another type gives the fallback, NULL or an
 * empty list. The caller frees the words and the hosts. */
const char *ns_json_get_text(const json_t *object, const char *key);
const char *ns_json_get_interned(const json_t *object, const char *key);
double ns_json_get_number(const json_t *object, const char *key, double fallback);
gint64 ns_json_get_integer(const json_t *object, const char *key, gint64 fallback);
gboolean ns_json_get_flag(const json_t *object, const char *key);
char **ns_json_get_words(const json_t *object, const char *key);
NsHostlist *ns_json_get_hosts(const json_t *object, const char *key);

/* Tells whether the member "type" is this text. */
gboolean ns_record_is(const json_t *record, const char *type);

/* Both write one line's worth, with no newline; numbers keep 15 digits. */
void ns_json_append(GString *out, const json_t *value);
void ns_json_print(FILE *out, const json_t *value);
