/* Refuses a CSV file that could be read in two ways, and names the setting that settles it. */
#ifndef DG_CSV_DOUBTS_H
#define DG_CSV_DOUBTS_H

#include "document/csv_sample.h"

/* Fails if the row that was taken for the header may be a record, a comment or a file header. */
extern void dg_csv_doubt_header(const DgDocument *document, const DgFileReading *reading,
								const DgCsvSample *sample, int header);

/* For a file that no usual delimiter splits: fails if another character may be one. */
extern void dg_csv_doubt_single_column(const DgDocument *document, const DgCsvSample *sample,
									   int header);

/* Fails if the table's last line may be a trailer record. */
extern void dg_csv_doubt_last_line(const DgDocument *document, DgSpan line, char delimiter);

#endif
