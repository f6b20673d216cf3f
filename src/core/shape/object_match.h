/* Objects, matched by meaning, and the columns that they are on. */
#ifndef DG_OBJECT_MATCH_H
#define DG_OBJECT_MATCH_H

#include "core/shape/expression.h"

/* The columns that it names or that its expressions read. */
extern DgStrings dg_object_columns(const DgObject *object);

/* The object with each column from.items[i] called to.items[i]. */
extern DgObject dg_object_renamed(const DgObject *object, DgStrings from, DgStrings to);

/* The keys of the compared properties in which found falls short of wanted, which is of its kind.
 */
extern DgStrings dg_object_differences(DgScope *scope, const DgObject *wanted,
									   const DgObject *found);

/* The first of the objects that means what wanted does, or NULL. */
extern const DgObject *dg_object_find(DgScope *scope, DgObjects objects, const DgObject *wanted);

/* The first that is wanted, even if it has been changed, or NULL. */
extern const DgObject *dg_object_find_changed(DgScope *scope, DgObjects objects,
											  const DgObject *wanted);

#endif
