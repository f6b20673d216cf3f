/* drift_check_file and drift_check_arrivals. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "funcapi.h"
#include "miscadmin.h"

#include "api/arguments.h"
#include "core/compare/report.h"
#include "core/compare/verdict.h"
#include "judge/file.h"
#include "store/arrivals.h"
#include "store/usage.h"

PG_FUNCTION_INFO_V1(drift_check_file);
PG_FUNCTION_INFO_V1(drift_check_file_report);
PG_FUNCTION_INFO_V1(drift_check_arrivals);
PG_FUNCTION_INFO_V1(dg_check_all_arrivals);

static void
return_finding(FunctionCallInfo fcinfo, const DgDrift *drift, int64 event, bool with_report)
{
	DgVerdict verdict = dg_verdict(drift->changes);
	DgValue row[] = {
		dg_text(drift->contract->name),
		dg_int4(drift->contract->version),
		dg_text(verdict.result),
		dg_int4(verdict.score),
		dg_text(dg_severity_names[verdict.severity]),
		dg_bool(verdict.violated),
		dg_text(dg_summary(drift->changes)),
		event != 0 ? dg_int8(event) : dg_null(INT8OID),
		dg_jsonb_from_text(with_report ? dg_report(drift->changes) : NULL),
	};

	dg_return_row(fcinfo, row, DG_LENGTH(row) - (with_report ? 0 : 1));
}

static Datum
check_file(FunctionCallInfo fcinfo, bool with_report)
{
	List *contracts = dg_contracts_argument(fcinfo, DG_VIEWER);
	const char *org = ((DgContract *) linitial(contracts))->org;
	DgIncomingFile file = {
		.source = dg_optional_text(fcinfo, 2),
		.reading = dg_has_argument(fcinfo, 3) ? PG_GETARG_JSONB_P(3) : NULL,
		.error = dg_optional_text(fcinfo, 4),
	};

	/* A file is whatever the caller says, and a viewer may not fill the inbox with it. */
	bool records = dg_can_record() && dg_level_in(GetUserId(), org) >= DG_EDITOR;
	bool is_counted = false;
	ListCell *cell;

	if (file.error == NULL)
		file.document = dg_required(fcinfo, 1, "document");
	if (records && file.error == NULL)
		dg_require_room_for_document(org);
	InitMaterializedSRF(fcinfo, 0);
	foreach(cell, contracts)
	{
		DgFileFinding finding = dg_examine_file(lfirst(cell), file);

		finding.drift.origin = "check";
		finding.drift.actor = GetUserNameFromId(GetUserId(), false);
		if (records && !is_counted && finding.error == NULL)
		{
			dg_count_document(org);
			is_counted = true;
		}
		return_finding(fcinfo, &finding.drift, records ? dg_record_file(&finding.drift).id : 0,
					   with_report);
	}
	PG_RETURN_VOID();
}

Datum
drift_check_file(PG_FUNCTION_ARGS)
{
	return check_file(fcinfo, false);
}

Datum
drift_check_file_report(PG_FUNCTION_ARGS)
{
	return check_file(fcinfo, true);
}

/* Returns how many files are late. call is NULL if no rows are wanted. */
static int
check_arrivals(const char *org, FunctionCallInfo call)
{
	List *late_files = dg_late_files(org);
	ListCell *cell;

	foreach(cell, late_files)
	{
		DgLateFile *late = lfirst(cell);
		DgContract *contract = dg_contract_with_id(late->contract_id);

		if (contract == NULL)
			continue;
		if (late->event_id.is_null && dg_can_record())
			late->event_id = dg_int8(dg_record_delay(contract, late->every, late->due_text));
		if (call != NULL)
			dg_return_row(call, DG_VALUES(dg_text(contract->name), late->last_file_at, late->due_at,
										  late->event_id));
	}
	if (dg_can_record())
		dg_resolve_ended_delays(org);
	return list_length(late_files);
}

Datum
drift_check_arrivals(PG_FUNCTION_ARGS)
{
	const char *org = dg_require(DG_VIEWER);

	InitMaterializedSRF(fcinfo, 0);
	(void) check_arrivals(org, fcinfo);
	PG_RETURN_VOID();
}

Datum
dg_check_all_arrivals(PG_FUNCTION_ARGS)
{
	dg_require_service(GetUserId());
	PG_RETURN_INT32(check_arrivals(NULL, NULL));
}
