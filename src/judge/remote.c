/*
 * Keeps the contract on a relation of another database.
 *
 * What happened between two polls is judged as one transaction. Nothing here waits for a contract,
 * since a poll holds many of them and could get a person's session killed for a deadlock.
 */
#include "postgres.h"

#include "judge/capture.h"
#include "judge/closing.h"
#include "judge/judge.h"
#include "judge/next_version.h"
#include "judge/remote.h"
#include "server/shape_json.h"
#include "store/events.h"
#include "store/query.h"
#include "store/usage.h"

static void
write_numbers(StringInfo text, DgColumns columns)
{
	for (int i = 0; i < columns.count; i++)
	{
		appendStringInfo(text, "%d:%u ", columns.items[i].number, columns.items[i].fields_id);
		write_numbers(text, columns.items[i].fields);
	}
}

static void
read_numbers(char **cursor, DgColumns columns)
{
	for (int i = 0; i < columns.count && **cursor != '\0'; i++)
	{
		columns.items[i].number = (int) strtol(*cursor, cursor, 10);
		if (**cursor == ':')
			columns.items[i].fields_id = (Oid) strtoul(*cursor + 1, cursor, 10);
		read_numbers(cursor, columns.items[i].fields);
	}
}

static const DgShape *
numbered_shape(const DgContract *contract, DgRemoteRelation relation)
{
	const DgShape *shape = dg_remote_states(contract, relation).now;
	char *cursor = (char *) relation.column_numbers;

	if (shape != NULL && cursor != NULL)
		read_numbers(&cursor, shape->columns);
	return shape;
}

static DgStates
states_between(const DgContract *contract, DgRemoteRelation before, DgRemoteRelation now)
{
	DgStates states = {.name = now.text,
					   .now = numbered_shape(contract, now),
					   .before = numbered_shape(contract, before),
					   .is_same_object = before.shape && now.shape && before.id == now.id};

	dg_states_find_renames(&states);
	return states;
}

static const char *
default_name(const DgRemoteWatch *remote, DgRelationName name)
{
	return psprintf("%s:%s", remote->connection, dg_default_contract_name(name));
}

/* NULL if a person has dropped it, or bound it to a local relation. */
static DgContract *
contract_of(DgRemoteRelation relation)
{
	DgContract *contract = dg_contract_with_id(relation.contract_id);

	return contract != NULL && contract->relation.name == NULL ? contract : NULL;
}

/* One that an import or an earlier connection left under the relation's name. */
static DgContract *
orphan_for(const DgRemoteWatch *remote, DgRelationName name)
{
	DgContract *contract = dg_contract_named(remote->watch.org, default_name(remote, name));

	return contract && contract->watched && dg_contract_target(contract) == NULL ? contract : NULL;
}

static DgRemoteOutcome
capture(const DgRemoteWatch *remote, DgRemoteRelation now)
{
	DgContract draft = {
		.org = remote->watch.org,
		.name = default_name(remote, now.name),
		.mode = remote->watch.mode,
		.watched = true,
	};
	DgRevision revision = {.reason = "watch", .author = remote->connection};

	if (!dg_has_room_for_contract(draft.org))
		return DG_REMOTE_OVER_QUOTA;
	draft.shape = dg_shape_from_stored(PointerGetDatum(now.shape));
	draft.shape->source = now.text;
	draft.shape->rules = remote->watch.rules;
	now.contract_id = dg_contract_create(draft, revision)->id;
	dg_remote_relation_save(remote, now);
	return DG_REMOTE_NEW;
}

static void
record(const DgRemoteWatch *remote, const DgJudgement *judgement, DgChanges changes, bool absorbed)
{
	if (changes.count > 0)
		(void) dg_event_record(&(DgDrift){
			.contract = judgement->contract,
			.changes = changes,
			.observed = judgement->states.now,
			.origin = "connection",
			.breaks = judgement->breaks,
			.absorbed = absorbed,
			.actor = remote->connection,
		});
}

static void
settle(const DgRemoteWatch *remote, DgContract *contract, DgStates states)
{
	DgJudgement judgement = dg_judge_states(contract, states);
	DgNextVersion next = dg_next_version(&judgement);

	record(remote, &judgement, next.unasked, true);
	if (contract->retired && states.now != NULL)
	{
		contract->retired = false;
		dg_contract_save_binding(contract);
	}
	dg_store_next_version(&judgement, &next, remote->connection);
	record(remote, &judgement, next.rest, false);
}

static DgRemoteOutcome
follow(const DgRemoteWatch *remote, DgContract *contract, DgRemoteRelation before,
	   DgRemoteRelation now)
{
	DgStates states;

	if (!dg_store_lock_row("contract", &contract->row, false))
		return DG_REMOTE_BUSY;
	now.contract_id = contract->id;
	dg_remote_relation_save(remote, now);
	states = states_between(contract, before, now);
	if (contract->mode != DG_OFF)
		settle(remote, contract, states);
	else if (contract->retired && before.shape == NULL)
		dg_revive_as(contract, remote->watch.mode, &states,
					 (DgRevision){.reason = "watch", .author = remote->connection});
	dg_close_stale_events(contract->id);
	if (now.shape == NULL)
		return DG_REMOTE_DROPPED;
	return before.shape == NULL ? DG_REMOTE_NEW : DG_REMOTE_CHANGED;
}

static bool
is_same_json(Jsonb *a, Jsonb *b)
{
	return a == NULL || b == NULL ? a == b : compareJsonbContainers(&a->root, &b->root) == 0;
}

DgRemoteOutcome
dg_take_remote_relation(const DgRemoteWatch *remote, DgRelationName name, Oid id, DgShape *shape)
{
	DgRemoteRelation before = dg_remote_relation(remote, name);
	DgRemoteRelation now = {.name = name, .text = before.text, .contract_id = before.contract_id};
	DgContract *contract;

	if (shape != NULL)
	{
		StringInfo numbers = makeStringInfo();

		write_numbers(numbers, shape->columns);
		shape->source = NULL;
		now.shape = dg_shape_to_jsonb(shape);
		now.id = id;
		now.column_numbers = numbers->data;
	}
	if (is_same_json(before.shape, now.shape))
	{
		if (before.id != now.id || !dg_same(before.column_numbers, now.column_numbers))
			dg_remote_relation_save(remote, now);
		return DG_REMOTE_UNCHANGED;
	}

	contract = contract_of(before);
	if (contract == NULL && before.shape == NULL && (contract = orphan_for(remote, name)) == NULL)
		return capture(remote, now);
	if (contract != NULL)
		return follow(remote, contract, before, now);
	if (shape == NULL)
		dg_remote_relation_forget(remote, name);
	else
		dg_remote_relation_save(remote, now);
	return DG_REMOTE_UNCHANGED;
}

DgRemoteOutcome
dg_take_remote_rename(const DgRemoteWatch *remote, DgRelationName from, DgRelationName to)
{
	DgRemoteRelation relation = dg_remote_relation(remote, from);
	DgContract *contract = contract_of(relation);
	DgShape *shape;

	if (contract == NULL || contract->mode != DG_TRACK ||
		contract_of(dg_remote_relation(remote, to)) != NULL)
		return DG_REMOTE_UNCHANGED;
	if (!dg_store_lock_row("contract", &contract->row, false))
		return DG_REMOTE_BUSY;

	dg_remote_relation_forget(remote, from);
	relation.name = to;
	dg_remote_relation_save(remote, relation);
	if (strcmp(contract->name, default_name(remote, from)) == 0)
		dg_contract_rename_like(contract, default_name(remote, to));
	shape = dg_shape_copy(dg_contract_shape(contract));
	shape->source = dg_remote_relation_text(remote->connection, to);
	dg_contract_add_version(
		contract, shape,
		(DgRevision){.reason = "track",
					 .summary = psprintf("relation renamed: %s to %s", dg_relation_text(from),
										 dg_relation_text(to)),
					 .author = remote->connection});
	return DG_REMOTE_CHANGED;
}
