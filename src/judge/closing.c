/* Closes the events whose drift is gone. */
#include "postgres.h"

#include "utils/memutils.h"

#include "core/support/map.h"
#include "core/support/path.h"
#include "judge/check.h"
#include "judge/closing.h"
#include "store/closing.h"
#include "store/remote_relations.h"
#include "store/reviews.h"

/* The present drift, by what it says of each path. */
typedef struct Remaining
{
	bool is_total_loss;
	DgMap changes;		/* by code and path */
	DgMap lost_columns; /* by path */
} Remaining;

static const char *
key_of(const char *code, const char *path)
{
	return psprintf("%s %s", code, path);
}

static Remaining
index_changes(DgChanges changes)
{
	Remaining remaining = {0};

	for (int i = 0; i < changes.count; i++)
	{
		DgChange *change = &changes.items[i];

		dg_map_put(&remaining.changes, key_of(dg_code_name(change->code), change->path), change);
		remaining.is_total_loss |= dg_is_total_loss(change->code);
		if (change->code == DG_COLUMN_REMOVED || change->code == DG_COLUMN_RENAMED)
			dg_map_put(&remaining.lost_columns, change->path, change);

		/* Only the guard knows for certain whether a column was renamed, or added anew. */
		if (change->code == DG_COLUMN_RENAMED)
			dg_map_put(&remaining.changes,
					   key_of(dg_code_name(DG_COLUMN_ADDED), change->target_path), change);
	}
	return remaining;
}

/* Drift is not gone because its whole column, relation or function is. */
static bool
remains(const DgReportedChange *change, Remaining *remaining)
{
	if (remaining->is_total_loss ||
		dg_map_get(&remaining->changes, key_of(change->code, change->path)) != NULL)
		return true;
	for (const char *path = change->path; path[0] != '\0';
		 path = pnstrdup(path, dg_path_parent_length(path)))
		if (dg_map_get(&remaining->lost_columns, path) != NULL)
			return true;
	return false;
}

static bool
is_gone(int64 event, Remaining *remaining)
{
	DgReportedChanges changes = dg_event_reported(event);

	for (int i = 0; i < changes.count; i++)
		if (remains(&changes.items[i], remaining))
			return false;
	return true;
}

/* The events are listed first, so none is closed for a state that is older than it is. */
static void
close_events(int64 contract_id)
{
	List *events = dg_closable_events(contract_id);
	DgCatalog *catalog = dg_catalog_open();
	DgContract *contract = dg_contract_as_of(catalog->snapshot, contract_id);

	if (events != NIL && contract != NULL && dg_contract_target(contract) != NULL)
	{
		Remaining remaining = index_changes(dg_examine(catalog, contract).changes);
		ListCell *cell;

		foreach(cell, events)
			if (is_gone(((DgClosableEvent *) lfirst(cell))->id, &remaining))
				dg_event_close(lfirst(cell));
	}
	dg_catalog_close(catalog);
}

void
dg_close_stale_events(int64 contract_id)
{
	MemoryContext memory;
	MemoryContext caller;

	if (!dg_may_have_closable_events(contract_id))
		return;
	memory =
		AllocSetContextCreate(CurrentMemoryContext, "driftguard closing", ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(memory);
	close_events(contract_id);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(memory);
}
