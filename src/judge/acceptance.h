/* Takes changes over into a contract, for the guard, drift_accept and drift_resolve alike. */
#ifndef DG_ACCEPTANCE_H
#define DG_ACCEPTANCE_H

#include "core/compare/change.h"
#include "store/reviews.h"

/* A next version, not yet stored. */
typedef struct DgAcceptance
{
	const DgShape *observed;
	DgChanges changes;
	DgStrings constraints; /* newly listed */
	DgStrings remarks;	   /* on anything else that is new in it */
	DgShape *shape;
	bool differs;
} DgAcceptance;

extern DgAcceptance dg_acceptance(const DgShape *contract, const DgShape *observed,
								  DgChanges changes);

/* Also lists the observed constraints, except those that earlier (which may be NULL) had. */
extern void dg_acceptance_adopt_constraints(DgAcceptance *next, const DgShape *earlier);

/* An event's changes, found again between the contract's shape and what the event observed. */
extern DgChanges dg_event_changes(const DgEvent *event, const DgShape *contract);

/* Adds a version unless the contract has this shape. A NULL summary stands for the difference. */
extern void dg_contract_revise(DgContract *contract, DgShape *shape, DgRevision revision);

/* Stores the version, and resolves the pending events that it leaves with nothing to say. */
extern void dg_contract_accept(DgContract *contract, const DgAcceptance *next, DgRevision revision);

/* Accepts the loss of the contract's relation, and leaves the contract in this mode. */
extern void dg_contract_retire(DgContract *contract, DgMode mode);

#endif
