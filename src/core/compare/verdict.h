/* The three readings of a list of changes. */
#ifndef DG_VERDICT_H
#define DG_VERDICT_H

#include "core/compare/change.h"

typedef struct DgVerdict
{
	int score;
	const char *result; /* "pass", "warning" or "breaking" */
	DgSeverity severity;
	bool violated;
	int counts[DG_CATEGORY_COUNT];
} DgVerdict;

extern DgVerdict dg_verdict(DgChanges changes);

/* One line for a terminal: "no drift", or the worst few changes and a count of the rest. */
extern const char *dg_summary(DgChanges changes);

#endif
