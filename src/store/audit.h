/* The record of who changed a mode, a binding, a watch or a member. */
#ifndef DG_AUDIT_H
#define DG_AUDIT_H

/* Notes a change by the current user, unless the values are equal. NULL means that there is none.
 */
extern void dg_audit(const char *org, const char *kind, const char *subject, const char *old_value,
					 const char *new_value);

#endif
