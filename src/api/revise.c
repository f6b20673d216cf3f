/* Changes to a contract: accepting drift, altering, deprecating, reverting and dropping. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/timestamp.h"

#include "api/arguments.h"
#include "api/binding.h"
#include "catalog/declared.h"
#include "core/compare/apply.h"
#include "core/compare/maps.h"
#include "document/document.h"
#include "judge/acceptance.h"
#include "judge/check.h"
#include "judge/deprecation.h"
#include "judge/foreign_keys.h"
#include "judge/states.h"
#include "server/reading_json.h"
#include "server/shape_json.h"
#include "store/arrivals.h"

PG_FUNCTION_INFO_V1(drift_accept);
PG_FUNCTION_INFO_V1(drift_alter);
PG_FUNCTION_INFO_V1(drift_alter_column);
PG_FUNCTION_INFO_V1(drift_deprecate);
PG_FUNCTION_INFO_V1(drift_revert);
PG_FUNCTION_INFO_V1(drift_drop);

/* A relation's name can stand for several contracts. */
static List *
contracts_to_write(FunctionCallInfo fcinfo, DgLevel level)
{
	List *contracts = dg_contracts_argument(fcinfo, level);

	dg_lock_together(dg_require(level), contracts);
	return contracts;
}

static void
require_known_columns(const DgFinding *finding, DgStrings columns)
{
	if (finding->observed == NULL)
		dg_fail(DG_INVALID, "relation %s is missing, so it has no columns to accept",
				dg_contract_target(finding->contract));
	for (int i = 0; i < columns.count; i++)
		if (dg_shape_column(dg_contract_shape(finding->contract), columns.items[i]) == NULL &&
			dg_shape_column(finding->observed, columns.items[i]) == NULL)
			dg_fail(DG_INVALID, "neither contract \"%s\" nor its relation has a column \"%s\"",
					finding->contract->name, columns.items[i]);
}

static void
accept_live(DgContract *contract, const DgStrings *columns, const char *note)
{
	DgCatalog *catalog = dg_catalog_open();
	DgFinding finding = dg_examine(catalog, contract);
	DgShape *shape = dg_contract_shape(contract);
	DgAcceptance next;

	if (finding.observed != NULL && contract->relation.name != NULL)
		dg_require_lasting(catalog, dg_contract_object(catalog, contract));
	dg_catalog_close(catalog);
	if (columns != NULL)
	{
		require_known_columns(&finding, *columns);
		finding.changes = dg_changes_on(finding.changes, *columns);
	}
	if (finding.observed == NULL)
	{
		dg_contract_retire(contract, DG_OFF);
		return;
	}

	next = dg_acceptance(shape, finding.observed, finding.changes);
	if (columns == NULL && shape->origin == DG_RELATION)
		dg_acceptance_adopt_constraints(&next, NULL);
	if (next.differs)
		dg_contract_accept(contract, &next, (DgRevision){.reason = "accept", .note = note});
	dg_follow_accepted_renames(contract, next.changes);
}

Datum
drift_accept(PG_FUNCTION_ARGS)
{
	List *contracts = contracts_to_write(fcinfo, DG_EDITOR);
	DgStrings columns = {0};
	int version = 0;
	ListCell *cell;

	if (dg_has_argument(fcinfo, 1))
		columns = dg_strings_from_array(PG_GETARG_ARRAYTYPE_P(1), "columns");
	foreach(cell, contracts)
	{
		DgContract *contract = dg_contract_lock(lfirst(cell));

		accept_live(contract, dg_has_argument(fcinfo, 1) ? &columns : NULL,
					dg_optional_text(fcinfo, 2));
		version = Max(version, contract->version);
	}
	PG_RETURN_INT32(version);
}

/* The positions of drift_alter's arguments. */
enum
{
	ALTER_MODE = 1,
	ALTER_RULES,
	ALTER_TAGS,
	ALTER_VENDOR,
	ALTER_DESCRIPTION,
	ALTER_RELATION,
	ALTER_NEW_NAME,
	ALTER_READING,
	ALTER_EXPECT_EVERY
};

static void
alter_reading(DgContract *contract, Jsonb *changes)
{
	DgShape *shape = dg_shape_copy(dg_contract_shape(contract));

	shape->reading = dg_reading_merge(shape->reading, changes);
	dg_check_reading(shape->reading);
	if (getKeyJsonValueFromContainer(&changes->root, "maps", strlen("maps"), NULL) != NULL)
		dg_merge_map_keys(shape);
	dg_contract_revise(contract, shape,
					   (DgRevision){.reason = "alter", .summary = "reading changed"});
}

static void
alter_contract(FunctionCallInfo fcinfo, const DgContract *unlocked)
{
	const char *relation_text = dg_optional_text(fcinfo, ALTER_RELATION);
	const char *mode_text = dg_optional_text(fcinfo, ALTER_MODE);
	DgMode mode = mode_text ? dg_mode_named(mode_text) : DG_OFF;
	DgRelationName relation = {0};
	DgContract *contract;
	DgShape *shape;

	/* An empty text takes the relation away. */
	if (relation_text != NULL && relation_text[0] != '\0')
		relation = dg_relation_name_resolve(relation_text);
	contract = dg_contract_lock_to_bind(unlocked, relation);
	dg_rebind(contract, relation_text ? &relation : NULL, mode_text ? &mode : NULL);

	shape = dg_shape_copy(dg_contract_shape(contract));
	shape->rules = dg_rules_merge(shape->rules, dg_rules_argument(fcinfo, ALTER_RULES));
	dg_contract_revise(contract, shape,
					   (DgRevision){.reason = "alter", .summary = "rules changed"});
	if (dg_has_argument(fcinfo, ALTER_READING))
		alter_reading(contract, PG_GETARG_JSONB_P(ALTER_READING));
	if (dg_has_argument(fcinfo, ALTER_EXPECT_EVERY))
		dg_expect_files(contract->id, dg_argument(fcinfo, ALTER_EXPECT_EVERY, INTERVALOID));

	if (dg_has_argument(fcinfo, ALTER_TAGS))
		(void) dg_strings_from_array(PG_GETARG_ARRAYTYPE_P(ALTER_TAGS), "tags");
	dg_contract_describe(contract, dg_argument(fcinfo, ALTER_TAGS, TEXTARRAYOID),
						 dg_argument(fcinfo, ALTER_VENDOR, TEXTOID),
						 dg_argument(fcinfo, ALTER_DESCRIPTION, TEXTOID));
	if (dg_has_argument(fcinfo, ALTER_NEW_NAME))
		dg_contract_rename(contract, dg_optional_text(fcinfo, ALTER_NEW_NAME));
}

Datum
drift_alter(PG_FUNCTION_ARGS)
{
	ListCell *cell;

	foreach(cell, contracts_to_write(fcinfo, DG_EDITOR))
		alter_contract(fcinfo, lfirst(cell));
	PG_RETURN_VOID();
}

typedef struct ColumnEdit
{
	DgContract *contract; /* locked */
	const char *path;
	DgShape *shape;	  /* a copy of the contract's, to become its next version */
	DgColumn *column; /* in that copy */
} ColumnEdit;

/* The first two arguments name the contract and the column. */
static ColumnEdit
begin_column_edit(FunctionCallInfo fcinfo)
{
	DgContract *contract = dg_contract_lock(dg_contract_argument(fcinfo, DG_EDITOR));
	const char *path = dg_required_text(fcinfo, 1, "path");
	DgShape *shape = dg_shape_copy(dg_contract_shape(contract));
	DgColumn *column = dg_shape_column(shape, path);

	if (column == NULL)
		dg_fail(DG_INVALID, "contract \"%s\" has no column \"%s\"", contract->name, path);
	return (ColumnEdit){contract, path, shape, column};
}

Datum
drift_alter_column(PG_FUNCTION_ARGS)
{
	ColumnEdit edit = begin_column_edit(fcinfo);
	DgColumn *column = edit.column;
	DgColumn old = *column;

	dg_column_merge_jsonb(column, DatumGetJsonbP(dg_required(fcinfo, 2, "settings")));
	dg_shape_validate(edit.shape);
	if (column->type != old.type || column->fields.items != old.fields.items)
		dg_declared_qualify_column(column);
	if (!dg_same(column->type, old.type) && column->base_types.items == old.base_types.items)
		column->base_types = (DgStrings){0};

	dg_contract_revise(
		edit.contract, edit.shape,
		(DgRevision){.reason = "alter", .summary = psprintf("column altered: %s", edit.path)});
	PG_RETURN_INT32(edit.contract->version);
}

Datum
drift_deprecate(PG_FUNCTION_ARGS)
{
	ColumnEdit edit = begin_column_edit(fcinfo);
	DgColumn *column = edit.column;
	DgRevision revision = {.reason = "deprecate"};

	column->deprecation = (DgDeprecation){0};
	revision.summary = psprintf("no longer deprecated: %s", edit.path);
	if (dg_has_argument(fcinfo, 2))
	{
		column->deprecation = (DgDeprecation){dg_deprecation_time(PG_GETARG_TIMESTAMPTZ(2)),
											  dg_optional_text(fcinfo, 3)};
		revision.summary = psprintf("column deprecated: %s", edit.path);
	}
	else if (dg_has_argument(fcinfo, 3))
		dg_fail(DG_INVALID, "argument \"until\" must not be null if \"replaced_by\" is given");
	if (dg_same(column->deprecation.replaced_by, edit.path))
		dg_fail(DG_INVALID, "column \"%s\" cannot be replaced by itself", edit.path);
	dg_contract_revise(edit.contract, edit.shape, revision);
	PG_RETURN_INT32(edit.contract->version);
}

Datum
drift_revert(PG_FUNCTION_ARGS)
{
	DgContract *contract = dg_contract_lock(dg_contract_argument(fcinfo, DG_EDITOR));
	int version = DatumGetInt32(dg_required(fcinfo, 1, "version"));

	dg_contract_add_version(
		contract, dg_contract_version(contract, version),
		(DgRevision){.reason = "revert", .summary = psprintf("back to version %d", version)});
	PG_RETURN_INT32(contract->version);
}

Datum
drift_drop(PG_FUNCTION_ARGS)
{
	ListCell *cell;

	foreach(cell, contracts_to_write(fcinfo, DG_ADMIN))
		dg_contract_drop(dg_contract_lock(lfirst(cell)));
	PG_RETURN_VOID();
}
