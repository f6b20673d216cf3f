/* Query results as json-c values, and JSON as output. */
#ifndef DG_PROGRAM_JSON_H
#define DG_PROGRAM_JSON_H

#include <json.h>
#include <libpq-fe.h>

#include "program/support/bytes.h"

/* An array of the JSON values in a result's first column. Clears the result. */
extern json_object *dg_json_rows(PGresult *result);

/* An object's member as text, or NULL if it is null or absent. */
extern const char *dg_json_text(const json_object *object, const char *key);

/* An object's member as a number, with true as 1, and null or absent as 0. */
extern int dg_json_number(const json_object *object, const char *key);

/*
 * Appends JSON text. The controls that JSON lets a string hold raw are escaped, and so are the
 * ASCII characters of also_escaped, which must have no meaning in JSON's own syntax.
 */
extern void dg_json_append(DgBytes *buffer, const char *json, const char *also_escaped);

#endif
