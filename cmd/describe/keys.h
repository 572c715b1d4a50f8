/* keys.h: the shape and meaning of each key of suite and site files, for the schemas.
 *
 * Which keys exist is for the parser's tables to say. One that has no row here may hold any value.
 */
#pragma once

typedef struct {
    const char *name;
    const char *shape; /* a definition of schema.c; followed by '+' for one of these or a list */
    const char *help;
} NsKeyHelp;

/* `map` is the definition that holds the key, such as "test". Returns NULL if there is no such row. */
const NsKeyHelp *ns_key_help(const char *map, const char *key);
