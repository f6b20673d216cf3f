/* A contract's next shape. */
#include <stdlib.h>

#include "core/compare/apply.h"
#include "core/shape/constraint.h"
#include "core/support/path.h"
#include "shapes.h"
#include "unit.h"

static DgShape *
accepted(const DgShape *source, const DgShape *target)
{
	return dg_apply(source, target, dg_diff(source, target, NULL));
}

TEST(a_declared_contract_gains_only_names_and_types)
{
	DgShape *source = shape_of(DG_DECLARED, "a:STRING; b:int");
	DgShape *next;

	source->columns.items[1].description = "kept";
	next = accepted(source, shape_of(DG_RELATION, "a:text!; b:date!; c:uuid!"));
	EXPECT_TEXT(spelled(next), "a:STRING; b:date; c:uuid");
	EXPECT_TEXT(next->columns.items[1].description, "kept");
}

TEST(some_changes_can_be_left)
{
	DgShape *source = shape_of(DG_RELATION, "a:integer; b:integer; k:text");
	DgShape *target = shape_of(DG_RELATION, "a:date; k:text; c:uuid");

	EXPECT_TEXT(spelled(dg_apply(source, target,
								 dg_changes_on(dg_diff(source, target, NULL), words("b c")))),
				"a:integer; k:text; c:uuid");
}

TEST(constraints_follow_a_rename_and_go_with_a_removal)
{
	DgShape *source = shape_of(DG_RELATION, "a:integer; b:integer");
	DgShape *target = shape_of(DG_RELATION, "Z:integer");
	DgRenames known = {&(DgRename){"a", "Z"}, 1};
	DgShape *next;

	DG_APPEND(source->constraints, ((DgConstraint){.kind = DG_UNIQUE, .columns = words("a")}));
	DG_APPEND(source->constraints, ((DgConstraint){.kind = DG_UNIQUE, .columns = words("a b")}));
	DG_APPEND(target->constraints, ((DgConstraint){.kind = DG_UNIQUE, .columns = words("Z")}));
	next = dg_apply(source, target, dg_diff(source, target, &known));
	EXPECT_INT(next->constraints.count, 1);
	EXPECT_TEXT(dg_constraint_text(&next->constraints.items[0]), "unique (Z)");
}

TEST(a_column_can_move_into_a_new_parent)
{
	const char *moved = "address:object; address.zip:string; address.city:string";

	EXPECT_TEXT(spelled(accepted(shape_of(DG_JSON, "city:string"), shape_of(DG_JSON, moved))),
				moved);
}

static void
add_random_members(DgShape *shape, const char *parent, int depth, unsigned *seed)
{
	static const char *const names[] = {"id", "order_id", "orderId", "city", "note", "notes"};
	static const char *const types[] = {"integer", "string", "null", "object", "object", "array"};

	for (int i = 0; i < DG_LENGTH(names); i++)
	{
		int type = rand_r(seed) % (depth < 3 ? DG_LENGTH(types) : 3);
		DgColumn column = {.name = dg_path_join(parent, names[i]), .type = types[type]};

		if (rand_r(seed) % 2)
			continue;
		column.optional = rand_r(seed) % 5 == 0;
		DG_APPEND(shape->columns, column);
		if (dg_same(column.type, "array"))
		{
			column = (DgColumn){.name = dg_path_join(column.name, DG_ELEMENT), .type = "object"};
			DG_APPEND(shape->columns, column);
		}
		if (dg_same(column.type, "object"))
			add_random_members(shape, column.name, depth + 1, seed);
	}
}

TEST(accepting_every_change_leaves_no_drift)
{
	for (unsigned round = 0; round < 2000; round++)
	{
		DgShape *source = shape_of(DG_JSON, "");
		DgShape *target = shape_of(DG_JSON, "");
		unsigned seed = round;
		DgShape *next;

		add_random_members(source, "", 1, &seed);
		add_random_members(target, "", 1, &seed);
		next = accepted(source, target);
		dg_shape_validate(next);
		EXPECT_TEXT(dg_format("%u %s", round, listed(dg_diff(next, target, NULL))),
					dg_format("%u none", round));
		host_free_all();
	}
}
