/* The report as JSON. */
#ifndef DG_REPORT_H
#define DG_REPORT_H

#include "core/compare/change.h"

/* The verdict and the changes by category, as JSON text in the host's memory. */
extern char *dg_report(DgChanges changes);

#endif
