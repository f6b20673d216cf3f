/* Letting one change through: drift_approve and drift_deprecate. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/timestamp.h"

#include "api/arguments.h"
#include "judge/acceptance.h"
#include "judge/deprecation.h"
#include "store/approvals.h"
#include "store/locks.h"

PG_FUNCTION_INFO_V1(drift_approve);
PG_FUNCTION_INFO_V1(drift_deprecate);

Datum
drift_approve(PG_FUNCTION_ARGS)
{
	const char *org = dg_require(DG_EDITOR);
	DgEvent event = dg_event_lock(org, DatumGetInt64(dg_required(fcinfo, 0, "event")));

	(void) dg_required(fcinfo, 2, "expires");
	if (strcmp(event.status, "pending") != 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("event " INT64_FORMAT " is already %s", event.id, event.status),
				errhint("An admin can reopen it with drift_reopen()."));
	if (dg_contract_with_id(event.contract_id) == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("contract \"%s\" of event " INT64_FORMAT " no longer exists", event.contract,
					   event.id));
	dg_approve(&event, dg_optional_text(fcinfo, 1), dg_argument(fcinfo, 2, INTERVALOID));
	PG_RETURN_VOID();
}

Datum
drift_deprecate(PG_FUNCTION_ARGS)
{
	DgContract *contract = dg_contract_lock(dg_contract_argument(fcinfo, DG_EDITOR));
	const char *path = dg_required_text(fcinfo, 1, "path");
	DgShape *shape = dg_shape_copy(dg_contract_shape(contract));
	DgColumn *column = dg_shape_column(shape, path);
	DgRevision revision = {.reason = "deprecate"};

	if (column == NULL)
		dg_fail(DG_INVALID, "contract \"%s\" has no column \"%s\"", contract->name, path);
	column->deprecation = (DgDeprecation){0};
	revision.summary = psprintf("no longer deprecated: %s", path);
	if (dg_has_argument(fcinfo, 2))
	{
		column->deprecation = (DgDeprecation){dg_deprecation_time(PG_GETARG_TIMESTAMPTZ(2)),
											  dg_optional_text(fcinfo, 3)};
		revision.summary = psprintf("column deprecated: %s", path);
	}
	else if (dg_has_argument(fcinfo, 3))
		dg_fail(DG_INVALID, "argument \"until\" must not be null if \"replaced_by\" is given");
	if (dg_same(column->deprecation.replaced_by, path))
		dg_fail(DG_INVALID, "column \"%s\" cannot be replaced by itself", path);
	dg_contract_revise(contract, shape, revision);
	PG_RETURN_INT32(contract->version);
}
