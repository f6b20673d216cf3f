/* Dependence on temporary objects. */
#ifndef DG_CATALOG_TEMPORARY_H
#define DG_CATALOG_TEMPORARY_H

#include "nodes/bitmapset.h"

#include "catalog/snapshot.h"

/* Would the relation, or a part of it, go away with a temporary object? */
extern bool dg_catalog_needs_temporary(DgCatalog *catalog, const DgRelation *relation);
extern bool dg_catalog_needs_temporary_with(DgCatalog *catalog, const DgRelation *relation,
											DgInclude include);

/* Has any session a temporary object? If not, the answers above and below are all false. */
extern bool dg_catalog_has_temporary(DgCatalog *catalog);

/* If not, its DDL cannot have made anything depend on a temporary object. */
extern bool dg_session_has_temporary(void);

/*
 * Would a part that a contract can hold go away with a temporary object now, and not in the past?
 * Any default counts on the columns of needed_defaults, even one that is new.
 */
extern bool dg_catalog_came_to_need_temporary(DgCatalog *now, const DgRelation *relation,
											  DgInclude include, const Bitmapset *skipped_columns,
											  const Bitmapset *needed_defaults);

#endif
