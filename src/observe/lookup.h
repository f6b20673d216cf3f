/* Finds who needs a relation or a column: its observed uses, and the contracts on it. */
#ifndef DG_LOOKUP_H
#define DG_LOOKUP_H

#include "catalog/reader.h"
#include "observe/use.h"

extern const char *const dg_access_names[DG_ACCESS_COUNT];

/* This database's DgUses, less those that a rename has carried away. NIL without observing. */
extern List *dg_current_uses(void);

/*
 * The latest DgUse for each access, role and application, newest first. It counts the relation's
 * parents and children too. With no columns, any use of the relation counts.
 */
extern List *dg_uses_of(DgCatalog *catalog, const DgRelation *relation, DgStrings columns);

/*
 * The live DgContracts, of any organisation, that list the column on the relation, a parent or a
 * child. For a NULL column, all those on the relation or a child.
 */
extern List *dg_contracts_needing(DgCatalog *catalog, const DgRelation *relation,
								  const char *column);

/* "read by reporting (metabase)" */
extern const char *dg_use_text(const DgUse *use);

/* May the current user, a viewer in the organisation, see the uses of this relation? */
extern bool dg_may_see_uses(const char *org, DgRelationName relation);

#endif
