/* Limits on the parts of a shape that are compared pair by pair, or repeated in other parts. */
#include "core/shape/shape_limits.h"

#include <string.h>

#define MAX_CONSTRAINTS 5000
#define MAX_KEY_COLUMNS 1600 /* as many as a table has */
#define MAX_BASE_TYPES 200
#define MAX_TYPE_BYTES 32768
#define MAX_FORMAT_VERSION_BYTES 4096
#define MAX_FIELD_PATH_BYTES ((size_t) 32 * 1024 * 1024)

static void
check(size_t count, size_t limit, const char *what)
{
	if (count > limit)
		dg_fail(DG_PAST_LIMIT, "a shape can have at most %zu %s", limit, what);
}

static size_t
length_of(const char *text)
{
	return text ? strlen(text) : 0;
}

/* A field's path repeats the names of the columns above it. */
static void
check_columns(DgColumns columns, size_t parent_length, size_t *field_path_bytes)
{
	dg_checkpoint();
	for (int i = 0; i < columns.count; i++)
	{
		const DgColumn *column = &columns.items[i];
		size_t path_length = parent_length + strlen(column->name) + 1;

		if (parent_length > 0)
			*field_path_bytes += path_length;
		check(*field_path_bytes, MAX_FIELD_PATH_BYTES, "bytes in the paths of its fields");
		check(length_of(column->type), MAX_TYPE_BYTES, "bytes in a type's name");
		check(length_of(column->format_version), MAX_FORMAT_VERSION_BYTES,
			  "bytes in a format_version");
		check((size_t) column->base_types.count, MAX_BASE_TYPES, "base types for a column");
		check_columns(column->fields, path_length, field_path_bytes);
	}
}

void
dg_shape_check_limits(const DgShape *shape)
{
	size_t field_path_bytes = 0;

	check_columns(shape->columns, 0, &field_path_bytes);
	check((size_t) shape->constraints.count, MAX_CONSTRAINTS, "constraints");
	for (int i = 0; i < shape->constraints.count; i++)
		check((size_t) shape->constraints.items[i].columns.count, MAX_KEY_COLUMNS,
			  "columns in a constraint");
}
