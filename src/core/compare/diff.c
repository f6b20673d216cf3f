/* The one comparison of two shapes: what differs between the columns that match.c has paired. */
#include "core/compare/diff.h"

#include <string.h>

#include "core/compare/comparison.h"
#include "core/compare/document_diff.h"
#include "core/compare/maps.h"
#include "core/compare/match.h"
#include "core/compare/calls.h"
#include "core/compare/verdict.h"

static void
compare_file_layout(DgComparison *comparison, const DgNode *root)
{
	DgChanges changes = dg_file_layout_changes(comparison->source, comparison->target, root);

	for (int i = 0; i < changes.count; i++)
		dg_record(comparison, changes.items[i], DG_NO_OVERRIDE);
}

/* In the source's names, where the target's parent has one. */
static const char *
landing_place(const DgNode *target)
{
	return target->parent->partner ? target->parent->partner->path : target->parent->path;
}

static void
compare_column(DgComparison *comparison, const DgNode *node)
{
	const DgNode *partner = node->partner;
	bool overrules =
		node->is_doubtful && !dg_shape_rule(comparison->source, DG_TREAT_RENAMES_AS_BREAKING);

	if (node->confidence > 0)
		dg_record_on_column(
			comparison, node,
			(DgChange){.code = DG_COLUMN_RENAMED,
					   .expected = node->path,
					   .actual = partner->path,
					   .confidence = node->confidence,
					   .is_doubtful = node->is_doubtful,
					   .parent = landing_place(partner),
					   .message = dg_format("was renamed to '%s'%s", partner->path,
											overrules ? ", or replaced by it" : "")});
	dg_compare_column(comparison, node);
}

static void
report_removal(DgComparison *comparison, const DgNode *node)
{
	if (!node->column->optional || !dg_shape_rule(comparison->source, DG_IGNORE_ABSENT_OPTIONAL))
		dg_record_on_column(comparison, node,
							(DgChange){.code = DG_COLUMN_REMOVED,
									   .expected = node->column->type,
									   .message = "is missing"});
}

/* A composite value cannot be built without an attribute whose domain is NOT NULL. */
static bool
is_required_attribute(const DgComparison *comparison, const DgNode *node)
{
	return node->parent->column != NULL && node->column->not_null == DG_YES &&
		   comparison->target->origin == DG_RELATION &&
		   dg_shape_rule(comparison->source, DG_PROTECT_WRITERS);
}

/* Writers need to hear of a column that they must fill, even if they ignore the others. */
static void
report_addition(DgComparison *comparison, const DgNode *node)
{
	const DgColumn *column = node->column;
	bool fails_writers =
		dg_must_be_written(comparison, column) || is_required_attribute(comparison, node);

	if (fails_writers || !dg_shape_rule(comparison->source, DG_IGNORE_ADDITIONS))
		dg_record(
			comparison,
			(DgChange){
				.code = DG_COLUMN_ADDED,
				.path = node->path,
				.actual = fails_writers ? dg_format("%s NOT NULL", column->type) : column->type,
				.target_column = column,
				.target_path = node->path,
				.parent = landing_place(node),
				.fails_writers = fails_writers,
				.message = dg_format("column '%s' is not in the contract%s", node->path,
									 fails_writers ? ", and is NOT NULL with no default" : "")},
			dg_override_of(node->parent->partner));
}

/* Under a removed column there is nothing more to report, unless it moved out. */
static void
compare_children(DgComparison *comparison, const DgNode *parent)
{
	dg_checkpoint();
	for (int i = 0; i < parent->children.count; i++)
	{
		const DgNode *node = parent->children.items[i];

		if (node->is_skipped)
			continue;
		if (node->partner != NULL)
			compare_column(comparison, node);
		else if (parent->partner != NULL)
			report_removal(comparison, node);
		if (node->children.count > 0 || (node->partner && node->partner->children.count > 0))
			compare_children(comparison, node);
	}
	for (int i = 0; parent->partner && i < parent->partner->children.count; i++)
	{
		const DgNode *node = parent->partner->children.items[i];

		if (node->partner == NULL && !node->is_skipped)
			report_addition(comparison, node);
	}
}

static bool
returns_columns(const DgShape *contract, const DgShape *function)
{
	DgShape result = *contract;

	result.signature = NULL;
	result.objects = (DgObjects){0};
	return !dg_verdict(dg_diff(&result, function, &(DgRenames){0})).violated;
}

static void
compare_signatures(DgComparison *comparison)
{
	DgChange change = dg_signature_change(comparison->source, comparison->target, returns_columns);

	if (change.aspects.count > 0)
		dg_record(comparison, change, DG_NO_OVERRIDE);
}

DgChanges
dg_diff(const DgShape *source, const DgShape *target, const DgRenames *known)
{
	DgNode *root;
	DgComparison comparison;

	target = dg_with_maps_of(source, target);
	root = dg_match(source, target, known);
	comparison = dg_comparison(source, target, root);
	if (source->signature != NULL && target->signature != NULL)
		compare_signatures(&comparison);
	compare_children(&comparison, root);
	if (dg_shape_is_document(target))
		compare_file_layout(&comparison, root);
	dg_compare_constraints(&comparison);
	dg_compare_objects(&comparison);
	return comparison.changes;
}

DgChanges
dg_diff_missing(const char *name)
{
	static const DgShape no_rules;
	bool is_function = name[strlen(name) - 1] == ')';
	DgComparison comparison = {.source = &no_rules};

	dg_record(&comparison,
			  (DgChange){.code = is_function ? DG_FUNCTION_MISSING : DG_RELATION_MISSING,
						 .path = name,
						 .expected = name,
						 .message = dg_format("%s '%s' is missing",
											  is_function ? "function" : "relation", name)},
			  DG_NO_OVERRIDE);
	return comparison.changes;
}
