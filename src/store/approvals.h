/* Approvals of refused attempts. */
#ifndef DG_APPROVALS_H
#define DG_APPROVALS_H

#include "store/reviews.h"

typedef struct DgApproval
{
	int64 event;
	const char *note;
	DgReportedChanges changes;
} DgApproval;

/* Resolves a locked event, and lets its changes through until the interval has passed. */
extern void dg_approve(const DgEvent *event, const char *note, DgValue expires);

/* The contract's DgApprovals that are neither used, expired nor withdrawn. */
extern List *dg_open_approvals(const DgContract *contract);

/* The contract's row must be locked. */
extern void dg_use_approval(const DgApproval *approval);

#endif
