/* Who may do what: the one access check. */
#ifndef DG_ACCESS_H
#define DG_ACCESS_H

#include "catalog/reader.h"
#include "store/members.h"

typedef enum DgLevel
{
	DG_NO_LEVEL,
	DG_VIEWER,
	DG_EDITOR,
	DG_ADMIN
} DgLevel;

extern DgLevel dg_level_named(const char *name);

/* The role's highest level in the organisation, as of the latest commit. */
extern DgLevel dg_level_in(Oid role, const char *org);

/* Raises unless the role has the level. NULL stands for driftguard.org. Returns the organisation.
 */
extern const char *dg_require_in(Oid role, DgLevel level, const char *org);

/* The same for the current user and driftguard.org. */
extern const char *dg_require(DgLevel level);

/*
 * Raises unless the current user may bind a contract to the relation: that takes SELECT on it, and
 * to enforce one, owning it. relation is NULL if it does not exist yet; then its schema counts.
 */
extern void dg_require_binding(DgRelationName name, const DgRelation *relation, bool enforce);

/* The same for a function, with EXECUTE in place of SELECT. It is asked of every overload. */
extern void dg_require_function_binding(DgRelationName name, bool enforce);

/* Raises if the new shape of an enforced contract is stricter, unless the user may enforce it. */
extern void dg_require_tightening(const char *contract, DgRelationName relation, const DgShape *old,
								  const DgShape *new);

/* Raises unless the role is, or inherits from, the service role. */
extern void dg_require_service(Oid role);

extern void dg_require_schema_owner(const char *schema);
extern void dg_require_database_owner(void);

#endif
