/* drift_check, drift_diff and drift_assert: three readings of one comparison. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "api/arguments.h"
#include "core/compare/diff.h"
#include "core/compare/verdict.h"
#include "judge/check.h"
#include "judge/deprecation.h"
#include "judge/closing.h"
#include "server/settings.h"
#include "server/violation.h"
#include "store/arrivals.h"
#include "store/closing.h"
#include "store/events.h"
#include "store/usage.h"

PG_FUNCTION_INFO_V1(drift_check);
PG_FUNCTION_INFO_V1(drift_diff);
PG_FUNCTION_INFO_V1(drift_assert);

#define HAS_INCOMING(fcinfo) ((fcinfo)->nargs > 1)

/* Each function has three forms: (), (contract) and (contract, incoming). Returns the count. */
static int
compare(FunctionCallInfo fcinfo, DgFindingReceiver receive, void *argument)
{
	List *contracts;
	DgShape *incoming;
	ListCell *cell;

	if (PG_NARGS() == 0)
		return dg_check_all(dg_require(DG_VIEWER), receive, argument);
	contracts = dg_contracts_argument(fcinfo, DG_VIEWER);
	if (!HAS_INCOMING(fcinfo))
	{
		dg_check_each(contracts, receive, argument);
		return list_length(contracts);
	}

	incoming = dg_shape_argument(fcinfo, 1, "incoming");
	foreach(cell, contracts)
	{
		DgFinding finding = {.contract = lfirst(cell), .observed = incoming};

		finding.changes =
			dg_allow_lapsed(dg_diff(dg_contract_shape(finding.contract), incoming, NULL));
		receive(&finding, argument);
	}
	return list_length(contracts);
}

typedef struct Check
{
	FunctionCallInfo call;
	bool records;
	bool counts_document;
} Check;

static DgValue
record(const Check *check, const DgFinding *finding)
{
	DgDrift drift = {
		.contract = finding->contract,
		.changes = finding->changes,
		.observed = finding->observed,
		.origin = "check",
		.is_incoming = HAS_INCOMING(check->call),
	};

	if (!check->records || finding->changes.count == 0)
		return dg_null(INT8OID);
	drift.actor = GetUserNameFromId(GetUserId(), false);
	return dg_int8(dg_event_record(&drift).id);
}

static void
return_verdict(const DgFinding *finding, void *argument)
{
	Check *check = argument;
	DgVerdict verdict = dg_verdict(finding->changes);

	if (check->counts_document && dg_shape_is_document(finding->observed))
	{
		dg_require_room_for_document(finding->contract->org);
		dg_count_document(finding->contract->org);
		check->counts_document = false;
	}
	if (check->records && HAS_INCOMING(check->call) && finding->observed->layout.is_stated)
		dg_note_arrival(finding->contract->id, "check", NULL);
	dg_return_row(check->call,
				  DG_VALUES(dg_text(finding->contract->name), dg_int4(finding->contract->version),
							dg_text(verdict.result), dg_int4(verdict.score),
							dg_text(dg_severity_names[verdict.severity]), dg_bool(verdict.violated),
							dg_text(dg_summary(finding->changes)), record(check, finding)));
}

static void
close_stale_events(FunctionCallInfo fcinfo)
{
	ListCell *cell;

	foreach(cell, PG_NARGS() == 0 ? dg_contracts_with_closable_events(dg_require(DG_VIEWER))
								  : dg_contracts_argument(fcinfo, DG_VIEWER))
		dg_close_stale_events(((DgContract *) lfirst(cell))->id);
}

Datum
drift_check(PG_FUNCTION_ARGS)
{
	Check check = {.call = fcinfo, .records = dg_can_record()};

	/* An incoming shape is whatever the caller says, and a viewer may not fill the inbox with it.
	 */
	if (HAS_INCOMING(fcinfo))
	{
		check.records &= dg_level_in(GetUserId(), dg_org_setting) >= DG_EDITOR;
		check.counts_document = check.records;
	}
	InitMaterializedSRF(fcinfo, 0);
	if (check.records && !HAS_INCOMING(fcinfo))
		close_stale_events(fcinfo);
	(void) compare(fcinfo, return_verdict, &check);
	PG_RETURN_VOID();
}

static void
return_changes(const DgFinding *finding, void *call)
{
	for (int i = 0; i < finding->changes.count; i++)
		dg_return_change(call, finding->contract->name, &finding->changes.items[i]);
}

Datum
drift_diff(PG_FUNCTION_ARGS)
{
	InitMaterializedSRF(fcinfo, 0);
	(void) compare(fcinfo, return_changes, fcinfo);
	PG_RETURN_VOID();
}

typedef struct Violations
{
	MemoryContext memory;
	DgStrings lines;
	const char *first_contract;
} Violations;

static void
collect_violations(const DgFinding *finding, void *argument)
{
	Violations *violations = argument;
	MemoryContext caller = MemoryContextSwitchTo(violations->memory);

	for (int i = 0; i < finding->changes.count; i++)
	{
		if (!finding->changes.items[i].violates)
			continue;
		if (violations->lines.count == 0)
			violations->first_contract = quote_literal_cstr(finding->contract->name);
		DG_APPEND(violations->lines,
				  dg_violation_line(finding->contract->name, finding->changes.items[i].message));
	}
	MemoryContextSwitchTo(caller);
}

Datum
drift_assert(PG_FUNCTION_ARGS)
{
	Violations violations = {.memory = CurrentMemoryContext};

	if (compare(fcinfo, collect_violations, &violations) == 0)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("organisation \"%s\" has no contract on a relation", dg_org_setting),
				errhint("Make one with drift_capture(), or check driftguard.org."));
	if (violations.lines.count > 0)
		dg_violation_raise(
			violations.lines,
			psprintf(HAS_INCOMING(fcinfo)
						 ? "If the incoming shape is right, teach it with drift_learn(%s, ...)."
						 : "Repair the relation, or take the change with drift_accept(%s).",
					 violations.first_contract));
	PG_RETURN_VOID();
}
