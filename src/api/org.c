/* Organisations, members and quotas, and the test that the views filter by. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"

#include "api/arguments.h"
#include "server/settings.h"
#include "store/members.h"
#include "store/usage.h"

PG_FUNCTION_INFO_V1(dg_visible_org);
PG_FUNCTION_INFO_V1(drift_org_create);
PG_FUNCTION_INFO_V1(drift_grant);
PG_FUNCTION_INFO_V1(drift_revoke);
PG_FUNCTION_INFO_V1(drift_set_quota);

Datum
dg_visible_org(PG_FUNCTION_ARGS)
{
	if (dg_level_in(GetUserId(), dg_org_setting) <
			dg_level_named(dg_required_text(fcinfo, 0, "level")) ||
		!dg_org_exists(dg_org_setting))
		PG_RETURN_NULL();
	return dg_text(dg_org_setting).datum;
}

Datum
drift_org_create(PG_FUNCTION_ARGS)
{
	const char *org;

	dg_require_database_owner();
	org = dg_required_text(fcinfo, 0, "name");
	dg_org_create(org);
	if (!superuser())
		dg_member_set(org, GetUserNameFromId(GetUserId(), false), "admin");
	PG_RETURN_VOID();
}

static const char *
administered_org(FunctionCallInfo fcinfo, int position)
{
	return dg_require_in(GetUserId(), DG_ADMIN, dg_optional_text(fcinfo, position));
}

static const char *
role_argument(FunctionCallInfo fcinfo)
{
	return GetUserNameFromId(DatumGetObjectId(dg_required(fcinfo, 0, "role")), false);
}

Datum
drift_grant(PG_FUNCTION_ARGS)
{
	const char *org = administered_org(fcinfo, 2);
	const char *level = dg_required_text(fcinfo, 1, "level");

	(void) dg_level_named(level);
	dg_member_set(org, role_argument(fcinfo), level);
	PG_RETURN_VOID();
}

Datum
drift_revoke(PG_FUNCTION_ARGS)
{
	const char *org = administered_org(fcinfo, 1);
	const char *role = role_argument(fcinfo);

	if (!dg_member_remove(org, role))
		ereport(NOTICE, errmsg("role \"%s\" is not a member of organisation \"%s\"", role, org));
	PG_RETURN_VOID();
}

Datum
drift_set_quota(PG_FUNCTION_ARGS)
{
	const char *org = administered_org(fcinfo, 2);

	for (int i = 0; i < 2; i++)
		if (dg_has_argument(fcinfo, i) && PG_GETARG_INT64(i) < 0)
			dg_fail(DG_INVALID, "a quota must not be negative");
	dg_set_quota(org, dg_argument(fcinfo, 0, INT8OID), dg_argument(fcinfo, 1, INT8OID));
	PG_RETURN_VOID();
}
