/* Contracts from live functions: drift_capture_function. */
#include "postgres.h"

#include "catalog/pg_proc.h"
#include "storage/lmgr.h"

#include "api/arguments.h"
#include "api/binding.h"
#include "catalog/function.h"
#include "core/shape/signature.h"
#include "store/contract_names.h"

PG_FUNCTION_INFO_V1(drift_capture_function);

Datum
drift_capture_function(PG_FUNCTION_ARGS)
{
	DgContract draft = {.org = dg_require(DG_EDITOR), .name = dg_optional_text(fcinfo, 1)};
	Oid oid = DatumGetObjectId(dg_required(fcinfo, 0, "function"));
	DgInclude include = dg_include_argument(fcinfo, 3);
	DgCatalog *catalog;
	DgRelation *function;

	draft.mode = dg_mode_named(dg_required_text(fcinfo, 2, "mode"));
	if ((include & ~DG_DEFINITION) != 0)
		dg_fail(DG_INVALID, "a function's contract can include definition, and not %s",
				dg_strings_join(dg_include_names(include & ~DG_DEFINITION), ", "));

	/* A DROP or a rename then either precedes this, or sees the contract. */
	LockDatabaseObject(ProcedureRelationId, oid, 0, AccessShareLock);
	catalog = dg_catalog_open();
	function = dg_catalog_function(catalog, oid);
	if (function == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_FUNCTION),
				errmsg("function with OID %u does not exist", oid));
	if (function->is_temporary)
		dg_fail(DG_INVALID, "a contract cannot depend on temporary function \"%s\"",
				function->name.name);
	draft.relation = function->name;
	draft.shape = dg_catalog_function_shape(catalog, function, include, false);
	if (draft.shape->signature->kind == DG_AGGREGATE)
		dg_fail(DG_INVALID, "%s is an aggregate or a window function, which can have no contract",
				dg_relation_text(function->name));
	dg_require_lasting(catalog, function);
	dg_catalog_close(catalog);

	if (draft.name == NULL)
		draft.name = dg_default_contract_name(draft.relation);
	dg_require_free_name(draft.org, draft.name);
	dg_prepare_binding(draft.relation, draft.mode);
	return dg_text(dg_contract_create(draft, (DgRevision){.reason = "capture"})->name).datum;
}
