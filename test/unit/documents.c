/* Documents and their shapes as one line of text, for tests. */
#include "documents.h"

#include <string.h>

#include "document/formats.h"

DgShape *
read_document(DgOrigin format, const char *text, const char *source)
{
	static DgReader *const readers[] = {
		[DG_X12] = dg_read_x12, [DG_CSV] = dg_read_csv, [DG_KV] = dg_read_kv};
	static const DgFileReading no_reading;
	size_t length = strlen(text);
	char *start = memcpy(dg_alloc(length), text, length);
	DgOutline *outline = dg_outline_create(format, (DgLimits){128, 1000}, &no_reading);

	readers[format](&(DgDocument){.file_start = start,
								  .start = start,
								  .end = start + length,
								  .extension = dg_extension(source),
								  .label = "document"},
					outline);
	return dg_outline_shape(outline);
}

const char *
paths_under(const DgShape *shape, const char *prefix)
{
	DgStrings paths = {0};

	for (int i = 0; i < shape->columns.count; i++)
	{
		const DgColumn *column = &shape->columns.items[i];

		if (strncmp(column->name, prefix, strlen(prefix)) == 0)
			DG_APPEND(paths, dg_format("%s%s:%s", column->name + strlen(prefix),
									   column->optional ? "?" : "", column->type));
	}
	return dg_strings_join(paths, " ");
}

DgShape *
shape_of_paths(DgOrigin origin, const char *paths)
{
	DgShape *shape = dg_alloc(sizeof(DgShape));
	char *rest = dg_copy(paths, strlen(paths));

	shape->origin = origin;
	for (char *name; (name = strsep(&rest, " ")) != NULL && *name != '\0';)
	{
		char *colon = strchr(name, ':');
		DgColumn column = {.name = name, .type = colon + 1, .optional = colon[-1] == '?'};

		colon[column.optional ? -1 : 0] = '\0';
		DG_APPEND(shape->columns, column);
	}
	return shape;
}
