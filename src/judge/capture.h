/* Gives the relations of a schema their contracts, for a watch and for drift_capture_schema. */
#ifndef DG_CAPTURE_H
#define DG_CAPTURE_H

#include "judge/states.h"
#include "store/watches.h"

/* Is it not excluded, a partition, an extension's member, a shard or tied to something temporary?
 */
extern bool dg_watch_covers(DgCatalog *catalog, const DgWatch *watch, const DgRelation *relation);

/* Is one of these DgContracts not retired? */
extern bool dg_any_is_live(List *contracts);

/* The retired contract to bring back for a relation that has no other, or NULL for none. */
extern DgContract *dg_contract_to_revive(List *contracts);

/* Fits a retired contract, whose row is locked, to the relation that has its name now. */
extern void dg_revive(DgCatalog *catalog, const DgWatch *watch, const DgRelation *relation,
					  DgContract *contract, DgRevision revision);
extern void dg_revive_as(DgContract *contract, DgMode mode, const DgStates *states,
						 DgRevision revision);

#endif
