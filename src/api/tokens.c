/*
 * Tokens, logins, and the one place where the service role acts for somebody else.
 *
 * It takes the secret itself, which only its bearer has. It runs nothing but api_answer(), so even
 * with a secret the service role can do no more than the API's routes. The role is the current user
 * for the length of that call, as in a SECURITY DEFINER function, and never the session's.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "parser/parse_func.h"
#include "utils/acl.h"
#include "utils/guc.h"

#include "api/arguments.h"
#include "server/compat.h"
#include "store/members.h"
#include "store/query.h"
#include "store/tokens.h"

PG_FUNCTION_INFO_V1(drift_token_create);
PG_FUNCTION_INFO_V1(drift_token_revoke);
PG_FUNCTION_INFO_V1(dg_api_store_id);
PG_FUNCTION_INFO_V1(dg_api_log_in);
PG_FUNCTION_INFO_V1(dg_api_levels);
PG_FUNCTION_INFO_V1(dg_service_request);

Datum
drift_token_create(PG_FUNCTION_ARGS)
{
	const char *name = dg_required_text(fcinfo, 0, "name");

	return dg_text(dg_token_create(name, dg_argument(fcinfo, 1, INTERVALOID))).datum;
}

Datum
drift_token_revoke(PG_FUNCTION_ARGS)
{
	const char *owner = dg_optional_text(fcinfo, 1);
	Oid role = owner != NULL ? get_role_oid(owner, false) : GetUserId();

	if (!has_privs_of_role(GetUserId(), role))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to revoke a token of role \"%s\"", owner));
	dg_token_revoke(role, dg_required_text(fcinfo, 0, "name"));
	PG_RETURN_VOID();
}

Datum
dg_api_store_id(PG_FUNCTION_ARGS)
{
	return dg_text(dg_store_id()).datum;
}

Datum
dg_api_log_in(PG_FUNCTION_ARGS)
{
	DgValue expires = {INTERVALOID, dg_required(fcinfo, 0, "expires"), false};

	return dg_text(dg_login_create(expires)).datum;
}

Datum
dg_api_levels(PG_FUNCTION_ARGS)
{
	DgStrings orgs = dg_org_names();

	InitMaterializedSRF(fcinfo, 0);
	for (int i = 0; i < orgs.count; i++)
	{
		const char *org = orgs.items[i];
		DgLevel level = dg_level_in(GetUserId(), org);

		if (level != DG_NO_LEVEL)
			dg_return_row(fcinfo, DG_VALUES(dg_text(org), dg_int4(level)));
	}
	PG_RETURN_VOID();
}

static Oid
answering_function(void)
{
	static const Oid types[] = {TEXTOID, JSONBOID, JSONBOID, BYTEAOID, BOOLOID};

	return LookupFuncName(list_make2(makeString(DG_SCHEMA), makeString("api_answer")),
						  lengthof(types), types, false);
}

static void
set_for_request(const char *name, const char *value)
{
	(void) set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
							 false);
}

/* An error needs no clean-up: aborting restores the role and the settings. */
Datum
dg_service_request(PG_FUNCTION_ARGS)
{
	DgBearer bearer;
	Oid service;
	int context;
	int settings_level;
	Datum reply;

	dg_require_service(GetUserId());
	bearer = dg_bearer_of(dg_required_text(fcinfo, 0, "secret"));
	if (!OidIsValid(bearer.role))
		PG_RETURN_NULL();

	GetUserIdAndSecContext(&service, &context);
	SetUserIdAndSecContext(bearer.role,
						   context | SECURITY_LOCAL_USERID_CHANGE | SECURITY_RESTRICTED_OPERATION);
	settings_level = NewGUCNestLevel();
	set_for_request("search_path", "pg_catalog, pg_temp");
	set_for_request("driftguard.org", dg_required_text(fcinfo, 1, "org"));
	reply = OidFunctionCall5Coll(answering_function(), DEFAULT_COLLATION_OID,
								 dg_required(fcinfo, 2, "method"), dg_required(fcinfo, 3, "path"),
								 dg_required(fcinfo, 4, "query"), dg_required(fcinfo, 5, "body"),
								 BoolGetDatum(bearer.is_login));
	AtEOXact_GUC(false, settings_level);
	SetUserIdAndSecContext(service, context);
	return reply;
}
