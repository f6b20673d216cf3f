/* The first rows of a CSV file, as one delimiter splits them. */
#ifndef DG_CSV_SAMPLE_H
#define DG_CSV_SAMPLE_H

#include "document/csv_rows.h"

#define DG_SAMPLE_ROWS 100
#define DG_TYPED_FIELDS 16

typedef struct DgSampleRow
{
	const char *start;
	int fields;
	int filled;
	int extent; /* fields, less the blank ones at the end */
	int typed;	/* fields that are numbers, dates or booleans */
	bool follows_blank;
	DgInferred types[DG_TYPED_FIELDS]; /* of the first fields */
} DgSampleRow;

typedef struct DgCsvSample
{
	char delimiter;
	DgSampleRow rows[DG_SAMPLE_ROWS]; /* those that are not blank */
	int count;
	DgSampleRow current;

	int width;	 /* the most common number of fields above one, or 0 */
	int support; /* how many rows have it */
} DgCsvSample;

extern void dg_csv_sample(DgCsvSample *sample, const DgDocument *document, DgCsvDialect dialect);

#endif
