/* Drops a contract, with all that belongs to it. */
#include "postgres.h"

#include "store/arrivals.h"
#include "store/audit.h"
#include "store/connections.h"
#include "store/outbox.h"
#include "store/usage.h"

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
