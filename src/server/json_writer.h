/* Writes the members of jsonb objects. The strings must last until the object is finished. */
#ifndef DG_JSON_WRITER_H
#define DG_JSON_WRITER_H

#include "utils/jsonb.h"

#include "core/shape/rules.h"
#include "core/support/text.h"

extern void dg_json_push_string(JsonbParseState **state, JsonbIteratorToken token,
								const char *text);

/* Starts an array or an object as the key's value. */
extern void dg_json_begin(JsonbParseState **state, const char *key, JsonbIteratorToken token);

/* These leave out the key if the value is NULL, unstated or empty. */
extern void dg_json_put_string(JsonbParseState **state, const char *key, const char *text);
extern void dg_json_put_flag(JsonbParseState **state, const char *key, DgTristate flag);
extern void dg_json_put_strings(JsonbParseState **state, const char *key, DgStrings strings,
								bool even_if_empty);

#endif
