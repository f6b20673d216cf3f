/* Which violations a transaction is to blame for. */
#include "core/compare/new_drift.h"
#include "shapes.h"
#include "unit.h"

static DgChanges
drift(const DgShape *contract, const char *columns)
{
	static const DgRenames no_renames;

	return columns ? dg_diff(contract, shape_of(DG_RELATION, columns), &no_renames)
				   : dg_diff_missing("public.t");
}

static const char *
since(const DgShape *contract, const char *before, const char *after)
{
	return listed(dg_changes_since(contract, drift(contract, before), drift(contract, after)));
}

TEST(only_a_clause_that_held_can_be_newly_broken)
{
	DgShape *contract = shape_of(DG_RELATION, "a:integer!; b:text");

	EXPECT_TEXT(since(contract, "a:integer!", "a:integer!; c:date"), "column_added c");
	EXPECT_TEXT(since(contract, "a:date!; b:text", "a:uuid!; b:text"), "type_changed a");
	EXPECT_TEXT(since(contract, "a:date!; b:text", "a:date; b:text"), "not_null_dropped a!");
	EXPECT_TEXT(since(contract, "a:date!; b:text", "b:text"), "column_removed a!");
	EXPECT_TEXT(since(contract, "b:text", "b:text; a:date"), "type_changed a, not_null_dropped a");
	EXPECT_TEXT(since(contract, NULL, NULL), "none");
}

TEST(what_a_rule_tolerated_still_held)
{
	EXPECT_TEXT(since(with_rule(shape_of(DG_RELATION, "a:integer"), DG_ALLOW_WIDENING, true),
					  "a:bigint", "a:text"),
				"type_changed a!");
	EXPECT_TEXT(since(shape_of(DG_DECLARED, "a:integer?"), "", "a:text"), "type_changed a!");
}

TEST(a_new_relation_answers_for_its_columns_and_not_its_constraints)
{
	DgShape *contract = shape_of(DG_RELATION, "a:integer; b:text");

	DG_APPEND(contract->constraints, ((DgConstraint){.kind = DG_UNIQUE, .columns = words("a")}));
	EXPECT_TEXT(since(contract, NULL, "a:integer"), "column_removed b!, constraint_dropped a");
}

TEST(each_label_is_a_clause)
{
	DgShape *states[3];
	const char *labels[] = {"x y z", "y z", "z"};
	DgChanges fresh;

	for (int i = 0; i < 3; i++)
	{
		states[i] = shape_of(DG_RELATION, "a:public.e");
		states[i]->columns.items[0].states_labels = true;
		states[i]->columns.items[0].labels = words(labels[i]);
	}
	fresh = dg_changes_since(states[0], dg_diff(states[0], states[1], NULL),
							 dg_diff(states[0], states[2], NULL));
	EXPECT_TEXT(listed(fresh), "label_removed a!");
	EXPECT_TEXT(fresh.items[0].expected, "y");
	EXPECT_TEXT(listed(dg_changes_since(states[0], dg_diff(states[0], states[2], NULL),
										dg_diff(states[0], states[1], NULL))),
				"none");
}

TEST(a_forbidden_column_is_one_clause_whatever_its_type)
{
	DgShape *contract = with_rule(shape_of(DG_RELATION, "a:integer"), DG_CONSTRAINED_COLUMNS, true);

	EXPECT_TEXT(since(contract, "a:integer; b:integer", "a:integer; b:text; c:date"),
				"column_added b, column_added c!");
}

TEST(a_constraint_did_not_hold_while_its_optional_column_was_away)
{
	DgShape *contract = shape_of(DG_RELATION, "a:integer?");

	DG_APPEND(contract->constraints, ((DgConstraint){.kind = DG_UNIQUE, .columns = words("a")}));
	EXPECT_TEXT(since(contract, "", "a:integer"), "constraint_dropped a");
}
