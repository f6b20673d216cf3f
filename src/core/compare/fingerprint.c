/* A relation's shape as bytes. Every part says where it ends, so no two shapes run together. */
#include "core/compare/fingerprint.h"

#include <string.h>

#include "core/shape/column.h"

/*
 * The first byte. Raise the last with any change below, so that fingerprints stored before stop
 * matching. The first never changes: it keeps checks of contracts that release 0.1.0 stored fast.
 */
#define FIRST_FORMAT 1
#define FORMAT 2

#define TYPICAL_COLUMN_BYTES 48

/* A check of everything comes here millions of times, so the buffer is called only to grow. */
static inline void
add_bytes(DgBuffer *bytes, const char *added, size_t length)
{
	if (bytes->length + length >= bytes->capacity)
	{
		dg_buffer_append(bytes, added, length);
		return;
	}
	memcpy(bytes->data + bytes->length, added, length);
	bytes->length += length;
}

static inline void
add_byte(DgBuffer *bytes, int value)
{
	char byte = (char) value;

	add_bytes(bytes, &byte, 1);
}

static inline void
add_string(DgBuffer *bytes, const char *string)
{
	add_bytes(bytes, string, strlen(string) + 1);
}

static inline void
add_optional(DgBuffer *bytes, const char *string)
{
	add_byte(bytes, string != NULL);
	if (string != NULL)
		add_string(bytes, string);
}

static inline void
add_strings(DgBuffer *bytes, DgStrings strings)
{
	for (int i = 0; i < strings.count; i++)
		add_optional(bytes, strings.items[i]);
	add_optional(bytes, NULL);
}

static bool
has_stated_details(const DgColumn *column)
{
	return column->identity > DG_NO_IDENTITY || column->generated != NULL ||
		   column->collation != NULL || column->domain_default != NULL ||
		   column->domain_checks.count > 0 || column->omits_fields;
}

static void
add_details(DgBuffer *bytes, const DgColumn *column)
{
	add_byte(bytes, column->omits_fields | (int) column->identity << 1);
	add_optional(bytes, column->generated);
	add_optional(bytes, column->collation);
	add_optional(bytes, column->domain_default);
	add_strings(bytes, column->domain_checks);
}

/* Severity, "required", tests and descriptions weigh a change, and never make one. */
static void
add_columns(DgBuffer *bytes, DgColumns columns, int format)
{
	dg_checkpoint();
	for (int i = 0; i < columns.count; i++)
	{
		const DgColumn *column = &columns.items[i];
		bool is_plain = column->default_expression == NULL && column->base_types.count == 0 &&
						!column->states_labels && !column->states_fields &&
						column->format_version == NULL;
		bool has_details = format != FIRST_FORMAT && has_stated_details(column);

		add_byte(bytes, 1 | is_plain << 1 | (column->type != NULL) << 2 |
							(int) column->not_null << 3 | (int) column->has_default << 5 |
							has_details << 7);
		add_string(bytes, column->name);
		if (column->type != NULL)
			add_string(bytes, column->type);
		if (has_details)
			add_details(bytes, column);
		if (is_plain)
			continue;
		add_byte(bytes, column->states_labels | column->states_fields << 1);
		add_optional(bytes, column->default_expression);
		add_optional(bytes, column->format_version);
		add_strings(bytes, column->base_types);
		add_strings(bytes, column->labels);
		add_columns(bytes, column->fields, format);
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

static void
add_options(DgBuffer *bytes, const DgConstraint *key)
{
	char values[DG_KEY_OPTION_COUNT];

	for (DgKeyOption option = 0; option < DG_KEY_OPTION_COUNT; option++)
		values[option] =
			(char) (key->options[option] > DG_OPTION_DEFAULT ? key->options[option] : 0);
	add_bytes(bytes, values, sizeof(values));
	add_strings(bytes, key->on_delete_columns);
}

static void
add_objects(DgBuffer *bytes, DgObjects objects)
{
	for (int i = 0; i < objects.count; i++)
	{
		const DgObject *object = &objects.items[i];

		add_byte(bytes, 1 + (int) object->kind);
		for (DgProperty property = 0; property < DG_PROPERTY_COUNT; property++)
			if (dg_object_kinds[object->kind].compared & DG_PROPERTY_BIT(property))
				add_strings(bytes, object->values[property]);
	}
	add_byte(bytes, 0);
}

static DgBuffer
spelled(const DgShape *shape, int format)
{
	DgBuffer bytes = {0};

	bytes.capacity = ((size_t) shape->columns.count + 1) * TYPICAL_COLUMN_BYTES;
	bytes.data = dg_realloc(NULL, bytes.capacity);
	add_byte(&bytes, format);
	if (format != FIRST_FORMAT)
	{
		add_byte(&bytes, (int) dg_shape_groups(shape));
		add_byte(&bytes, (int) shape->row_security);
		add_objects(&bytes, shape->objects);
	}
	add_byte(&bytes, shape->states_constraints | (int) shape->kind << 1);
	add_columns(&bytes, shape->columns, format);
	for (int i = 0; i < shape->constraints.count; i++)
	{
		add_constraint(&bytes, &shape->constraints.items[i]);
		if (format != FIRST_FORMAT)
			add_options(&bytes, &shape->constraints.items[i]);
	}
	return bytes;
}

static bool
any_has_details(DgColumns columns)
{
	dg_checkpoint();
	for (int i = 0; i < columns.count; i++)
		if (dg_has_details(&columns.items[i]) || any_has_details(columns.items[i].fields))
			return true;
	return false;
}

static bool
fits_first_format(const DgShape *shape)
{
	for (int i = 0; i < shape->constraints.count; i++)
		for (DgKeyOption option = 0; option < DG_KEY_OPTION_COUNT; option++)
			if (shape->constraints.items[i].options[option] != 0)
				return false;
	return shape->include == 0 && shape->objects.count == 0 &&
		   shape->row_security == DG_ROW_SECURITY_UNSTATED && !any_has_details(shape->columns);
}

DgBuffer
dg_fingerprint(const DgShape *shape)
{
	if (shape->origin != DG_RELATION || shape->signature != NULL ||
		!(shape->is_complete || fits_first_format(shape)))
		return (DgBuffer){0};
	return spelled(shape, shape->is_complete ? FORMAT : FIRST_FORMAT);
}

bool
dg_fingerprint_matches(const char *stored, size_t length, const DgShape *live)
{
	DgBuffer bytes = spelled(live, stored[0] == FIRST_FORMAT ? FIRST_FORMAT : FORMAT);

	return bytes.length == length && memcmp(bytes.data, stored, length) == 0;
}

/* They stay the second byte in every format but the first. */
DgInclude
dg_fingerprint_groups(const char *stored)
{
	return stored[0] == FIRST_FORMAT ? 0 : (unsigned char) stored[1];
}
