/* Tells dates and timestamps by their text. The way that one is spelled is added to styles. */
#ifndef DG_DATES_H
#define DG_DATES_H

#include "document/reader.h"

/* The type of a JSON string: date or timestamp in ISO 8601's extended format, or else string. */
extern DgInferred dg_infer_string(DgSpan text, DgDateStyles *styles);

/* The same for the forms that spreadsheets write, such as 31/12/2026 and 31-Dec-26 1:05 PM. */
extern DgInferred dg_infer_local_date(DgSpan text, DgDateStyles *styles);

#endif
