/*
 * The catalog reader: functions and procedures as shapes.
 *
 * A contract is bound to a function's name, which its overloads share. A DgRelation whose name has
 * is_function stands for one of them, so that the judge treats functions and relations alike.
 */
#ifndef DG_FUNCTION_H
#define DG_FUNCTION_H

#include "catalog/reader.h"

/* A DgRelation for each function of this name. */
extern List *dg_catalog_overloads(DgCatalog *catalog, DgRelationName name);

/* The one of them that the contract is about, or NULL if that is gone. */
extern DgRelation *dg_catalog_find_function(DgCatalog *catalog, DgRelationName name,
											const DgShape *contract);

/* is_for_comparing is as in dg_catalog_shape_to_compare. */
extern DgShape *dg_catalog_function_shape(DgCatalog *catalog, const DgRelation *function,
										  DgInclude include, bool is_for_comparing);

#endif
