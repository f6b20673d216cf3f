/* Binding a contract to a relation. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "utils/lsyscache.h"

#include "api/binding.h"
#include "store/access.h"
#include "store/remote_relations.h"

DgRelation *
dg_relation_with_shape(DgCatalog *catalog, Oid oid)
{
	DgRelation *relation = dg_catalog_relation(catalog, oid);

	if (relation == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("relation with OID %u does not exist", oid));
	if (!dg_relation_has_shape(relation))
		dg_fail(DG_INVALID, "%s is not a table, foreign table, view or materialized view",
				dg_relation_text(relation->name));
	return relation;
}

void
dg_require_lasting(DgCatalog *catalog, const DgRelation *relation)
{
	if (dg_catalog_needs_temporary(catalog, relation))
		dg_fail(DG_INVALID, "%s %s depends on a temporary object, which no guard can keep",
				dg_kind_word(relation->name), dg_relation_text(relation->name));
}

void
dg_prepare_binding(DgRelationName name, DgMode mode)
{
	DgCatalog *catalog;
	Oid oid;

	if (name.name == NULL)
		return;
	if (name.is_function)
	{
		dg_require_function_binding(name, mode == DG_ENFORCE);
		return;
	}
	dg_require_binding(name, dg_lock_relation(name), mode == DG_ENFORCE);

	catalog = dg_catalog_open();
	oid = get_relname_relid(name.name, get_namespace_oid(name.schema, true));
	if (OidIsValid(oid))
		dg_require_lasting(catalog, dg_relation_with_shape(catalog, oid));
	dg_catalog_close(catalog);
}

void
dg_rebind(DgContract *contract, const DgRelationName *relation, const DgMode *mode)
{
	DgRelationName new_relation = relation ? *relation : contract->relation;
	DgMode new_mode = mode ? *mode : contract->mode;

	if (relation == NULL && mode == NULL)
		return;
	if (new_relation.name != NULL &&
		new_relation.is_function != (dg_contract_shape(contract)->signature != NULL))
		dg_fail(DG_INVALID, "contract \"%s\" does not describe a %s, and so cannot be on %s",
				contract->name, dg_kind_word(new_relation), dg_relation_text(new_relation));
	if (new_mode == DG_ENFORCE && new_relation.name == NULL &&
		dg_remote_relation_of(contract).text != NULL)
		dg_fail(DG_INVALID,
				"contract \"%s\" is on a relation of another database, so it cannot be enforced",
				contract->name);
	dg_prepare_binding(new_relation, new_mode);
	if (new_mode == contract->mode &&
		dg_same(dg_relation_text(new_relation), dg_relation_text(contract->relation)))
		return;
	contract->relation = new_relation;
	contract->mode = new_mode;
	contract->retired = false;
	dg_contract_save_binding(contract);
}
