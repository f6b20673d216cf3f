/* Contracts from live relations: drift_capture, drift_capture_schema, drift_watch, drift_unwatch.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "storage/lock.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "api/arguments.h"
#include "api/binding.h"
#include "api/capture.h"
#include "core/shape/subset.h"
#include "judge/capture.h"
#include "store/contract_names.h"

/*
 * A lock on every table of a large schema would overflow the lock table, so past this many
 * transactions' share of it each is let go at once. DDL that slips in on those tables before the
 * commit shows as drift in drift_check().
 */
#define KEPT_LOCK_SHARES 16

PG_FUNCTION_INFO_V1(drift_capture);
PG_FUNCTION_INFO_V1(drift_capture_schema);
PG_FUNCTION_INFO_V1(drift_watch);
PG_FUNCTION_INFO_V1(drift_unwatch);

static DgRelation *
latest_relation(Oid oid)
{
	DgCatalog *catalog = dg_catalog_open();
	DgRelation *relation = dg_relation_with_shape(catalog, oid);

	dg_catalog_close(catalog);
	return relation;
}

static DgRules
with_default(DgRules rules, DgRule rule)
{
	if (rules.values[rule] == DG_UNSTATED)
		rules.values[rule] = DG_YES;
	return rules;
}

Datum
drift_capture(PG_FUNCTION_ARGS)
{
	DgContract draft = {.org = dg_require(DG_EDITOR), .name = dg_optional_text(fcinfo, 1)};
	DgRelation *relation = latest_relation(DatumGetObjectId(dg_required(fcinfo, 0, "relation")));
	DgRules rules = dg_rules_argument(fcinfo, 3);
	DgInclude include = dg_include_argument(fcinfo, 5);
	DgCatalog *catalog;

	draft.mode = dg_mode_named(dg_required_text(fcinfo, 2, "mode"));
	draft.relation = relation->name;
	if (relation->is_temporary)
		dg_fail(DG_INVALID, "a contract cannot depend on temporary relation \"%s\"",
				relation->name.name);
	if (draft.name == NULL)
		draft.name = dg_default_contract_name(draft.relation);
	dg_require_free_name(draft.org, draft.name);
	dg_prepare_binding(draft.relation, draft.mode);

	/* Read by name, and only now: the DDL that we waited for may have swapped the relation. */
	catalog = dg_catalog_open();
	relation = dg_catalog_find(catalog, draft.relation);
	if (relation == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("relation %s does not exist", dg_relation_text(draft.relation)));
	if (include != 0 && dg_catalog_needs_temporary_with(catalog, relation, include))
		dg_fail(DG_INVALID,
				"an index, trigger or policy of relation %s depends on a temporary object",
				dg_relation_text(draft.relation));
	draft.shape = dg_catalog_shape_with(catalog, relation, include);
	draft.shape->rules = rules;
	dg_catalog_close(catalog);

	if (dg_has_argument(fcinfo, 4))
	{
		DgStrings columns = dg_strings_from_array(PG_GETARG_ARRAYTYPE_P(4), "columns");

		if (columns.count == 0)
			dg_fail(DG_INVALID, "argument \"columns\" must name at least one column");
		draft.shape = dg_shape_subset(draft.shape, columns);
		draft.shape->rules = with_default(rules, DG_IGNORE_ADDITIONS);
	}
	return dg_text(dg_contract_create(draft, (DgRevision){.reason = "capture"})->name).datum;
}

static void
refuse_system_schema(const char *name)
{
	if (strncmp(name, "pg_", strlen("pg_")) == 0)
		dg_fail(DG_INVALID, "schema \"%s\" belongs to the system", name);
}

static const char *
schema_argument(FunctionCallInfo fcinfo)
{
	Oid schema = DatumGetObjectId(dg_required(fcinfo, 0, "schema"));
	const char *name = get_namespace_name(schema);

	if (name == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_SCHEMA),
				errmsg("schema with OID %u does not exist", schema));
	refuse_system_schema(name);
	return name;
}

static DgWatch
watch_arguments(FunctionCallInfo fcinfo)
{
	DgWatch watch = {.org = dg_require(DG_EDITOR)};

	watch.mode = dg_mode_named(dg_required_text(fcinfo, 1, "mode"));
	watch.rules = with_default(dg_rules_argument(fcinfo, 2), DG_ACCEPT_COMPATIBLE);
	watch.include = dg_include_argument(fcinfo, 3);
	if (dg_has_argument(fcinfo, 4))
		watch.exclude = dg_strings_from_array(PG_GETARG_ARRAYTYPE_P(4), "exclude");
	return watch;
}

static bool
follows_watch(const DgContract *contract, const DgWatch *earlier)
{
	return contract->watched && !contract->retired && contract->mode == earlier->mode;
}

static void
lock_to_change_modes(List *relations, const DgWatch *earlier)
{
	List *wanted = NIL;
	ListCell *relation;
	ListCell *cell;

	foreach(relation, relations)
	{
		DgContract *unnamed = palloc0(sizeof(DgContract));

		unnamed->relation = ((DgRelation *) lfirst(relation))->name;
		wanted = lappend(wanted, unnamed);
		foreach(cell, dg_contracts_on(earlier->org, unnamed->relation))
			if (follows_watch(lfirst(cell), earlier))
				wanted = lappend(wanted, lfirst(cell));
	}
	dg_lock_together(earlier->org, wanted);
}

/* Contracts that have the mode of an earlier watch take the new one. Returns one that did. */
static const char *
change_modes(const DgRelation *relation, List *contracts, const DgWatch *earlier, DgMode mode)
{
	const char *name = NULL;
	ListCell *cell;

	foreach(cell, earlier && earlier->mode != mode ? contracts : NIL)
	{
		DgContract *contract = lfirst(cell);

		if (follows_watch(contract, earlier) &&
			(contract = dg_contract_lock_row(contract->id)) != NULL)
		{
			dg_require_binding(relation->name, relation, mode == DG_ENFORCE);
			contract->mode = mode;
			dg_contract_save_binding(contract);
			name = contract->name;
		}
	}
	return name;
}

/* The relation must be locked. Returns the name of the contract that it wrote, or NULL. */
static const char *
capture_one(const DgWatch *watch, const DgWatch *earlier, const DgRelation *relation)
{
	List *contracts = dg_contracts_on(watch->org, relation->name);
	DgRevision revision = {.reason = watch->is_standing ? "watch" : "capture"};
	DgContract *contract = NULL;
	DgCatalog *catalog;

	if (dg_any_is_live(contracts))
		return change_modes(relation, contracts, earlier, watch->mode);
	catalog = dg_catalog_open();
	if (dg_watch_covers(catalog, watch, relation))
	{
		dg_require_binding(relation->name, relation, watch->mode == DG_ENFORCE);
		if (contracts != NIL)
			contract = dg_contract_lock_row(dg_contract_to_revive(contracts)->id);
		if (contract == NULL)
			contract = dg_capture_by_watch(catalog, watch, relation, revision);
		else if (contract->retired)
			dg_revive(catalog, watch, relation, contract, revision);
	}
	dg_catalog_close(catalog);
	return contract ? contract->name : NULL;
}

/* Returns the new contracts' names through result, unless that is NULL. */
static void
capture_schema(Oid schema, const DgWatch *watch, const DgWatch *earlier, FunctionCallInfo result)
{
	DgCatalog *catalog = dg_catalog_open();
	List *relations = dg_catalog_relations_in(catalog, schema);
	int kept = max_locks_per_xact * KEPT_LOCK_SHARES;
	List *first = list_truncate(list_copy(relations), kept);
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "driftguard capture", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller;
	List *held;
	ListCell *cell;

	/* All at once, or we would hold one table while we wait for a migration that wants it next. */
	if (earlier != NULL && earlier->mode != watch->mode)
		lock_to_change_modes(first, earlier);
	held = dg_lock_relations(first);
	dg_catalog_close(catalog);
	caller = MemoryContextSwitchTo(memory);
	foreach(cell, relations)
	{
		List *locked = NIL;

		/* By name: the DDL that we wait for may swap the relation. */
		const DgRelation *relation =
			dg_lock_relation_into(((DgRelation *) lfirst(cell))->name, &locked);
		const char *name = relation ? capture_one(watch, earlier, relation) : NULL;

		if (name == NULL || foreach_current_index(cell) >= kept)
			dg_unlock_relations(locked);
		if (name != NULL && result != NULL)
			dg_return_row(result, DG_VALUES(dg_text(name)));
		MemoryContextReset(memory);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(memory);
	dg_unlock_relations(held);
}

Datum
drift_capture_schema(PG_FUNCTION_ARGS)
{
	DgWatch watch = watch_arguments(fcinfo);

	(void) schema_argument(fcinfo);
	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	capture_schema(PG_GETARG_OID(0), &watch, NULL, fcinfo);
	PG_RETURN_VOID();
}

void
dg_start_watch(const char *schema, DgWatch watch, const DgWatch *earlier)
{
	Oid oid = get_namespace_oid(schema, true);

	refuse_system_schema(schema);
	dg_require_schema_owner(schema);
	watch.is_standing = true;
	dg_watch_save(schema, watch);
	if (OidIsValid(oid))
		capture_schema(oid, &watch, earlier, NULL);
}

Datum
drift_watch(PG_FUNCTION_ARGS)
{
	DgWatch watch = watch_arguments(fcinfo);
	const char *schema = schema_argument(fcinfo);

	dg_start_watch(schema, watch, dg_watch_on(watch.org, schema));
	PG_RETURN_VOID();
}

Datum
drift_unwatch(PG_FUNCTION_ARGS)
{
	const char *org = dg_require(DG_EDITOR);
	const char *schema = schema_argument(fcinfo);

	dg_require_schema_owner(schema);
	if (!dg_watch_remove(org, schema))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("schema \"%s\" is not watched", schema));
	PG_RETURN_VOID();
}
