/* Reads JSON into the same tree as YAML, so that each format has one reader for both. */
#ifndef DG_YAML_JSON_H
#define DG_YAML_JSON_H

#include "exchange/yaml/tree.h"

/*
 * Says whether an object's member belongs in the tree. keys[0] to keys[depth - 1] lead to it from
 * the root, with NULL for an array's element.
 */
typedef bool DgJsonFilter(const char *const *keys, int depth);

/* Keys keep their order. filter may be NULL. Raises 22P02 with a line, or 54000. */
extern DgYaml *dg_json_parse(const char *text, DgJsonFilter *filter);

/* The same, but gives no NOTICE, and returns NULL for invalid JSON. */
extern DgYaml *dg_json_try_parse(const char *text, DgJsonFilter *filter);

/* Raises 22P02 with a line, unless the text is JSON. */
extern void dg_json_require_valid(const char *text);

#endif
