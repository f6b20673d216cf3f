/* Binding a contract to a relation: the checks and the lock that every such call needs. */
#ifndef DG_BINDING_H
#define DG_BINDING_H

#include "store/locks.h"

/* The relation of a regclass argument. Raises unless it has a shape. */
extern DgRelation *dg_relation_with_shape(DgCatalog *catalog, Oid oid);

/* Raises if the relation depends on a temporary object. */
extern void dg_require_lasting(DgCatalog *catalog, const DgRelation *relation);

/*
 * Locks the relation, if it exists, and raises unless the current user may have a contract on it in
 * this mode. Does nothing for no relation.
 */
extern void dg_prepare_binding(DgRelationName name, DgMode mode);

/* Sets a locked contract's relation and mode, after those checks. NULL keeps either as it is. */
extern void dg_rebind(DgContract *contract, const DgRelationName *relation, const DgMode *mode);

#endif
