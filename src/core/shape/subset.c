/* The part of a shape that lies on some of its columns. */
#include "core/shape/subset.h"

#include "core/shape/constraint.h"

DgShape *
dg_shape_subset(const DgShape *shape, DgStrings columns)
{
	DgShape *subset = dg_shape_copy(shape);
	DgColumns all = subset->columns;
	DgStrings names = {0};

	subset->columns = (DgColumns){0};
	for (int i = 0; i < all.count; i++)
		if (dg_strings_contain(columns, all.items[i].name))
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
		if (dg_constraint_lies_within(&shape->constraints.items[i], shape, subset))
			DG_APPEND(subset->constraints, shape->constraints.items[i]);
	return subset;
}
