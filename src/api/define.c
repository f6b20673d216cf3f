/* Declared contracts: drift_define and drift_learn. */
#include "postgres.h"

#include "api/arguments.h"
#include "api/binding.h"
#include "api/define.h"
#include "catalog/declared.h"
#include "core/compare/learn.h"
#include "document/document.h"
#include "judge/acceptance.h"
#include "store/contract_names.h"

PG_FUNCTION_INFO_V1(drift_define);
PG_FUNCTION_INFO_V1(drift_learn);

static DgContract *
create(const char *org, const DgDefinition *definition)
{
	DgContract draft = {
		.org = org,
		.name = definition->name,
		.relation = definition->relation,
		.mode = definition->relation.name ? DG_ENFORCE : DG_OFF,
		.watched = definition->watched,
		.shape = definition->shape,
	};

	if (definition->has_mode)
		draft.mode = definition->mode;
	dg_require_free_name(org, draft.name);
	dg_prepare_binding(draft.relation, draft.mode);
	return dg_contract_create(draft, (DgRevision){.reason = definition->reason});
}

DgContract *
dg_define(DgDefinition definition)
{
	const char *org = dg_require(DG_EDITOR);
	DgContract *contract = dg_contract_named(org, definition.name);
	bool rebinds = definition.relation.name != NULL && !definition.keep_binding;

	dg_check_reading(definition.shape->reading);
	if (contract == NULL)
		return create(org, &definition);
	contract =
		dg_contract_lock_to_bind(contract, rebinds ? definition.relation : (DgRelationName){0});
	dg_rebind(contract, rebinds ? &definition.relation : NULL,
			  definition.has_mode ? &definition.mode : NULL);
	dg_contract_revise(contract, definition.shape, (DgRevision){.reason = definition.reason});
	return contract;
}

Datum
drift_define(PG_FUNCTION_ARGS)
{
	DgDefinition definition = {.reason = "define", .has_mode = dg_has_argument(fcinfo, 3)};

	(void) dg_require(DG_EDITOR);
	definition.name = dg_required_text(fcinfo, 0, "name");
	definition.shape = dg_shape_argument(fcinfo, 1, "shape");
	dg_declared_qualify(definition.shape);
	if (dg_has_argument(fcinfo, 2))
		definition.relation = dg_relation_name_resolve(dg_optional_text(fcinfo, 2));
	if (definition.has_mode)
		definition.mode = dg_mode_named(dg_optional_text(fcinfo, 3));
	PG_RETURN_INT32(dg_define(definition)->version);
}

Datum
drift_learn(PG_FUNCTION_ARGS)
{
	DgContract *contract = dg_contract_argument(fcinfo, DG_EDITOR);
	DgShape *sample = dg_shape_argument(fcinfo, 1, "shape");

	dg_declared_qualify(sample);
	contract = dg_contract_lock(contract);
	dg_contract_revise(contract, dg_shape_learn(dg_contract_shape(contract), sample),
					   (DgRevision){.reason = "learn", .note = sample->source});
	PG_RETURN_INT32(contract->version);
}
