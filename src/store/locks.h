/*
 * The locks of those who write contracts.
 *
 * A writer holds ACCESS SHARE on the contract's relation, and the contract's row, until its
 * transaction ends. So DDL on that relation either precedes the write or sees its result. A role
 * that could not lock the relation itself holds only the row.
 *
 * No function here waits for one lock while it holds another that it took, since that would make
 * deadlocks. Their waits obey statement_timeout and lock_timeout.
 */
#ifndef DG_LOCKS_H
#define DG_LOCKS_H

#include "store/contracts.h"

/* The relation once its DDL has ended, and with further DDL kept off. NULL if it does not exist. */
extern DgRelation *dg_lock_relation(DgRelationName name);

/* The same for a list of DgRelation, by OID. Returns the OIDs that it locked. */
extern List *dg_lock_relations(List *relations);
extern void dg_unlock_relations(List *oids);

/* dg_lock_relation, which adds the OID to a list for dg_unlock_relations if it took a lock. */
extern DgRelation *dg_lock_relation_into(DgRelationName name, List **oids);

/* The contract as it stands once its row is locked, or NULL if it was dropped meanwhile. */
extern DgContract *dg_contract_lock_row(int64 id);

/*
 * The same for a transaction that is committing, which must not wait long (server/patience.h). If
 * it gives up, it returns the contract as last committed and sets *is_locked to false. It reads the
 * contract again only if the row that was read cannot be locked at once.
 */
extern DgContract *dg_contract_try_lock_row(DgContract *contract, bool *is_locked);

/* Takes both of a writer's locks. Raises if the contract was dropped meanwhile. */
extern DgContract *dg_contract_lock(const DgContract *contract);

/* The same, but it returns NULL for that, and adds to a list for dg_unlock_relations. */
extern DgContract *dg_contract_lock_into(int64 id, List **oids);

/* dg_contract_lock, which also locks the relation that the contract is to be bound to. */
extern DgContract *dg_contract_lock_to_bind(const DgContract *contract, DgRelationName relation);

/*
 * Takes the locks for writing several contracts, all at once. Each DgContract in the list gives a
 * name or NULL, and the relation to lock if no contract has that name. Each must then be locked as
 * usual, to read it as it stands.
 */
extern void dg_lock_together(const char *org, List *drafts);

#endif
