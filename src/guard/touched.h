/* Which relations the current transaction may have changed. */
#ifndef DG_TOUCHED_H
#define DG_TOUCHED_H

#include "catalog/reader.h"

/* One relation, by OID. Either side is NULL where it did not exist, or had no lasting shape. */
typedef struct DgTouched
{
	DgRelation *before;
	DgRelation *now;
} DgTouched;

extern void dg_touched_init(void);

/* A list of DgTouched. Call at the top level of a transaction that is about to commit. */
extern List *dg_touched_relations(DgCatalog *before, DgCatalog *now);

/* After that call: did the object, or something that it depends on, change? */
extern bool dg_was_touched(Oid class_id, Oid object_id);

#endif
