/* Splits delimited text into rows and fields. */
#ifndef DG_CSV_ROWS_H
#define DG_CSV_ROWS_H

#include "document/scalar.h"

/* A zero stands for none. */
typedef struct DgCsvDialect
{
	char delimiter;
	char quote;
	char escape;  /* comes before a quote inside quotes, where that is not the quote itself */
	char comment; /* starts a line that is not a row */
} DgCsvDialect;

typedef struct DgCsvRow
{
	const char *start; /* of its first line */
	int fields;		   /* so far */
	int filled;		   /* those that are not blank */
	bool is_blank;	   /* known from its start: it has only delimiters, spaces and empty quotes */
	bool is_cut_short; /* the document ended with no line end after it */
} DgCsvRow;

typedef struct DgCsvField
{
	DgSpan text;  /* trimmed */
	DgSpan whole; /* as COPY would take it: without its quotes, but with its spaces */
	bool is_quoted;
} DgCsvField;

typedef struct DgCsvVisitor
{
	/* The field is number row->fields from 0, and lasts only for the call. */
	void (*field)(void *state, const DgCsvRow *row, const DgCsvField *field);
	/* Returns whether to go on. */
	bool (*row)(void *state, const DgCsvRow *row);
	void *state;
} DgCsvVisitor;

/* Visits the rows of text. Returns the start of a row whose quote is never closed, or NULL. */
extern const char *dg_csv_scan(DgSpan text, DgCsvDialect dialect, DgCsvVisitor visitor);

static inline DgSpelling
dg_csv_spelling(char delimiter)
{
	return delimiter == ',' ? DG_SPELLING_TABULAR : DG_SPELLING_DECIMAL_COMMA;
}

#endif
