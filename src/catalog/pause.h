/* The locks that the server's deparser needs, and how long a commit waits for them. */
#ifndef DG_CATALOG_PAUSE_H
#define DG_CATALOG_PAUSE_H

#include "catalog/reading.h"

/*
 * Adds the relations behind the row types in the tree, which the deparser would lock by itself.
 * Only the guard needs them: any other reader can wait there.
 */
extern List *dg_add_row_types(const DgReading *reading, Node *tree, List *relations);

/*
 * Locks all the relations, to print the object, or none of them. False if one has been dropped, or
 * if the guard finds one busy. The guard pauses first if it needs the text, and then gives a
 * WARNING, or raises if the catalog has must_print.
 */
extern bool dg_lock_to_print(const DgReading *reading, Oid class_id, Oid object_id,
							 List *relations);
extern void dg_unlock_after_printing(List *relations);

#endif
