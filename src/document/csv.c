/* Reads CSV: a column for each name in the header, typed by the fields below it. */
#include <string.h>

#include "document/csv_layout.h"
#include "document/formats.h"

typedef struct CsvReader
{
	const DgDocument *document;
	DgOutline *outline;
	DgSpelling spelling;

	/* By position. A column with no name is NULL until a value shows that it is one. */
	struct
	{
		DgPathNode **items;
		int count;
	} columns;
	bool has_header;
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
					 dg_format("column %d of the header repeats an earlier name", row->fields + 1));
	return node;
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

static void
read_field(void *state, const DgCsvRow *row, const DgCsvField *value)
{
	CsvReader *reader = state;
	DgSpan field = value->text;
	DgPathNode **column;

	if (!reader->has_header)
	{
		read_name(reader, row, field);
		return;
	}
	if (field.start == field.end)
		return;
	if (row->fields >= reader->columns.count)
		dg_malformed(reader->document, row->start,
					 dg_format("a row has more fields than the header's %d; is a delimiter in a "
							   "value that has no quotes?",
							   reader->columns.count));

	column = &reader->columns.items[row->fields];
	if (*column == NULL)
	{
		const char *name = dg_format("column_%d", row->fields + 1);

		*column = add_column(reader, row, (DgSpan){name, name + strlen(name)});
	}
	dg_outline_note_text(reader->outline, *column, field, reader->spelling);
}

static bool
read_row(void *state, const DgCsvRow *row)
{
	CsvReader *reader = state;

	if (!reader->has_header)
	{
		if (!reader->header_has_text)
			dg_malformed(reader->document, row->start, "expected a header, but no field is a name");
		reader->has_header = true;
	}
	else if (row->filled > 0 && row->fields < reader->fewest_fields)
	{
		if (row->is_cut_short)
			dg_malformed(reader->document, row->start, "the document ends inside a row");
		reader->fewest_fields = row->fields;
		reader->has_short_row = true;
	}
	return true;
}

void
dg_read_csv(const DgDocument *document, DgOutline *outline)
{
	DgCsvLayout layout = dg_csv_layout(document);
	CsvReader reader = {
		.document = document,
		.outline = outline,
		.spelling = dg_csv_spelling(layout.dialect.delimiter),
	};
	const char *unclosed;

	if (layout.lacks_header)
		dg_malformed(document, layout.table.start, "expected a header, but the row holds values");
	dg_path_node_open(&outline->root);
	unclosed =
		dg_csv_scan(layout.table, layout.dialect, (DgCsvVisitor){read_field, read_row, &reader});
	if (unclosed != NULL)
		dg_malformed(document, unclosed, "a quote is never closed");

	/* One more instance stands for the shortest row: what it lacks is optional. */
	dg_path_node_open(&outline->root);
	for (int i = 0; i < reader.columns.count; i++)
		if (reader.columns.items[i] != NULL && (i < reader.fewest_fields || !reader.has_short_row))
			dg_path_node_found(reader.columns.items[i]);
}
