/* Finds a CSV file's delimiter, and its table between any titles and footers. */
#ifndef DG_CSV_LAYOUT_H
#define DG_CSV_LAYOUT_H

#include "document/csv_rows.h"

typedef struct DgCsvLayout
{
	DgCsvDialect dialect;
	DgSpan table;	   /* the header and the data, without titles and footers */
	bool lacks_header; /* its first row is plainly a record */
} DgCsvLayout;

/* Judges by the document's first and last rows. */
extern DgCsvLayout dg_csv_layout(const DgDocument *document);

#endif
