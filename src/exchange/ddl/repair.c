/*
 * The DDL that brings a relation back to its contract.
 *
 * It never drops a table, a row, or something that the contract does not know.
 */
#include "postgres.h"

#include "catalog/dependency.h"
#include "catalog/pg_publication.h"
#include "utils/lsyscache.h"

#include "core/compare/diff.h"
#include "core/shape/constraint.h"
#include "exchange/ddl/create.h"
#include "exchange/ddl/fragment.h"
#include "exchange/ddl/repair.h"
#include "server/names.h"

static const DgRenames no_renames;

static void
write_comment(DgRepair *repair, const char *text)
{
	appendStringInfoString(&repair->script->sql, dg_sql_comment(text));
}

void
dg_give_up(DgRepair *repair, const DgChange *change)
{
	if (dg_code_category(change->code) != DG_ADDED)
		write_comment(repair, psprintf("This cannot be brought back: %s.", change->message));
	else if (change->violates)
		write_comment(repair, psprintf("This is kept: %s.", change->message));
}

void
dg_write_once(DgRepair *repair, const char *statement)
{
	const char *line = psprintf("%s;\n", statement);

	if (strstr(repair->script->sql.data, line) == NULL)
		appendStringInfoString(&repair->script->sql, line);
}

static const char *
existing(const char *name)
{
	if (name == NULL)
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("the relation changed while its repair was being written"));
	return dg_quote(name);
}

static void
drop_constraint(DgRepair *repair, Oid constraint)
{
	dg_write_once(repair, psprintf("ALTER TABLE %s DROP CONSTRAINT %s", repair->script->relation,
								   existing(get_constraint_name(constraint))));
}

static void
drop_index(DgRepair *repair, Oid index)
{
	Oid constraint = get_index_constraint(index);

	if (OidIsValid(constraint))
		drop_constraint(repair, constraint);
	else
		dg_write_once(repair, psprintf("DROP INDEX %s.%s",
									   existing(get_namespace_name(get_rel_namespace(index))),
									   existing(get_rel_name(index))));
}

/* A table has room for one primary key. */
static const DgConstraint *
key_in_the_way(const DgRepair *repair, const DgChange *change)
{
	DgConstraints live = repair->live->constraints;

	for (int i = 0; change->constraint->kind == DG_PRIMARY_KEY && i < live.count; i++)
		if (live.items[i].kind == DG_PRIMARY_KEY)
			return &live.items[i];
	return change->target_constraint;
}

static void
restore_constraint(DgRepair *repair, const DgChange *change)
{
	const DgConstraint *constraint = change->constraint;
	const DgConstraint *old = key_in_the_way(repair, change);

	if (old != NULL && old->kind == DG_FOREIGN_KEY)
		drop_constraint(repair, old->id);
	else if (old != NULL && old->kind == constraint->kind)
		drop_index(repair, old->id);
	if (repair->live->kind == DG_MATERIALIZED_VIEW)
		dg_write_unique_index(repair->script, constraint);
	else
		dg_alter_table(repair->script, "ADD %s%s", dg_constraint_sql(constraint),
					   constraint->not_valid ? " NOT VALID" : "");
}

static void
restore_replica_identity(DgRepair *repair, const DgObject *identity)
{
	DgConstraint wanted = {.kind = DG_UNIQUE,
						   .columns = identity->values[DG_P_COLUMNS],
						   .options[DG_DEFERRABLE] = DG_NO};
	const DgConstraint *key = dg_key_find(repair->live, repair->contract, &wanted);

	dg_write_replica_identity(repair->script, identity, key ? get_rel_name(key->id) : NULL);
}

static void
restore_publication(DgRepair *repair, const DgChange *change)
{
	const DgObject *wanted = change->object;
	const DgObject *live = change->target_object;
	bool has_other_operations = dg_strings_contain(change->aspects, "publish");

	if (has_other_operations)
		dg_write_once(
			repair, dg_object_sql("ALTER PUBLICATION {name} SET (publish = '{publish}')", wanted));
	if (has_other_operations && change->aspects.count == 1)
		return;
	if (dg_object_value(wanted, DG_P_INDIRECT) || (live && dg_object_value(live, DG_P_INDIRECT)) ||
		!OidIsValid(get_publication_oid(dg_object_value(wanted, DG_P_NAME), true)))
	{
		dg_give_up(repair, change);
		return;
	}
	if (live != NULL)
		dg_write_once(repair, psprintf("%s DROP TABLE ONLY %s",
									   dg_object_sql("ALTER PUBLICATION {name}", wanted),
									   repair->script->relation));
	dg_write_object(repair->script, wanted);
}

/* Clears the way for the object's own statements. */
static void
remove_changed(DgRepair *repair, const DgObject *live)
{
	const char *relation = repair->script->relation;

	if (live->kind == DG_TRIGGER || live->kind == DG_POLICY)
		dg_write_once(repair,
					  psprintf("DROP %s %s ON %s", live->kind == DG_TRIGGER ? "TRIGGER" : "POLICY",
							   dg_object_sql("{name}", live), relation));
	else if (live->kind != DG_OWNER)
		drop_index(repair, live->id);
	else if (dg_object_value(live, DG_P_REVOKED) != NULL)
		dg_write_once(repair, psprintf("%s %s TO %s", dg_object_sql("GRANT {revoked} ON", live),
									   relation, dg_object_sql("{role}", live)));
}

static void
restore_object(DgRepair *repair, const DgChange *change)
{
	const DgObject *wanted = change->object;

	if (wanted->kind == DG_VIEW_QUERY && repair->live->kind == DG_VIEW)
		dg_write_view(repair->script, "CREATE OR REPLACE VIEW", wanted);
	else if (dg_object_kinds[wanted->kind].group == DG_DEFINITION)
		dg_give_up(repair, change);
	else if (wanted->kind == DG_REPLICA_IDENTITY)
		restore_replica_identity(repair, wanted);
	else if (wanted->kind == DG_PUBLICATION)
		restore_publication(repair, change);
	else
	{
		if (change->target_object != NULL)
			remove_changed(repair, change->target_object);
		dg_write_object(repair->script, wanted);
	}
}

/* OWNER TO hands the old owner's grants on columns to the new one. */
static void
forget_grants_to_leaving_owner(DgRepair *repair)
{
	const DgObject *wanted = dg_shape_object(repair->contract, DG_OWNER);
	const DgObject *owner = dg_shape_object(repair->live, DG_OWNER);
	const char *leaving = owner ? dg_object_value(owner, DG_P_ROLE) : NULL;
	DgObjects all = repair->live->objects;

	if (wanted == NULL || dg_same(dg_object_value(wanted, DG_P_ROLE), leaving))
		return;
	repair->live->objects = (DgObjects){0};
	for (int i = 0; i < all.count; i++)
		if (all.items[i].kind != DG_GRANT ||
			!dg_same(dg_object_value(&all.items[i], DG_P_ROLE), leaving))
			DG_APPEND(repair->live->objects, all.items[i]);
}

/* CREATE OR REPLACE VIEW can change a query only if the columns stay. */
static bool
needs_new_view(const DgRepair *repair, DgChanges changes)
{
	bool changes_columns = false;
	bool changes_query = false;

	if (repair->live->kind < DG_VIEW || dg_shape_object(repair->contract, DG_VIEW_QUERY) == NULL)
		return false;
	for (int i = 0; i < changes.count; i++)
	{
		DgCode code = changes.items[i].code;

		changes_query |= changes.items[i].object && changes.items[i].object->kind == DG_VIEW_QUERY;
		changes_columns |= code == DG_COLUMN_ADDED || code == DG_COLUMN_REMOVED ||
						   code == DG_TYPE_CHANGED || code == DG_TYPE_WIDENED ||
						   code == DG_COLLATION_CHANGED;
	}
	return changes_query && (changes_columns || repair->live->kind == DG_MATERIALIZED_VIEW);
}

static void
repair_change(DgRepair *repair, const DgChange *change)
{
	bool is_table = repair->live->kind == DG_TABLE;

	if (change->source_column != NULL || change->target_column != NULL)
		dg_repair_column(repair, change);
	else if (change->object != NULL)
		restore_object(repair, change);
	else if (change->constraint != NULL && change->wider_check == NULL &&
			 repair->live->kind != DG_VIEW)
		restore_constraint(repair, change);
	else if (change->code == DG_ROW_SECURITY_DROPPED && is_table)
		dg_write_row_security(repair->script, repair->contract->row_security);
	else
		dg_give_up(repair, change);
}

void
dg_write_repair(DgScript *script, const DgShape *contract, const DgShape *live)
{
	DgRepair repair = {script, contract, live ? dg_shape_copy(live) : NULL};
	DgChanges changes;

	if (live == NULL)
	{
		if (contract->kind < DG_VIEW)
			write_comment(&repair, "The relation is missing, and its rows cannot be brought back.");
		if (contract->kind >= DG_VIEW && dg_shape_object(contract, DG_VIEW_QUERY) == NULL)
			write_comment(&repair,
						  "The view cannot be brought back: the contract has no definition.");
		else
			dg_write_creation(script, contract);
		return;
	}
	if (needs_new_view(&repair, dg_diff(contract, live, &no_renames)))
	{
		appendStringInfo(&script->sql, "DROP %sVIEW %s;\n",
						 live->kind == DG_MATERIALIZED_VIEW ? "MATERIALIZED " : "",
						 script->relation);
		dg_write_creation(script, contract);
		return;
	}
	if (live->kind < DG_VIEW)
		dg_repair_structure(&repair);
	forget_grants_to_leaving_owner(&repair);
	changes = dg_diff(contract, repair.live, &no_renames);
	for (int i = 0; i < changes.count; i++)
		repair_change(&repair, &changes.items[i]);
}
