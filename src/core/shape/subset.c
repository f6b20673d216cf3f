/* The part of a shape that lies on some of its columns. */
#include "core/shape/subset.h"

#include "core/shape/column.h"
#include "core/shape/constraint.h"
#include "core/shape/object_match.h"

DgShape *
dg_shape_subset(const DgShape *shape, DgStrings columns)
{
	DgShape *subset = dg_shape_copy(shape);
	DgColumns all = subset->columns;
	DgStrings names = {0};

	subset->columns = (DgColumns){0};
	for (int i = 0; i < all.count; i++)
		if (dg_strings_contain(columns, all.items[i].name) ||
			(dg_shape_rule(shape, DG_PROTECT_WRITERS) && dg_demands_value(shape, &all.items[i])))
		{
			DG_APPEND(subset->columns, all.items[i]);
			DG_APPEND(names, all.items[i].name);
		}
	for (int i = 0; i < columns.count; i++)
		if (!dg_strings_contain(names, columns.items[i]))
			dg_fail(DG_INVALID, "%s has no column \"%s\"",
					shape->source ? shape->source : "the shape", columns.items[i]);

	subset->constraints = (DgConstraints){0};
	for (int i = 0; i < shape->constraints.count; i++)
		if (dg_columns_lie_within(dg_constraint_columns(&shape->constraints.items[i]), shape,
								  subset))
			DG_APPEND(subset->constraints, shape->constraints.items[i]);
	subset->objects = (DgObjects){0};
	for (int i = 0; i < shape->objects.count; i++)
		if (dg_columns_lie_within(dg_object_columns(&shape->objects.items[i]), shape, subset))
			DG_APPEND(subset->objects, shape->objects.items[i]);
	return subset;
}
