/* Compares contracts with their live relations. It keeps no lock on them. */
#ifndef DG_CHECK_H
#define DG_CHECK_H

#include "core/compare/change.h"
#include "store/contracts.h"

typedef struct DgFinding
{
	DgContract *contract;
	DgChanges changes;
	const DgShape *observed; /* set when there are changes, unless the relation is missing */
} DgFinding;

/* What it allocates in the current memory context may be freed once it returns. */
typedef void (*DgFindingReceiver)(const DgFinding *finding, void *argument);

/* Here observed is set even if nothing changed. */
extern DgFinding dg_examine(DgCatalog *catalog, DgContract *contract);

/* Every DgContract of the list, in order. */
extern void dg_check_each(List *contracts, DgFindingReceiver receive, void *argument);

/*
 * Every contract of the organisation that has a local relation, in order of name, except those
 * whose relation's loss was accepted, unless it is back and has no other contract. Returns how many
 * there were.
 */
extern int dg_check_all(const char *org, DgFindingReceiver receive, void *argument);

#endif
