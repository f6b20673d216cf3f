/* The names that a contract's relation had before the contract followed it to another. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "utils/lsyscache.h"

#include "store/former_names.h"
#include "store/installation.h"
#include "store/query.h"

void
dg_add_former_name(const DgContract *contract, DgRelationName name)
{
	if (dg_store_is_updated())
		dg_query("UPDATE driftguard.contract"
				 " SET former_relations = array_remove(former_relations, $2) || $2 WHERE id = $1",
				 DG_VALUES(dg_int8(contract->id), dg_text(dg_relation_text(name))));
}

DgStrings
dg_former_names(const DgContract *contract)
{
	DgRows rows = {0};
	DgStrings names = {0};

	if (dg_store_is_updated())
		rows = dg_query("SELECT unnest(former_relations) FROM driftguard.contract WHERE id = $1",
						DG_VALUES(dg_int8(contract->id)));
	for (int i = 0; i < rows.count; i++)
		DG_APPEND(names, dg_string(dg_cell(rows, i, 0)));
	return names;
}

static List *
contracts_that_left(const char *org, const char *schema, DgRelationName relation)
{
	DgRelationName name = {schema, relation.name, relation.is_function};
	DgRows rows =
		dg_query("SELECT id FROM driftguard.contract WHERE org = $1 AND $2 = ANY (former_relations)"
				 " ORDER BY name",
				 DG_VALUES(dg_text(org), dg_text(dg_relation_text(name))));
	List *contracts = NIL;

	for (int i = 0; i < rows.count; i++)
	{
		DgContract *contract = dg_contract_with_id(DatumGetInt64(dg_cell(rows, i, 0).datum));

		if (contract != NULL)
			contracts = lappend(contracts, contract);
	}
	return contracts;
}

List *
dg_contracts_formerly_on(const char *org, DgRelationName relation)
{
	ListCell *cell;

	if (!dg_store_is_updated())
		return NIL;
	if (relation.schema != NULL)
		return contracts_that_left(org, relation.schema, relation);
	foreach(cell, fetch_search_path(false))
	{
		const char *schema = get_namespace_name(lfirst_oid(cell));
		List *contracts = schema ? contracts_that_left(org, schema, relation) : NIL;

		if (contracts != NIL)
			return contracts;
	}

	/* A contract on a relation of public is called by the bare name, whatever the path. */
	return contracts_that_left(org, "public", relation);
}
