/*
 * Turns a document's bytes into UTF-8. The server converts from the encodings that it has a name
 * for, and iconv from the others, such as UTF-16. No encoding is guessed.
 */
#include "postgres.h"

#include <iconv.h>

#include "catalog/namespace.h"
#include "mb/pg_wchar.h"

#include "document/encoding.h"

#define MAX_XML_DECLARATION 256
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-"

static const struct
{
	const char *bytes;
	const char *encoding;
} marks[] = {{"\xEF\xBB\xBF", "UTF8"}, {"\xFF\xFE", "UTF-16LE"}, {"\xFE\xFF", "UTF-16BE"}};

/* To iconv, an empty name means the locale's encoding, and a slash starts options. */
static bool
open_converter(const char *name, iconv_t *converter)
{
	if (name[0] == '\0' || name[strspn(name, NAME_CHARACTERS)] != '\0')
		return false;
	*converter = iconv_open("UTF-8", name);
	return (intptr_t) *converter != -1;
}

bool
dg_is_encoding(const char *name)
{
	iconv_t converter;

	return pg_char_to_encoding(name) >= 0 ||
		   (open_converter(name, &converter) && iconv_close(converter) == 0);
}

void
dg_require_encoding(const char *name)
{
	if (!dg_is_encoding(name))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("unknown encoding \"%s\"", name),
				errhint("Use one of PostgreSQL's names, such as LATIN1 or WIN1252, or UTF-16LE or "
						"UTF-16BE."));
}

bool
dg_encoding_extends_ascii(const char *name)
{
	int encoding = pg_char_to_encoding(name);

	return encoding == PG_UTF8 || (encoding >= 0 && pg_encoding_max_length(encoding) == 1);
}

const char *
dg_take_byte_order_mark(DgSpan *bytes)
{
	for (int i = 0; i < DG_LENGTH(marks); i++)
	{
		if (!dg_span_starts_with(*bytes, marks[i].bytes))
			continue;

		/* A tool that adds a mark may not see the one that is there. */
		while (dg_span_starts_with(*bytes, marks[i].bytes))
			bytes->start += strlen(marks[i].bytes);
		return marks[i].encoding;
	}
	return NULL;
}

/* The name in <?xml ... encoding="name"?>, or NULL. */
static const char *
declared_name(DgSpan bytes)
{
	char *declaration;
	char *name;

	bytes.start = dg_skip_space(bytes.start, bytes.end);
	if (!dg_span_starts_with(bytes, "<?xml"))
		return NULL;
	declaration = pnstrdup(bytes.start, Min(dg_span_length(bytes), MAX_XML_DECLARATION));
	declaration[strcspn(declaration, ">")] = '\0';
	name = strstr(declaration, "encoding");
	if (name == NULL || (name = strpbrk(name, "\"'")) == NULL)
		return NULL;
	name++;
	name[strspn(name, NAME_CHARACTERS)] = '\0';
	return name;
}

const char *
dg_declared_encoding(DgSpan xml)
{
	const char *name = declared_name(xml);

	/* A declaration that could be read a byte at a time is not in UTF-16, whatever it says. */
	if (name == NULL || pg_strncasecmp(name, "UTF-16", strlen("UTF-16")) == 0)
		return "UTF8";
	if (!dg_is_encoding(name))
		dg_fail(DG_MALFORMED,
				"XML declaration at line 1 names the unknown encoding \"%s\"; "
				"give another in the setting \"encoding\"",
				name);
	return name;
}

/* Returns how many of the bytes were converted. */
static size_t
convert(DgSpan bytes, const char *name, DgSpan *utf8)
{
	int encoding = pg_char_to_encoding(name);
	size_t length = dg_span_length(bytes);
	size_t room = length * MAX_CONVERSION_GROWTH + 1;
	char *in = (char *) bytes.start;
	char *out;
	iconv_t converter;
	Oid conversion;

	if (room > INT_MAX)
		dg_fail(DG_PAST_LIMIT, "a document that is not in UTF8 must be smaller than 512 MB");

	/* Only the pages that are written take memory. */
	utf8->start = out = palloc_extended(room, MCXT_ALLOC_HUGE);
	out[0] = '\0';
	if (encoding < 0 && open_converter(name, &converter))
	{
		iconv(converter, &in, &length, &out, &room);
		iconv_close(converter);
		utf8->end = out;
		return (size_t) (in - bytes.start);
	}

	conversion = FindDefaultConversionProc(encoding, PG_UTF8);
	if (!OidIsValid(conversion))
		dg_fail(DG_INVALID, "encoding \"%s\" has no conversion to UTF8", name);
	length = pg_do_encoding_conversion_buf(conversion, encoding, PG_UTF8, (unsigned char *) in,
										   (int) length, (unsigned char *) out, (int) room, true);
	utf8->end = out + strlen(out);
	return length;
}

DgSpan
dg_to_utf8(DgSpan bytes, const char *encoding, const char *file_start)
{
	int number = pg_char_to_encoding(encoding);
	bool is_utf8 = number == PG_UTF8 || number == PG_SQL_ASCII;
	size_t length = dg_span_length(bytes);
	DgSpan utf8 = bytes;
	size_t valid;
	const char *zero;
	size_t line;

	if (is_utf8)
	{
		valid = pg_encoding_verifymbstr(PG_UTF8, bytes.start, (int) length);
		utf8.end = utf8.start + valid;
	}
	else
		valid = convert(bytes, encoding, &utf8);

	/* The server stops at a zero, and iconv lets it through. */
	if (number < 0)
		zero = memchr(utf8.start, '\0', dg_span_length(utf8));
	else
		zero = valid < length && bytes.start[valid] == '\0' ? utf8.end : NULL;
	if (zero == NULL && valid == length)
		return utf8;

	line = dg_line_number(file_start, bytes.start) - 1 +
		   dg_line_number(utf8.start, zero ? zero : utf8.end);
	if (zero != NULL)
		dg_fail(DG_MALFORMED,
				"document has a zero byte at line %zu, offset %zu; if it is UTF-16LE or UTF-16BE, "
				"say so in the setting \"encoding\"",
				line, (size_t) (bytes.start - file_start + (zero - utf8.start)));
	ereport(
		ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
		errmsg("document is not valid %s at line %zu, offset %zu; give its encoding in the "
			   "setting \"encoding\"",
			   is_utf8 ? "UTF8" : encoding, line, (size_t) (bytes.start - file_start) + valid),
		errhint(
			"Spreadsheets on Windows often write WIN1252. The argument \"encoding\" gives it for one file."));
}
