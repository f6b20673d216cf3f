/* Organisations, members and the service role. Roles are stored by name, to outlive a restore. */
#ifndef DG_MEMBERS_H
#define DG_MEMBERS_H

#include "core/support/text.h"

#define DG_DEFAULT_ORG "default"

extern bool dg_org_exists(const char *org);
extern DgStrings dg_org_names(void);

/* Raises if the name is taken. */
extern void dg_org_create(const char *org);
extern void dg_member_set(const char *org, const char *role, const char *level);

/* False if the role was no member. */
extern bool dg_member_remove(const char *org, const char *role);

/* NULL if none is named. */
extern const char *dg_service_role(void);
extern void dg_set_service_role(const char *role);

#endif
