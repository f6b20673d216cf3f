/* The changes that only a document can show: in its records, its values and its layout. */
#include "core/compare/document_diff.h"

#include <string.h>

#include "core/shape/inferred.h"
#include "core/support/path.h"

static DgChange
changed(DgCode code, const char *what, const char *old, const char *new)
{
	return (DgChange){.code = code,
					  .path = "",
					  .expected = old,
					  .actual = new,
					  .message = dg_format("%s changed from %s to %s", what, old, new)};
}

bool
dg_forbids_nulls(const DgColumn *column)
{
	return column->not_null == DG_YES || dg_strings_contain(column->tests, "not_null");
}

static void
compare_records(const DgNode *node, DgChanges *changes)
{
	const DgColumn *old = node->column;
	const DgColumn *new = node->partner->column;

	if (!old->optional && new->optional && strcmp(node->name, DG_ELEMENT) != 0 &&
		new->format_version == NULL)
		DG_APPEND(*changes, ((DgChange){.code = DG_SOMETIMES_MISSING,
										.expected = "required",
										.actual = "optional",
										.message = "is required, and missing from some records"}));
	if (dg_forbids_nulls(old) && dg_facts(new)->has_nulls)
		DG_APPEND(*changes, ((DgChange){.code = DG_NULL_FOUND,
										.expected = "NOT NULL",
										.actual = "NULL",
										.message = "must be NOT NULL, and has a null"}));
	if (old->format_version != NULL &&
		dg_format_versions_merge(old->format_version, new->format_version) != old->format_version)
		DG_APPEND(*changes, changed(DG_FORMAT_VERSION_CHANGED, "format version",
									old->format_version, new->format_version));
}

static DgChange
misfit(const DgColumn *column, const DgFacts *seen)
{
	return (DgChange){
		.code = DG_VALUE_DOES_NOT_FIT,
		.expected = column->type,
		.actual = dg_format("line %zu", seen->misfit_line),
		.message = dg_format("has a value at line %zu that is %s for type %s", seen->misfit_line,
							 seen->misfit_reason, column->type ? column->type : "of its array"),
	};
}

static bool
values_differ(const DgFacts *known, const DgFacts *seen)
{
	return known->value != NULL && seen->value != NULL && strcmp(known->value, seen->value) != 0;
}

static DgStrings
namespaces_of(const DgFacts *facts)
{
	static const char *inherited[] = {DG_PARENT_NAMESPACE};

	return facts->namespaces.count > 0 ? facts->namespaces : (DgStrings){inherited, 1};
}

static DgStrings
new_namespaces(const DgFacts *known, const DgFacts *seen)
{
	if (known->namespaces.count == 0 && seen->namespaces.count == 0)
		return (DgStrings){0};
	return dg_strings_without(namespaces_of(seen), namespaces_of(known));
}

static const char *
date_text(const DgFacts *facts)
{
	return dg_strings_join(dg_date_style_names(facts->date_styles), ", ");
}

/* The top element has no parent to take a namespace from. */
static const char *
namespace_text(const DgNode *node, const DgFacts *facts)
{
	if (node->parent->column == NULL && facts->namespaces.count == 0)
		return DG_NO_NAMESPACE;
	return dg_strings_join(namespaces_of(facts), ", ");
}

DgChanges
dg_document_column_changes(const DgShape *source, const DgShape *target, const DgNode *node,
						   bool types_fit)
{
	const DgFacts *known = dg_facts(node->column);
	const DgFacts *seen = dg_facts(node->partner->column);
	DgChanges changes = {0};

	compare_records(node, &changes);
	if (seen->misfit_line > 0)
		DG_APPEND(changes, misfit(node->column, seen));
	if (types_fit && values_differ(known, seen))
		DG_APPEND(changes, changed(DG_VALUE_CHANGED, "value", known->value, seen->value));
	if (!dg_shape_rule(source, DG_STRICT_LAYOUT) || !source->layout.is_stated)
		return changes;

	if (types_fit && dg_date_styles_conflict(known->date_styles, seen->date_styles))
		DG_APPEND(changes,
				  changed(DG_LAYOUT_CHANGED, "date spelling", date_text(known), date_text(seen)));
	if (source->origin == DG_XML && target->origin == DG_XML && target->layout.is_stated &&
		new_namespaces(known, seen).count > 0)
		DG_APPEND(changes, changed(DG_LAYOUT_CHANGED, "namespace", namespace_text(node, known),
								   namespace_text(node, seen)));
	return changes;
}

static bool
is_removed(const DgNode *node)
{
	return node->partner == NULL && !node->column->optional;
}

/*
 * Is a column no longer where a loader that counts fields would look for it? Columns after the last
 * one that both shapes have move nothing. The loss of a required one is a violation already.
 */
static bool
order_differs(const DgShape *source, const DgNode *root)
{
	bool lists_every_column =
		!dg_shape_rule(source, DG_IGNORE_ADDITIONS) || dg_shape_is_document(source);
	DgNodes old = root->children;
	DgNodes new = root->partner->children;
	bool has_gap = false;
	int next = 0;

	for (int i = 0; i < old.count; i++)
	{
		if (old.items[i]->partner == NULL)
		{
			has_gap |= !is_removed(old.items[i]);
			continue;
		}
		while (!lists_every_column && next < new.count &&new.items[next]->partner == NULL)
			next++;
		if (has_gap || next == new.count || new.items[next++] != old.items[i]->partner)
			return true;
	}
	return false;
}

static const char *
names_text(DgNodes nodes)
{
	DgStrings names = {0};

	for (int i = 0; i < nodes.count; i++)
		DG_APPEND(names, nodes.items[i]->name);
	return dg_strings_join(names, ", ");
}

static const char *
delimiter_text(const char *delimiter)
{
	if (delimiter[0] == '\t')
		return "tab";
	return (unsigned char) delimiter[0] < ' ' ? dg_format("byte %d", delimiter[0])
											  : dg_format("'%s'", delimiter);
}

/* A file of JSON Lines may hold a single record. */
static bool
records_differ(DgRecords old, DgRecords new)
{
	return old != DG_RECORDS_UNSTATED && new != DG_RECORDS_UNSTATED &&old != new &&
		   !(old == DG_RECORD_LINES && new == DG_ONE_RECORD);
}

DgChanges
dg_file_layout_changes(const DgShape *source, const DgShape *target, const DgNode *root)
{
	DgLayout old = source->layout;
	DgLayout new = target->layout;
	DgChanges changes = {0};

	if (!dg_shape_rule(source, DG_STRICT_LAYOUT))
		return changes;

	/* A file with no columns shows no layout, except that "[]" is a list. */
	if (target->columns.count == 0 && new.records != DG_RECORD_ARRAY)
		return changes;
	if (dg_shape_is_document(source) && source->origin != target->origin)
		DG_APPEND(changes, changed(DG_LAYOUT_CHANGED, "format", dg_origin_names[source->origin],
								   dg_origin_names[target->origin]));
	else if (target->origin == DG_CSV && order_differs(source, root))
		DG_APPEND(changes, changed(DG_LAYOUT_CHANGED, "column order", names_text(root->children),
								   names_text(root->partner->children)));
	if (old.delimiter != NULL && new.delimiter != NULL && strcmp(old.delimiter, new.delimiter) != 0)
		DG_APPEND(changes, changed(DG_LAYOUT_CHANGED, "delimiter", delimiter_text(old.delimiter),
								   delimiter_text(new.delimiter)));
	if (records_differ(old.records, new.records))
		DG_APPEND(changes, changed(DG_LAYOUT_CHANGED, "top level", dg_records_names[old.records],
								   dg_records_names[new.records]));
	return changes;
}

static DgChanges
only(DgChange change)
{
	static const DgShape no_rules;
	DgChanges changes = {0};

	change.path = "";
	dg_change_score(&change, &no_rules, DG_NO_OVERRIDE);
	DG_APPEND(changes, change);
	return changes;
}

DgChanges
dg_unreadable_file(const char *reason)
{
	return only((DgChange){.code = DG_UNREADABLE,
						   .actual = reason,
						   .message = dg_format("the file cannot be read: %s", reason)});
}

DgChanges
dg_overdue_file(const char *interval, const char *due)
{
	return only((DgChange){
		.code = DG_FILE_OVERDUE,
		.expected = due,
		.message = dg_format("a file is expected every %s, and one was due at %s", interval, due)});
}

static void
allow_nulls(DgColumn *column)
{
	static const char *test[] = {"not_null"};

	if (column->not_null == DG_YES)
		column->not_null = DG_UNSTATED;
	column->tests = dg_strings_without(column->tests, (DgStrings){test, 1});
}

void
dg_accept_document_change(DgColumn *column, const DgChange *change)
{
	bool is_retyped = change->code == DG_TYPE_CHANGED || change->code == DG_TYPE_WIDENED;
	const DgFacts *seen;

	if (change->target_column == NULL)
		return;
	seen = dg_facts(change->target_column);
	if (change->code == DG_NULL_FOUND)
		allow_nulls(column);
	if (change->code == DG_VALUE_CHANGED || (is_retyped && dg_facts(column)->value != NULL))
		dg_facts_to_change(column)->value = seen->value;
	if (change->code == DG_LAYOUT_CHANGED || (is_retyped && seen->date_styles != 0))
		dg_facts_to_change(column)->date_styles = seen->date_styles;
	if (change->code == DG_LAYOUT_CHANGED)
		dg_facts_to_change(column)->namespaces = seen->namespaces;
}

void
dg_learn_facts(const DgShape *contract, DgColumn *known, const DgColumn *seen_column)
{
	const DgFacts *seen = dg_facts(seen_column);
	DgFacts *facts = dg_facts_to_change(known);
	DgStrings added = new_namespaces(facts, seen);

	if (seen->has_nulls && dg_forbids_nulls(known))
		allow_nulls(known);
	if (values_differ(facts, seen))
		facts->value = NULL;
	if (!dg_shape_is_document(contract))
		return;
	facts->date_styles = dg_date_styles_merge(facts->date_styles, seen->date_styles);
	if (!contract->layout.is_stated)
		facts->namespaces = seen->namespaces;
	else if (added.count > 0)
	{
		facts->namespaces = dg_strings_without(namespaces_of(facts), added);
		for (int i = 0; i < added.count; i++)
			DG_APPEND(facts->namespaces, added.items[i]);
	}
}

/* The columns that the file lacks go last, where their absence moves no other. */
static DgColumns
in_file_order(const DgNode *root)
{
	DgNodes old = root->children;
	DgNodes new = root->partner->children;
	DgColumns columns = {0};

	for (int i = 0; i < new.count; i++)
		if (new.items[i]->partner != NULL)
			DG_APPEND(columns, *new.items[i]->partner->column);
	for (int i = 0; i < old.count; i++)
		if (old.items[i]->partner == NULL)
			DG_APPEND(columns, *old.items[i]->column);
	return columns;
}

void
dg_adopt_file_layout(DgShape *shape, const DgShape *file, const DgNode *root)
{
	if (file->origin == DG_CSV && root->children.count == shape->columns.count)
		shape->columns = in_file_order(root);
	if (!dg_shape_is_document(shape))
		return;
	shape->origin = file->origin;
	if (file->layout.is_stated)
		shape->layout = file->layout;
}
