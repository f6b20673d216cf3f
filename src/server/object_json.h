/* The keys of a shape that hold its objects, its keys' options and its columns' details, as jsonb.
 */
#ifndef DG_OBJECT_JSON_H
#define DG_OBJECT_JSON_H

#include "core/shape/shape.h"
#include "server/json_member.h"

/* Each returns false if the member is not one of its keys. */
extern bool dg_read_column_detail(const DgMember *member, DgColumn *column);
extern bool dg_read_key_option(const DgMember *member, DgConstraint *key);
extern bool dg_read_relation_key(const DgMember *member, DgShape *shape);

/* A complete shape leaves out what its silence says. */
extern void dg_put_column_details(JsonbParseState **state, const DgShape *shape,
								  const DgColumn *column);
extern void dg_put_key_options(JsonbParseState **state, const DgShape *shape,
							   const DgConstraint *key);
extern void dg_put_relation_keys(JsonbParseState **state, const DgShape *shape);

#endif
