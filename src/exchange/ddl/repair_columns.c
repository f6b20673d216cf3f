/* The DDL that brings a table's columns back to its contract. */
#include "postgres.h"

#include "utils/builtins.h"

#include "core/compare/apply.h"
#include "core/compare/diff.h"
#include "core/shape/column.h"
#include "core/shape/constraint.h"
#include "core/shape/type_name.h"
#include "core/shape/types.h"
#include "exchange/ddl/fragment.h"
#include "exchange/ddl/repair.h"
#include "exchange/ddl/types.h"
#include "server/names.h"

static const DgRenames no_renames;

static bool
is_in(DgColumns columns, const DgColumn *column)
{
	return column >= columns.items && column < columns.items + columns.count;
}

/* NULL if the column is a field, or a path under another. */
static const DgNode *
node_of(DgNodes nodes, const DgColumn *column)
{
	for (int i = 0; i < nodes.count; i++)
		if (nodes.items[i]->column == column)
			return nodes.items[i];
	return NULL;
}

static const char *
element_type(const char *type)
{
	return dg_sql_type(dg_element_type(type));
}

/* The composite type that has this field, or NULL. */
static const char *
type_holding(DgColumns columns, const DgColumn *field)
{
	const char *type = NULL;

	for (int i = 0; type == NULL && i < columns.count; i++)
		if (is_in(columns.items[i].fields, field) && columns.items[i].type != NULL)
			type = element_type(dg_storage_type(&columns.items[i]));
		else
			type = type_holding(columns.items[i].fields, field);
	return type;
}

static void
undo_renames(DgRepair *repair)
{
	DgChanges changes = dg_diff(repair->contract, repair->live, NULL);
	DgChanges undone = {0};
	DgRenames back = {0};

	for (int i = 0; i < changes.count; i++)
	{
		const DgChange *change = &changes.items[i];
		const char *names;
		const char *type;

		if (change->code != DG_COLUMN_RENAMED)
			continue;
		names = psprintf("%s TO %s", dg_quote(change->target_column->name),
						 dg_quote(change->source_column->name));
		type = type_holding(repair->live->columns, change->target_column);
		if (type == NULL)
			dg_alter_table(repair->script, "RENAME %s", names);
		else
			dg_write_once(repair, psprintf("ALTER TYPE %s RENAME ATTRIBUTE %s", type, names));
		DG_APPEND(back, ((DgRename){change->actual, change->path}));
	}
	changes = dg_diff(repair->live, repair->contract, &back);
	for (int i = 0; i < changes.count; i++)
		if (changes.items[i].code == DG_COLUMN_RENAMED)
			DG_APPEND(undone, changes.items[i]);
	repair->live = dg_apply(repair->live, repair->contract, undone);
}

static void
note_lost_values(DgRepair *repair, const DgChange *change, const char *advice)
{
	appendStringInfoString(
		&repair->script->sql,
		dg_sql_comment(
			psprintf("The values of column '%s' cannot be brought back.%s", change->path, advice)));
}

/* NOT NULL follows as a change of its own, so that there is a place to fill the column. */
static void
add_column(DgRepair *repair, const DgChange *change, const DgNode *node)
{
	DgColumn added = dg_with_live_type(*node->column);
	const char *source = dg_value_source_sql(repair->script, &added);

	dg_write_missing_types(repair->script, &added);
	dg_alter_table(repair->script, "ADD %s %s%s", dg_quote(node->name), dg_column_type_sql(node),
				   source);
	if (added.generated == NULL)
		note_lost_values(repair, change,
						 dg_needs_value(&added) ? " If the table has rows, fill it here." : "");
	if (added.identity <= DG_NO_IDENTITY)
		added.not_null = DG_NO;
	DG_APPEND(repair->live->columns, added);
}

/* Only ADD COLUMN can make a column generated. Its constraints and indexes go with the old one. */
static void
drop_column(DgRepair *repair, const DgChange *change)
{
	DgChange removal = {.code = DG_COLUMN_REMOVED,
						.path = change->target_path,
						.source_column = change->target_column};

	appendStringInfoString(
		&repair->script->sql,
		dg_sql_comment(psprintf(
			"Column '%s' is computed again, in place of the values that it has.", change->path)));
	dg_alter_table(repair->script, "DROP %s", dg_quote(change->target_column->name));
	repair->live = dg_apply(repair->live, repair->live, (DgChanges){&removal, 1});
}

/* A cast to a string type would cut a long value short, where an assignment fails. */
static const char *
conversion(const char *name, const char *from, const char *to)
{
	DgBase base = dg_type_parse(to).base;

	if (base >= DG_TEXT && base <= DG_BPCHAR)
		return "";
	return psprintf(" USING %s%s::%s", name,
					base == DG_OTHER || dg_type_parse(from).base == DG_OTHER ? "::text" : "", to);
}

static void
change_type(DgRepair *repair, const DgChange *change, const DgNode *node)
{
	DgColumn *live = dg_shape_column(repair->live, change->target_path);
	const char *name = dg_quote(live->name);
	DgColumn changed = dg_with_live_type(*node->column);

	dg_write_missing_types(repair->script, &changed);

	/* The old default may not convert. It comes back as a change of its own. */
	if (live->has_default == DG_YES)
		dg_alter_table(repair->script, "ALTER %s DROP DEFAULT", name);
	dg_alter_table(repair->script, "ALTER %s TYPE %s%s", name, dg_column_type_sql(node),
				   live->generated ? "" : conversion(name, live->type, dg_bare_type_sql(node)));
	changed.name = live->name;
	changed.not_null = live->not_null;
	changed.identity = live->identity;
	changed.generated = live->generated;
	changed.has_default = DG_NO;
	changed.default_expression = NULL;
	*live = changed;
}

void
dg_repair_structure(DgRepair *repair)
{
	DgNodes nodes = dg_table_columns(repair->contract);
	DgChanges changes;

	undo_renames(repair);
	changes = dg_diff(repair->contract, repair->live, &no_renames);
	for (int i = 0; i < changes.count; i++)
		if (changes.items[i].code == DG_GENERATION_CHANGED)
			drop_column(repair, &changes.items[i]);

	/* Generated columns come last, since they read the others. */
	changes = dg_diff(repair->contract, dg_shape_copy(repair->live), &no_renames);
	for (int is_generated = 0; is_generated <= 1; is_generated++)
		for (int i = 0; i < changes.count; i++)
		{
			const DgChange *change = &changes.items[i];
			const DgNode *node = node_of(nodes, change->source_column);

			if (node == NULL || (node->column->generated != NULL) != is_generated)
				continue;
			if (change->code == DG_COLUMN_REMOVED)
				add_column(repair, change, node);
			else if ((change->code == DG_TYPE_CHANGED || change->code == DG_TYPE_WIDENED) &&
					 change->violates && !dg_same(node->column->type, change->target_column->type))
				change_type(repair, change, node);
		}
}

/* Only ever forwards: the sequence may have given out values that are in no row. */
static void
restart_past_rows(DgRepair *repair, const char *sequence, const char *column, const char *last)
{
	appendStringInfo(&repair->script->sql,
					 "SELECT setval(%s, max(%s)::bigint) FROM %s HAVING max(%s) >= %s;\n", sequence,
					 column, repair->script->relation, column, last);
}

static void
restore_identity(DgRepair *repair, const DgColumn *wanted, const DgColumn *live)
{
	DgScript *script = repair->script;
	const char *name = dg_quote(live->name);

	if (live->identity > DG_NO_IDENTITY)
	{
		dg_alter_table(script, "ALTER %s SET GENERATED %s", name,
					   wanted->identity == DG_IDENTITY_ALWAYS ? "ALWAYS" : "BY DEFAULT");
		return;
	}
	if (live->has_default == DG_YES)
		dg_alter_table(script, "ALTER %s DROP DEFAULT", name);
	if (live->not_null != DG_YES)
		dg_alter_table(script, "ALTER %s SET NOT NULL", name);
	dg_alter_table(script, "ALTER %s ADD%s", name, dg_value_source_sql(script, wanted));
	restart_past_rows(repair,
					  psprintf("pg_get_serial_sequence(%s, %s)",
							   quote_literal_cstr(script->relation),
							   quote_literal_cstr(live->name)),
					  name, "1");
}

static void
restore_default(DgRepair *repair, const DgColumn *wanted, const DgColumn *live)
{
	const char *name = dg_quote(live->name);
	const char *sequence;
	DgType type;

	if (live->identity > DG_NO_IDENTITY)
		dg_alter_table(repair->script, "ALTER %s DROP IDENTITY", name);
	if (wanted->default_expression == NULL)
	{
		if (live->has_default == DG_YES)
			dg_alter_table(repair->script, "ALTER %s DROP DEFAULT", name);
		if (dg_states_domain_default(repair->contract, wanted) && live->base_types.count > 0 &&
			!dg_same(wanted->domain_default, live->domain_default))
			dg_write_once(
				repair, psprintf("ALTER DOMAIN %s SET DEFAULT (%s)", dg_sql_type(live->type),
								 wanted->domain_default ? dg_sql_expression(wanted->domain_default)
														: "NULL"));
		return;
	}
	dg_alter_table(repair->script, "ALTER %s SET%s", name,
				   dg_value_source_sql(repair->script, wanted));
	sequence = dg_sql_sequence_of(wanted->default_expression);
	type = dg_type_parse(dg_storage_type(live));
	if (sequence != NULL && type.base >= DG_SMALLINT && type.base <= DG_NUMERIC)
		restart_past_rows(repair, quote_literal_cstr(sequence), name,
						  psprintf("(SELECT last_value FROM %s)", sequence));
}

/* Each goes after the label before it, which is there by then. The first goes before all others. */
static void
restore_labels(DgRepair *repair, const DgChange *change)
{
	DgStrings order = change->source_column->labels;
	DgStrings live = change->target_column->labels;

	for (int i = 0; i < order.count; i++)
	{
		const char *place = "";

		if (!dg_strings_contain(change->labels, order.items[i]))
			continue;
		if (i > 0 || live.count > 0)
			place = psprintf(" %s %s", i > 0 ? "AFTER" : "BEFORE",
							 quote_literal_cstr(i > 0 ? order.items[i - 1] : live.items[0]));
		dg_write_once(repair, psprintf("ALTER TYPE %s ADD VALUE %s%s",
									   element_type(dg_storage_type(change->target_column)),
									   quote_literal_cstr(order.items[i]), place));
	}
}

/* The server keeps the columns of a primary key NOT NULL. */
static bool
is_in_primary_key(const DgShape *shape, const DgColumn *column)
{
	for (int i = 0; i < shape->constraints.count; i++)
		if (shape->constraints.items[i].kind == DG_PRIMARY_KEY)
			return dg_strings_contain(shape->constraints.items[i].columns, column->name);
	return false;
}

/* False if it is not one that ALTER TABLE can mend. */
static bool
alter_column(DgRepair *repair, const DgChange *change)
{
	const DgColumn *wanted = change->source_column;
	const DgColumn *live = change->target_column;
	const char *name = dg_quote(live->name);

	if (change->code == DG_NOT_NULL_DROPPED)
		dg_alter_table(repair->script, "ALTER %s SET NOT NULL", name);
	else if (change->code == DG_NOT_NULL_ADDED ||
			 (change->code == DG_COLUMN_ADDED && change->fails_writers))
	{
		if (is_in_primary_key(repair->live, live))
			return false;
		if (live->identity > DG_NO_IDENTITY)
			dg_alter_table(repair->script, "ALTER %s DROP IDENTITY", name);
		((DgColumn *) live)->identity = DG_NO_IDENTITY;
		dg_alter_table(repair->script, "ALTER %s DROP NOT NULL", name);
	}
	else if (change->code == DG_COLLATION_CHANGED)
		dg_alter_table(repair->script, "ALTER %s TYPE %s COLLATE %s", name, dg_sql_type(live->type),
					   wanted->collation ? dg_sql_qualified(wanted->collation) : "\"default\"");
	else if (change->code == DG_DEFAULT_CHANGED || change->code == DG_IDENTITY_DROPPED ||
			 change->code == DG_VALUE_REFUSED)
	{
		if (live->generated != NULL)
			dg_alter_table(repair->script, "ALTER %s DROP EXPRESSION", name);
		if (wanted->identity > DG_NO_IDENTITY)
			restore_identity(repair, wanted, live);
		else
			restore_default(repair, wanted, live);
	}
	else
		return false;
	return true;
}

void
dg_repair_column(DgRepair *repair, const DgChange *change)
{
	const DgColumn *wanted = change->source_column;
	const DgColumn *live = change->target_column;
	const char *holder = type_holding(repair->contract->columns, wanted);

	if (change->code == DG_LABEL_REMOVED)
		restore_labels(repair, change);
	else if (change->domain_check != NULL && change->violates && live->base_types.count > 0)
		dg_write_once(repair, psprintf("ALTER DOMAIN %s ADD CHECK (%s)", element_type(live->type),
									   dg_sql_expression(change->domain_check)));
	else if (change->code == DG_COLUMN_REMOVED && holder != NULL)
	{
		dg_write_missing_types(repair->script, wanted);
		dg_write_once(repair,
					  psprintf("ALTER TYPE %s ADD ATTRIBUTE %s %s", holder, dg_quote(wanted->name),
							   dg_column_type_sql(&(DgNode){.column = wanted})));
		note_lost_values(repair, change, "");
	}
	else if (repair->live->kind >= DG_VIEW || !is_in(repair->live->columns, live) ||
			 !alter_column(repair, change))
		dg_give_up(repair, change);
}
