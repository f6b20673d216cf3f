/*
 * Widens a contract so that one more sample meets it.
 *
 * It works on the comparison's own pairing of columns, so what is learnt is exactly what would have
 * been drift.
 */
#include "core/compare/learn.h"

#include "core/compare/document_diff.h"
#include "core/compare/match.h"
#include "core/shape/inferred.h"
#include "core/shape/types.h"
#include "core/support/path.h"

typedef struct Learning
{
	const DgShape *contract;
	const DgShape *sample;
	DgColumns columns;	  /* the contract's next ones */
	bool uncovered_paths; /* a type changed that kept the paths under it from being paired */
} Learning;

static const DgRenames no_renames;

/* The inferred type that stands for a column's, which may be one of SQL's. */
static DgInferred
as_inferred(const DgShape *shape, const DgColumn *column)
{
	static const DgShape json = {.origin = DG_JSON};
	static const DgInferred widest_first[] = {
		DG_INFERRED_STRING,	 DG_INFERRED_TIMESTAMP, DG_INFERRED_DATE,  DG_INFERRED_NUMBER,
		DG_INFERRED_INTEGER, DG_INFERRED_BOOLEAN,	DG_INFERRED_ARRAY, DG_INFERRED_OBJECT,
	};
	DgInferred inferred;

	if (dg_inferred_from_name(column->type, &inferred))
		return inferred;
	for (int i = 0; i < DG_LENGTH(widest_first); i++)
	{
		DgColumn candidate = {.type = dg_inferred_names[widest_first[i]]};

		if (dg_type_fit(shape, column, &json, &candidate) == DG_FITS)
			return widest_first[i];
	}
	return DG_INFERRED_MIXED;
}

static void
merge_type(Learning *learning, DgColumn *known, const DgColumn *seen)
{
	DgInferred merged;

	if (dg_same(known->type, "null") && seen->type != NULL)
		known->type = seen->type;
	if (dg_type_fit(learning->contract, known, learning->sample, seen) == DG_FITS)
		return;

	merged = dg_inferred_merge(as_inferred(learning->contract, known),
							   as_inferred(learning->sample, seen), learning->sample->origin);
	learning->uncovered_paths |= !dg_same(known->type, dg_inferred_names[merged]);
	known->type = dg_inferred_names[merged];
	known->base_types = known->labels = (DgStrings){0};
	known->fields = (DgColumns){0};
	known->states_labels = known->states_fields = false;
}

static DgColumn
learnt_column(Learning *learning, const DgNode *known)
{
	DgColumn column = *known->column;
	const DgColumn *seen = known->partner ? known->partner->column : NULL;

	if (seen == NULL)
	{
		column.optional |= !known->is_skipped && known->parent->partner != NULL;
		return column;
	}
	column.optional |= seen->optional;
	column.format_version = dg_format_versions_merge(column.format_version, seen->format_version);
	merge_type(learning, &column, seen);
	dg_learn_facts(learning->contract, &column, seen);
	return column;
}

static void
add_subtree(Learning *learning, const char *parent_path, const DgNode *seen, bool is_optional)
{
	DgColumn column = *seen->column;

	dg_checkpoint();
	column.name = dg_path_join(parent_path, seen->name);
	column.optional |= is_optional;
	DG_APPEND(learning->columns, column);
	for (int i = 0; i < seen->children.count; i++)
		if (!seen->children.items[i]->is_field)
			add_subtree(learning, column.name, seen->children.items[i], false);
}

/* Whether an earlier sample may have had this column with content, which a new child was not in. */
static bool
has_seen_content(const Learning *learning, const DgNode *known)
{
	if (known->column != NULL)
		return dg_same(known->column->type, dg_inferred_names[DG_INFERRED_MIXED]) ||
			   dg_node_shows_content(known, learning->sample->origin);
	return known->children.count > 0 ||
		   (dg_shape_is_document(learning->contract) && !learning->contract->has_no_records);
}

static void
add_new_children(Learning *learning, const DgNode *known)
{
	DgNodes seen = known->partner->children;
	bool was_seen_without = has_seen_content(learning, known);
	bool has_new_child = false;

	for (int i = 0; i < seen.count; i++)
		has_new_child |= seen.items[i]->partner == NULL && !seen.items[i]->is_skipped;

	/* One that is skipped among them is the first component that a simple X12 element had. */
	for (int i = 0; i < seen.count && has_new_child; i++)
		if (seen.items[i]->partner == NULL && !seen.items[i]->is_field)
			add_subtree(learning, known->path, seen.items[i],
						was_seen_without && !seen.items[i]->is_skipped);
}

/* "a integer[]" becomes "a array" and "a[] number". */
static void
spell_out_element(Learning *learning, const DgNode *element, DgColumn column)
{
	const char *array = dg_inferred_names[DG_INFERRED_ARRAY];

	if (element->parent->is_implied)
		spell_out_element(learning, element->parent,
						  (DgColumn){.name = element->parent->path, .type = array});
	else if (learning->columns.items != NULL)
	{
		DgColumn *holder = &learning->columns.items[learning->columns.count - 1];

		holder->type = array;
		holder->base_types = (DgStrings){0};
	}
	DG_APPEND(learning->columns, column);
}

static void
learn_children(Learning *learning, const DgNode *parent)
{
	dg_checkpoint();

	/* A composite type's fields belong to its column, and are not paths. */
	if (parent->column != NULL && parent->column->states_fields)
		return;
	for (int i = 0; i < parent->children.count; i++)
	{
		const DgNode *known = parent->children.items[i];
		DgColumn column = learnt_column(learning, known);

		/* What the contract only implied is spelled out once it differs. */
		if (known->is_implied && !dg_same(column.type, known->column->type))
			spell_out_element(learning, known, column);
		else if (!known->is_implied || column.optional != known->column->optional)
			DG_APPEND(learning->columns, column);
		learn_children(learning, known);
	}
	if (parent->partner != NULL)
		add_new_children(learning, parent);
}

/* A layout cannot be widened, so the sample's takes the place of one that it breaks. */
static void
learn_layout(DgShape *contract, const DgShape *sample)
{
	const DgNode *root;

	if (contract->origin == sample->origin && !contract->layout.is_stated)
		contract->layout = sample->layout;
	if (!dg_shape_rule(contract, DG_STRICT_LAYOUT) || !dg_shape_is_document(sample))
		return;
	root = dg_match(contract, sample, &no_renames);
	if (dg_file_layout_changes(contract, sample, root).count > 0)
		dg_adopt_file_layout(contract, sample, root);
}

DgShape *
dg_shape_learn(const DgShape *contract, const DgShape *sample)
{
	DgShape *learnt = dg_shape_copy(contract);
	Learning learning;

	do
	{
		learning = (Learning){.contract = learnt, .sample = sample};
		learn_children(&learning, dg_match(learnt, sample, &no_renames));
		learnt->columns = learning.columns;
	} while (learning.uncovered_paths);
	learn_layout(learnt, sample);
	learnt->has_no_records &= sample->has_no_records;
	return learnt;
}
