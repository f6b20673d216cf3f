/* Contracts to and from files: drift_import, drift_import_model and drift_export. */
#include "postgres.h"

#include "funcapi.h"
#include "utils/fmgrprotos.h"
#include "utils/memutils.h"

#include "api/arguments.h"
#include "api/capture.h"
#include "api/define.h"
#include "exchange/exchange.h"
#include "exchange/reimport.h"
#include "store/annotations.h"
#include "store/arrivals.h"
#include "store/locks.h"

PG_FUNCTION_INFO_V1(drift_import);
PG_FUNCTION_INFO_V1(drift_import_model);
PG_FUNCTION_INFO_V1(drift_export);

static const char *
schema_argument(FunctionCallInfo fcinfo, int position)
{
	const char *text = dg_optional_text(fcinfo, position);
	DgRelationName parsed = {0};

	if (text != NULL && (!dg_relation_name_parse(text, &parsed) || parsed.schema != NULL))
		dg_fail(DG_INVALID, "\"%s\" is not a valid schema name", text);
	return parsed.name;
}

/* A schema whose title happens to be a table's name must not replace that table's contract. */
static void
require_same_subject(DgContract *existing, const DgDraft *draft)
{
	if (!draft->is_complete && dg_shape_is_document(draft->shape) &&
		existing->relation.name != NULL && !dg_shape_is_document(dg_contract_shape(existing)))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg(
				"contract \"%s\" guards relation %s, so a schema for documents cannot replace it",
				existing->name, dg_relation_text(existing->relation)),
			errhint("Give one of the two another name."));
}

static void
report_binding(const DgContract *existing, const DgDraft *draft)
{
	const char *bound = dg_relation_text(existing->relation);

	if (!dg_same(bound, dg_relation_text(draft->relation)))
		ereport(NOTICE,
				errmsg("[%s] stays bound to %s", existing->name, bound ? bound : "no relation"),
				errhint("An import never rebinds a contract. drift_alter() can."));
	if (draft->mode != NULL && dg_mode_named(draft->mode) != existing->mode)
		ereport(NOTICE, errmsg("[%s] goes from mode %s to %s", existing->name,
							   dg_mode_names[existing->mode], draft->mode));
}

/* What to pass to dg_contract_describe. Only our own format says "none" by leaving a value out. */
static DgValue
text_to_store(const char *stored, const char *imported, bool is_complete)
{
	if (dg_same(stored, imported) || (imported == NULL && !is_complete))
		return dg_text(NULL);
	return dg_text(imported ? imported : "");
}

static bool
same_strings(DgStrings a, DgStrings b)
{
	bool same = a.count == b.count;

	for (int i = 0; same && i < a.count; i++)
		same = strcmp(a.items[i], b.items[i]) == 0;
	return same;
}

static DgValue
tags_to_store(DgStrings stored, DgStrings imported, bool is_complete)
{
	if (same_strings(stored, imported) || (imported.count == 0 && !is_complete))
		return dg_null(TEXTARRAYOID);
	return dg_text_array(imported);
}

static DgValue
interval_of(const char *text)
{
	return (DgValue){INTERVALOID,
					 DirectFunctionCall3(interval_in, CStringGetDatum(text),
										 ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)),
					 false};
}

static void
annotate(const DgContract *contract, const DgDraft *draft)
{
	DgAnnotations stored = dg_contract_annotations(contract);
	const char *alias = draft->alias;

	dg_contract_describe(contract, tags_to_store(stored.tags, draft->tags, draft->is_complete),
						 text_to_store(stored.vendor, draft->vendor, draft->is_complete),
						 text_to_store(stored.description, draft->description, draft->is_complete));
	if (draft->is_complete && !dg_same(draft->expect_every, dg_expected_interval(contract->id)))
		dg_expect_files(contract->id, interval_of(draft->expect_every ? draft->expect_every : "0"));
	if (draft->alias_needs_newest)
	{
		const DgContract *holder = dg_contract_aliased(contract->org, alias);

		if (holder != NULL && dg_is_newer_version(holder->name, contract->name))
			alias = NULL;
	}
	if (!dg_same(alias, stored.alias))
		dg_contract_set_alias(contract, alias);
}

/* False if the draft is skipped. */
static bool
store(const char *org, const DgDraft *draft)
{
	DgContract *contract = dg_contract_named(org, draft->name);
	DgDefinition definition = {
		.name = draft->name,
		.relation = draft->relation,
		.mode = draft->mode ? dg_mode_named(draft->mode) : DG_OFF,
		.has_mode = draft->mode != NULL,
		.shape = draft->shape,
		.reason = "import",
		.watched = draft->watched,
		.keep_binding = true,
	};

	if (contract != NULL)
	{
		contract = dg_contract_lock(contract);
		if (!dg_may_replace(draft, dg_contract_shape(contract)))
		{
			ereport(
				NOTICE,
				errmsg("[%s] is kept as it is: the file enforces no contract to replace it with",
					   contract->name));
			return false;
		}
		require_same_subject(contract, draft);
		report_binding(contract, draft);
		if (!draft->is_complete)
			definition.shape = dg_with_local_settings(draft->shape, dg_contract_shape(contract));
	}
	contract = dg_define(definition);
	annotate(contract, draft);
	if (draft->is_complete && draft->retired != contract->retired)
	{
		contract->retired = draft->retired && contract->mode <= DG_TRACK;
		dg_contract_save_binding(contract);
	}
	return true;
}

/* A watch that is there already needs no privilege, and captures nothing. */
static void
store_watch(const char *org, const DgDraftWatch *draft)
{
	const DgWatch *stored = dg_watch_on(org, draft->schema);
	DgWatch watch = {.org = org,
					 .mode = dg_mode_named(draft->mode),
					 .rules = draft->rules,
					 .include = draft->include,
					 .exclude = draft->exclude};

	if (stored == NULL || stored->mode != watch.mode || stored->include != watch.include ||
		memcmp(stored->rules.values, watch.rules.values, sizeof(watch.rules.values)) != 0 ||
		!dg_same(stored->rules.unused_period, watch.rules.unused_period) ||
		!same_strings(stored->exclude, watch.exclude))
		dg_start_watch(draft->schema, watch, NULL);
}

static void
lock_all(const char *org, List *drafts)
{
	List *wanted = NIL;
	ListCell *cell;

	foreach(cell, drafts)
	{
		const DgDraft *draft = lfirst(cell);
		DgContract *contract = palloc(sizeof(DgContract));

		*contract = (DgContract){.name = draft->name, .relation = draft->relation};
		wanted = lappend(wanted, contract);
	}
	dg_lock_together(org, wanted);
}

static Datum
store_all(FunctionCallInfo fcinfo, const char *org, DgDraftFile file, bool lists_kept)
{
	ErrorContextCallback context = {error_context_stack, dg_draft_error_context, NULL};
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "driftguard import", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller;
	ListCell *cell;

	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	caller = MemoryContextSwitchTo(memory);
	lock_all(org, file.drafts);
	foreach(cell, file.drafts)
	{
		DgDraft *draft = lfirst(cell);

		context.arg = draft;
		error_context_stack = &context;
		if (store(org, draft) || lists_kept)
			dg_return_row(fcinfo, DG_VALUES(dg_text(draft->name)));
		error_context_stack = context.previous;
		MemoryContextReset(memory);
	}

	/* Last, so that a watch captures only the relations that the file has no contract for. */
	foreach(cell, file.watches)
		store_watch(org, lfirst(cell));
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(memory);
	PG_RETURN_VOID();
}

Datum
drift_import(PG_FUNCTION_ARGS)
{
	const char *org = dg_require(DG_EDITOR);
	const char *document = dg_required_text(fcinfo, 0, "document");

	return store_all(fcinfo, org, dg_read_contracts(document, schema_argument(fcinfo, 1)),
					 dg_has_argument(fcinfo, 2) && PG_GETARG_BOOL(2));
}

Datum
drift_import_model(PG_FUNCTION_ARGS)
{
	const char *org = dg_require(DG_EDITOR);
	const char *name = dg_required_text(fcinfo, 0, "name");
	const char *sql = dg_required_text(fcinfo, 1, "sql");

	if (name[0] == '\0')
		dg_fail(DG_INVALID, "a model's name must not be empty");
	return store_all(fcinfo, org, dg_read_model(name, sql, schema_argument(fcinfo, 2)),
					 dg_has_argument(fcinfo, 3) && PG_GETARG_BOOL(3));
}

static DgDraft *
draft_of(DgContract *contract)
{
	DgAnnotations annotations = dg_contract_annotations(contract);
	DgDraft *draft = palloc(sizeof(DgDraft));

	*draft = (DgDraft){
		.name = contract->name,
		.relation = contract->relation,
		.mode = dg_mode_names[contract->mode],
		.shape = dg_contract_shape(contract),
		.tags = annotations.tags,
		.vendor = annotations.vendor,
		.expect_every = dg_expected_interval(contract->id),
		.description = annotations.description,
		.alias = annotations.alias,
		.retired = contract->retired,
		.watched = contract->watched,
		.version = contract->version,
	};
	return draft;
}

static List *
watches_of(const char *org)
{
	DgStrings schemas = dg_watched_schemas(org);
	List *drafts = NIL;

	for (int i = 0; i < schemas.count; i++)
	{
		const DgWatch *watch = dg_watch_on(org, schemas.items[i]);
		DgDraftWatch *draft = palloc(sizeof(DgDraftWatch));

		/* It may have been removed since the list was read. */
		if (watch == NULL)
			continue;
		*draft = (DgDraftWatch){.schema = schemas.items[i],
								.mode = dg_mode_names[watch->mode],
								.rules = watch->rules,
								.include = watch->include,
								.exclude = watch->exclude};
		drafts = lappend(drafts, draft);
	}
	return drafts;
}

Datum
drift_export(PG_FUNCTION_ARGS)
{
	const char *org = dg_require(DG_VIEWER);
	const char *contract = dg_optional_text(fcinfo, 0);
	const char *format = dg_required_text(fcinfo, 1, "format");
	List *contracts = contract ? dg_contracts_meant(org, contract) : dg_contracts_in(org);
	DgDraftFile file = {.watches = contract ? NIL : watches_of(org)};
	ListCell *cell;

	foreach(cell, contracts)
		file.drafts = lappend(file.drafts, draft_of(lfirst(cell)));
	return dg_text(dg_write_contracts(file, format)).datum;
}
