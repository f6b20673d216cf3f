/* Refuses a CSV file that could be read in two ways. Nothing here changes how a file is read. */
#include "document/csv_doubts.h"

#include <string.h>

static const char *const header_labels[] = {"HDR", "HEADER", NULL};
static const char *const trailer_labels[] = {"TRL", "TLR", "TRAILER", "FOOTER", NULL};

/* Those that are hardly ever in a name come first. The last three are ¦, § and þ. */
static const char *const other_delimiters[] = {
	"\x01", "\x02", "\x03", "\x1C", "\x1D", "\x1E", "\x1F",		"~",		"^",		"`", ":",
	"#",	"*",	"!",	"@",	"$",	"=",	"\xC2\xA6", "\xC2\xA7", "\xC3\xBE", " ",
};
#define SURE_DELIMITERS 9

static bool
has_label(DgSpan line, char delimiter, const char *const *labels)
{
	line.start += *line.start == '"';
	for (; *labels != NULL; labels++)
	{
		const char *after = line.start + strlen(*labels);

		if (dg_span_starts_with(line, *labels) &&
			(after == line.end || *after == delimiter || *after == '"'))
			return true;
	}
	return false;
}

/*
 * Whether the row is a record like the next one. Years and days can head a report's columns, but
 * hardly its first; fractions, times and booleans head none.
 */
static bool
is_record(const DgCsvSample *sample, int row)
{
	for (int i = 0; i < DG_TYPED_FIELDS && row + 1 < sample->count; i++)
	{
		DgInferred type = sample->rows[row].types[i];

		if (type > DG_INFERRED_STRING && type == sample->rows[row + 1].types[i] &&
			(i == 0 || (type != DG_INFERRED_INTEGER && type != DG_INFERRED_DATE)))
			return true;
	}
	return false;
}

/* Whether the row is all text, above one that is not. */
static bool
could_be_header(const DgCsvSample *sample, int row)
{
	return row + 1 < sample->count && sample->rows[row].typed == 0 &&
		   sample->rows[row + 1].typed > 0;
}

/* "# id,name" above values is a header, and so is "#,name". */
static bool
may_be_comment(const DgCsvSample *sample, int row, DgSpan line)
{
	if (*line.start != '#' || (dg_span_length(line) > 1 && line.start[1] == sample->delimiter))
		return false;
	return could_be_header(sample, row + 1) ||
		   (dg_span_starts_with(line, "# ") && row + 1 < sample->count &&
			sample->rows[row + 1].typed == 0);
}

void
dg_csv_doubt_header(const DgDocument *document, const DgFileReading *reading,
					const DgCsvSample *sample, int header)
{
	const DgSampleRow *row = &sample->rows[header];
	DgSpan line = dg_line_at(row->start, document->end);

	if (reading->has_header != DG_UNSTATED)
		return;
	if (row->fields > 1 && is_record(sample, header))
		dg_malformed(document, row->start,
					 "expected a header, but the row holds values; use the setting \"header\" or "
					 "\"skip_first\"");
	if (reading->skip_first.is_stated)
		return;
	if (may_be_comment(sample, header, line))
		dg_malformed(document, row->start,
					 "the line may be the header or a comment; use the setting \"comment\" or "
					 "\"skip_first\"");
	if ((row->fields > 1 && has_label(line, sample->delimiter, header_labels)) ||
		(row->typed > 0 && could_be_header(sample, header + 1)))
		dg_malformed(document, row->start,
					 "the line may be the header or a record about the file; use the setting "
					 "\"skip_first\"");
}

static int
count_in_row(const DgDocument *document, const DgSampleRow *row, const char *wanted)
{
	int count = 0;

	for (DgSpan rest = dg_span_trim(dg_line_at(row->start, document->end)); rest.start < rest.end;
		 rest.start++)
		count += *rest.start == *wanted && dg_span_starts_with(rest, wanted);
	return count;
}

/* Whether the rows have the character as often as the header does. */
static bool
splits_evenly(const DgDocument *document, const DgCsvSample *sample, int header,
			  const char *character)
{
	int rows = sample->count - header;
	int count = count_in_row(document, &sample->rows[header], character);
	int alike = 0;

	/* One space is likelier to be part of a name. */
	if (count < (*character == ' ' ? 2 : 1) || rows < 2)
		return false;
	for (int i = header; i < sample->count; i++)
		alike += count_in_row(document, &sample->rows[i], character) == count;
	return alike == rows || (*character != ' ' && 4 * alike > 3 * rows);
}

static bool
may_split(const DgDocument *document, const DgCsvSample *sample, int header, int candidate)
{
	const char *character = other_delimiters[candidate];
	int holders = 0;

	if (candidate >= SURE_DELIMITERS)
		return splits_evenly(document, sample, header, character);

	/* A title or a record about the file may come first, so the other rows count too. */
	for (int i = header; i < sample->count; i++)
		holders += count_in_row(document, &sample->rows[i], character) > 0;
	return 2 * holders > sample->count - header;
}

void
dg_csv_doubt_single_column(const DgDocument *document, const DgCsvSample *sample, int header)
{
	for (int i = 0; i < DG_LENGTH(other_delimiters); i++)
	{
		const char *character = other_delimiters[i];

		dg_checkpoint();
		if (may_split(document, sample, header, i))
			dg_malformed(document, sample->rows[header].start,
						 dg_format("the file has one column, or is split by %s; use the setting "
								   "\"delimiter\"",
								   (unsigned char) *character < ' '
									   ? dg_format("\\u%04x", (unsigned) *character)
									   : dg_format("\"%s\"", character)));
	}
}

void
dg_csv_doubt_last_line(const DgDocument *document, DgSpan line, char delimiter)
{
	if (has_label(line, delimiter, trailer_labels))
		dg_malformed(document, line.start,
					 "the line may be a row or a record about the file; use the setting "
					 "\"skip_last\"");
}
