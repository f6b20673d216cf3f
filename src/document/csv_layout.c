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

#define MAX_TITLE_ROWS 10
#define MAX_FOOTER_ROWS 5
#define SAMPLE_ROWS 100
#define TYPED_FIELDS 16
#define SAMPLE_BYTES ((size_t) 4 * 1024 * 1024)

/* A tie goes to the earlier: commas are the likeliest to be in the text by chance. */
static const char delimiters[] = {'\t', ';', '|', ','};

static const char *const total_labels[] = {"Total", "TOTAL", "Grand Total", "Grand total"};

typedef struct Row
{
	const char *start;
	int fields;
	int filled;
	int extent; /* fields, less the blank ones at the end */
	int typed;	/* fields that are numbers, dates or booleans */
	bool follows_blank;
	DgInferred types[TYPED_FIELDS]; /* of the first fields */
} Row;

typedef struct Sample
{
	char delimiter;
	Row rows[SAMPLE_ROWS]; /* those that are not blank */
	int count;
	Row current;

	int width;	 /* the most common number of fields above one, or 0 */
	int support; /* how many rows have it */
} Sample;

static void
sample_field(void *state, const DgCsvRow *row, const DgCsvField *value)
{
	Sample *sample = state;
	DgSpan field = value->text;
	DgInferred type = dg_infer_scalar(field, dg_csv_spelling(sample->delimiter));

	if (field.start == field.end)
		return;

	/* Above its column, t is a name and not a boolean. */
	if (dg_span_length(field) == 1 && dg_is_letter(*field.start))
		type = DG_INFERRED_STRING;
	sample->current.extent = row->fields + 1;
	sample->current.typed += type > DG_INFERRED_STRING;
	if (row->fields < TYPED_FIELDS)
		sample->current.types[row->fields] = type;
}

static bool
sample_row(void *state, const DgCsvRow *row)
{
	Sample *sample = state;

	sample->current.start = row->start;
	sample->current.fields = row->fields;
	sample->current.filled = row->filled;
	if (row->filled > 0)
		sample->rows[sample->count++] = sample->current;
	sample->current = (Row){.follows_blank = row->filled == 0};
	return sample->count < SAMPLE_ROWS;
}

static void
find_width(Sample *sample)
{
	for (int i = 0; i < sample->count; i++)
	{
		int fields = sample->rows[i].fields;
		int support = 0;

		if (fields < 2 || fields == sample->width)
			continue;
		for (int j = 0; j < sample->count; j++)
			support += sample->rows[j].fields == fields;
		if (support > sample->support || (support == sample->support && fields > sample->width))
		{
			sample->width = fields;
			sample->support = support;
		}
	}
}

static void
take_sample(Sample *sample, const DgDocument *document, char delimiter)
{
	DgSpan text = {document->start, document->end};

	if (dg_span_length(text) > SAMPLE_BYTES)
		text.end = text.start + SAMPLE_BYTES;
	*sample = (Sample){.delimiter = delimiter};
	dg_csv_scan(text, (DgCsvDialect){.delimiter = delimiter, .quote = '"'},
				(DgCsvVisitor){sample_field, sample_row, sample});
	find_width(sample);
}

/* The first row that reaches the table's right edge. Spreadsheets pad the titles with blanks. */
static int
first_full_row(const Sample *sample, int *extent)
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
looks_like_data(const Row *row)
{
	return row->typed > 0 && 2 * row->typed >= row->filled;
}

static bool
is_comment(const Row *row)
{
	return *row->start == '#';
}

/* In prose, such as "Orders, May", a space follows the delimiter. */
static bool
is_prose(const Sample *sample, int row)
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
header_below_wide_titles(const Sample *sample, int title, int extent)
{
	const Row *rows = sample->rows;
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
header_of_table(const Sample *sample)
{
	const Row *rows = sample->rows;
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
header_of_list(const Sample *sample)
{
	int last_text = sample->count - 1;

	while (last_text > 0 && sample->rows[last_text].typed > 0)
		last_text--;
	for (int i = 0; i < last_text; i++)
		if (sample->rows[i].typed > 0)
			return 0;
	return last_text + 1 < sample->count && sample->rows[last_text].follows_blank ? last_text : 0;
}

/*
 * Whether the row is a record like the next one. Years and days can head a report's columns, but
 * hardly its first; fractions, times and booleans head none.
 */
static bool
is_record(const Sample *sample, int row)
{
	for (int i = 0; i < TYPED_FIELDS && row + 1 < sample->count; i++)
	{
		DgInferred type = sample->rows[row].types[i];

		if (type > DG_INFERRED_STRING && type == sample->rows[row + 1].types[i] &&
			(i == 0 || (type != DG_INFERRED_INTEGER && type != DG_INFERRED_DATE)))
			return true;
	}
	return false;
}

/* Whether the delimiter makes a table from this row on, and is not just in some rows' text. */
static bool
is_table(const Sample *sample, int header)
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

DgCsvLayout
dg_csv_layout(const DgDocument *document)
{
	DgCsvLayout layout = {.dialect = {.delimiter = ',', .quote = '"'},
						  .table = {document->start, document->end}};
	Sample sample;
	int best_support = 0;
	int best_width = 0;

	for (int i = 0; i < DG_LENGTH(delimiters); i++)
	{
		int header;

		take_sample(&sample, document, delimiters[i]);
		if (sample.support == 0 || sample.support < best_support ||
			(sample.support == best_support && sample.width <= best_width))
			continue;
		header = header_of_table(&sample);
		if (!is_table(&sample, header))
			continue;
		layout.dialect.delimiter = delimiters[i];
		layout.table.start = sample.rows[header].start;
		layout.lacks_header = is_record(&sample, header);
		best_support = sample.support;
		best_width = sample.width;
	}
	if (best_support > 0)
		layout.table.end = end_of_table(layout.table, layout.dialect.delimiter);
	else if (sample.count > 0)
		layout.table.start = sample.rows[header_of_list(&sample)].start;
	return layout;
}
