/* Views' queries, and policies with subqueries, as text. */
#ifndef DG_CATALOG_QUERY_H
#define DG_CATALOG_QUERY_H

#include "catalog/reading.h"

/* As dg_catalog_print, for a query, or an expression that may have subqueries. */
extern const char *dg_catalog_print_with_queries(DgReading *reading, Oid class_id, Oid object_id,
												 Node *tree);

#endif
