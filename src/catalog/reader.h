/*
 * The catalog reader: relations as shapes.
 *
 * It reads catalog rows under one snapshot and takes no lock on the relations that they describe,
 * so it neither waits for DDL nor holds it up. query.c has the one exception.
 *
 * Other folders include this header in place of the parts that it lists. No part includes it.
 */
#ifndef DG_CATALOG_H
#define DG_CATALOG_H

#include "catalog/attribute.h"
#include "catalog/fields.h"
#include "catalog/relation.h"
#include "catalog/snapshot.h"
#include "catalog/sweep.h"
#include "catalog/temporary.h"
#include "catalog/type.h"

extern DgShape *dg_catalog_shape(DgCatalog *catalog, const DgRelation *relation);
extern DgShape *dg_catalog_shape_with(DgCatalog *catalog, const DgRelation *relation,
									  DgInclude include);

/* The same, not to be stored: at a commit, a query that is as it was may be left unreadable. */
extern DgShape *dg_catalog_shape_to_compare(DgCatalog *catalog, const DgRelation *relation,
											DgInclude include);

#endif
