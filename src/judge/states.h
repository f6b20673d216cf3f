/*
 * A contract's live object as shapes, and its drift from the contract.
 *
 * Checks, dry runs and the guard all read and compare here. Another kind of object needs only its
 * own way to fill a DgStates.
 */
#ifndef DG_STATES_H
#define DG_STATES_H

#include "core/compare/diff.h"
#include "judge/transaction.h"
#include "store/remote_relations.h"

typedef struct DgStates
{
	const char *name;	   /* of the object, if it is missing */
	const DgShape *now;	   /* NULL if the object is missing */
	const DgShape *before; /* NULL if it was, or if the past has not been read */
	bool is_same_object;   /* at both ends, so that renames are known and none is inferred */
	DgRenames renames;
} DgStates;

/* Raises if the contract has no relation in this database. */
extern void dg_require_relation(const DgContract *contract);

/* The relation or function that the contract is bound to, or NULL. */
extern DgRelation *dg_contract_object(DgCatalog *catalog, const DgContract *contract);

/* The present state of whatever has the contract's name. Another database's is as last polled. */
extern DgStates dg_states_find(DgCatalog *catalog, const DgContract *contract);

/* The present state of a relation, which may be NULL. */
extern DgStates dg_states_of(DgCatalog *catalog, const DgContract *contract,
							 const DgRelation *relation);

extern DgStates dg_remote_states(const DgContract *contract, DgRemoteRelation relation);

/* Adds the state before the transaction. */
extern void dg_states_add_past(DgStates *states, const DgTransaction *transaction,
							   DgTouched relation);

/* Sets the renames from the columns' numbers, if both states are of the same object. */
extern void dg_states_find_renames(DgStates *states);

/* A quick proof, by fingerprint, that a shape has no drift. False proves nothing. */
extern bool dg_matches_fingerprint(const DgContract *contract, const DgShape *shape);

/* How the present state differs from a contract's shape. */
extern DgChanges dg_drift(const DgShape *contract, const DgStates *states);

/* The part of that drift that the past state did not have, as dg_changes_since finds it. */
extern DgChanges dg_new_drift(const DgContract *contract, const DgShape *shape,
							  const DgStates *states);

#endif
