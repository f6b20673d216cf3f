/* Splits delimited text into rows and fields with libcsv, and finds where its table starts. */
#ifndef DG_CSV_ROWS_H
#define DG_CSV_ROWS_H

#include "document/scalar.h"

typedef struct DgCsvRow
{
	const char *start; /* of its first line */
	int fields;		   /* so far */
	int filled;		   /* those that are not blank; 0 in a blank row */
	bool is_cut_short; /* the document ended with no line end after it */
} DgCsvRow;

typedef struct DgCsvVisitor
{
	/* The field is trimmed, is number row->fields from 0, and lasts only for the call. */
	void (*field)(void *state, const DgCsvRow *row, DgSpan field);
	/* Returns whether to go on. */
	bool (*row)(void *state, const DgCsvRow *row);
	void *state;
} DgCsvVisitor;

/* Visits the rows of text. Returns the start of a row whose quote is never closed, or NULL. */
extern const char *dg_csv_scan(DgSpan text, char delimiter, DgCsvVisitor visitor);

typedef struct DgCsvLayout
{
	char delimiter;
	DgSpan table;	   /* the header and the data, without titles and footers */
	bool lacks_header; /* its first row is plainly a record */
} DgCsvLayout;

/* Judges by the document's first and last rows. */
extern DgCsvLayout dg_csv_layout(const DgDocument *document);

static inline DgSpelling
dg_csv_spelling(char delimiter)
{
	return delimiter == ',' ? DG_SPELLING_TABULAR : DG_SPELLING_DECIMAL_COMMA;
}

#endif
