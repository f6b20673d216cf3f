/* What a contract's row holds for people, and the guard never reads. */
#include "postgres.h"

#include "store/annotations.h"
#include "store/query.h"

DgAnnotations
dg_contract_annotations(const DgContract *contract)
{
	DgRows rows =
		dg_query("SELECT tags, vendor, description, alias FROM driftguard.contract WHERE id = $1",
				 DG_VALUES(dg_int8(contract->id)));

	if (rows.count == 0)
		return (DgAnnotations){0};
	return (DgAnnotations){
		.tags = dg_strings_from_array(DatumGetArrayTypeP(dg_cell(rows, 0, 0).datum), "tags"),
		.vendor = dg_string(dg_cell(rows, 0, 1)),
		.description = dg_string(dg_cell(rows, 0, 2)),
		.alias = dg_string(dg_cell(rows, 0, 3)),
	};
}

/* Two imports at once can each give the alias away. The later contract has it until the next. */
DgContract *
dg_contract_aliased(const char *org, const char *alias)
{
	DgRows rows = dg_query(
		"SELECT id FROM driftguard.contract WHERE org = $1 AND alias = $2 ORDER BY id DESC",
		DG_VALUES(dg_text(org), dg_text(alias)));

	return rows.count ? dg_contract_with_id(DatumGetInt64(dg_cell(rows, 0, 0).datum)) : NULL;
}

void
dg_contract_set_alias(const DgContract *contract, const char *alias)
{
	dg_query("UPDATE driftguard.contract SET alias = CASE WHEN id = $1 THEN $3 END"
			 " WHERE id = ANY ($1 || ARRAY(SELECT id FROM driftguard.contract"
			 " WHERE org = $2 AND alias = $3))",
			 DG_VALUES(dg_int8(contract->id), dg_text(contract->org), dg_text(alias)));
}
