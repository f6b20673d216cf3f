/* What the parts of a shape share while they are read. */
#ifndef DG_CATALOG_READING_H
#define DG_CATALOG_READING_H

#include "nodes/pg_list.h"

#include "catalog/snapshot.h"
#include "catalog/swept.h"

/* A relation's columns as they are being read. */
typedef struct DgReading
{
	DgCatalog *catalog;
	const DgRelation *relation;
	const DgSwept *swept;
	DgColumns columns;
	DgObjects objects;
	bool is_for_comparing;
	List *deparse_context; /* built on first use */
} DgReading;

/* A copy of a column of the relation's row in pg_class that may be null; 0 if it is. */
extern Datum dg_relation_column(const DgReading *reading, AttrNumber column);

#endif
