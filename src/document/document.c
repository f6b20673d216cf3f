/* The table of document formats, the settings that limit documents, and the way through a reader.
 */
#include "postgres.h"

#include "common/md5.h"
#include "mb/pg_wchar.h"
#include "utils/guc.h"
#include "utils/memutils.h"

#include "document/document.h"
#include "document/encoding.h"
#include "document/formats.h"
#include "document/sniff.h"
#include "document/value_check.h"

#define DEFAULT_MAX_SIZE (256 * 1024 * 1024)
#define DEFAULT_MAX_DEPTH 128
#define DEFAULT_MAX_PATHS 100000
#define MAX_KEPT_VALUE 1000
#define MD5_HEX_LENGTH 32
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

static const DgFileReading no_reading;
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

void
dg_check_reading(const DgFileReading *reading)
{
	if (reading != NULL && reading->format != NULL)
		(void) format_named(reading->format);
	if (reading != NULL && reading->encoding != NULL)
		dg_require_encoding(reading->encoding);
}

/* DG_DECLARED if neither a setting nor the file's name tells. */
static DgOrigin
stated_format(DgFile file, const DgFileReading *reading)
{
	DgOrigin format;

	if (file.format != NULL || reading->format != NULL)
		return format_named(file.format ? file.format : reading->format);
	if (find_format(dg_extension(file.source), &format))
		return format;
	return reading->delimiter != NULL || reading->has_header != DG_UNSTATED ? DG_CSV : DG_DECLARED;
}

static DgOrigin
sniffed_format(DgSpan bytes)
{
	DgOrigin format;

	if (!dg_sniff_format(bytes, &format))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("cannot tell the document's format from its name or its first bytes; use "
				   "the setting \"format\""),
			errhint(
				"The argument \"format\" gives it for one file: json, xml, x12, csv or kv. CSV may also need the setting \"delimiter\"."));
	return format;
}

/* A file whose name or reading promised a format is malformed. Any other has an unknown format. */
static void
refuse_foreign_format(DgSpan bytes, DgOrigin stated)
{
	const char *found = dg_foreign_format(bytes);

	if (found != NULL)
		dg_fail(stated == DG_DECLARED ? DG_INVALID : DG_MALFORMED,
				"document is %s, which cannot be read; the formats are JSON, XML, X12, CSV and "
				"key-value",
				found);
}

/* NULL if only the document itself can tell. A byte-order mark is taken off the bytes. */
static const char *
stated_encoding(DgFile file, const DgFileReading *reading, DgSpan *bytes)
{
	const char *marked = dg_take_byte_order_mark(bytes);

	if (file.encoding != NULL)
		dg_require_encoding(file.encoding);
	if (marked != NULL || file.is_text)
		return marked ? marked : GetDatabaseEncodingName();
	if (file.encoding != NULL || reading->encoding != NULL)
		return file.encoding ? file.encoding : reading->encoding;
	return file.charset != NULL && dg_is_encoding(file.charset) ? file.charset : NULL;
}

static const char *
before_space(DgSpan text)
{
	while (text.end > text.start && dg_is_space(text.end[-1]))
		text.end--;
	return text.end;
}

/* The text without the lines to skip. Blank lines at its end do not count among them. */
static DgSpan
body_of(DgSpan text, const DgFileReading *reading)
{
	const char *end = before_space(text);

	if (end > text.start && end[-1] == DOS_END_OF_FILE)
		text.end = end - 1;
	for (int i = 0; i < reading->skip_first.lines && text.start < text.end; i++)
		text.start = dg_skip_line_end(dg_line_at(text.start, text.end).end, text.end);
	for (int i = 0; i < reading->skip_last.lines && text.start < text.end; i++)
		for (text.end = before_space(text); text.end > text.start && !dg_is_line_end(text.end[-1]);)
			text.end--;
	return text;
}

static const char *
to_server(const char *utf8)
{
	return pg_any_to_server(utf8, (int) strlen(utf8), PG_UTF8);
}

static DgStrings
all_to_utf8(DgStrings strings)
{
	DgStrings utf8 = {0};

	for (int i = 0; i < strings.count; i++)
		DG_APPEND(utf8,
				  pg_server_to_any(strings.items[i], (int) strlen(strings.items[i]), PG_UTF8));
	return utf8;
}

/* As COPY does, a file with neither a header nor names is taken to have a table's columns. */
static DgStrings
column_names(const DgFileReading *reading, const DgShape *contract)
{
	DgStrings names = {0};

	if (reading->has_header != DG_NO || reading->names.count > 0 || contract == NULL)
		return reading->names;
	for (int i = 0; !dg_shape_is_document(contract) && i < contract->columns.count; i++)
		DG_APPEND(names, contract->columns.items[i].name);
	return names;
}

static DgOutline *
create_outline(DgOrigin format, const DgFileReading *reading, const DgShape *contract)
{
	DgFileReading *utf8 = palloc(sizeof(DgFileReading));

	*utf8 = *reading;
	utf8->names = all_to_utf8(column_names(reading, contract));
	utf8->null_values = all_to_utf8(reading->null_values);
	utf8->maps = all_to_utf8(reading->maps);
	return dg_outline_create(format, limits, utf8);
}

/* A long value would fill every report that names it, and its digest shows a change as well. */
static const char *
kept_value(const char *utf8)
{
	size_t length = strlen(utf8);
	char digest[MD5_HEX_LENGTH + 1];
	const char *error;

	if (length <= MAX_KEPT_VALUE)
		return to_server(utf8);
	if (!pg_md5_hash(utf8, length, digest, &error))
		elog(ERROR, "could not compute a digest: %s", error);
	return psprintf("(%zu bytes, md5 %s)", length, digest);
}

static DgShape *
shape_of(const DgOutline *outline)
{
	DgShape *shape = dg_outline_shape(outline);

	for (int i = 0; i < shape->columns.count; i++)
	{
		DgColumn *column = &shape->columns.items[i];
		DgStrings namespaces = dg_facts(column)->namespaces;

		column->name = to_server(column->name);
		for (int n = 0; n < namespaces.count; n++)
			namespaces.items[n] = to_server(namespaces.items[n]);
		if (dg_facts(column)->value != NULL)
			dg_facts_to_change(column)->value = kept_value(dg_facts(column)->value);
	}
	return shape;
}

static DgSpan
decode_stretch(const DgDocument *document, DgSpan bytes)
{
	return dg_to_utf8(bytes, document->encoding, document->file_start);
}

static DgShape *
read_document(DgDocument document, DgOrigin format, const DgFileReading *reading,
			  const DgShape *contract)
{
	DgOutline *outline = create_outline(format, reading, contract);
	bool checks_values = contract != NULL && dg_shape_rule(contract, DG_CHECK_VALUES);

	if (checks_values)
		outline->checker = dg_value_checker(contract, format);
	outline->layout.is_stated = true;
	document.label = formats[format].label;
	formats[format].read(&document, outline);
	if (checks_values)
		dg_finish_value_checks(outline->checker);
	return shape_of(outline);
}

/* Skipping must not turn a file that is binary, or was cut off, into one with no records. */
static void
require_skipped_lines(DgSpan text, const char *encoding, const DgFileReading *reading)
{
	int64 wanted = (int64) reading->skip_first.lines + reading->skip_last.lines;
	int64 lines = 0;

	if (wanted == 0 || before_space(text) == text.start)
		return;
	text = dg_to_utf8(text, encoding, text.start);
	for (; text.start < text.end && lines < wanted; lines++)
		text.start = dg_skip_line_end(dg_line_at(text.start, text.end).end, text.end);
	if (lines < wanted)
		dg_fail(DG_MALFORMED, "document has fewer lines than the settings \"skip_first\" and "
							  "\"skip_last\" skip; it may be cut off");
}

static DgShape *
empty_shape(DgOrigin format, const DgFileReading *reading)
{
	DgShape *shape = palloc0(sizeof(DgShape));

	if (!reading->allow_empty)
		dg_fail(DG_MALFORMED,
				"document is empty; if that may be so, use the setting \"allow_empty\"");
	shape->origin = format == DG_DECLARED ? DG_JSON : format;
	shape->has_no_records = true;
	return shape;
}

static DgShape *
read_file(DgFile file, const DgFileReading *reading, const DgShape *contract)
{
	DgSpan text = {file.bytes, file.bytes + file.length};
	DgOrigin format = stated_format(file, reading);
	const char *encoding = stated_encoding(file, reading, &text);
	bool is_utf8 = file.is_text && GetDatabaseEncoding() == PG_UTF8;
	DgDocument document = {.extension = dg_extension(file.source)};
	DgSpan body;

	refuse_foreign_format(text, format);
	if (encoding != NULL && !dg_encoding_extends_ascii(encoding))
	{
		text = dg_to_utf8(text, encoding, text.start);
		is_utf8 = true;
	}
	body = body_of(text, reading);
	if (before_space(body) == body.start)
	{
		require_skipped_lines(text, is_utf8 || encoding == NULL ? "UTF8" : encoding, reading);
		return empty_shape(format, reading);
	}
	if (format == DG_DECLARED)
		format = sniffed_format(body);
	if (encoding == NULL)
		encoding = format == DG_XML ? dg_declared_encoding(body) : "UTF8";

	/* X12 counts the bytes of its binary data, which is no text in any encoding. */
	if (!is_utf8 && format == DG_X12)
	{
		document.decode = decode_stretch;
		document.encoding = encoding;
		document.has_one_byte_characters =
			pg_encoding_max_length(pg_char_to_encoding(encoding)) == 1;
	}
	else if (!is_utf8)
	{
		text = dg_to_utf8(text, encoding, text.start);
		body = body_of(text, reading);
	}
	if (reading->format != NULL && pg_strcasecmp(reading->format, dg_origin_names[format]) != 0)
		document.extension = dg_lower(reading->format);
	document.file_start = text.start;
	document.start = body.start;
	document.end = body.end;
	return read_document(document, format, reading, contract);
}

DgShape *
dg_document_shape(DgFile file, const DgFileReading *reading, const DgShape *contract)
{
	DgShape *shape;

	dg_check_reading(reading);
	dg_document_check_size(file.length);
	shape = read_file(file, reading ? reading : &no_reading, contract);
	shape->source = file.source;
	shape->reading = reading;
	return shape;
}

DgOutline *
dg_json_outline(const DgFileReading *reading)
{
	return create_outline(DG_JSON, reading ? reading : &no_reading, NULL);
}

void
dg_json_outline_add(DgOutline *outline, const char *json)
{
	char *utf8 = pg_server_to_any(json, (int) strlen(json), PG_UTF8);
	DgDocument document = {.file_start = utf8,
						   .start = utf8,
						   .end = utf8 + strlen(utf8),
						   .label = formats[DG_JSON].label};

	dg_read_json(&document, outline);
	if (utf8 != json)
		pfree(utf8);
}

DgShape *
dg_json_outline_shape(const DgOutline *outline)
{
	DgShape *shape = shape_of(outline);

	shape->layout = (DgLayout){0};
	return shape;
}
