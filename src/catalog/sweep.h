/* Reading the rows of many relations ahead. */
#ifndef DG_CATALOG_SWEEP_H
#define DG_CATALOG_SWEEP_H

#include "catalog/snapshot.h"

/*
 * Says which relations are about to be read. If they are many, their rows are fetched now, in one
 * pass over each catalog, and search_path and the like stay pinned until dg_catalog_close.
 */
extern void dg_catalog_read_ahead(DgCatalog *catalog, const DgRelationName *names, int count);

#endif
