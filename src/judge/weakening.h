/* What one file of contracts promises less than another. */
#ifndef DG_WEAKENING_H
#define DG_WEAKENING_H

#include "core/compare/change.h"
#include "exchange/draft.h"

/* Whatever it is given is freed once it returns. */
typedef void (*DgWeakeningReceiver)(const char *name, DgChanges changes, void *argument);

/* Calls the receiver for each contract and watch of old. rules is as for dg_lost_promises. */
extern void dg_find_weakenings(DgDraftFile old, DgDraftFile new, DgRules rules,
							   DgWeakeningReceiver receive, void *argument);

#endif
