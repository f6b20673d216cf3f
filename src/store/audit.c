/* The record of who changed a mode, a binding, a watch or a member. */
#include "postgres.h"

#include "miscadmin.h"

#include "store/audit.h"
#include "store/installation.h"
#include "store/query.h"

void
dg_audit(const char *org, const char *kind, const char *subject, const char *old_value,
		 const char *new_value)
{
	if (dg_same(old_value, new_value) || !dg_store_is_updated())
		return;
	dg_query("INSERT INTO driftguard.audit_entry (org, kind, subject, old_value, new_value, actor)"
			 " VALUES ($1, $2, $3, $4, $5, $6)",
			 DG_VALUES(dg_text(org), dg_text(kind), dg_text(subject), dg_text(old_value),
					   dg_text(new_value), dg_text(GetUserNameFromId(GetUserId(), false))));
}
