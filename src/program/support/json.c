/* Query results as json-c values, and JSON as output. */
#include "program/support/json.h"

#include <stdbool.h>
#include <string.h>

json_object *
dg_json_rows(PGresult *result)
{
	json_object *rows = dg_allocated(json_object_new_array());

	for (int i = 0; i < PQntuples(result); i++)
	{
		enum json_tokener_error error;
		json_object *row = json_tokener_parse_verbose(PQgetvalue(result, i, 0), &error);

		if (row == NULL || json_object_array_add(rows, row) != 0)
			dg_fatal("cannot read the database's reply: %s", json_tokener_error_desc(error));
	}
	PQclear(result);
	return rows;
}

const char *
dg_json_text(const json_object *object, const char *key)
{
	return json_object_get_string(json_object_object_get(object, key));
}

int
dg_json_number(const json_object *object, const char *key)
{
	return json_object_get_int(json_object_object_get(object, key));
}

void
dg_json_append(DgBytes *buffer, const char *json, const char *also_escaped)
{
	for (const unsigned char *at = (const unsigned char *) json; *at != '\0'; at++)
	{
		bool is_latin1_control = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;

		if (is_latin1_control)
			dg_bytes_printf(buffer, "\\u%04x", *++at);
		else if (*at == 0x7f || strchr(also_escaped, *at) != NULL)
			dg_bytes_printf(buffer, "\\u%04x", *at);
		else
			dg_bytes_append(buffer, at, 1);
	}
}
