/* Monitors and their tokens. */
#include "postgres.h"

#include "miscadmin.h"

#include "store/monitors.h"
#include "store/outbox.h"
#include "store/secrets.h"
#include "store/service.h"

static DgRows
insert(const DgContract *contract, const char *name, const char *token)
{
	dg_require_usable_name("monitor", name);
	return dg_query(
		"INSERT INTO driftguard.monitor (org, name, contract_id, token_sha256, created_by)"
		" VALUES ($1, $2, $3, $4, $5) ON CONFLICT (org, name) DO NOTHING",
		DG_VALUES(dg_text(contract->org), dg_text(name), dg_int8(contract->id),
				  dg_secret_hash(token), dg_text(GetUserNameFromId(GetUserId(), false))));
}

char *
dg_monitor_create(const DgContract *contract, const char *name)
{
	char *token = dg_new_secret();
	const char *candidate = contract->name;

	dg_hold_contract(contract->id);
	if (name != NULL)
		dg_require_inserted(insert(contract, name, token), "monitor", name);
	else
		for (int number = 2; insert(contract, candidate, token).count == 0; number++)
			candidate = psprintf("%s_%d", contract->name, number);
	return token;
}

char *
dg_monitor_rotate(const char *org, const char *name)
{
	char *token = dg_new_secret();

	dg_require_found(
		dg_query("UPDATE driftguard.monitor SET token_sha256 = $3 WHERE org = $1 AND name = $2",
				 DG_VALUES(dg_text(org), dg_text(name), dg_secret_hash(token))),
		"monitor", name);
	return token;
}

void
dg_monitor_set_paused(const char *org, const char *name, bool paused)
{
	dg_require_found(
		dg_query("UPDATE driftguard.monitor SET paused = $3 WHERE org = $1 AND name = $2",
				 DG_VALUES(dg_text(org), dg_text(name), dg_bool(paused))),
		"monitor", name);
}

void
dg_monitor_drop(const char *org, const char *name)
{
	dg_require_found(dg_query("DELETE FROM driftguard.monitor WHERE org = $1 AND name = $2",
							  DG_VALUES(dg_text(org), dg_text(name))),
					 "monitor", name);
	dg_outbox_discard(
		dg_query("DELETE FROM driftguard.channel WHERE org = $1 AND monitor = $2 RETURNING id",
				 DG_VALUES(dg_text(org), dg_text(name))));
}

int64
dg_monitor_hold(const char *org, const char *name)
{
	DgRows rows = dg_query(
		"SELECT contract_id FROM driftguard.monitor WHERE org = $1 AND name = $2 FOR KEY SHARE",
		DG_VALUES(dg_text(org), dg_text(name)));

	dg_require_found(rows, "monitor", name);
	return DatumGetInt64(dg_cell(rows, 0, 0).datum);
}

const char *
dg_monitor_with_token(DgValue token_sha256, int64 *contract_id)
{
	DgRows rows = dg_store_find("monitor_token_sha256_key", DG_VALUES(token_sha256));

	if (rows.count == 0 || DatumGetBool(dg_named_cell(rows, 0, "paused").datum))
		return NULL;
	*contract_id = DatumGetInt64(dg_named_cell(rows, 0, "contract_id").datum);
	return dg_string(dg_named_cell(rows, 0, "name"));
}
