/* Takes into a contract what is no drift: new guarantees, and what it did not yet state. */
#include "core/compare/adopt.h"

#include "core/compare/match.h"
#include "core/shape/column.h"
#include "core/shape/constraint.h"
#include "core/shape/constraint_index.h"
#include "core/shape/object_match.h"
#include "core/shape/types.h"
#include "core/compare/diff.h"
#include "core/compare/verdict.h"
#include "core/shape/signature.h"

typedef struct Adoption
{
	DgShape *shape;
	const DgShape *live;
	const DgShape *earlier;
	DgScope *scope;
	DgConstraintIndex in_shape;
	DgConstraintIndex in_earlier;
	DgStrings phrases;
} Adoption;

static const DgRenames no_renames;

static bool
lists(const Adoption *adoption, const DgShape *shape, DgConstraintIndex *index,
	  const DgConstraint *constraint)
{
	if (shape == NULL)
		return false;
	if (constraint->kind != DG_CHECK)
		return dg_key_find(shape, adoption->live, constraint) != NULL;
	return dg_constraint_find_equivalent(index, constraint) != NULL;
}

/*
 * A foreign key goes along when its table is renamed away in a swap, and any key can be made again
 * with other options. That is drift in a key that is listed, and not a new one.
 */
static bool
stands_in_for_listed_key(const Adoption *adoption, const DgConstraint *key)
{
	const DgShape *shape = adoption->shape;

	for (int i = 0; key->kind != DG_CHECK && i < shape->constraints.count; i++)
	{
		const DgConstraint *listed = &shape->constraints.items[i];

		if (listed->kind == key->kind && listed->columns.count == key->columns.count &&
			dg_constraint_is_within(listed, key->columns) &&
			dg_key_find(adoption->live, shape, listed) == NULL)
			return true;
	}
	return false;
}

static void
adopt_constraint(Adoption *adoption, const DgConstraint *constraint)
{
	DgShape *shape = adoption->shape;
	DgConstraint adopted = shape->is_complete ? *constraint : dg_without_options(*constraint);
	DgConstraint even_if_not_valid = *constraint;
	DgConstraint *weaker;

	if (lists(adoption, shape, &adoption->in_shape, constraint) ||
		lists(adoption, adoption->earlier, &adoption->in_earlier, constraint) ||
		!dg_columns_lie_within(dg_constraint_columns(constraint), adoption->live, shape) ||
		stands_in_for_listed_key(adoption, constraint))
		return;
	even_if_not_valid.not_valid = true;
	weaker = dg_constraint_find_equivalent(&adoption->in_shape, &even_if_not_valid);
	if (weaker == NULL || dg_key_differences(shape, weaker, adoption->live, constraint).count > 0)
		DG_APPEND(shape->constraints, adopted);
	else if (shape->is_complete && weaker->kind == adopted.kind)
		*weaker = adopted;
	else
		weaker->not_valid = false;
	DG_APPEND(adoption->phrases, dg_constraint_text(&adopted));
}

static void
adopt_object(Adoption *adoption, const DgObject *object)
{
	DgShape *shape = adoption->shape;
	const DgShape *earlier = adoption->earlier;
	DgObject *listed;

	if (dg_object_kinds[object->kind].group != 0 ||
		dg_object_find(adoption->scope, shape->objects, object) != NULL ||
		(earlier != NULL && dg_object_find(NULL, earlier->objects, object) != NULL) ||
		!dg_columns_lie_within(dg_object_columns(object), adoption->live, shape))
		return;
	listed = (DgObject *) dg_object_find_changed(adoption->scope, shape->objects, object);
	if (listed == NULL)
		DG_APPEND(shape->objects, *object);
	else if (dg_object_differences(adoption->scope, listed, object).count == 0)
		*listed = *object;
	else
		return;
	DG_APPEND(adoption->phrases, dg_object_text(object));
}

static void
adopt_domain_checks(Adoption *adoption, const DgNode *node)
{
	DgColumn *column = (DgColumn *) node->column;
	const DgColumn *live = node->partner->column;
	const DgColumn *earlier;
	DgScope *scope;

	if (live->domain_checks.count == 0 || !dg_same(column->type, live->type))
		return;
	earlier = adoption->earlier ? dg_shape_column(adoption->earlier, node->path) : NULL;
	scope = dg_domain_scope(live);
	for (int i = 0; i < live->domain_checks.count; i++)
	{
		DgStrings check = {&live->domain_checks.items[i], 1};

		if (dg_has_domain_check(scope, column, *check.items) ||
			(earlier != NULL && dg_strings_contain(earlier->domain_checks, *check.items)))
			continue;
		column->domain_checks = dg_strings_union(column->domain_checks, check);
		DG_APPEND(adoption->phrases, dg_format("check %s on %s", *check.items, node->path));
	}
}

static void
adopt_under(Adoption *adoption, const DgNode *parent)
{
	dg_checkpoint();
	for (int i = 0; i < parent->children.count; i++)
		if (parent->children.items[i]->partner != NULL)
		{
			adopt_domain_checks(adoption, parent->children.items[i]);
			adopt_under(adoption, parent->children.items[i]);
		}
}

static bool
has_domain_checks(DgColumns columns)
{
	for (int i = 0; i < columns.count; i++)
		if (columns.items[i].domain_checks.count > 0 || has_domain_checks(columns.items[i].fields))
			return true;
	return false;
}

static void
adopt_other_guarantees(Adoption *adoption)
{
	const DgShape *live = adoption->live;
	DgShape *shape = adoption->shape;

	for (int i = 0; i < live->objects.count; i++)
		adopt_object(adoption, &live->objects.items[i]);
	shape->objects = dg_objects_sorted(shape->objects);
	if (has_domain_checks(live->columns))
		adopt_under(adoption, dg_match(shape, live, &no_renames));
	if (live->row_security > shape->row_security &&
		(adoption->earlier == NULL || live->row_security > adoption->earlier->row_security))
	{
		shape->row_security = live->row_security;
		DG_APPEND(adoption->phrases,
				  dg_format("row security %s", dg_row_security_names[live->row_security]));
	}
}

DgStrings
dg_adopt_constraints(DgShape *shape, const DgShape *live, const DgShape *earlier)
{
	Adoption adoption = {
		.shape = shape, .live = live, .earlier = earlier, .scope = dg_scope(live, shape)};

	adoption.in_shape =
		(DgConstraintIndex){.scope = adoption.scope, .constraints = &shape->constraints};
	if (earlier != NULL)
		adoption.in_earlier =
			(DgConstraintIndex){.scope = adoption.scope, .constraints = &earlier->constraints};
	for (int i = 0; shape->states_constraints && i < live->constraints.count; i++)
		adopt_constraint(&adoption, &live->constraints.items[i]);
	if (shape->is_complete)
		adopt_other_guarantees(&adoption);
	return adoption.phrases;
}

bool
dg_adopt_signature(DgShape *shape, const DgShape *live)
{
	if (shape->signature == NULL || live->signature == NULL ||
		dg_signatures_equal(shape->signature, live->signature) ||
		dg_verdict(dg_diff(shape, live, &no_renames)).violated)
		return false;
	shape->signature = live->signature;
	return true;
}

bool
dg_has_unlisted_constraints(const DgShape *shape, const DgShape *live)
{
	DgShape *copy = dg_shape_copy(shape);

	return dg_adopt_constraints(copy, live, NULL).count > 0 || dg_adopt_signature(copy, live);
}

/* If the default has drifted, what took its place is drift too. False unless all was taken. */
static bool
refresh_value_source(DgColumn *column, const DgColumn *live)
{
	if (column->has_default == DG_UNSTATED || live->has_default == DG_UNSTATED)
		return true;
	if (column->has_default != live->has_default)
		return column->has_default == DG_YES;
	if (column->identity == DG_IDENTITY_UNSTATED)
		column->identity = live->identity ? live->identity : DG_NO_IDENTITY;
	if (column->generated == NULL && !column->is_not_generated)
	{
		column->generated = live->generated;
		column->is_virtual = live->is_virtual;
		column->is_not_generated = live->generated == NULL;
	}
	if (column->domain_default == NULL)
		column->domain_default = live->domain_default;
	return true;
}

/* False if live cannot speak for some column under the parent. */
static bool
refresh_under(const DgShape *shape, const DgShape *live, const DgNode *parent)
{
	bool is_whole = true;

	dg_checkpoint();
	for (int i = 0; i < parent->children.count; i++)
	{
		const DgNode *node = parent->children.items[i];
		DgColumn *column = (DgColumn *) node->column;
		const DgColumn *seen = node->partner ? node->partner->column : NULL;

		if (seen == NULL || dg_type_fit(shape, column, live, seen) != DG_FITS)
		{
			is_whole &= node->is_skipped;
			continue;
		}
		is_whole &= refresh_value_source(column, seen);
		if (!dg_states_collation(shape, column))
		{
			column->collation = seen->collation;
			column->has_default_collation = seen->collation == NULL;
		}
		if (column->states_labels && !column->orders_labels)
			column->labels = dg_labels_in_order(column->labels, seen->labels);
		column->orders_labels = column->states_labels;
		is_whole &= refresh_under(shape, live, node);
	}
	return is_whole;
}

static bool
refresh_key(DgShape *shape, const DgShape *live, DgConstraint *key)
{
	const DgConstraint *seen = dg_key_find(live, shape, key);

	if (seen == NULL)
		return false;
	if (key->options[DG_ON_DELETE] == 0)
		key->on_delete_columns = seen->on_delete_columns;
	for (DgKeyOption option = 0; option < DG_KEY_OPTION_COUNT; option++)
		if (key->options[option] == 0)
			key->options[option] = (unsigned char) dg_key_option_of(live, seen, option);
	return true;
}

DgShape *
dg_shape_refreshed(const DgShape *shape, const DgShape *live)
{
	DgShape *fresh = dg_shape_copy(shape);
	Adoption adoption = {.shape = fresh, .live = live, .scope = dg_scope(live, fresh)};
	bool is_whole = refresh_under(shape, live, dg_match(fresh, live, &no_renames));

	for (int i = 0; i < fresh->constraints.count; i++)
		if (fresh->constraints.items[i].kind != DG_CHECK)
			is_whole &= refresh_key(fresh, live, &fresh->constraints.items[i]);
	adopt_other_guarantees(&adoption);
	fresh->is_complete = is_whole;
	return fresh;
}
