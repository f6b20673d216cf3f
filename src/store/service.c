/* The service role, and what monitors, connections and channels have in common. */
#include "postgres.h"

#include "store/arrivals.h"
#include "store/connections.h"
#include "store/locks.h"
#include "store/outbox.h"
#include "store/service.h"

#define MAX_NAME_BYTES 600
#define FERNET_START "gAAAAA"
#define FERNET_ALPHABET "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_="
#define MAX_SEALED_BYTES 131072

const char *
dg_service_role(void)
{
	DgRows rows = dg_query("SELECT name FROM driftguard.service_role", NULL, 0);

	return rows.count ? dg_string(dg_cell(rows, 0, 0)) : NULL;
}

void
dg_set_service_role(const char *role)
{
	dg_query("LOCK driftguard.service_role IN SHARE ROW EXCLUSIVE MODE", NULL, 0);
	dg_query("DELETE FROM driftguard.service_role", NULL, 0);
	if (role != NULL)
		dg_query("INSERT INTO driftguard.service_role VALUES ($1)", DG_VALUES(dg_text(role)));
}

void
dg_require_usable_name(const char *what, const char *name)
{
	if (name[0] == '\0')
		dg_fail(DG_INVALID, "a %s's name must not be empty", what);
	if (strlen(name) > MAX_NAME_BYTES)
		dg_fail(DG_PAST_LIMIT, "a %s's name must not be longer than %d bytes", what,
				MAX_NAME_BYTES);
}

void
dg_require_inserted(DgRows inserted, const char *what, const char *name)
{
	if (inserted.count == 0)
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_OBJECT),
				errmsg("%s \"%s\" already exists", what, name));
}

void
dg_require_found(DgRows found, const char *what, const char *name)
{
	if (found.count == 0)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("%s \"%s\" does not exist", what, name));
}

void
dg_require_sealed(const char *sealed)
{
	if (strncmp(sealed, FERNET_START, strlen(FERNET_START)) != 0 ||
		sealed[strspn(sealed, FERNET_ALPHABET)] != '\0' || strlen(sealed) > MAX_SEALED_BYTES)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"sealed\" is not a Fernet token"),
				errhint("Use the driftguard program, which encrypts credentials."),
				errhidestmt(true));
}

void
dg_hold_contract(int64 id)
{
	if (dg_contract_lock_row(id) == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT), errmsg("the contract was dropped"));
}

void
dg_drop_attachments(const DgContract *contract)
{
	DgRows channels = dg_query(
		"WITH monitors AS (DELETE FROM driftguard.monitor WHERE org = $1 AND contract_id = $2)"
		" DELETE FROM driftguard.channel WHERE org = $1 AND contract_id = $2 RETURNING id",
		DG_VALUES(dg_text(contract->org), dg_int8(contract->id)));
	DgRows connections = dg_query(
		"DELETE FROM driftguard.connection WHERE org = $1 AND contract_id = $2 RETURNING id",
		DG_VALUES(dg_text(contract->org), dg_int8(contract->id)));

	dg_forget_arrivals(contract->id);
	dg_outbox_discard(channels);
	for (int i = 0; i < connections.count; i++)
		dg_connection_forget_files(dg_cell(connections, i, 0));
}
