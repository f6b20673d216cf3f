/*
 * Finds a CSV file's delimiter, and its table between any titles and footers.
 *
 * The first rows are split with each delimiter in turn, and the one that gives the most rows of one
 * width wins. The header is the first row that is about as wide as those. Where that is in doubt
 * the earlier row is taken: a title mistaken for the header gets an error at the next row, while
 * data mistaken for it would put values in the shape.
 */
#include "document/csv_layout.h"

#include <string.h>

#include "document/csv_doubts.h"

#define MAX_TITLE_ROWS 10
#define MAX_FOOTER_ROWS 5

/* A tie goes to the earlier: commas are the likeliest to be in the text by chance. */
static const char delimiters[] = {'\t', ';', '|', ','};

static const char *const total_labels[] = {"Total", "TOTAL", "Grand Total", "Grand total"};

/* The first row that reaches the table's right edge. Spreadsheets pad the titles with blanks. */
static int
first_full_row(const DgCsvSample *sample, int *extent)
{
	int first = 0;

	*extent = 0;
	for (int i = 0; i < sample->count; i++)
		if (sample->rows[i].fields == sample->width && sample->rows[i].extent > *extent)
			*extent = sample->rows[i].extent;
	while (sample->rows[first].extent < *extent)
		first++;
	return first;
}

static bool
looks_like_data(const DgSampleRow *row)
{
	return row->typed > 0 && 2 * row->typed >= row->filled;
}

static bool
is_comment(const DgSampleRow *row)
{
	return *row->start == '#';
}

/* In prose, such as "Orders, May", a space follows the delimiter. */
static bool
is_prose(const DgCsvSample *sample, int row)
{
	for (const char *at = sample->rows[row].start; at + 1 < sample->rows[row + 1].start; at++)
		if (at[0] == sample->delimiter && at[1] == ' ')
			return true;
	return false;
}

/*
 * Titles can be as wide as a narrow table: "Orders, May" or "Account,1234". They are set off by a
 * blank row from names above typed values. Returns the row of those names, or 0.
 */
static int
header_below_wide_titles(const DgCsvSample *sample, int title, int extent)
{
	const DgSampleRow *rows = sample->rows;
	int header = title + 1;

	while (rows[title].typed > 0 && header < sample->count && !rows[header].follows_blank)
		header++;
	if (header + 1 >= sample->count || !rows[header].follows_blank || rows[header].typed > 0 ||
		rows[header].extent != extent || rows[header + 1].typed == 0)
		return 0;
	if (rows[title].typed > 0)
		return rows[title].types[0] == DG_INFERRED_STRING && header - title <= MAX_TITLE_ROWS
				   ? header
				   : 0;
	return is_prose(sample, title) && !is_prose(sample, header) ? header : 0;
}

static int
header_of_table(const DgCsvSample *sample)
{
	const DgSampleRow *rows = sample->rows;
	int extent;
	int full = first_full_row(sample, &extent);
	int header = header_below_wide_titles(sample, full, extent);

	if (header > 0)
		return header;

	/* Names above typed values leave no doubt. */
	if (full + 1 < sample->count && rows[full].typed == 0 && rows[full + 1].typed > 0 &&
		rows[full + 1].fields == sample->width)
		return full;

	/* The header may be narrower than a ragged row below it. */
	header = full;
	while (header > 0 && !rows[header].follows_blank && !is_comment(&rows[header - 1]) &&
		   (looks_like_data(&rows[header]) ||
			(2 * rows[header - 1].filled > extent && rows[header - 1].typed == 0)))
		header--;
	return header;
}

/* With one column, only a blank row and then a name above typed values give a title away. */
static int
header_of_list(const DgCsvSample *sample)
{
	int last_text = sample->count - 1;

	while (last_text > 0 && sample->rows[last_text].typed > 0)
		last_text--;
	for (int i = 0; i < last_text; i++)
		if (sample->rows[i].typed > 0)
			return 0;
	return last_text + 1 < sample->count && sample->rows[last_text].follows_blank ? last_text : 0;
}

/* Whether the delimiter makes a table from this row on, and is not just in some rows' text. */
static bool
is_table(const DgCsvSample *sample, int header)
{
	int below = sample->count - header;

	if (sample->rows[header].fields < 2)
		return false;
	if (header == 0)
		return true;
	return 2 * sample->support > below && (below > 1 || sample->rows[header].follows_blank);
}

static int
count_of(DgSpan text, char wanted)
{
	int count = 0;

	for (const char *at = text.start; at < text.end; at++)
		count += *at == wanted;
	return count;
}

/* The last line that has a value, without its line end. */
static DgSpan
last_line(DgSpan text, char delimiter)
{
	DgSpan line = {text.end, text.end};

	while (line.start > text.start && (dg_is_space(line.start[-1]) || line.start[-1] == delimiter))
		line.start--;
	line.end = dg_line_at(line.start, text.end).end;
	while (line.start > text.start && !dg_is_line_end(line.start[-1]))
		line.start--;
	return line;
}

/* A row of sums, such as "Total,,118.50", has a label and some blank fields. */
static bool
is_total(DgSpan line, char delimiter)
{
	const char *label_end = memchr(line.start, delimiter, dg_span_length(line));
	DgSpan label = {line.start + (*line.start == '"'), label_end};
	bool has_blank = line.end[-1] == delimiter;

	if (label_end == NULL || count_of(line, '"') % 2 != 0)
		return false;
	while (label.end > label.start && strchr("\": ", label.end[-1]) != NULL)
		label.end--;
	for (const char *at = label_end; at + 1 < line.end; at++)
		has_blank |= at[0] == delimiter && at[1] == delimiter;
	for (int i = 0; has_blank && i < DG_LENGTH(total_labels); i++)
		if (dg_span_equals(label, total_labels[i]))
			return true;
	return false;
}

/* A note is one text, set off by a blank row or by a mark, as psql's "(3 rows)" is. */
static bool
is_note(DgSpan line, DgSpan above, char delimiter)
{
	bool is_marked = strchr("(#*`", *line.start) != NULL && line.end[-1] != delimiter;
	int quotes = count_of(line, '"');

	while (line.end > line.start && line.end[-1] == delimiter)
		line.end--;
	if (quotes == 0 ? count_of(line, delimiter) > 0
					: quotes != 2 || *line.start != '"' || line.end[-1] != '"')
		return false;
	return dg_infer_scalar(line, DG_SPELLING_PLAIN) == DG_INFERRED_STRING &&
		   (is_marked || dg_line_number(above.end, line.start) > 2);
}

static const char *
end_of_table(DgSpan table, char delimiter)
{
	for (int i = 0; i < MAX_FOOTER_ROWS; i++)
	{
		DgSpan line = last_line(table, delimiter);

		if (line.start == table.start ||
			!(is_total(line, delimiter) ||
			  is_note(line, last_line((DgSpan){table.start, line.start}, delimiter), delimiter)))
			break;
		table.end = line.start;
	}
	return table.end;
}

static char
stated_or(const char *stated, char usual)
{
	if (stated != NULL)
		return stated[0];
	return usual;
}

static DgCsvDialect
dialect_of(const DgFileReading *reading, char delimiter)
{
	DgCsvDialect dialect = {
		.delimiter = stated_or(reading->delimiter, delimiter),
		.quote = stated_or(reading->quote, '"'),
		.escape = stated_or(reading->escape, '\0'),
		.comment = stated_or(reading->comment, '\0'),
	};

	if (dialect.escape == dialect.quote)
		dialect.escape = '\0';
	return dialect;
}

static bool
may_have_titles(const DgFileReading *reading)
{
	return !reading->skip_first.is_stated && reading->has_header != DG_NO;
}

/* The delimiter that makes the best table, or a zero if none makes one. */
static char
best_delimiter(const DgDocument *document, const DgFileReading *reading, DgCsvSample *sample)
{
	int choices = reading->delimiter ? 1 : DG_LENGTH(delimiters);
	char best = '\0';
	int best_support = 0;
	int best_width = 0;

	for (int i = 0; i < choices; i++)
	{
		dg_csv_sample(sample, document, dialect_of(reading, delimiters[i]));
		if (sample->support == 0 || sample->support < best_support ||
			(sample->support == best_support && sample->width <= best_width) ||
			!is_table(sample, may_have_titles(reading) ? header_of_table(sample) : 0))
			continue;
		best = sample->delimiter;
		best_support = sample->support;
		best_width = sample->width;
	}
	return best;
}

DgCsvLayout
dg_csv_layout(const DgDocument *document, const DgFileReading *reading)
{
	DgCsvSample sample;
	char delimiter = best_delimiter(document, reading, &sample);
	bool has_columns = delimiter != '\0';
	DgCsvLayout layout = {dialect_of(reading, has_columns ? delimiter : ','),
						  {document->start, document->end}};
	int header = 0;

	if (sample.delimiter != layout.dialect.delimiter)
		dg_csv_sample(&sample, document, layout.dialect);
	if (sample.count == 0)
		return layout;
	if (may_have_titles(reading))
		header = has_columns ? header_of_table(&sample) : header_of_list(&sample);
	layout.table.start = sample.rows[header].start;

	if (!has_columns && reading->delimiter == NULL)
		dg_csv_doubt_single_column(document, &sample, header);
	dg_csv_doubt_header(document, reading, &sample, header);
	if (has_columns && !reading->skip_last.is_stated)
	{
		layout.table.end = end_of_table(layout.table, delimiter);
		dg_csv_doubt_last_line(document, last_line(layout.table, delimiter), delimiter);
	}
	return layout;
}
