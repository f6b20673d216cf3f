/* Whether an expression of the past can still be printed. */
#ifndef DG_CATALOG_PAST_H
#define DG_CATALOG_PAST_H

#include "catalog/reading.h"

/*
 * Has the transaction changed or dropped something that the object named before it? own_relation is
 * one whose names the caller supplies itself, or InvalidOid.
 */
extern bool dg_names_changed_object(DgCatalog *past, Oid class_id, Oid object_id, Oid own_relation);

/* The same for a view's query or a policy, of the relation that is being read. */
extern bool dg_query_names_changed_object(const DgReading *reading, DgCatalog *past, Oid class_id,
										  Oid object_id);

#endif
