/* A contract's live object as shapes, and its drift from the contract. */
#include "postgres.h"

#include "core/compare/fingerprint.h"
#include "core/compare/new_drift.h"
#include "core/support/path.h"
#include "judge/deprecation.h"
#include "judge/states.h"
#include "server/compat.h"
#include "server/shape_json.h"
#include "catalog/function.h"

/* The fingerprint saves reading the shape. */
static DgInclude
groups_of(const DgContract *contract)
{
	if (contract->fingerprint != 0)
		return dg_fingerprint_groups(VARDATA_ANY(DatumGetByteaPP(contract->fingerprint)));
	return dg_shape_groups(dg_contract_shape((DgContract *) contract));
}

void
dg_require_relation(const DgContract *contract)
{
	if (dg_remote_relation_of(contract).text != NULL)
		dg_fail(DG_INVALID, "contract \"%s\" is on a relation of another database", contract->name);
	if (contract->relation.name == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("contract \"%s\" has no relation", contract->name),
				errhint("Compare it with an incoming shape, or bind it with drift_alter()."));
}

DgRelation *
dg_contract_object(DgCatalog *catalog, const DgContract *contract)
{
	if (contract->relation.is_function)
		return dg_catalog_find_function(catalog, contract->relation,
										dg_contract_shape((DgContract *) contract));
	return dg_catalog_find(catalog, contract->relation);
}

static const DgShape *
shape_of(DgCatalog *catalog, const DgRelation *relation, DgInclude include)
{
	if (relation->name.is_function)
		return dg_catalog_function_shape(catalog, relation, include, true);
	return dg_catalog_shape_to_compare(catalog, relation, include);
}

/* What the connection does not read is taken to be as the contract says. */
DgStates
dg_remote_states(const DgContract *contract, DgRemoteRelation relation)
{
	DgObjects promised = dg_contract_shape((DgContract *) contract)->objects;
	DgShape *shape;

	if (relation.shape == NULL)
		return (DgStates){.name = relation.text};
	shape = dg_shape_copy(dg_shape_from_stored(PointerGetDatum(relation.shape)));
	shape->source = relation.text;
	for (int i = 0; i < promised.count; i++)
		if (dg_object_kinds[promised.items[i].kind].group & ~shape->include)
			DG_APPEND(shape->objects, promised.items[i]);
	return (DgStates){.now = shape};
}

DgStates
dg_states_find(DgCatalog *catalog, const DgContract *contract)
{
	DgRemoteRelation remote = dg_remote_relation_of(contract);

	if (remote.text != NULL)
		return dg_remote_states(contract, remote);
	dg_require_relation(contract);
	return dg_states_of(catalog, contract, dg_contract_object(catalog, contract));
}

DgStates
dg_states_of(DgCatalog *catalog, const DgContract *contract, const DgRelation *relation)
{
	if (relation == NULL)
		return (DgStates){.name = dg_relation_text(contract->relation)};
	return (DgStates){.now = shape_of(catalog, relation, groups_of(contract))};
}

static void
find_renames(DgColumns old, const char *old_parent, DgColumns new, const char *new_parent,
			 DgRenames *renames)
{
	dg_checkpoint();
	for (int i = 0; i < old.count; i++)
	{
		const DgColumn *from = &old.items[i];
		const DgColumn *to = dg_column_numbered(new, from->number);
		bool is_renamed = to != NULL && strcmp(from->name, to->name) != 0;
		DgRename rename;

		if (to == NULL || (!is_renamed && from->fields.count == 0))
			continue;
		rename =
			(DgRename){dg_path_join(old_parent, from->name), dg_path_join(new_parent, to->name)};
		if (is_renamed)
			DG_APPEND(*renames, rename);

		/* Attribute numbers mean nothing across two composite types. */
		if (from->fields_id == to->fields_id)
			find_renames(from->fields, rename.from, to->fields, rename.to, renames);
	}
}

void
dg_states_add_past(DgStates *states, const DgTransaction *transaction, DgTouched relation)
{
	if (relation.before == NULL)
		return;
	states->before =
		shape_of(transaction->before, relation.before, states->now ? states->now->include : 0);
	states->is_same_object = relation.now != NULL && relation.before->oid == relation.now->oid;
	dg_states_find_renames(states);
}

void
dg_states_find_renames(DgStates *states)
{
	if (states->is_same_object && states->now != NULL)
		find_renames(states->before->columns, "", states->now->columns, "", &states->renames);
}

bool
dg_matches_fingerprint(const DgContract *contract, const DgShape *shape)
{
	const bytea *stored;

	if (contract->fingerprint == 0)
		return false;
	stored = DatumGetByteaPP(contract->fingerprint);
	return dg_fingerprint_matches(VARDATA_ANY(stored), VARSIZE_ANY_EXHDR(stored), shape);
}

DgChanges
dg_drift(const DgShape *contract, const DgStates *states)
{
	if (states->now == NULL)
		return dg_diff_missing(states->name);
	return dg_allow_lapsed(
		dg_diff(contract, states->now, states->is_same_object ? &states->renames : NULL));
}

DgChanges
dg_new_drift(const DgContract *contract, const DgShape *shape, const DgStates *states)
{
	DgStates past = {.now = states->before, .is_same_object = states->is_same_object};
	DgChanges old_drift = {0};

	if (past.now == NULL)
		past.name = dg_contract_target(contract);
	if (past.now == NULL || shape != contract->shape || !dg_matches_fingerprint(contract, past.now))
		old_drift = dg_drift(shape, &past);
	return dg_changes_since(shape, old_drift, dg_drift(shape, states));
}
