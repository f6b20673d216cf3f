/* Finds a CSV file's delimiter, and its table between any titles and footers. */
#ifndef DG_CSV_LAYOUT_H
#define DG_CSV_LAYOUT_H

#include "document/csv_rows.h"

typedef struct DgCsvLayout
{
	DgCsvDialect dialect;
	DgSpan table; /* the header and the data, without titles and footers */
} DgCsvLayout;

/*
 * What the reading does not state is judged by the document's first and last rows. Where those
 * leave a doubt, it fails and names the setting that would settle it.
 */
extern DgCsvLayout dg_csv_layout(const DgDocument *document, const DgFileReading *reading);

#endif
