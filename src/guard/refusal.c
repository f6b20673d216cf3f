/* Refuses a transaction. Its message and its memory stay small however many contracts broke. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/memutils.h"

#include "core/shape/constraint.h"
#include "guard/attribution.h"
#include "guard/recorder.h"
#include "guard/refusal.h"
#include "judge/approval.h"
#include "judge/excuses.h"
#include "server/violation.h"
#include "store/installation.h"

#define MAX_DETAIL_LINES 20
#define MAX_ACCEPT_BYTES 300

#define REBUILD_ADVICE                                                                             \
	" If a tool such as dbt puts it back later, give the watch and its contracts the rule allow_rebuild."

/* Events are handed to the recorder whenever this much has gathered. */
#define BATCH_BYTES (4 * 1024 * 1024)

/* The ways to write driftguard.accept, narrowest first. */
typedef enum Form
{
	BY_COLUMN,
	BY_CONTRACT,
	BY_SCHEMA
} Form;

/* A value for driftguard.accept. It stops growing when it is too long to show. */
typedef struct AcceptList
{
	DgStrings entries;
	size_t length;
	bool is_cut_short;
} AcceptList;

struct DgRefusal
{
	const char *actor;
	int contract_count;
	DgStrings lines;
	int line_count; /* with those that were not kept */
	AcceptList forms[BY_SCHEMA + 1];
	const char *missing_level; /* why driftguard.accept did not help */
	bool suggests_rebuild;

	StringInfoData batch;
	int batch_count;
	DgRecording recording; /* the first batch's event, and the worst state of any */
};

static void
record_batch(DgRefusal *refusal)
{
	DgRecording recording = dg_record_apart(&refusal->batch, refusal->batch_count);

	if (refusal->batch_count == refusal->contract_count)
		refusal->recording = recording;
	else if (recording.state > refusal->recording.state)
		refusal->recording.state = recording.state;
	resetStringInfo(&refusal->batch);
	refusal->batch_count = 0;
}

/* The columns that driftguard.accept must list. None if a break concerns the whole contract. */
static DgStrings
broken_columns(DgChanges changes)
{
	DgStrings columns = {0};
	DgMap seen = {0};

	for (int i = 0; i < changes.count; i++)
		if (changes.items[i].newly_violates && changes.items[i].constraint == NULL)
		{
			const DgChange *change = &changes.items[i];

			if (change->source_column == NULL && change->target_column == NULL)
				return (DgStrings){0};
			if (dg_map_put(&seen, change->path, change) == NULL)
				DG_APPEND(columns, change->path);
		}

	/* Any one column of a constraint covers it. */
	for (int i = 0; i < changes.count; i++)
		if (changes.items[i].newly_violates && changes.items[i].constraint != NULL)
		{
			DgStrings own = dg_constraint_columns(changes.items[i].constraint);

			if (own.count == 0)
				return (DgStrings){0};
			if (dg_strings_without(own, columns).count == own.count)
				DG_APPEND(columns, own.items[0]);
		}
	return columns;
}

/* The HINT replaces the setting, so it repeats the columns that were accepted already. */
static DgStrings
columns_to_accept(const DgJudgement *judgement)
{
	DgChanges changes = {0};

	for (int i = 0; i < judgement->changes.count; i++)
	{
		DgChange change = judgement->changes.items[i];

		change.newly_violates |= change.violates && judgement->excuses[i] != NULL &&
								 judgement->excuses[i]->is_deliberate;
		DG_APPEND(changes, change);
	}
	return broken_columns(changes);
}

static void
add_entry(AcceptList *list, const char *entry)
{
	if (list->is_cut_short || dg_strings_contain(list->entries, entry))
		return;
	list->length += strlen(entry) + strlen(", ");
	list->is_cut_short = list->length > MAX_ACCEPT_BYTES;
	if (!list->is_cut_short)
		DG_APPEND(list->entries, pstrdup(entry));
}

static void
add_to_message(DgRefusal *refusal, DgJudgement *judgement)
{
	const DgContract *contract = judgement->contract;
	MemoryContext caller = CurrentMemoryContext;
	const char *by_column = dg_accept_entry(contract, columns_to_accept(judgement));
	const char *by_contract = dg_accept_entry(contract, (DgStrings){0});
	const char *by_schema = psprintf("%s.*", dg_quote(contract->relation.schema));

	MemoryContextSwitchTo(GetMemoryChunkContext(refusal));
	add_entry(&refusal->forms[BY_COLUMN], by_column);
	add_entry(&refusal->forms[BY_CONTRACT], by_contract);
	add_entry(&refusal->forms[BY_SCHEMA], by_schema);
	if (judgement->accepted.lacks_level && refusal->missing_level == NULL)
		refusal->missing_level = psprintf(
			"driftguard.accept lists \"%s\", but takes the level editor in organisation \"%s\".",
			contract->name, contract->org);
	for (int i = 0; i < judgement->changes.count; i++)
	{
		const DgChange *change = &judgement->changes.items[i];

		if (change->newly_violates && contract->watched && !refusal->suggests_rebuild)
			refusal->suggests_rebuild = dg_looks_like_rebuild(judgement, change);
		if (change->newly_violates && refusal->line_count++ < MAX_DETAIL_LINES)
			DG_APPEND(refusal->lines,
					  dg_violation_line(contract->name, dg_explain(judgement, change)));
	}
	MemoryContextSwitchTo(caller);
}

DgRefusal *
dg_refusal_add(DgRefusal *refusal, DgJudgement *judgement)
{
	DgDrift drift = dg_drift_by_ddl(judgement, dg_attempted_changes(judgement));

	if (refusal == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);

		refusal = palloc0(sizeof(DgRefusal));
		refusal->actor = pstrdup(drift.actor);
		initStringInfo(&refusal->batch);
		MemoryContextSwitchTo(caller);
	}
	if (refusal->batch.len > BATCH_BYTES)
		record_batch(refusal);
	dg_event_pack(&drift, &refusal->batch);
	refusal->batch_count++;
	refusal->contract_count++;
	add_to_message(refusal, judgement);
	return refusal;
}

static const char *
way_forward(const DgRefusal *refusal)
{
	const AcceptList *list = &refusal->forms[BY_COLUMN];

	if (refusal->missing_level != NULL)
		return refusal->missing_level;
	while (list->is_cut_short && list < &refusal->forms[BY_SCHEMA])
		list++;
	return psprintf("To make this change on purpose, an editor can run it in one transaction with "
					"SET LOCAL driftguard.accept = %s%s.",
					quote_literal_cstr(dg_strings_join(list->entries, ", ")),
					list->is_cut_short ? ", and the other schemas likewise" : "");
}

static const char *
whereabouts(DgRecording recording)
{
	switch (recording.state)
	{
		case DG_RECORDED:
			return psprintf("The attempt is event " INT64_FORMAT " in driftguard.events.",
							recording.first_event);
		case DG_STILL_RECORDING:
			return "The attempt is still being written to driftguard.events.";
		case DG_NO_WORKER:
			return "No background worker slot was free to record the attempt (see "
				   "max_worker_processes), so only the server log has it.";
		default:
			return "Recording the attempt failed, so only the server log has it.";
	}
}

static const char *
approval_advice(const DgRefusal *refusal)
{
	if (refusal->recording.state != DG_RECORDED || !dg_store_is_updated())
		return "";
	if (refusal->contract_count > 1)
		return psprintf(" Each of the %d contracts has an event, and drift_approve() of them all "
						"lets it through once.",
						refusal->contract_count);
	return psprintf(" drift_approve(" INT64_FORMAT ") lets it through once.",
					refusal->recording.first_event);
}

void
dg_refuse(DgRefusal *refusal)
{
	record_batch(refusal);
	if (refusal->line_count > refusal->lines.count)
	{
		const char *rest = psprintf("and %d more", refusal->line_count - refusal->lines.count);

		DG_APPEND(refusal->lines, rest);
	}

	/* At LOG, since log_min_messages can be set to leave errors out. */
	if (refusal->recording.state != DG_RECORDED)
		ereport(LOG_SERVER_ONLY,
				errmsg("driftguard refused DDL by role \"%s\" without an event: %s", refusal->actor,
					   dg_strings_join(refusal->lines, "; ")));
	dg_violation_raise(refusal->lines,
					   psprintf("%s %s%s%s", way_forward(refusal), whereabouts(refusal->recording),
								approval_advice(refusal),
								refusal->suggests_rebuild ? REBUILD_ADVICE : ""));
}
