/* Tells a document's format from its first bytes. */
#include "document/sniff.h"

#include <string.h>

#define SNIFFED_BYTES 65536

/* The first row that matches counts. A workbook is a zip archive with a folder called xl. */
static const struct
{
	const char *start;
	const char *inside;
	const char *name;
} foreign_formats[] = {
	{"PAR1", "\x15", "Parquet"},
	{"Obj\x01", NULL, "Avro"},
	{"UNA:", NULL, "EDIFACT"},
	{"UNB+", NULL, "EDIFACT"},
	{"PK\x03\x04", "xl/", "an Excel workbook (xlsx)"},
	{"PK\x03\x04", NULL, "a zip archive"},
	{"\xD0\xCF\x11\xE0", NULL, "an Office file such as xls"},
	{"\x1F\x8B", NULL, "compressed with gzip"},
	{"%PDF-", NULL, "a PDF file"},
};

static bool
holds_one_of(DgSpan text, const char *characters)
{
	for (; *characters != '\0'; characters++)
		if (memchr(text.start, *characters, dg_span_length(text)) != NULL)
			return true;
	return false;
}

static bool
is_binary(DgSpan bytes)
{
	for (const char *at = bytes.start; at < bytes.end; at++)
		if ((unsigned char) *at < '\t')
			return true;
	return dg_span_starts_with(bytes, "%PDF");
}

/* ISA, a separator, and the two digits of ISA01. A CSV header may start with ISA too. */
static bool
is_x12(DgSpan text)
{
	const char *at = text.start + strlen("ISA");

	if (!dg_span_starts_with(text, "ISA") || at == text.end || dg_is_alphanumeric(*at) ||
		*at == '_')
		return false;
	if (*at == '*')
		return true;
	do
		at++;
	while (at < text.end && (*at & 0x80) != 0);
	return dg_span_starts_with((DgSpan){at, text.end}, "0");
}

/* A line in brackets is JSON if it could hold a value, unless a key or a comment follows it. */
static bool
is_section(DgSpan text)
{
	DgSpan line = dg_line_at(text.start, text.end);
	DgSpan inside = {dg_skip_space(line.start + 1, line.end), line.end};
	const char *next = dg_skip_space(line.end, text.end);

	if (!holds_one_of(line, "]") || strchr("[{\"]", *inside.start) != NULL)
		return false;
	if (!dg_is_digit(*inside.start) && *inside.start != '-' &&
		!dg_span_starts_with(inside, "true") && !dg_span_starts_with(inside, "false") &&
		!dg_span_starts_with(inside, "null"))
		return true;
	return next < text.end && holds_one_of(dg_line_at(next, text.end), "=");
}

static bool
is_assignment(DgSpan line)
{
	const char *at = line.start;

	if (dg_span_starts_with(line, "export "))
		return true;

	/* Excel's way to name a delimiter */
	if (dg_span_starts_with(line, "sep=") && dg_span_length(line) == strlen("sep=;"))
		return false;
	while (at < line.end && (dg_is_alphanumeric(*at) || (*at & 0x80) != 0 || strchr("_.-", *at)))
		at++;
	return at > line.start &&
		   dg_span_starts_with((DgSpan){dg_skip_space(at, line.end), line.end}, "=");
}

static DgSpan
skip_comments(DgSpan text)
{
	while (text.start < text.end && strchr("#;!", *text.start) != NULL)
		text.start = dg_skip_space(dg_line_at(text.start, text.end).end, text.end);
	return text;
}

static bool
is_key_value(DgSpan text)
{
	text = skip_comments(text);
	return dg_span_starts_with(text, "[") ? is_section(text)
										  : is_assignment(dg_line_at(text.start, text.end));
}

/* A sentence has commas too, so one line alone is not enough. */
static bool
is_delimited(DgSpan text)
{
	return holds_one_of(text, ",;\t|") && holds_one_of(text, "\r\n");
}

bool
dg_sniff_format(DgSpan bytes, DgOrigin *format)
{
	bytes.start = dg_skip_space(bytes.start, bytes.end);
	if (dg_span_length(bytes) > SNIFFED_BYTES)
		bytes.end = bytes.start + SNIFFED_BYTES;

	if (dg_span_starts_with(bytes, "<"))
		*format = DG_XML;
	else if (is_x12(bytes))
		*format = DG_X12;
	else if (dg_span_starts_with(bytes, "{") ||
			 (dg_span_starts_with(bytes, "[") && !is_section(bytes)))
		*format = DG_JSON;
	else if (!is_binary(bytes) && is_key_value(bytes))
		*format = DG_KV;
	else if (!is_binary(bytes) && is_delimited(bytes))
		*format = DG_CSV;
	else
		return false;
	return true;
}

static bool
holds(DgSpan bytes, const char *text)
{
	for (; bytes.start < bytes.end; bytes.start++)
		if (*bytes.start == *text && dg_span_starts_with(bytes, text))
			return true;
	return false;
}

const char *
dg_foreign_format(DgSpan bytes)
{
	if (dg_span_length(bytes) > SNIFFED_BYTES)
		bytes.end = bytes.start + SNIFFED_BYTES;
	bytes.start = dg_skip_space(bytes.start, bytes.end);
	for (int i = 0; i < DG_LENGTH(foreign_formats); i++)
		if (dg_span_starts_with(bytes, foreign_formats[i].start) &&
			(foreign_formats[i].inside == NULL || holds(bytes, foreign_formats[i].inside)))
			return foreign_formats[i].name;
	return NULL;
}
