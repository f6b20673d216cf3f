/* Positions, spans and errors, for the readers of all formats. */
#include "document/reader.h"

#include <string.h>

#define NO_BREAK_SPACE "\xC2\xA0"

size_t
dg_line_number(const char *start, const char *position)
{
	size_t line = 1;

	for (const char *at = start; at < position; at++)
		line += *at == '\r' || (*at == '\n' && (at == start || at[-1] != '\r'));
	return line;
}

void
dg_malformed(const DgDocument *document, const char *position, const char *reason)
{
	dg_fail(DG_MALFORMED, "malformed %s at line %zu, offset %zu: %s", document->label,
			dg_line_number(document->file_start, position),
			(size_t) (position - document->file_start), reason);
}

const char *
dg_extension(const char *name)
{
	const char *dot = name ? strrchr(name, '.') : NULL;

	return dot ? dg_lower(dot + 1) : "";
}

const char *
dg_skip_line_end(const char *at, const char *end)
{
	if (at < end && *at == '\n')
		return at + 1;

	/* Two CRs come of converting line ends twice. */
	if (dg_span_starts_with((DgSpan){at, end}, "\r\r\n"))
		return at + 3;
	if (dg_span_starts_with((DgSpan){at, end}, "\r\n"))
		return at + 2;
	return at < end && dg_is_line_end(*at) ? at + 1 : at;
}

DgSpan
dg_span_trim_slowly(DgSpan span)
{
	while (span.start < span.end)
	{
		bool has_two = dg_span_length(span) >= 2;

		if (dg_is_space(*span.start))
			span.start++;
		else if (dg_is_space(span.end[-1]))
			span.end--;
		else if (has_two && memcmp(span.start, NO_BREAK_SPACE, 2) == 0)
			span.start += 2;
		else if (has_two && memcmp(span.end - 2, NO_BREAK_SPACE, 2) == 0)
			span.end -= 2;
		else
			break;
	}
	return span;
}

bool
dg_span_starts_with(DgSpan span, const char *prefix)
{
	size_t length = strlen(prefix);

	return dg_span_length(span) >= length && memcmp(span.start, prefix, length) == 0;
}

bool
dg_span_equals(DgSpan span, const char *text)
{
	return dg_span_length(span) == strlen(text) && dg_span_starts_with(span, text);
}

DgSpan
dg_line_at(const char *at, const char *end)
{
	DgSpan line = {at, at};

	while (line.end < end && !dg_is_line_end(*line.end))
		line.end++;
	return line;
}
