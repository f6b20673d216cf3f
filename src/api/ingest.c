/* Takes in a document that reached a monitor or a connection. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/json.h"

#include "api/arguments.h"
#include "core/compare/verdict.h"
#include "guard/recorder.h"
#include "judge/file.h"
#include "store/monitors.h"
#include "store/usage.h"

PG_FUNCTION_INFO_V1(drift_ingest);
PG_FUNCTION_INFO_V1(dg_take_connection_document);

static const char *
json_bool(bool flag)
{
	return flag ? "true" : "false";
}

static Datum
reply(DgChanges changes, DgRecorded recorded)
{
	DgVerdict verdict = dg_verdict(changes);

	return dg_jsonb_from_text(
			   psprintf("{\"success\": true, \"has_drift\": %s, \"event_id\": %s,"
						" \"result\": \"%s\", \"score\": %d, \"severity\": \"%s\","
						" \"violated\": %s, \"drift_summary\": {\"additions\": %d,"
						" \"removals\": %d, \"changes\": %d, \"renames\": %d},"
						" \"alert_queued\": %s}",
						json_bool(changes.count > 0),
						changes.count > 0 ? psprintf(INT64_FORMAT, recorded.id) : "null",
						verdict.result, verdict.score, dg_severity_names[verdict.severity],
						json_bool(verdict.violated), verdict.counts[DG_ADDED],
						verdict.counts[DG_REMOVED], verdict.counts[DG_CHANGED],
						verdict.counts[DG_RENAMED], json_bool(recorded.alert_queued)))
		.datum;
}

static Datum
unreadable_reply(const ErrorData *error, DgRecorded recorded)
{
	StringInfo json = makeStringInfo();

	appendStringInfo(json,
					 "{\"success\": false, \"event_id\": " INT64_FORMAT ", \"alert_queued\": %s,"
					 " \"sqlstate\": \"%s\", \"error\": ",
					 recorded.id, json_bool(recorded.alert_queued),
					 unpack_sql_state(error->sqlerrcode));
	escape_json(json, error->message);
	appendStringInfoChar(json, '}');
	return dg_jsonb_from_text(json->data).datum;
}

/* The error rolls back the caller's transaction, so the event is recorded outside it. */
static void
record_and_raise(const DgFileFinding *finding)
{
	StringInfo event = makeStringInfo();
	DgRecordingState state;

	dg_event_pack(&finding->drift, event);
	state = dg_record_apart(event, 1).state;
	if (state == DG_NO_WORKER || state == DG_RECORDING_FAILED)
		ereport(WARNING,
				errmsg("[%s] could not record that a file is unreadable",
					   finding->drift.contract->name),
				errhint("The event needs a free background worker. See max_worker_processes."));
	ReThrowError(finding->error);
}

typedef struct Intake
{
	DgContract *contract;
	const char *origin;
	const char *actor;
	DgIncomingFile file;
	bool raises; /* for an unreadable file, which is how 0.1.0's program learns of one */
} Intake;

/* Argument "first" is the document, and the next is its name. */
static Datum
take(Intake intake, FunctionCallInfo fcinfo, int first)
{
	DgFileFinding finding;

	intake.file.source = dg_optional_text(fcinfo, first + 1);
	PreventCommandIfReadOnly("taking in a document");
	if (intake.file.error == NULL)
	{
		intake.file.document = dg_required(fcinfo, first, "document");
		dg_require_room_for_document(intake.contract->org);
	}

	finding = dg_examine_file(intake.contract, intake.file);
	finding.drift.origin = intake.origin;
	finding.drift.actor = intake.actor;
	if (finding.error != NULL && intake.raises)
		record_and_raise(&finding);
	if (finding.error != NULL)
		return unreadable_reply(finding.error, dg_record_file(&finding.drift));
	dg_count_document(intake.contract->org);
	return reply(finding.drift.changes, dg_record_file(&finding.drift));
}

Datum
drift_ingest(PG_FUNCTION_ARGS)
{
	Intake intake = {
		.origin = "monitor",
		.file = {.charset = dg_optional_text(fcinfo, 3), .error = dg_optional_text(fcinfo, 4)},
		.raises = !dg_has_argument(fcinfo, 5) || PG_GETARG_BOOL(5),
	};
	int64 contract_id = 0;

	dg_require_service(GetUserId());
	intake.actor = dg_monitor_with_token(
		(DgValue){BYTEAOID, dg_required(fcinfo, 0, "token_sha256"), false}, &contract_id);
	if (intake.actor == NULL || (intake.contract = dg_contract_with_id(contract_id)) == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("no monitor has this token, or its monitor is paused"));
	return take(intake, fcinfo, 1);
}

/* Only its owner may call it. 0.1.0's declaration has no argument "error", and expects a raise. */
Datum
dg_take_connection_document(PG_FUNCTION_ARGS)
{
	Intake intake = {
		.contract = dg_contract_with_id(DatumGetInt64(dg_required(fcinfo, 0, "contract_id"))),
		.origin = "connection",
		.actor = dg_required_text(fcinfo, 1, "connection"),
		.file.error = dg_optional_text(fcinfo, 4),
		.raises = PG_NARGS() <= 4,
	};

	if (intake.contract == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT), errmsg("the contract was dropped"));
	return take(intake, fcinfo, 2);
}
