/* Files of contracts, for the program. These functions store nothing and need no level. */
#include "postgres.h"

#include "funcapi.h"
#include "utils/memutils.h"

#include "api/arguments.h"
#include "core/compare/report.h"
#include "exchange/exchange.h"
#include "judge/weakening.h"
#include "server/shape_json.h"

PG_FUNCTION_INFO_V1(dg_file_contracts);
PG_FUNCTION_INFO_V1(dg_compare_contract_files);

static DgDraftFile
file_argument(FunctionCallInfo fcinfo, int position, const char *name)
{
	return dg_read_contracts(dg_required_text(fcinfo, position, name), NULL);
}

Datum
dg_file_contracts(PG_FUNCTION_ARGS)
{
	DgDraftFile file = file_argument(fcinfo, 0, "document");
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "driftguard file", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller;
	ListCell *cell;

	InitMaterializedSRF(fcinfo, 0);
	caller = MemoryContextSwitchTo(memory);
	foreach(cell, file.drafts)
	{
		const DgDraft *draft = lfirst(cell);

		dg_return_row(fcinfo,
					  DG_VALUES(dg_text(draft->name), dg_text(draft->alias),
								dg_text(draft->relation.schema),
								dg_text(dg_relation_text(draft->relation)),
								dg_text_array(draft->tags), dg_bool(draft->retired),
								dg_text_array(dg_include_names(dg_shape_groups(draft->shape))),
								dg_jsonb(dg_shape_to_jsonb(draft->shape))));
		MemoryContextReset(memory);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(memory);
	PG_RETURN_VOID();
}

static void
return_report(const char *name, DgChanges changes, void *call)
{
	dg_return_row(call, DG_VALUES(dg_text(name), dg_jsonb_from_text(dg_report(changes))));
}

Datum
dg_compare_contract_files(PG_FUNCTION_ARGS)
{
	DgDraftFile old = file_argument(fcinfo, 0, "old");
	DgDraftFile new = file_argument(fcinfo, 1, "new");

	InitMaterializedSRF(fcinfo, 0);
	dg_find_weakenings(old, new, dg_rules_argument(fcinfo, 2), return_report, fcinfo);
	PG_RETURN_VOID();
}
