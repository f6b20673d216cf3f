/*
 * Splits delimited text into rows and fields.
 *
 * Most fields are a stretch of the text, and are not copied. libcsv reads the quoted ones that may
 * need more. It is given one field at a time, because it reports neither positions nor whether a
 * field had quotes. It uses the host's allocator, so a visitor may fail without leaking.
 */
#include "document/csv_rows.h"

#include <csv.h>
#include <string.h>

typedef struct Scan
{
	DgCsvDialect dialect;
	DgCsvVisitor visitor;
	const char *end;
	bool ends_field[256];
	DgCsvRow row;
	struct csv_parser parser;
} Scan;

static inline void
visit_field(Scan *scan, DgSpan whole, bool is_quoted)
{
	DgCsvField field = {dg_span_trim(whole), whole, is_quoted};

	scan->visitor.field(scan->visitor.state, &scan->row, &field);
	scan->row.fields++;
	scan->row.filled += field.text.start < field.text.end;
}

static void
visit_quoted_field(void *text, size_t length, void *scan)
{
	const char *start = text ? text : "";

	visit_field(scan, (DgSpan){start, start + length}, true);
}

/* The next delimiter or line end, or else the end of the text. */
static inline const char *
next_break(const Scan *scan, const char *at)
{
	while (at < scan->end && !scan->ends_field[(unsigned char) *at])
		at++;
	return at;
}

/* False at a stray quote. */
static bool
feed(Scan *scan, const char *bytes, size_t length)
{
	/* libcsv grows its buffer by a fixed step, which would be quadratic in a huge field. */
	csv_set_blk_size(&scan->parser, 1 + length + csv_get_buffer_size(&scan->parser) / 2);
	return csv_parse(&scan->parser, bytes, length, visit_quoted_field, NULL, scan) == length;
}

/* libcsv knows only doubled quotes. As in COPY, the escape counts before a quote or itself. */
static bool
feed_unescaped(Scan *scan, DgSpan text)
{
	const char doubled[] = {scan->dialect.quote, scan->dialect.quote};
	char escape = scan->dialect.escape;

	for (const char *at = text.start; escape != '\0' && at + 1 < text.end; at++)
	{
		if (*at != escape || (at[1] != escape && at[1] != doubled[0]))
			continue;
		if (!feed(scan, text.start, (size_t) (at - text.start)) ||
			!(at[1] == escape ? feed(scan, at, 1) : feed(scan, doubled, sizeof(doubled))))
			return false;
		text.start = ++at + 1;
	}
	return feed(scan, text.start, dg_span_length(text));
}

/*
 * After a stray quote, as in "Big" Joe, the field is plain text, as it is to a spreadsheet. But a
 * quote that is stray on a later line shows that the first one was never closed.
 */
static const char *
take_as_plain(Scan *scan, DgSpan field)
{
	if (dg_line_at(field.start, field.end).end < field.end)
		return NULL;
	csv_fini(&scan->parser, NULL, NULL, NULL);
	visit_field(scan, field, false);
	return field.end;
}

/* Returns the end of the field that starts with this quote, or NULL if it is never closed. */
static const char *
take_quoted(Scan *scan, const char *quote)
{
	int position = scan->row.fields;

	for (const char *at = quote;;)
	{
		const char *stop = next_break(scan, at);

		if (!feed_unescaped(scan, (DgSpan){at, stop + (stop < scan->end)}))
			return take_as_plain(scan, (DgSpan){quote, stop});
		if (stop == scan->end)
			return csv_fini(&scan->parser, visit_quoted_field, NULL, scan) == 0 ? stop : NULL;
		if (scan->row.fields > position)
			return stop;
		dg_checkpoint();
		at = stop + 1;
	}
}

/* The closing quote of a field with no other quote or escape in it, or NULL. */
static inline const char *
plain_closing_quote(const Scan *scan, const char *quote)
{
	const char *next = memchr(quote + 1, *quote, (size_t) (scan->end - quote - 1));

	if (next == NULL || scan->dialect.escape != '\0' ||
		(next + 1 < scan->end && !scan->ends_field[(unsigned char) next[1]]))
		return NULL;
	return next;
}

static inline const char *
take_field(Scan *scan, const char *start)
{
	const char *at = start;

	while (at < scan->end && (*at == ' ' || *at == '\t') && *at != scan->dialect.delimiter)
		at++;
	if (at < scan->end && *at == scan->dialect.quote)
	{
		const char *closing = plain_closing_quote(scan, at);

		if (closing == NULL)
			return take_quoted(scan, at);
		visit_field(scan, (DgSpan){at + 1, closing}, true);
		return closing + 1;
	}
	at = next_break(scan, at);
	visit_field(scan, (DgSpan){start, at}, false);
	return at;
}

/* Returns the row's line end or the end of the text, or NULL if a quote is never closed. */
static const char *
take_row(Scan *scan, const char *at)
{
	while ((at = take_field(scan, at)) != NULL && at < scan->end && !dg_is_line_end(*at))
		at++;
	return at;
}

static bool
is_blank(const Scan *scan, const char *at)
{
	for (; at < scan->end && !dg_is_line_end(*at); at++)
		if (*at == scan->dialect.quote && at + 1 < scan->end && at[1] == *at)
			at++;
		else if (*at != scan->dialect.delimiter && !dg_is_space(*at))
			return false;
	return true;
}

/* A line such as ----+------, which psql and other clients draw under the header. */
static bool
is_rule(const char *start, const char *end)
{
	int strokes = 0;

	for (const char *at = start; at < end && !dg_is_line_end(*at); at++)
	{
		if (dg_is_alphanumeric(*at) || strchr("-=+:,;| \t", *at) == NULL)
			return false;
		strokes += at > start && *at == at[-1] && (*at == '-' || *at == '=');
	}
	return strokes > 1;
}

const char *
dg_csv_scan(DgSpan text, DgCsvDialect dialect, DgCsvVisitor visitor)
{
	Scan scan = {.dialect = dialect, .visitor = visitor, .end = text.end};
	const char *at = text.start;

	scan.ends_field[(unsigned char) dialect.delimiter] = true;
	scan.ends_field['\n'] = scan.ends_field['\r'] = true;
	csv_init(&scan.parser, CSV_STRICT | CSV_STRICT_FINI);
	csv_set_delim(&scan.parser, (unsigned char) dialect.delimiter);
	csv_set_quote(&scan.parser, (unsigned char) dialect.quote);
	csv_set_realloc_func(&scan.parser, dg_realloc);
	csv_set_free_func(&scan.parser, dg_free);

	for (; at < text.end; at = dg_skip_line_end(at, text.end))
	{
		dg_checkpoint();
		if (*at == dialect.comment || is_rule(at, text.end))
		{
			at = dg_line_at(at, text.end).end;
			continue;
		}
		scan.row = (DgCsvRow){.start = at, .is_blank = is_blank(&scan, at)};
		at = take_row(&scan, at);
		scan.row.is_cut_short = at == text.end;
		if (at == NULL || !visitor.row(visitor.state, &scan.row))
			break;
	}
	csv_free(&scan.parser);
	return at == NULL ? scan.row.start : NULL;
}
