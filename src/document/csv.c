/* Reads CSV: a column for each name in the header, typed by the fields below it. */
#include <string.h>

#include "document/csv_layout.h"
#include "document/formats.h"
#include "document/values.h"

typedef struct CsvReader
{
	const DgDocument *document;
	DgOutline *outline;
	DgSpelling spelling;
	DgLineCounter lines;

	/* By position. A column with no name is NULL until a value shows that it is one. */
	struct
	{
		DgPathNode **items;
		int count;
	} columns;
	bool has_null_values;
	bool has_names;
	bool
		numbers_columns; /* there are no names, so the first row tells how many columns there are */
	bool header_has_text;
	bool has_short_row;
	int fewest_fields; /* in any row, not counting the header's blank ones at the end */
} CsvReader;

static DgPathNode *
add_column(const CsvReader *reader, const DgCsvRow *row, DgSpan name)
{
	DgOutline *outline = reader->outline;
	int known = outline->path_count;
	DgPathNode *node = dg_outline_child(outline, &outline->root, DG_STEP_VERBATIM, name.start,
										dg_span_length(name));

	if (outline->path_count == known)
		dg_malformed(reader->document, row->start,
					 dg_format("column %d of the header repeats an earlier name; the settings "
							   "\"header\" and \"skip_first\" can give other names",
							   row->fields + 1));
	return node;
}

static DgPathNode *
add_numbered_column(const CsvReader *reader, const DgCsvRow *row)
{
	return add_column(reader, row, dg_span_of(dg_format("column_%d", row->fields + 1)));
}

static void
read_name(CsvReader *reader, const DgCsvRow *row, DgSpan name)
{
	DgPathNode *column = NULL;

	if (reader->columns.count >= reader->outline->limits.max_paths)
		dg_fail(DG_PAST_LIMIT, "document has more columns than driftguard.max_paths (%d)",
				reader->outline->limits.max_paths);
	if (name.start < name.end)
	{
		column = add_column(reader, row, name);
		reader->fewest_fields = row->fields + 1;
		reader->header_has_text |= dg_is_letter(*name.start) ||
								   dg_infer_scalar(name, reader->spelling) == DG_INFERRED_STRING;
	}
	DG_APPEND(reader->columns, column);
}

/* The column of a field that has none yet. NULL if the field is blank and needs none. */
static DgPathNode *
column_for(CsvReader *reader, const DgCsvRow *row, DgSpan text)
{
	if (!reader->has_names && !reader->numbers_columns)
	{
		read_name(reader, row, text);
		return NULL;
	}
	if (!reader->has_names)
	{
		DG_APPEND(reader->columns, add_numbered_column(reader, row));
		reader->fewest_fields = reader->columns.count;
	}
	else if (text.start == text.end)
		return NULL;
	else if (row->fields >= reader->columns.count)
		dg_malformed(reader->document, row->start,
					 dg_format("a row has more fields than the header's %d; is a delimiter in a "
							   "value that has no quotes? If not, see the settings \"delimiter\", "
							   "\"escape\" and \"skip_first\"",
							   reader->columns.count));
	else
		reader->columns.items[row->fields] = add_numbered_column(reader, row);
	return reader->columns.items[row->fields];
}

/* As for COPY, a field in quotes is never a null. But it need not be evidence of a type. */
static void
read_with_care(CsvReader *reader, const DgCsvRow *row, DgPathNode *column, const DgCsvField *field)
{
	bool spells_null =
		field->whole.start == field->whole.end || dg_is_null_value(reader->outline, field->text);

	if (spells_null && !field->is_quoted)
		dg_note_null(reader->outline, column, "");
	else if (column->wants_values)
		dg_note_value(reader->outline, column, field->whole,
					  dg_line_of(&reader->lines, row->start));
	if (!spells_null)
		dg_outline_note_text(reader->outline, column, field->text, reader->spelling);
}

static void
read_field(void *state, const DgCsvRow *row, const DgCsvField *field)
{
	CsvReader *reader = state;
	DgPathNode *column =
		row->fields < reader->columns.count ? reader->columns.items[row->fields] : NULL;

	if (row->is_blank ||
		(column == NULL && (column = column_for(reader, row, field->text)) == NULL))
		return;
	if (column->wants_values || reader->has_null_values || field->text.start == field->text.end)
		read_with_care(reader, row, column, field);
	else
		dg_outline_note_text(reader->outline, column, field->text, reader->spelling);
}

static bool
read_row(void *state, const DgCsvRow *row)
{
	CsvReader *reader = state;

	if (row->is_blank)
		return true;
	if (!reader->has_names)
	{
		if (!reader->header_has_text && reader->outline->reading->has_header == DG_UNSTATED)
			dg_malformed(reader->document, row->start,
						 "expected a header, but no field is a name; use the setting \"header\"");
		reader->has_names = true;
	}
	else if (row->filled > 0 && row->fields < reader->columns.count)
	{
		if (*row->start == '#' && row->fields == 1 && reader->outline->reading->comment == NULL)
			dg_malformed(reader->document, row->start,
						 "the line may be a comment; if so, use the setting \"comment\"");
		if (row->fields >= reader->fewest_fields)
			return true;
		if (row->is_cut_short)
			dg_malformed(reader->document, row->start,
						 "the document ends inside a row; if that line is a footer, use the "
						 "setting \"skip_last\"");
		reader->fewest_fields = row->fields;
		reader->has_short_row = true;
	}
	return true;
}

static void
take_stated_names(CsvReader *reader, DgStrings names)
{
	for (int i = 0; i < names.count; i++)
		read_name(reader, &(DgCsvRow){.start = reader->document->start, .fields = i},
				  dg_span_of(names.items[i]));
	reader->has_names = names.count > 0;
	reader->numbers_columns = names.count == 0;
}

void
dg_read_csv(const DgDocument *document, DgOutline *outline)
{
	const DgFileReading *reading = outline->reading;
	DgCsvLayout layout = dg_csv_layout(document, reading);
	CsvReader reader = {
		.document = document,
		.outline = outline,
		.spelling = dg_csv_spelling(layout.dialect.delimiter),
		.lines = {.at = document->file_start},
		.has_null_values = reading->null_values.count > 0,
	};
	const char *unclosed;

	dg_path_node_open(&outline->root);
	if (reading->has_header == DG_NO)
		take_stated_names(&reader, reading->names);
	unclosed =
		dg_csv_scan(layout.table, layout.dialect, (DgCsvVisitor){read_field, read_row, &reader});
	if (unclosed != NULL)
		dg_malformed(document, unclosed,
					 "a quote is never closed; if the file has another way to quote, use the "
					 "settings \"quote\" and \"escape\"");
	if (!reader.has_names && !reading->allow_empty)
		dg_malformed(document, document->start,
					 "there is no row; if that may be so, use the setting \"allow_empty\"");
	if (reader.columns.count > 1)
		outline->layout.delimiter = dg_copy(&layout.dialect.delimiter, 1);

	/* One more instance stands for the shortest row: what it lacks is optional. */
	dg_path_node_open(&outline->root);
	for (int i = 0; i < reader.columns.count; i++)
		if (reader.columns.items[i] != NULL && (i < reader.fewest_fields || !reader.has_short_row))
			dg_path_node_found(reader.columns.items[i]);
	dg_path_node_order_children(&outline->root, reader.columns.items, reader.columns.count);
	outline->has_no_records = !reader.has_names;
}
