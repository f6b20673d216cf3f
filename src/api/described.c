/* The shapes of another database, from its description. It stores nothing and needs no level. */
#include "postgres.h"

#include "funcapi.h"
#include "utils/memutils.h"

#include "api/arguments.h"
#include "catalog/described.h"
#include "catalog/function.h"
#include "server/compat.h"
#include "server/shape_json.h"

/* The result goes to a temporary file, and a small description can stand for large shapes. */
#define MAX_RESULT_BYTES ((size_t) 2 * 1024 * 1024 * 1024)

PG_FUNCTION_INFO_V1(dg_described_shapes);

/* The overload that the function's contract is about, or NULL. With no contract, it is this one. */
static const DgRelation *
overload_meant(DgCatalog *catalog, const DgRelation *function, Jsonb *contracts)
{
	const char *name = dg_relation_text(function->name);
	JsonbValue *value =
		contracts != NULL && JB_ROOT_IS_OBJECT(contracts)
			? getKeyJsonValueFromContainer(&contracts->root, name, (int) strlen(name), NULL)
			: NULL;
	const DgShape *contract;

	if (value == NULL)
		return function;
	contract = dg_shape_from_jsonb(JsonbValueToJsonb(value));
	if (contract->signature == NULL)
		dg_fail(DG_INVALID, "the contract on %s has no signature", name);
	return dg_catalog_find_function(catalog, function->name, contract);
}

/* Returns the size of the shape. */
static size_t
return_shape(FunctionCallInfo fcinfo, const DgDescription *description, const DgRelation *relation)
{
	DgRelationName name = relation->name;
	const DgShape *shape = dg_described_shape(description, relation);
	Jsonb *json = dg_shape_to_jsonb(shape);

	dg_return_row(fcinfo, DG_VALUES(dg_text(name.schema), dg_text(name.name),
									dg_text(shape->source), dg_text(dg_default_contract_name(name)),
									dg_text(name.is_function ? "function"
															 : dg_relation_kind_names[shape->kind]),
									dg_oid(relation->oid), dg_jsonb(json)));
	return VARSIZE(json);
}

Datum
dg_described_shapes(PG_FUNCTION_ARGS)
{
	Jsonb *contracts = dg_has_argument(fcinfo, 1) ? PG_GETARG_JSONB_P(1) : NULL;
	DgDescription description =
		dg_catalog_open_described(dg_required_text(fcinfo, 0, "description"));
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "driftguard shape", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller;
	size_t bytes = 0;
	ListCell *cell;

	InitMaterializedSRF(fcinfo, 0);
	caller = MemoryContextSwitchTo(memory);
	foreach(cell, description.relations)
	{
		const DgRelation *relation = lfirst(cell);

		if (relation->name.is_function)
			relation = overload_meant(description.catalog, relation, contracts);
		if (relation != NULL)
			bytes += return_shape(fcinfo, &description, relation);
		if (bytes > MAX_RESULT_BYTES)
			dg_fail(DG_PAST_LIMIT, "the described shapes can take at most %zu MB",
					MAX_RESULT_BYTES >> 20);
		MemoryContextReset(memory);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(memory);
	dg_catalog_close(description.catalog);
	PG_RETURN_VOID();
}
