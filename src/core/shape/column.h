/* What a shape says of where a column's values come from. A complete shape says much by silence. */
#ifndef DG_COLUMN_H
#define DG_COLUMN_H

#include "core/shape/shape.h"

extern DgIdentity dg_identity_of(const DgShape *shape, const DgColumn *column);

/* Does the shape say whether the column has this? The text is NULL if it has none. */
extern bool dg_states_generated(const DgShape *shape, const DgColumn *column);
extern bool dg_states_domain_default(const DgShape *shape, const DgColumn *column);
extern bool dg_states_collation(const DgShape *shape, const DgColumn *column);

/* Does an INSERT that leaves the column out get a value from a default, identity or expression? */
extern bool dg_fills_itself(const DgColumn *column);

/* Does such an INSERT fail? */
extern bool dg_needs_value(const DgColumn *column);

/* Does an INSERT fail if it leaves out the column, or a nullable one that it is computed from? */
extern bool dg_demands_value(const DgShape *shape, const DgColumn *column);

/* Does it state anything that release 0.1.0 could not? */
extern bool dg_has_details(const DgColumn *column);

/* The column, and its fields, without any of that. */
extern DgColumn dg_without_details(DgColumn column);

/* The labels, with those that order has too put in its order. */
extern DgStrings dg_labels_in_order(DgStrings labels, DgStrings order);

#endif
