/* DDL from a contract: drift_ddl and drift_repair. Neither runs it. */
#include "postgres.h"

#include "api/arguments.h"
#include "exchange/ddl/create.h"
#include "exchange/ddl/repair.h"
#include "judge/check.h"
#include "judge/states.h"
#include "exchange/ddl/function.h"

PG_FUNCTION_INFO_V1(drift_ddl);
PG_FUNCTION_INFO_V1(drift_repair);

Datum
drift_ddl(PG_FUNCTION_ARGS)
{
	DgContract *contract = dg_contract_argument(fcinfo, DG_VIEWER);
	DgShape *shape = dg_has_argument(fcinfo, 1) ? dg_contract_version(contract, PG_GETARG_INT32(1))
												: dg_contract_shape(contract);
	DgScript script = dg_script(contract->relation.name ? dg_relation_text(contract->relation)
														: dg_quote(contract->name));

	if (shape->signature != NULL)
		return dg_text(dg_function_ddl(contract->relation.name
										   ? contract->relation
										   : (DgRelationName){.name = contract->name},
									   shape))
			.datum;
	dg_write_creation(&script, shape);
	return dg_text(dg_script_text(&script)).datum;
}

Datum
drift_repair(PG_FUNCTION_ARGS)
{
	DgContract *contract = dg_contract_argument(fcinfo, DG_VIEWER);
	DgCatalog *catalog;
	DgFinding finding;
	DgScript script;

	dg_require_relation(contract);
	script = dg_script(dg_relation_text(contract->relation));
	catalog = dg_catalog_open();
	finding = dg_examine(catalog, contract);
	dg_catalog_close(catalog);
	if (contract->relation.is_function)
		return dg_text(dg_function_repair(contract->relation, dg_contract_shape(contract),
										  finding.observed, finding.changes))
			.datum;
	dg_write_repair(&script, dg_contract_shape(contract), finding.observed);
	return dg_text(dg_script_text(&script)).datum;
}
