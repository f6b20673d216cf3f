/* Takes in the description that a connection of the kind postgres has read. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "api/arguments.h"
#include "catalog/described.h"
#include "core/support/map.h"
#include "judge/remote.h"

/* This keeps the transaction short. The program then calls again, for the rest. */
#define MOST_TAKEN 4000

PG_FUNCTION_INFO_V1(dg_take_connection_description);

typedef struct Poll
{
	DgRemoteWatch remote;
	DgDescription description;
	DgMap by_name;	  /* the relations that the connection covers */
	DgMap by_id;	  /* the same */
	bool *is_renamed; /* for each of the description's relations: its contract went along */
	bool *is_left;	  /* likewise: its contract is to go along, and was busy */
	int counts[DG_REMOTE_OVER_QUOTA + 1];
	MemoryContext each;
} Poll;

static const char *
id_key(Oid id)
{
	return psprintf("%u", id);
}

static void
index_relations(Poll *poll)
{
	ListCell *cell;

	foreach(cell, poll->description.relations)
	{
		const DgRelation *relation = lfirst(cell);

		if (relation->name.is_function || !dg_remote_watch_covers(&poll->remote, relation->name))
			continue;
		dg_map_put(&poll->by_name, dg_relation_text(relation->name), cell);
		dg_map_put(&poll->by_id, id_key(relation->oid), cell);
	}
}

static bool
is_full(const Poll *poll)
{
	return poll->counts[DG_REMOTE_NEW] + poll->counts[DG_REMOTE_CHANGED] +
			   poll->counts[DG_REMOTE_DROPPED] >=
		   MOST_TAKEN;
}

static void
take_vacant_name(Poll *poll, const DgRemoteRelation *known)
{
	const ListCell *cell = dg_map_get(&poll->by_id, id_key(known->id));
	DgRemoteOutcome outcome = DG_REMOTE_UNCHANGED;

	if (cell != NULL)
	{
		int position = list_cell_number(poll->description.relations, cell);

		outcome =
			dg_take_remote_rename(&poll->remote, known->name, ((DgRelation *) lfirst(cell))->name);
		poll->is_renamed[position] = outcome == DG_REMOTE_CHANGED;
		poll->is_left[position] = outcome == DG_REMOTE_BUSY;
	}
	if (outcome == DG_REMOTE_UNCHANGED)
		outcome = dg_take_remote_relation(&poll->remote, known->name, InvalidOid, NULL);
	poll->counts[outcome]++;
}

static void
take_relation(Poll *poll, const DgRelation *relation, int position)
{
	DgShape *shape = dg_described_shape(&poll->description, relation);
	DgRemoteOutcome outcome =
		dg_take_remote_relation(&poll->remote, relation->name, relation->oid, shape);

	if (!poll->is_renamed[position])
		poll->counts[outcome]++;
}

static void
take_all(Poll *poll)
{
	List *known = dg_remote_relations(&poll->remote);
	MemoryContext caller = MemoryContextSwitchTo(poll->each);
	ListCell *cell;

	foreach(cell, known)
	{
		const DgRemoteRelation *relation = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (!is_full(poll) && dg_map_get(&poll->by_name, dg_relation_text(relation->name)) == NULL)
			take_vacant_name(poll, relation);
		MemoryContextReset(poll->each);
	}
	foreach(cell, poll->description.relations)
	{
		const DgRelation *relation = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (!is_full(poll) && !poll->is_left[foreach_current_index(cell)] &&
			dg_map_get(&poll->by_name, dg_relation_text(relation->name)) == cell)
			take_relation(poll, relation, foreach_current_index(cell));
		MemoryContextReset(poll->each);
	}
	MemoryContextSwitchTo(caller);
}

/* Only its owner may call it. */
Datum
dg_take_connection_description(PG_FUNCTION_ARGS)
{
	Poll poll = {
		.remote = dg_remote_watch(DatumGetInt64(dg_required(fcinfo, 0, "connection_id"))),
		.each =
			AllocSetContextCreate(CurrentMemoryContext, "driftguard poll", ALLOCSET_DEFAULT_SIZES),
	};

	poll.description = dg_catalog_open_described(dg_required_text(fcinfo, 1, "description"));
	poll.is_renamed = palloc0(list_length(poll.description.relations));
	poll.is_left = palloc0(list_length(poll.description.relations));
	index_relations(&poll);
	take_all(&poll);
	dg_catalog_close(poll.description.catalog);
	MemoryContextDelete(poll.each);
	return dg_jsonb_from_text(
			   psprintf("{\"new\": %d, \"changed\": %d, \"dropped\": %d, \"busy\": %d,"
						" \"over_quota\": %d, \"has_more\": %s}",
						poll.counts[DG_REMOTE_NEW], poll.counts[DG_REMOTE_CHANGED],
						poll.counts[DG_REMOTE_DROPPED], poll.counts[DG_REMOTE_BUSY],
						poll.counts[DG_REMOTE_OVER_QUOTA], is_full(&poll) ? "true" : "false"))
		.datum;
}
