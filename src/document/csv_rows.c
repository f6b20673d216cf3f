/*
 * Splits delimited text into rows and fields with libcsv.
 *
 * libcsv gets the host's allocator, so a visitor may fail without leaking. It reports no positions,
 * so it is fed a line at a time.
 */
#include "document/csv_rows.h"

#include <csv.h>
#include <string.h>

#define OPTIONS (CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL)
#define MAX_PIECE 65536
#define FIRST_BUFFER_SIZE 128

typedef struct Scan
{
	DgCsvVisitor visitor;
	DgCsvRow row;
	const char *piece_end;
	bool row_spans_lines;
	bool stopped;
} Scan;

static void
end_field(void *text, size_t length, void *state)
{
	Scan *scan = state;
	const char *start = text ? text : "";
	DgSpan field = dg_span_trim((DgSpan){start, start + length});

	scan->visitor.field(scan->visitor.state, &scan->row, field);
	scan->row.fields++;
	scan->row.filled += field.start < field.end;
}

static void
end_row(int terminator, void *state)
{
	Scan *scan = state;

	/* The LF of a CRLF ends no second row. */
	if (scan->row.start == scan->piece_end)
		return;
	scan->row.is_cut_short = terminator == -1;
	scan->stopped = !scan->visitor.row(scan->visitor.state, &scan->row);
	scan->row = (DgCsvRow){.start = scan->piece_end};
	scan->row_spans_lines = false;
}

static const char *
end_of_piece(DgSpan text)
{
	const char *limit = dg_span_length(text) > MAX_PIECE ? text.start + MAX_PIECE : text.end;

	return dg_skip_line_end(dg_line_at(text.start, limit).end, text.end);
}

/* A line such as ----+------, which psql and other clients draw under the header. */
static bool
is_rule(DgSpan line)
{
	int strokes = 0;

	for (const char *at = line.start; at < line.end; at++)
	{
		if (strchr("-=+:,;| \t\r\n", *at) == NULL)
			return false;
		strokes += at > line.start && *at == at[-1] && (*at == '-' || *at == '=');
	}
	return strokes > 1;
}

/*
 * Strict libcsv stops at a stray quote, as in 5" pipe or "Big" Joe. The rest of that field is then
 * plain text, as it is to a spreadsheet; lenient libcsv would swallow rows up to the next quote.
 * False if the quote is stray because one on an earlier line was never closed.
 */
static bool
parse_piece(struct csv_parser *parser, Scan *scan, const char *at)
{
	for (;;)
	{
		csv_set_opts(parser, OPTIONS);
		at += csv_parse(parser, at, (size_t) (scan->piece_end - at), end_field, end_row, scan);
		if (at == scan->piece_end)
			break;
		if (parser->quoted && scan->row_spans_lines)
			return false;

		/* After a second stray quote libcsv still expects the field to end, as a quoted one. */
		if (*at != '"')
			parser->quoted = false;
		csv_set_opts(parser, OPTIONS & ~CSV_STRICT);
		at += csv_parse(parser, at, 1, end_field, end_row, scan);
	}
	scan->row_spans_lines |= scan->row.start < at && dg_is_line_end(at[-1]);
	return true;
}

const char *
dg_csv_scan(DgSpan text, char delimiter, DgCsvVisitor visitor)
{
	Scan scan = {.visitor = visitor, .row.start = text.start};
	struct csv_parser parser;
	bool is_closed = true;

	csv_init(&parser, OPTIONS);
	csv_set_delim(&parser, (unsigned char) delimiter);
	csv_set_realloc_func(&parser, dg_realloc);
	csv_set_free_func(&parser, dg_free);

	for (; text.start < text.end && is_closed && !scan.stopped; text.start = scan.piece_end)
	{
		dg_checkpoint();
		scan.piece_end = end_of_piece(text);

		/* libcsv grows its buffer by a fixed step, which is quadratic in a huge field. */
		csv_set_blk_size(&parser, FIRST_BUFFER_SIZE + csv_get_buffer_size(&parser) / 2);
		if (scan.row.start == text.start && is_rule((DgSpan){text.start, scan.piece_end}))
			scan.row.start = scan.piece_end;
		else
			is_closed = parse_piece(&parser, &scan, text.start);
	}
	if (is_closed && !scan.stopped)
		is_closed = csv_fini(&parser, end_field, end_row, &scan) == 0;
	csv_free(&parser);
	return is_closed ? NULL : scan.row.start;
}
