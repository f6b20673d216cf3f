/* Standbys, and the parts of merging their uses. Only the store's owner may call those parts. */
#include "postgres.h"

#include "funcapi.h"
#include "miscadmin.h"
#include "utils/timestamp.h"

#include "api/arguments.h"
#include "observe/lookup.h"
#include "observe/observer.h"
#include "observe/renames.h"
#include "observe/use_file.h"
#include "server/settings.h"
#include "store/standbys.h"

PG_FUNCTION_INFO_V1(dg_visible_standbys);
PG_FUNCTION_INFO_V1(drift_standby_forget);
PG_FUNCTION_INFO_V1(dg_require_observing_server);
PG_FUNCTION_INFO_V1(dg_observer_id);
PG_FUNCTION_INFO_V1(dg_seen_standbys);
PG_FUNCTION_INFO_V1(dg_all_uses);
PG_FUNCTION_INFO_V1(dg_add_use);
PG_FUNCTION_INFO_V1(dg_save_uses);

Datum
dg_visible_standbys(PG_FUNCTION_ARGS)
{
	ListCell *cell;

	InitMaterializedSRF(fcinfo, 0);
	if (dg_level_in(GetUserId(), dg_org_setting) >= DG_VIEWER)
		foreach(cell, dg_known_standbys())
		{
			const DgStandby *standby = lfirst(cell);

			dg_return_row(fcinfo,
						  DG_VALUES(dg_text(standby->name), dg_int4(standby->servers),
									dg_time(standby->last_seen_at), dg_time(standby->merged_at),
									dg_time(standby->observed_since)));
		}
	PG_RETURN_VOID();
}

/* It loosens every organisation's contracts, so an admin of just any one of them may not. */
Datum
drift_standby_forget(PG_FUNCTION_ARGS)
{
	(void) dg_require(DG_ADMIN);
	(void) dg_require_in(GetUserId(), DG_ADMIN, DG_DEFAULT_ORG);
	dg_standby_forget(dg_required_text(fcinfo, 0, "name"));
	PG_RETURN_VOID();
}

Datum
dg_require_observing_server(PG_FUNCTION_ARGS)
{
	dg_require_observing();
	PG_RETURN_VOID();
}

Datum
dg_observer_id(PG_FUNCTION_ARGS)
{
	if (!dg_is_observing())
		PG_RETURN_NULL();
	PG_RETURN_INT64(dg_observer_refresh()->id);
}

Datum
dg_seen_standbys(PG_FUNCTION_ARGS)
{
	const DgObserver *observer = dg_is_observing() ? dg_observer_refresh() : NULL;

	InitMaterializedSRF(fcinfo, 0);
	for (int i = 0; observer != NULL && i < observer->standby_count; i++)
		dg_return_row(fcinfo, DG_VALUES(dg_text(observer->standbys[i].name),
										dg_time(observer->standbys[i].last_seen_at)));
	PG_RETURN_VOID();
}

Datum
dg_all_uses(PG_FUNCTION_ARGS)
{
	ListCell *cell;

	InitMaterializedSRF(fcinfo, 0);
	foreach(cell, dg_current_uses())
	{
		const DgUse *use = lfirst(cell);

		dg_return_row(fcinfo, DG_VALUES(dg_text(use->relation.schema), dg_text(use->relation.name),
										dg_text(use->column), dg_text(dg_access_names[use->access]),
										dg_text(use->role), dg_text(use->application),
										dg_time(use->first_at), dg_time(use->last_at),
										dg_oid(use->relation_id), dg_int4(use->column_number)));
	}
	PG_RETURN_VOID();
}

static DgAccess
access_named(const char *name)
{
	for (DgAccess access = DG_READ; access <= DG_UPDATE; access++)
		if (strcmp(name, dg_access_names[access]) == 0)
			return access;
	dg_fail(DG_INVALID, "access must be read, insert or update, not \"%s\"", name);
}

/* The standby's clock may be ahead of ours. */
static TimestampTz
past_time_argument(FunctionCallInfo fcinfo, int position, const char *name)
{
	TimestampTz time = DatumGetTimestampTz(dg_required(fcinfo, position, name));
	TimestampTz now = GetCurrentTimestamp();

	return Max(0, Min(time, now));
}

Datum
dg_add_use(PG_FUNCTION_ARGS)
{
	dg_require_observing();
	dg_use_add_from_standby((DgUse){
		.database = MyDatabaseId,
		.relation = {.schema = dg_required_text(fcinfo, 0, "schema_name"),
					 .name = dg_required_text(fcinfo, 1, "relation_name")},
		.column = dg_required_text(fcinfo, 2, "path"),
		.access = access_named(dg_required_text(fcinfo, 3, "access")),
		.role = dg_required_text(fcinfo, 4, "role"),
		.application = dg_required_text(fcinfo, 5, "application"),
		.first_at = past_time_argument(fcinfo, 6, "first_at"),
		.last_at = past_time_argument(fcinfo, 7, "last_at"),
		.relation_id = DatumGetObjectId(dg_required(fcinfo, 8, "relation_id")),
		.column_number = (AttrNumber) DatumGetInt32(dg_required(fcinfo, 9, "column_number")),
	});
	PG_RETURN_VOID();
}

Datum
dg_save_uses(PG_FUNCTION_ARGS)
{
	dg_require_observing();
	dg_use_file_save(ERROR);
	PG_RETURN_VOID();
}
