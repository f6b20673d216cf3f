/* The inbox: resolving, approving, ignoring, rejecting, reopening and purging events. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"

#include "api/arguments.h"
#include "core/compare/learn.h"
#include "judge/acceptance.h"
#include "judge/foreign_keys.h"
#include "store/approvals.h"
#include "store/remote_relations.h"
#include "store/reviews.h"

PG_FUNCTION_INFO_V1(drift_resolve);
PG_FUNCTION_INFO_V1(drift_approve);
PG_FUNCTION_INFO_V1(drift_ignore);
PG_FUNCTION_INFO_V1(drift_reject);
PG_FUNCTION_INFO_V1(drift_reopen);
PG_FUNCTION_INFO_V1(drift_purge);

static int64
event_argument(FunctionCallInfo fcinfo)
{
	return DatumGetInt64(dg_required(fcinfo, 0, "event"));
}

/* Only reopening leads away from a verdict, so an editor cannot undo an admin's rejection. */
static void
require_pending(const DgEvent *event)
{
	if (strcmp(event->status, "pending") != 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("event " INT64_FORMAT " is already %s", event->id, event->status),
				errhint("An admin can reopen it with drift_reopen()."));
}

static DgContract *
contract_of(const DgEvent *event)
{
	DgContract *contract = dg_contract_with_id(event->contract_id);

	if (contract == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("contract \"%s\" of event " INT64_FORMAT " no longer exists",
					   event->contract, event->id));
	return contract;
}

static Datum
review(FunctionCallInfo fcinfo, DgLevel level, const char *status, int note_position)
{
	const char *org = dg_require(level);
	DgEvent event = dg_event_lock(org, event_argument(fcinfo));

	if (strcmp(event.status, status) == 0)
		PG_RETURN_VOID();
	if (strcmp(status, "pending") != 0 && !event.closed_itself)
		require_pending(&event);
	dg_event_review(event.id, status, dg_optional_text(fcinfo, note_position));
	PG_RETURN_VOID();
}

static void
require_updatable(const DgContract *contract, const DgEvent *event, bool learns)
{
	bool is_document = event->observed != NULL && dg_shape_is_document(event->observed);

	if (is_document && dg_contract_target(contract) != NULL)
		dg_fail(DG_INVALID, "a document cannot change contract \"%s\", which guards relation %s",
				contract->name, dg_contract_target(contract));
	if (learns && !is_document)
		dg_fail(DG_INVALID,
				"event " INT64_FORMAT " is not a document's, so there is nothing to learn",
				event->id);
	if (event->observed == NULL && !dg_same(event->target, dg_contract_target(contract)))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("event " INT64_FORMAT
					   " is the loss of %s, and contract \"%s\" is no longer on it",
					   event->id, event->target, contract->name),
				errhint("Resolve the event without update_contract."));
	if (!learns && !dg_event_is_current(event))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the columns of contract \"%s\" have changed since event " INT64_FORMAT,
					   contract->name, event->id),
				errhint("Check again, and resolve the event that the check records."));
}

static void
update_contract(DgContract *contract, const DgEvent *event, bool learns, const char *note)
{
	DgShape *shape = dg_contract_shape(contract);
	DgAcceptance next;

	if (event->observed == NULL)
		dg_contract_retire(contract, DG_OFF);
	else if (learns)
		dg_contract_revise(contract, dg_shape_learn(shape, event->observed),
						   (DgRevision){.reason = "learn", .note = note});
	else
	{
		next = dg_acceptance(shape, event->observed, dg_event_changes(event, shape));
		if (next.differs)
			dg_contract_accept(contract, &next, (DgRevision){.reason = "resolve", .note = note});
		dg_follow_accepted_renames(contract, next.changes);
	}
}

Datum
drift_resolve(PG_FUNCTION_ARGS)
{
	bool updates = DatumGetBool(dg_required(fcinfo, 1, "update_contract"));
	bool learns = DatumGetBool(dg_required(fcinfo, 3, "learn"));
	const char *note = dg_optional_text(fcinfo, 2);
	const char *org;
	DgContract *contract;
	DgEvent event;

	if (!updates && !learns)
		return review(fcinfo, DG_EDITOR, "resolved", 2);

	org = dg_require(DG_EDITOR);
	event = dg_event_get(org, event_argument(fcinfo));
	contract = dg_contract_lock(contract_of(&event));
	event = dg_event_lock(org, event.id);
	if (event.closed_itself)
	{
		ereport(NOTICE, errmsg("the drift of event " INT64_FORMAT
							   " is gone, so contract \"%s\" stays as it is",
							   event.id, contract->name));
		PG_RETURN_VOID();
	}

	/* An addition that a rule let through was recorded as resolved, and may still join the
	 * contract. */
	if (strcmp(event.status, "resolved") != 0)
		require_pending(&event);
	require_updatable(contract, &event, learns);
	dg_event_review(event.id, "resolved", note);
	update_contract(contract, &event, learns, note);
	PG_RETURN_VOID();
}

Datum
drift_approve(PG_FUNCTION_ARGS)
{
	const char *org = dg_require(DG_EDITOR);
	DgEvent event = dg_event_lock(org, event_argument(fcinfo));
	DgValue expires = {INTERVALOID, dg_required(fcinfo, 2, "expires"), false};

	require_pending(&event);
	(void) contract_of(&event);
	dg_approve(&event, dg_optional_text(fcinfo, 1), expires);
	PG_RETURN_VOID();
}

Datum
drift_ignore(PG_FUNCTION_ARGS)
{
	return review(fcinfo, DG_EDITOR, "ignored", 1);
}

Datum
drift_reject(PG_FUNCTION_ARGS)
{
	return review(fcinfo, DG_ADMIN, "rejected", 1);
}

Datum
drift_reopen(PG_FUNCTION_ARGS)
{
	return review(fcinfo, DG_ADMIN, "pending", 1);
}

Datum
drift_purge(PG_FUNCTION_ARGS)
{
	const char *org = dg_require(DG_ADMIN);
	DgValue older_than = {INTERVALOID, dg_required(fcinfo, 0, "older_than"), false};
	int64 count;

	PreventCommandIfReadOnly("a purge");
	count = dg_events_purge(org, older_than);
	if (dg_has_argument(fcinfo, 1) && PG_GETARG_BOOL(1))
		count += dg_contracts_purge_retired(org, older_than);
	PG_RETURN_INT64(count);
}
