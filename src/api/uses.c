/* Reading observed uses: the view driftguard.uses, drift_observed_since and drift_impact. */
#include "postgres.h"

#include "funcapi.h"
#include "miscadmin.h"
#include "utils/timestamp.h"

#include "api/arguments.h"
#include "api/binding.h"
#include "core/support/map.h"
#include "core/support/path.h"
#include "observe/gaps.h"
#include "observe/lookup.h"
#include "observe/observer.h"
#include "server/settings.h"
#include "store/dependants.h"

PG_FUNCTION_INFO_V1(dg_visible_uses);
PG_FUNCTION_INFO_V1(drift_observed_since);
PG_FUNCTION_INFO_V1(drift_impact);

static DgValue
text_unless_empty(const char *text)
{
	return dg_text(text[0] ? text : NULL);
}

Datum
dg_visible_uses(PG_FUNCTION_ARGS)
{
	DgMap is_visible = {0};
	ListCell *cell;

	InitMaterializedSRF(fcinfo, 0);
	if (dg_level_in(GetUserId(), dg_org_setting) < DG_VIEWER)
		PG_RETURN_VOID();
	foreach(cell, dg_current_uses())
	{
		static const bool answers[] = {false, true};
		const DgUse *use = lfirst(cell);
		const char *relation = dg_relation_text(use->relation);

		if (dg_map_get(&is_visible, relation) == NULL)
			dg_map_put(&is_visible, relation,
					   &answers[dg_may_see_uses(dg_org_setting, use->relation)]);
		if (*(const bool *) dg_map_get(&is_visible, relation))
			dg_return_row(fcinfo, DG_VALUES(dg_text(relation), text_unless_empty(use->column),
											dg_text(dg_access_names[use->access]),
											dg_text(use->role), text_unless_empty(use->application),
											dg_time(use->first_at), dg_time(use->last_at)));
	}
	PG_RETURN_VOID();
}

Datum
drift_observed_since(PG_FUNCTION_ARGS)
{
	if (!dg_is_observing())
		PG_RETURN_NULL();
	PG_RETURN_TIMESTAMPTZ(dg_observed_since());
}

/* Uses and dependencies are kept by whole column, so a field stands for the column that has it. */
static const char *
column_holding(DgCatalog *catalog, const DgRelation *relation, const char *path)
{
	const DgShape *shape = dg_catalog_shape(catalog, relation);
	const char *found = NULL;

	for (int i = 0; i < shape->columns.count && !dg_same(found, path); i++)
		if (dg_path_within(path, shape->columns.items[i].name))
			found = shape->columns.items[i].name;
	if (found == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
				errmsg("column \"%s\" of relation %s does not exist", path,
					   dg_relation_text(relation->name)));
	return found;
}

static void
return_impact(FunctionCallInfo fcinfo, const char *kind, const char *name, const char *detail,
			  TimestampTz last_used_at)
{
	dg_return_row(fcinfo,
				  DG_VALUES(dg_text(kind), dg_text(name), dg_text(detail), dg_time(last_used_at)));
}

static void
return_contracts(FunctionCallInfo fcinfo, const char *org, List *contracts)
{
	ListCell *cell;

	foreach(cell, contracts)
	{
		const DgContract *contract = lfirst(cell);

		if (strcmp(contract->org, org) == 0)
			return_impact(fcinfo, "contract", contract->name,
						  psprintf("in mode %s", dg_mode_names[contract->mode]), DT_NOBEGIN);
		else
			return_impact(fcinfo, "contract", NULL, "of another organisation", DT_NOBEGIN);
	}
}

Datum
drift_impact(PG_FUNCTION_ARGS)
{
	const char *org = dg_require(DG_VIEWER);
	Oid oid = DatumGetObjectId(dg_required(fcinfo, 0, "relation"));
	const char *path = dg_optional_text(fcinfo, 1);
	DgCatalog *catalog = dg_catalog_open();
	const DgRelation *relation = dg_relation_with_shape(catalog, oid);
	const char *column = path ? column_holding(catalog, relation, path) : NULL;
	DgStrings gaps = dg_observation_gaps(DT_NOEND);
	ListCell *cell;

	InitMaterializedSRF(fcinfo, 0);
	if (dg_may_see_uses(org, relation->name))
	{
		return_contracts(fcinfo, org, dg_contracts_needing(catalog, relation, column));
		foreach(cell, dg_uses_of(catalog, relation, (DgStrings){&column, column != NULL}))
		{
			const DgUse *use = lfirst(cell);

			return_impact(fcinfo, "use", use->role, dg_use_text(use), use->last_at);
		}
	}
	else
		DG_APPEND(gaps, "uses and contracts are shown only to a role that may read the relation");
	foreach(cell, dg_dependants(catalog->snapshot, oid, column))
	{
		const DgDependant *dependant = lfirst(cell);

		return_impact(fcinfo, dependant->kind, dependant->name, dependant->detail, DT_NOBEGIN);
	}
	for (int i = 0; i < gaps.count; i++)
		return_impact(fcinfo, "unknown", NULL, gaps.items[i], DT_NOBEGIN);
	dg_catalog_close(catalog);
	PG_RETURN_VOID();
}
