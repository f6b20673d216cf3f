/* Describes the first rows of a CSV file, as one delimiter splits them. */
#include "document/csv_sample.h"

#define SAMPLE_BYTES ((size_t) 4 * 1024 * 1024)

static void
sample_field(void *state, const DgCsvRow *row, const DgCsvField *value)
{
	DgCsvSample *sample = state;
	DgSpan field = value->text;
	DgInferred type = dg_infer_scalar(field, dg_csv_spelling(sample->delimiter));

	if (field.start == field.end)
		return;

	/* Above its column, t is a name and not a boolean. */
	if (dg_span_length(field) == 1 && dg_is_letter(*field.start))
		type = DG_INFERRED_STRING;
	sample->current.extent = row->fields + 1;
	sample->current.typed += type > DG_INFERRED_STRING;
	if (row->fields < DG_TYPED_FIELDS)
		sample->current.types[row->fields] = type;
}

static bool
sample_row(void *state, const DgCsvRow *row)
{
	DgCsvSample *sample = state;

	sample->current.start = row->start;
	sample->current.fields = row->fields;
	sample->current.filled = row->filled;
	if (row->filled > 0)
		sample->rows[sample->count++] = sample->current;
	sample->current = (DgSampleRow){.follows_blank = row->filled == 0};
	return sample->count < DG_SAMPLE_ROWS;
}

static void
find_width(DgCsvSample *sample)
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

void
dg_csv_sample(DgCsvSample *sample, const DgDocument *document, DgCsvDialect dialect)
{
	DgSpan text = {document->start, document->end};

	if (dg_span_length(text) > SAMPLE_BYTES)
		text.end = text.start + SAMPLE_BYTES;
	*sample = (DgCsvSample){.delimiter = dialect.delimiter};
	dg_csv_scan(text, dialect, (DgCsvVisitor){sample_field, sample_row, sample});
	find_width(sample);
}
