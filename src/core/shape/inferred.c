/* What is inferred from documents, and how two findings about one path merge. */
#include "core/shape/inferred.h"

#include <string.h>

const char *const dg_inferred_names[] = {
	[DG_INFERRED_NULL] = "null",		   [DG_INFERRED_STRING] = "string",
	[DG_INFERRED_INTEGER] = "integer",	   [DG_INFERRED_NUMBER] = "number",
	[DG_INFERRED_BOOLEAN] = "boolean",	   [DG_INFERRED_DATE] = "date",
	[DG_INFERRED_TIMESTAMP] = "timestamp", [DG_INFERRED_OBJECT] = "object",
	[DG_INFERRED_ARRAY] = "array",		   [DG_INFERRED_MIXED] = "mixed",
};

bool
dg_inferred_from_name(const char *type, DgInferred *inferred)
{
	for (int i = 0; i < DG_LENGTH(dg_inferred_names); i++)
		if (dg_same(type, dg_inferred_names[i]))
		{
			*inferred = (DgInferred) i;
			return true;
		}
	return false;
}

/* The next wider type. JSON, unlike the text formats, tells numbers and booleans from strings. */
static DgInferred
wider(DgInferred type, DgOrigin format)
{
	switch (type)
	{
		case DG_INFERRED_INTEGER:
			return DG_INFERRED_NUMBER;
		case DG_INFERRED_DATE:
			return DG_INFERRED_TIMESTAMP;
		case DG_INFERRED_TIMESTAMP:
			return DG_INFERRED_STRING;
		case DG_INFERRED_NUMBER:
		case DG_INFERRED_BOOLEAN:
			return format == DG_JSON ? DG_INFERRED_MIXED : DG_INFERRED_STRING;
		default:
			return DG_INFERRED_MIXED;
	}
}

static bool
holds(DgInferred wide, DgInferred type, DgOrigin format)
{
	while (type != wide && type != DG_INFERRED_MIXED)
		type = wider(type, format);
	return type == wide;
}

DgInferred
dg_inferred_merge(DgInferred a, DgInferred b, DgOrigin format)
{
	if (a == DG_INFERRED_NULL)
		return b;
	while (b != DG_INFERRED_NULL && !holds(a, b, format))
		a = wider(a, format);
	return a;
}

static bool
lists_version(const char *list, const char *version, size_t length)
{
	while (*list != '\0')
	{
		size_t listed = strcspn(list, ",");

		if (listed == length && memcmp(list, version, length) == 0)
			return true;
		list += listed + (list[listed] == ',');
	}
	return false;
}

const char *
dg_format_versions_merge(const char *known, const char *seen)
{
	if (known == NULL || seen == NULL)
		return known ? known : seen;
	while (*seen != '\0')
	{
		size_t length = strcspn(seen, ",");

		dg_checkpoint();
		if (length > 0 && !lists_version(known, seen, length))
			known = dg_format("%s,%.*s", known, (int) length, seen);
		seen += length + (seen[length] == ',');
	}
	return known;
}
