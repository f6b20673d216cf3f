/* Shapes: their defaults, copies and validity. */
#include "core/shape/shape.h"

#include <string.h>

#include "core/support/map.h"

const char *const dg_origin_names[] = {
	[DG_DECLARED] = NULL, [DG_RELATION] = "relation", [DG_JSON] = "json", [DG_XML] = "xml",
	[DG_X12] = "x12",	  [DG_CSV] = "csv",			  [DG_KV] = "kv"};
const char *const dg_relation_kind_names[] = {[DG_TABLE] = "table",
											  [DG_FOREIGN_TABLE] = "foreign_table",
											  [DG_VIEW] = "view",
											  [DG_MATERIALIZED_VIEW] = "materialized_view"};
const char *const dg_records_names[] = {[DG_RECORDS_UNSTATED] = NULL,
										[DG_ONE_RECORD] = "record",
										[DG_RECORD_LINES] = "lines",
										[DG_RECORD_ARRAY] = "array"};
const char *const dg_identity_names[] = {
	[DG_IDENTITY_BY_DEFAULT] = "by_default", [DG_IDENTITY_ALWAYS] = "always"};
const char *const dg_row_security_names[] = {[DG_ROW_SECURITY_DISABLED] = "disabled",
											 [DG_ROW_SECURITY_ENABLED] = "enabled",
											 [DG_ROW_SECURITY_FORCED] = "forced"};
const char *const dg_override_names[] = {[DG_NO_OVERRIDE] = NULL,
										 [DG_OVERRIDE_IGNORE] = "ignore",
										 [DG_OVERRIDE_WARNING] = "warning",
										 [DG_OVERRIDE_BREAKING] = "breaking"};
const char *const dg_constraint_kind_names[] = {[DG_PRIMARY_KEY] = "primary_key",
												[DG_UNIQUE] = "unique",
												[DG_FOREIGN_KEY] = "foreign_key",
												[DG_CHECK] = "check"};

bool
dg_shape_is_document(const DgShape *shape)
{
	return shape->origin != DG_DECLARED && shape->origin != DG_RELATION;
}

const DgFacts *
dg_facts(const DgColumn *column)
{
	static const DgFacts none;

	return column->facts ? column->facts : &none;
}

DgFacts *
dg_facts_to_change(DgColumn *column)
{
	DgFacts *copy = dg_alloc(sizeof(DgFacts));

	*copy = *dg_facts(column);
	column->facts = copy;
	return copy;
}

DgInclude
dg_shape_groups(const DgShape *shape)
{
	DgInclude groups = shape->include;

	for (int i = 0; i < shape->objects.count; i++)
		groups |= dg_object_kinds[shape->objects.items[i].kind].group;
	return groups;
}

bool
dg_takes_option(const DgConstraint *constraint, DgKeyOption option)
{
	if (constraint->kind == DG_FOREIGN_KEY)
		return dg_key_options[option].on_foreign;
	return constraint->kind != DG_CHECK && dg_key_options[option].on_unique;
}

bool
dg_is_unreadable(const char *sql)
{
	return dg_same(sql, DG_UNREADABLE_SQL);
}

bool
dg_shape_rule(const DgShape *shape, DgRule rule)
{
	if (shape->rules.values[rule] != DG_UNSTATED)
		return shape->rules.values[rule] == DG_YES;
	return rule == DG_TREAT_RENAMES_AS_BREAKING ||
		   (rule == DG_IGNORE_ABSENT_OPTIONAL && dg_shape_is_document(shape)) ||
		   (rule == DG_EXACT_TYPES && shape->origin == DG_RELATION);
}

static DgColumns
copy_columns(DgColumns columns)
{
	DgColumns copy = {0};

	dg_checkpoint();
	for (int i = 0; i < columns.count; i++)
	{
		DgColumn column = columns.items[i];

		column.fields = copy_columns(column.fields);
		DG_APPEND(copy, column);
	}
	return copy;
}

DgShape *
dg_shape_copy(const DgShape *shape)
{
	DgShape *copy = dg_alloc(sizeof(DgShape));

	*copy = *shape;
	copy->columns = copy_columns(shape->columns);
	copy->constraints = (DgConstraints){0};
	for (int i = 0; i < shape->constraints.count; i++)
		DG_APPEND(copy->constraints, shape->constraints.items[i]);
	copy->objects = (DgObjects){0};
	for (int i = 0; i < shape->objects.count; i++)
		DG_APPEND(copy->objects, shape->objects.items[i]);
	return copy;
}

static DgColumn *
column_at(DgColumns columns, const char *path)
{
	DgColumn *field = NULL;

	dg_checkpoint();
	for (int i = 0; i < columns.count; i++)
	{
		DgColumn *column = &columns.items[i];
		size_t length = strlen(column->name);

		if (strncmp(column->name, path, length) != 0)
			continue;
		if (path[length] == '\0')
			return column;
		if (path[length] == '.' && field == NULL)
			field = column_at(column->fields, path + length + 1);
	}
	return field;
}

DgColumn *
dg_shape_column(const DgShape *shape, const char *path)
{
	return column_at(shape->columns, path);
}

static DgMap
validate_columns(DgColumns columns)
{
	DgMap names = {0};

	dg_checkpoint();
	for (int i = 0; i < columns.count; i++)
	{
		const DgColumn *column = &columns.items[i];

		if (column->name[0] == '\0')
			dg_fail(DG_INVALID, "column %d has an empty name", i + 1);
		if (dg_map_put(&names, column->name, column) != NULL)
			dg_fail(DG_INVALID, "column \"%s\" is listed twice", column->name);
		if (dg_same(column->type, ""))
			dg_fail(DG_INVALID, "column \"%s\" has an empty type", column->name);
		if ((column->default_expression != NULL) + (column->generated != NULL) +
				(column->identity > DG_NO_IDENTITY) >
			1)
			dg_fail(
				DG_INVALID,
				"column \"%s\" can have only one of \"default\", \"identity\" and \"generated\"",
				column->name);
		for (int t = 0; t < column->tests.count; t++)
			if (!dg_same(column->tests.items[t], "not_null") &&
				!dg_same(column->tests.items[t], "unique"))
				dg_fail(DG_INVALID, "column \"%s\" has unknown test \"%s\"", column->name,
						column->tests.items[t]);
		(void) validate_columns(column->fields);
	}
	return names;
}

static void
require_declared(DgStrings columns, const DgMap *declared, const char *what)
{
	for (int i = 0; i < columns.count; i++)
		if (dg_map_get(declared, columns.items[i]) == NULL)
			dg_fail(DG_INVALID, "%s names undeclared column \"%s\"", what, columns.items[i]);
}

static void
validate_options(const DgConstraint *constraint)
{
	int on_delete = constraint->options[DG_ON_DELETE];

	for (DgKeyOption option = 0; option < DG_KEY_OPTION_COUNT; option++)
		if (constraint->options[option] != 0 && !dg_takes_option(constraint, option))
			dg_fail(DG_INVALID, "a %s constraint takes no \"%s\"",
					dg_constraint_kind_names[constraint->kind], dg_key_options[option].key);
	if (constraint->on_delete_columns.count > 0 && on_delete != DG_SET_NULL &&
		on_delete != DG_SET_DEFAULT)
		dg_fail(DG_INVALID,
				"\"on_delete_columns\" needs \"on_delete\" to be set null or set default");
}

static void
validate_constraint(const DgConstraint *constraint, const DgMap *declared)
{
	const char *kind = dg_constraint_kind_names[constraint->kind];
	bool is_check = constraint->kind == DG_CHECK;
	bool is_foreign = constraint->kind == DG_FOREIGN_KEY;

	if (is_check && (constraint->expression == NULL || constraint->expression[0] == '\0'))
		dg_fail(DG_INVALID, "a check constraint needs an \"expression\"");
	if (!is_check && constraint->expression != NULL)
		dg_fail(DG_INVALID, "a %s constraint takes no \"expression\"", kind);
	if (!is_check && constraint->columns.count == 0)
		dg_fail(DG_INVALID, "a %s constraint needs \"columns\"", kind);
	if (is_foreign && constraint->referenced == NULL)
		dg_fail(DG_INVALID, "a foreign_key constraint needs \"references\" with a \"relation\"");
	if (!is_foreign && (constraint->referenced || constraint->referenced_columns.count > 0))
		dg_fail(DG_INVALID, "a %s constraint takes no \"references\"", kind);
	if (constraint->referenced_columns.count > 0 &&
		constraint->referenced_columns.count != constraint->columns.count)
		dg_fail(DG_INVALID,
				"foreign key (%s) references %s (%s) must name as many columns on both sides",
				dg_strings_join(constraint->columns, ", "), constraint->referenced,
				dg_strings_join(constraint->referenced_columns, ", "));
	require_declared(dg_strings_union(constraint->columns, constraint->on_delete_columns), declared,
					 dg_format("a %s constraint", kind));
	validate_options(constraint);
}

void
dg_shape_validate(const DgShape *shape)
{
	DgMap declared = validate_columns(shape->columns);

	for (int i = 0; i < shape->constraints.count; i++)
		validate_constraint(&shape->constraints.items[i], &declared);
	for (int i = 0; i < shape->objects.count; i++)
	{
		const DgObject *object = &shape->objects.items[i];

		dg_object_validate(object);
		require_declared(object->values[DG_P_COLUMNS], &declared, dg_object_label(object));
	}
	(void) dg_rules_merge(shape->rules, (DgRules){0});
}
