/* The events that can close themselves. */
#include "postgres.h"

#include "store/closing.h"
#include "store/query.h"
#include "store/reviews.h"

/* The condition of the index event_closable. */
#define CLOSABLE                                                                                   \
	"NOT blocked AND source = target"                                                              \
	" AND (status = 'pending' OR (reviewed_at IS NULL AND shape IS NULL))"

/* InvalidOid until the store is updated. */
static Oid
closable_index(void)
{
	return dg_store_relation_if_any("event_closable");
}

/* Every commit of DDL comes here, so it does without the executor. */
bool
dg_may_have_closable_events(int64 contract_id)
{
	Oid index = closable_index();

	return OidIsValid(index) && dg_store_index_has(index, DG_VALUES(dg_int8(contract_id)));
}

List *
dg_closable_events(int64 contract_id)
{
	List *events = NIL;
	DgRows rows;

	if (!dg_may_have_closable_events(contract_id))
		return NIL;
	rows = dg_query("SELECT id, ctid FROM driftguard.event e WHERE contract_id = $1 AND " CLOSABLE
					" AND NOT EXISTS (SELECT FROM driftguard.sighting s"
					" WHERE event_id = e.id AND s.source IS NOT NULL OFFSET 0)",
					DG_VALUES(dg_int8(contract_id)));
	for (int i = 0; i < rows.count; i++)
	{
		DgClosableEvent *event = palloc(sizeof(DgClosableEvent));

		event->id = DatumGetInt64(dg_cell(rows, i, 0).datum);
		event->row = *(ItemPointer) DatumGetPointer(dg_cell(rows, i, 1).datum);
		events = lappend(events, event);
	}
	return events;
}

List *
dg_contracts_with_closable_events(const char *org)
{
	List *contracts = NIL;
	DgRows rows;

	if (!OidIsValid(closable_index()))
		return NIL;

	/* The organisation is no condition, so that no other index can be chosen. */
	rows = dg_query("SELECT DISTINCT contract_id FROM driftguard.event WHERE " CLOSABLE, NULL, 0);
	for (int i = 0; i < rows.count; i++)
	{
		DgContract *contract = dg_contract_with_id(DatumGetInt64(dg_cell(rows, i, 0).datum));

		if (contract != NULL && strcmp(contract->org, org) == 0)
			contracts = lappend(contracts, contract);
	}
	return contracts;
}

void
dg_event_close(DgClosableEvent *event)
{
	if (dg_store_lock_row("event", &event->row, false))
		dg_event_resolve_as_gone(event->id);
}
