/* Organisations and their members. Roles are stored by name, which outlives a restore. */
#ifndef DG_MEMBERS_H
#define DG_MEMBERS_H

#define DG_DEFAULT_ORG "default"

extern bool dg_org_exists(const char *org);

/* Raises if the name is taken. */
extern void dg_org_create(const char *org);
extern void dg_member_set(const char *org, const char *role, const char *level);

/* False if the role was no member. */
extern bool dg_member_remove(const char *org, const char *role);

#endif
