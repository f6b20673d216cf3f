/* API tokens and logins. */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xlog.h"
#include "catalog/pg_authid.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"

#include "store/secrets.h"
#include "store/service.h"
#include "store/tokens.h"

/* Any role can make them, and must not be able to fill the disk. */
#define MOST_FOR_A_ROLE 100

typedef struct Account
{
	const char *name; /* NULL if the role is gone */
	const char *password_verifier;
	bool can_connect;
} Account;

static Account
account_of(Oid role)
{
	HeapTuple row = SearchSysCache1(AUTHOID, ObjectIdGetDatum(role));
	Account account = {0};
	Datum value;
	bool is_null;

	if (!HeapTupleIsValid(row))
		return account;
	account.name = pstrdup(NameStr(((Form_pg_authid) GETSTRUCT(row))->rolname));
	value = SysCacheGetAttr(AUTHOID, row, Anum_pg_authid_rolpassword, &is_null);
	account.password_verifier = is_null ? "" : TextDatumGetCString(value);
	value = SysCacheGetAttr(AUTHOID, row, Anum_pg_authid_rolvaliduntil, &is_null);
	account.can_connect = ((Form_pg_authid) GETSTRUCT(row))->rolcanlogin &&
						  (is_null || DatumGetTimestampTz(value) > GetCurrentTimestamp()) &&
						  DatumGetBool(DirectFunctionCall3(
							  has_database_privilege_id_id, ObjectIdGetDatum(role),
							  ObjectIdGetDatum(MyDatabaseId), CStringGetTextDatum("CONNECT")));
	ReleaseSysCache(row);
	return account;
}

/* The secret is stored nowhere, so the mark gives no way to test a guess at the password. */
static DgValue
password_mark(const char *secret, Account account)
{
	return dg_secret_hash(psprintf("%s %s", secret, account.password_verifier));
}

char *
dg_store_id(void)
{
	return psprintf(UINT64_FORMAT "/%u/%u", GetSystemIdentifier(), MyDatabaseId,
					dg_store_relation("token"));
}

/* An expired token stays, so that its owner can see why it stopped working. */
static void
delete_void_tokens(void)
{
	dg_query("DELETE FROM driftguard.token WHERE secret_sha256 IN ("
			 " SELECT secret_sha256 FROM driftguard.token WHERE store_id <> $1"
			 " OR name IS NULL AND expires_at < clock_timestamp()"
			 " OR NOT EXISTS (SELECT FROM pg_authid WHERE oid = role_id AND rolname = role)"
			 " FOR UPDATE SKIP LOCKED)",
			 DG_VALUES(dg_text(dg_store_id())));
}

/* For the current user, not the session's: code of others can run in a superuser's session. */
static char *
issue(const char *name, DgValue expires)
{
	Account account = account_of(GetUserId());
	char *secret = psprintf("dg_%s", dg_new_secret());

	if (!account.can_connect)
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("role \"%s\" cannot log in, so a token for it would not work", account.name));
	if (!expires.is_null && !DatumGetBool(DirectFunctionCall2(interval_gt, expires.datum,
															  IntervalPGetDatum(&(Interval){0}))))
		dg_fail(DG_INVALID, "argument \"expires\" must be a positive interval");

	delete_void_tokens();
	dg_require_inserted(
		dg_query("INSERT INTO driftguard.token"
				 " (secret_sha256, name, role, role_id, store_id, password_mark, expires_at)"
				 " VALUES ($1, $2, $3, $4, $5, CASE WHEN $2 IS NULL THEN $6 END,"
				 " clock_timestamp() + $7) ON CONFLICT DO NOTHING",
				 DG_VALUES(dg_secret_hash(secret), dg_text(name), dg_text(account.name),
						   dg_oid(GetUserId()), dg_text(dg_store_id()),
						   password_mark(secret, account), expires)),
		"token", name);
	return secret;
}

char *
dg_token_create(const char *name, DgValue expires)
{
	char *secret;

	dg_require_usable_name("token", name);
	secret = issue(name, expires);
	if (dg_query("SELECT FROM driftguard.token WHERE role_id = $1 AND name IS NOT NULL",
				 DG_VALUES(dg_oid(GetUserId())))
			.count > MOST_FOR_A_ROLE)
		dg_fail(DG_PAST_LIMIT, "a role cannot have more than %d tokens", MOST_FOR_A_ROLE);
	return secret;
}

char *
dg_login_create(DgValue expires)
{
	char *secret = issue(NULL, expires);

	dg_query("DELETE FROM driftguard.token WHERE secret_sha256 IN ("
			 " SELECT secret_sha256 FROM driftguard.token WHERE role_id = $1 AND name IS NULL"
			 " ORDER BY created_at DESC OFFSET $2)",
			 DG_VALUES(dg_oid(GetUserId()), dg_int8(MOST_FOR_A_ROLE)));
	return secret;
}

void
dg_token_revoke(Oid role, const char *name)
{
	dg_require_found(dg_query("DELETE FROM driftguard.token WHERE role_id = $1 AND name = $2",
							  DG_VALUES(dg_oid(role), dg_text(name))),
					 "token", name);
}

DgBearer
dg_bearer_of(const char *secret)
{
	DgRows rows = dg_query("SELECT role_id, role, name IS NULL, password_mark FROM driftguard.token"
						   " WHERE secret_sha256 = $1 AND store_id = $2"
						   " AND coalesce(expires_at > clock_timestamp(), true)",
						   DG_VALUES(dg_secret_hash(secret), dg_text(dg_store_id())));
	DgBearer bearer;
	Account account;

	if (rows.count == 0)
		return (DgBearer){0};
	bearer.role = DatumGetObjectId(dg_cell(rows, 0, 0).datum);
	bearer.is_login = DatumGetBool(dg_cell(rows, 0, 2).datum);
	account = account_of(bearer.role);

	/* Levels go by name, so a renamed role is somebody else. */
	if (!account.can_connect || strcmp(account.name, dg_string(dg_cell(rows, 0, 1))) != 0)
		return (DgBearer){0};
	if (bearer.is_login && !DatumGetBool(DirectFunctionCall2(byteaeq, dg_cell(rows, 0, 3).datum,
															 password_mark(secret, account).datum)))
		return (DgBearer){0};
	return bearer;
}
