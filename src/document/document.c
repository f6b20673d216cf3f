/* The table of document formats, the settings that limit documents, and the way through a reader.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/guc.h"
#include "utils/memutils.h"

#include "document/document.h"
#include "document/encoding.h"
#include "document/formats.h"
#include "document/sniff.h"

#define DEFAULT_MAX_SIZE (256 * 1024 * 1024)
#define DEFAULT_MAX_DEPTH 128
#define DEFAULT_MAX_PATHS 100000
#define DOS_END_OF_FILE '\x1A'

typedef struct Format
{
	const char *label;
	DgReader *read;
	const char *extensions[6]; /* the format's own name is the first */
} Format;

static const Format formats[] = {
	[DG_JSON] = {"JSON", dg_read_json, {"json", "jsonl", "ndjson", "geojson"}},
	[DG_XML] = {"XML", dg_read_xml, {"xml", "cxml", "rss", "atom"}},
	[DG_X12] = {"X12", dg_read_x12, {"x12", "edi"}},
	[DG_CSV] = {"CSV", dg_read_csv, {"csv", "tsv", "psv"}},
	[DG_KV] = {"key-value file", dg_read_kv, {"kv", "env", "properties", "ini", "cfg"}},
};

static int max_document_size = DEFAULT_MAX_SIZE;
static DgLimits limits = {DEFAULT_MAX_DEPTH, DEFAULT_MAX_PATHS};

void
dg_document_init(void)
{
	DefineCustomIntVariable("driftguard.max_document_size", "The largest document that is read.",
							NULL, &max_document_size, DEFAULT_MAX_SIZE, 1, MaxAllocSize, PGC_SUSET,
							GUC_UNIT_BYTE, NULL, NULL, NULL);
	DefineCustomIntVariable("driftguard.max_depth", "The most levels that a document may nest.",
							NULL, &limits.max_depth, DEFAULT_MAX_DEPTH, 1, 2000, PGC_SUSET, 0, NULL,
							NULL, NULL);
	DefineCustomIntVariable("driftguard.max_paths", "The most distinct paths in a document.", NULL,
							&limits.max_paths, DEFAULT_MAX_PATHS, 1, 1000000, PGC_SUSET, 0, NULL,
							NULL, NULL);
}

void
dg_document_check_size(size_t length)
{
	if (length > (size_t) max_document_size)
		dg_fail(DG_PAST_LIMIT,
				"document of %zu bytes is larger than driftguard.max_document_size (%d bytes)",
				length, max_document_size);
}

static bool
find_format(const char *name, DgOrigin *format)
{
	for (int i = 0; i < DG_LENGTH(formats); i++)
		for (const char *const *extension = formats[i].extensions; *extension != NULL; extension++)
			if (pg_strcasecmp(name, *extension) == 0)
			{
				*format = (DgOrigin) i;
				return true;
			}
	return false;
}

static DgOrigin
format_named(const char *name)
{
	DgOrigin format;

	if (!find_format(name, &format))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("unknown document format \"%s\"", name),
				errhint("The formats are json, xml, x12, csv and kv."));
	return format;
}

static DgOrigin
format_of(DgSpan bytes, const char *source)
{
	DgOrigin format;

	if (!find_format(dg_extension(source), &format) && !dg_sniff_format(bytes, &format))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("cannot tell the document's format from its name or its first bytes"),
				errhint("Give the argument \"format\": json, xml, x12, csv or kv."));
	return format;
}

static DgSpan
without_end_mark(DgSpan bytes)
{
	const char *end = bytes.end;

	while (end > bytes.start && dg_is_space(end[-1]))
		end--;
	return end > bytes.start && end[-1] == DOS_END_OF_FILE ? (DgSpan){bytes.start, end - 1} : bytes;
}

static DgShape *
read_document(DgSpan text, DgOrigin format, const char *source)
{
	DgDocument document = {text.start, text.end, source, formats[format].label};
	DgOutline *outline = dg_outline_create(format, limits);
	DgShape *shape;

	formats[format].read(&document, outline);

	shape = dg_outline_shape(outline);
	shape->source = source;
	for (int i = 0; i < shape->columns.count; i++)
	{
		DgColumn *column = &shape->columns.items[i];

		column->name = pg_any_to_server(column->name, (int) strlen(column->name), PG_UTF8);
	}
	return shape;
}

DgShape *
dg_document_shape(const char *bytes, size_t length, bool is_text, const char *format,
				  const char *source, const char *encoding)
{
	DgSpan text = {bytes, bytes + length};
	DgOrigin origin = format ? format_named(format) : DG_DECLARED;
	const char *marked;

	dg_document_check_size(length);
	if (encoding != NULL)
		dg_require_encoding(encoding);
	marked = dg_take_byte_order_mark(&text);
	if (is_text || marked != NULL)
		encoding = marked ? marked : GetDatabaseEncodingName();
	if (encoding != NULL && !(is_text && GetDatabaseEncoding() == PG_UTF8))
		text = dg_to_utf8(text, encoding);

	text = without_end_mark(text);
	if (dg_skip_space(text.start, text.end) == text.end)
		dg_fail(DG_MALFORMED, "document is empty");
	if (format == NULL)
		origin = format_of(text, source);
	if (encoding == NULL)
		text = dg_to_utf8(text, origin == DG_XML ? dg_declared_encoding(text) : "UTF8");
	return read_document(text, origin, source);
}
