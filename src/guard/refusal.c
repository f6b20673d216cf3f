/* Refuses a transaction, and says what broke and how to go on. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"

#include "judge/accept_setting.h"
#include "judge/judge.h"
#include "guard/recorder.h"
#include "guard/refusal.h"
#include "server/violation.h"

static const char *
way_forward(List *refusals)
{
	DgStrings names = {0};
	ListCell *cell;

	foreach(cell, refusals)
	{
		const DgContract *contract = ((DgJudgement *) lfirst(cell))->contract;

		if (dg_accept_setting_lists(contract))
			return psprintf("driftguard.accept lists \"%s\", but takes the level editor in "
							"organisation \"%s\".",
							contract->name, contract->org);
		DG_APPEND(names, strchr(contract->name, ',') && !strchr(contract->name, '"')
							 ? psprintf("\"%s\"", contract->name)
							 : contract->name);
	}
	return psprintf("To make this change on purpose, an editor can run it in one transaction with "
					"SET LOCAL driftguard.accept = %s.",
					quote_literal_cstr(dg_strings_join(names, ", ")));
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

void
dg_refuse_if_any(List *judgements)
{
	List *refusals = NIL;
	DgStrings lines = {0};
	StringInfoData events = {0};
	DgRecording recording;
	ListCell *cell;

	foreach(cell, judgements)
		if (((DgJudgement *) lfirst(cell))->refused)
			refusals = lappend(refusals, lfirst(cell));
	if (refusals == NIL)
		return;

	initStringInfo(&events);
	foreach(cell, refusals)
	{
		DgDrift drift = dg_judgement_drift(lfirst(cell));

		dg_event_pack(&drift, &events);
		dg_judgement_add_lines(lfirst(cell), &lines);
	}
	recording = dg_record_apart(&events, list_length(refusals));

	/* At LOG, since log_min_messages can be set to leave errors out. */
	if (recording.state != DG_RECORDED)
		ereport(LOG_SERVER_ONLY,
				errmsg("driftguard refused DDL by role \"%s\" without an event: %s",
					   ((DgJudgement *) linitial(refusals))->actor, dg_strings_join(lines, "; ")));
	dg_violation_raise(lines, psprintf("%s %s", way_forward(refusals), whereabouts(recording)));
}
