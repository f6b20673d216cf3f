/* Takes in a document that reached a monitor or a connection. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"

#include "api/arguments.h"
#include "core/compare/diff.h"
#include "core/compare/verdict.h"
#include "document/document.h"
#include "server/compat.h"
#include "store/events.h"
#include "store/monitors.h"
#include "store/usage.h"

PG_FUNCTION_INFO_V1(drift_ingest);
PG_FUNCTION_INFO_V1(dg_take_connection_document);

#define MAX_SOURCE_BYTES 4096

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

/* The drift has its contract, origin and actor. Argument "first" is the document, then its name. */
static Datum
take(DgDrift drift, FunctionCallInfo fcinfo, int first)
{
	const bytea *document = DatumGetByteaPP(dg_required(fcinfo, first, "document"));
	const char *source = dg_optional_text(fcinfo, first + 1);
	DgRecorded recorded = {0};

	PreventCommandIfReadOnly("taking in a document");
	if (source != NULL && strlen(source) > MAX_SOURCE_BYTES)
		dg_fail(DG_PAST_LIMIT, "a file's name must not be longer than %d bytes", MAX_SOURCE_BYTES);
	dg_require_room_for_document(drift.contract->org);

	drift.is_incoming = true;
	drift.observed = dg_document_shape((DgFile){.bytes = VARDATA_ANY(document),
												.length = VARSIZE_ANY_EXHDR(document),
												.source = source},
									   NULL, NULL);
	drift.changes = dg_diff(dg_contract_shape(drift.contract), drift.observed, NULL);
	dg_count_document(drift.contract->org);
	if (drift.changes.count > 0)
		recorded = dg_event_record(&drift);
	return reply(drift.changes, recorded);
}

Datum
drift_ingest(PG_FUNCTION_ARGS)
{
	DgDrift drift = {.origin = "monitor"};
	int64 contract_id = 0;

	dg_require_service(GetUserId());
	drift.actor = dg_monitor_with_token(
		(DgValue){BYTEAOID, dg_required(fcinfo, 0, "token_sha256"), false}, &contract_id);
	if (drift.actor == NULL || (drift.contract = dg_contract_with_id(contract_id)) == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("no monitor has this token, or its monitor is paused"));
	return take(drift, fcinfo, 1);
}

/* Only its owner may call it. */
Datum
dg_take_connection_document(PG_FUNCTION_ARGS)
{
	DgDrift drift = {
		.contract = dg_contract_with_id(DatumGetInt64(dg_required(fcinfo, 0, "contract_id"))),
		.origin = "connection",
		.actor = dg_required_text(fcinfo, 1, "connection"),
	};

	if (drift.contract == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT), errmsg("the contract was dropped"));
	return take(drift, fcinfo, 2);
}
