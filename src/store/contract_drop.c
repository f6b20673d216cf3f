/* Drops a contract, with all that belongs to it. */
#include "postgres.h"

#include "server/patience.h"
#include "store/arrivals.h"
#include "store/audit.h"
#include "store/connections.h"
#include "store/outbox.h"
#include "store/usage.h"

#define OF_CONTRACT " WHERE org = $1 AND contract_id = $2"
#define CHANNELS "driftguard.channel" OF_CONTRACT
#define CONNECTIONS "driftguard.connection" OF_CONTRACT

/* A condition that locks the rows which are free, and holds if they all are. */
#define LOCKS_ALL(rows)                                                                            \
	"(SELECT count(*) FROM " rows ") ="                                                            \
	" (SELECT count(*) FROM (SELECT FROM " rows " FOR UPDATE SKIP LOCKED) locked)"

/* Whoever writes a connection's files holds the connection. */
static bool
lock_attachments(const DgContract *contract)
{
	/* clang-format off */
	return dg_query("SELECT WHERE " LOCKS_ALL("driftguard.monitor" OF_CONTRACT)
					" AND " LOCKS_ALL(CONNECTIONS)
					" AND " LOCKS_ALL(CHANNELS)
					" AND " LOCKS_ALL("driftguard.outbox"
									  " WHERE channel_id = ANY (ARRAY(SELECT id FROM " CHANNELS "))"),
					DG_VALUES(dg_text(contract->org), dg_int8(contract->id))).count > 0;
	/* clang-format on */
}

/* Its monitors and connections, and the channels that are narrowed to it. */
static void
drop_attachments(const DgContract *contract)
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

void
dg_contract_drop(const DgContract *contract)
{
	drop_attachments(contract);
	dg_note_room_made();
	dg_audit(contract->org, "contract", contract->name, dg_mode_names[contract->mode], NULL);
	dg_query(
		"WITH history AS (DELETE FROM driftguard.version WHERE contract_id = $1),"
		" gone AS (DELETE FROM driftguard.contract WHERE id = $1 RETURNING id, org, created_at)"
		" INSERT INTO driftguard.past_contract (id, org, created_at) TABLE gone",
		DG_VALUES(dg_int8(contract->id)));
}

bool
dg_contract_try_drop(const DgContract *contract)
{
	while (!lock_attachments(contract))
		if (!dg_pause_for_lock())
			return false;
	dg_contract_drop(contract);
	return true;
}
