/* A relation's shape as bytes. Every part says where it ends, so no two shapes run together. */
#include "core/compare/fingerprint.h"

#include <string.h>

/* Raise it with any change below, so that fingerprints stored before stop matching. */
#define FORMAT 1

#define TYPICAL_COLUMN_BYTES 48

static void
add_byte(DgBuffer *bytes, int value)
{
	char byte = (char) value;

	dg_buffer_append(bytes, &byte, 1);
}

static void
add_string(DgBuffer *bytes, const char *string)
{
	dg_buffer_append(bytes, string, strlen(string) + 1);
}

static void
add_optional(DgBuffer *bytes, const char *string)
{
	add_byte(bytes, string != NULL);
	if (string != NULL)
		add_string(bytes, string);
}

static void
add_strings(DgBuffer *bytes, DgStrings strings)
{
	for (int i = 0; i < strings.count; i++)
		add_optional(bytes, strings.items[i]);
	add_optional(bytes, NULL);
}

/* Severity, "required", tests and descriptions weigh a change, and never make one. */
static void
add_columns(DgBuffer *bytes, DgColumns columns)
{
	dg_checkpoint();
	for (int i = 0; i < columns.count; i++)
	{
		const DgColumn *column = &columns.items[i];
		bool is_plain = column->default_expression == NULL && column->base_types.count == 0 &&
						!column->states_labels && !column->states_fields &&
						column->format_version == NULL;

		add_byte(bytes, 1 | is_plain << 1 | (column->type != NULL) << 2 |
							(int) column->not_null << 3 | (int) column->has_default << 5);
		add_string(bytes, column->name);
		if (column->type != NULL)
			add_string(bytes, column->type);
		if (is_plain)
			continue;
		add_byte(bytes, column->states_labels | column->states_fields << 1);
		add_optional(bytes, column->default_expression);
		add_optional(bytes, column->format_version);
		add_strings(bytes, column->base_types);
		add_strings(bytes, column->labels);
		add_columns(bytes, column->fields);
	}
	add_byte(bytes, 0);
}

static void
add_constraint(DgBuffer *bytes, const DgConstraint *constraint)
{
	add_byte(bytes, constraint->not_valid | (int) constraint->kind << 1);
	add_strings(bytes, constraint->columns);
	add_optional(bytes, constraint->referenced);
	add_strings(bytes, constraint->referenced_columns);
	add_optional(bytes, constraint->expression);
}

DgBuffer
dg_fingerprint(const DgShape *shape)
{
	DgBuffer bytes = {0};

	if (shape->origin != DG_RELATION)
		return bytes;
	bytes.capacity = ((size_t) shape->columns.count + 1) * TYPICAL_COLUMN_BYTES;
	bytes.data = dg_realloc(NULL, bytes.capacity);
	add_byte(&bytes, FORMAT);
	add_byte(&bytes, shape->states_constraints | (int) shape->kind << 1);
	add_columns(&bytes, shape->columns);
	for (int i = 0; i < shape->constraints.count; i++)
		add_constraint(&bytes, &shape->constraints.items[i]);
	return bytes;
}
