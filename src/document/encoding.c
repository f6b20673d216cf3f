/* Turns a document's bytes into UTF-8, by the server's conversions. It never guesses. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"

#include "document/encoding.h"

#define UNSTATED (-1)
#define UTF8_MARK "\xEF\xBB\xBF"
#define UTF16_LE_MARK "\xFF\xFE"
#define UTF16_BE_MARK "\xFE\xFF"
#define MAX_XML_DECLARATION 256

/* Names that XML declarations and HTTP headers use, and that the server does not know. */
static const struct
{
	const char *name;
	int encoding;
} aliases[] = {
	{"us-ascii", PG_UTF8},	{"ascii", PG_UTF8},		{"cp1250", PG_WIN1250},
	{"cp1251", PG_WIN1251}, {"cp1252", PG_WIN1252}, {"gb2312", PG_GBK},
};

static int
encoding_named(const char *name)
{
	for (int i = 0; i < DG_LENGTH(aliases); i++)
		if (pg_strcasecmp(name, aliases[i].name) == 0)
			return aliases[i].encoding;
	return pg_char_to_encoding(name);
}

static void
fail_to_convert(const char *encoding, size_t line, size_t offset)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
			errmsg("document is not valid %s at line %zu, offset %zu; its encoding can be given in "
				   "the argument \"encoding\"",
				   encoding, line, offset),
			errhint("Spreadsheets on Windows often write WIN1252."));
}

static pg_wchar
utf16_unit(const char *at, bool is_big_endian)
{
	const unsigned char *bytes = (const unsigned char *) at;

	return is_big_endian ? bytes[0] << 8 | bytes[1] : bytes[1] << 8 | bytes[0];
}

/* The server has no conversion from UTF-16, only its parts. */
static DgEncoded
from_utf16(DgSpan bytes, bool is_big_endian)
{
	char *start = palloc_extended(dg_span_length(bytes) / 2 * 3 + 1, MCXT_ALLOC_HUGE);
	char *end = start;

	for (const char *at = bytes.start; at < bytes.end; at += 2)
	{
		pg_wchar code = bytes.end - at >= 2 ? utf16_unit(at, is_big_endian) : 0;

		CHECK_FOR_INTERRUPTS();
		if (is_utf16_surrogate_first(code) && bytes.end - at >= 4 &&
			is_utf16_surrogate_second(utf16_unit(at + 2, is_big_endian)))
		{
			at += 2;
			code = surrogate_pair_to_codepoint(code, utf16_unit(at, is_big_endian));
		}
		if (code == 0 || is_utf16_surrogate_first(code) || is_utf16_surrogate_second(code))
			fail_to_convert("UTF-16", dg_line_number(start, end), (size_t) (at - bytes.start));
		end += pg_utf_mblen(unicode_to_utf8(code, (unsigned char *) end));
	}
	return (DgEncoded){{start, end}, PG_UTF8, true};
}

static bool
take_mark(DgSpan *bytes, const char *mark)
{
	if (!dg_span_starts_with(*bytes, mark))
		return false;

	/* A tool that adds a mark may not see the one that is there. */
	while (dg_span_starts_with(*bytes, mark))
		bytes->start += strlen(mark);
	return true;
}

DgEncoded
dg_encoded_text(DgSpan text)
{
	int encoding = GetDatabaseEncoding();

	if (encoding == PG_UTF8 || encoding == PG_SQL_ASCII)
		take_mark(&text, UTF8_MARK);
	return (DgEncoded){text, encoding, encoding == PG_UTF8};
}

DgEncoded
dg_encoded_bytes(DgSpan bytes, const char *encoding)
{
	bool is_utf16 = encoding != NULL && pg_strncasecmp(encoding, "UTF-16", strlen("UTF-16")) == 0;
	int named = encoding ? encoding_named(encoding) : UNSTATED;

	if (encoding != NULL && named == UNSTATED && !is_utf16)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("unknown encoding \"%s\"", encoding),
				errhint("Use one of PostgreSQL's names, such as LATIN1 or WIN1252, or UTF-16LE or "
						"UTF-16BE."));

	if (take_mark(&bytes, UTF8_MARK))
		return (DgEncoded){bytes, PG_UTF8, false};
	if (take_mark(&bytes, UTF16_LE_MARK))
		return from_utf16(bytes, false);
	if (take_mark(&bytes, UTF16_BE_MARK))
		return from_utf16(bytes, true);
	if (is_utf16)
		return from_utf16(bytes, pg_strcasecmp(encoding, "UTF-16BE") == 0);
	return (DgEncoded){bytes, named, false};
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
	name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-")] = '\0';
	return name;
}

static int
declared_encoding(DgSpan bytes)
{
	const char *name = declared_name(bytes);
	int encoding;

	/* A declaration that could be read a byte at a time is not in UTF-16, whatever it says. */
	if (name == NULL || pg_strncasecmp(name, "UTF-16", strlen("UTF-16")) == 0)
		return PG_UTF8;
	encoding = encoding_named(name);
	if (encoding == UNSTATED)
		dg_fail(DG_MALFORMED,
				"XML declaration at line 1 names the unknown encoding \"%s\"; "
				"another can be given in the argument \"encoding\"",
				name);
	return encoding;
}

/* Returns how many of the bytes were converted. */
static int
convert(DgSpan bytes, int encoding, DgSpan *utf8)
{
	Oid conversion = FindDefaultConversionProc(encoding, PG_UTF8);
	size_t room = dg_span_length(bytes) * MAX_CONVERSION_GROWTH + 1;
	char *text;
	int converted;

	if (!OidIsValid(conversion))
		dg_fail(DG_INVALID, "encoding \"%s\" has no conversion to UTF8",
				pg_encoding_to_char(encoding));
	if (room > INT_MAX)
		dg_fail(DG_PAST_LIMIT, "a document that is not in UTF8 must be smaller than 512 MB");

	/* Only the pages that are written take memory. */
	text = palloc_extended(room, MCXT_ALLOC_HUGE);
	text[0] = '\0';
	converted = pg_do_encoding_conversion_buf(
		conversion, encoding, PG_UTF8, (unsigned char *) bytes.start, (int) dg_span_length(bytes),
		(unsigned char *) text, (int) room, true);
	*utf8 = (DgSpan){text, text + strlen(text)};
	return converted;
}

DgSpan
dg_to_utf8(DgEncoded encoded, DgOrigin format)
{
	DgSpan bytes = encoded.bytes;
	DgSpan utf8 = bytes;
	int encoding = encoded.encoding;
	int length = (int) dg_span_length(bytes);
	int valid;

	if (encoded.is_valid)
		return utf8;
	if (encoding == UNSTATED && format == DG_XML)
		encoding = declared_encoding(bytes);
	if (encoding == UNSTATED || encoding == PG_SQL_ASCII)
		encoding = PG_UTF8;

	valid = encoding == PG_UTF8 ? pg_encoding_verifymbstr(PG_UTF8, bytes.start, length)
								: convert(bytes, encoding, &utf8);
	if (valid < length && bytes.start[valid] == '\0')
		dg_fail(DG_MALFORMED,
				"document has a zero byte at line %zu, offset %d; if it is UTF-16LE or UTF-16BE, "
				"say so in the argument \"encoding\"",
				dg_line_number(bytes.start, bytes.start + valid), valid);
	if (valid < length)
		fail_to_convert(pg_encoding_to_char(encoding),
						dg_line_number(bytes.start, bytes.start + valid), (size_t) valid);
	return utf8;
}
