/* Organisations, their members, and the service role. */
#include "postgres.h"

#include "store/audit.h"
#include "store/members.h"
#include "store/query.h"

bool
dg_org_exists(const char *org)
{
	return strcmp(org, DG_DEFAULT_ORG) == 0 ||
		   dg_query("SELECT FROM driftguard.org WHERE name = $1", DG_VALUES(dg_text(org))).count >
			   0;
}

DgStrings
dg_org_names(void)
{
	DgRows rows = dg_query("SELECT name FROM driftguard.org UNION SELECT $1",
						   DG_VALUES(dg_text(DG_DEFAULT_ORG)));
	DgStrings names = {0};

	for (int i = 0; i < rows.count; i++)
		DG_APPEND(names, dg_string(dg_cell(rows, i, 0)));
	return names;
}

void
dg_org_create(const char *org)
{
	if (org[0] == '\0' || strlen(org) >= NAMEDATALEN)
		dg_fail(DG_INVALID, "an organisation's name must have 1 to %d bytes", NAMEDATALEN - 1);
	if (dg_org_exists(org) ||
		dg_query("INSERT INTO driftguard.org (name) VALUES ($1) ON CONFLICT DO NOTHING",
				 DG_VALUES(dg_text(org)))
				.count == 0)
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_OBJECT),
				errmsg("organisation \"%s\" already exists", org));
}

static void
audit_member(const char *org, const char *role, const char *level)
{
	DgRows old = dg_query("SELECT level FROM driftguard.member WHERE org = $1 AND role = $2",
						  DG_VALUES(dg_text(org), dg_text(role)));

	dg_audit(org, "member", role, old.count ? dg_string(dg_cell(old, 0, 0)) : NULL, level);
}

void
dg_member_set(const char *org, const char *role, const char *level)
{
	audit_member(org, role, level);
	dg_query("INSERT INTO driftguard.member (org, role, level) VALUES ($1, $2, $3)"
			 " ON CONFLICT (org, role) DO UPDATE SET level = $3",
			 DG_VALUES(dg_text(org), dg_text(role), dg_text(level)));
}

bool
dg_member_remove(const char *org, const char *role)
{
	audit_member(org, role, NULL);
	return dg_query("DELETE FROM driftguard.member WHERE org = $1 AND role = $2",
					DG_VALUES(dg_text(org), dg_text(role)))
			   .count > 0;
}

const char *
dg_service_role(void)
{
	DgRows rows = dg_store_find("service_role_pkey", NULL, 0);

	return rows.count ? dg_string(dg_named_cell(rows, 0, "name")) : NULL;
}

void
dg_set_service_role(const char *role)
{
	dg_query("LOCK driftguard.service_role IN SHARE ROW EXCLUSIVE MODE", NULL, 0);
	dg_query("DELETE FROM driftguard.service_role", NULL, 0);
	if (role != NULL)
		dg_query("INSERT INTO driftguard.service_role VALUES ($1)", DG_VALUES(dg_text(role)));
}
