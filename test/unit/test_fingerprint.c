/* A fingerprint must differ wherever a comparison would find a change. */
#include <string.h>

#include "core/compare/fingerprint.h"
#include "shapes.h"
#include "unit.h"

static DgShape *
table(void)
{
	DgShape *shape = shape_of(DG_RELATION, "id:integer!; state:public.state; place:public.place");
	DgColumn *columns = shape->columns.items;
	DgConstraint key = {.kind = DG_FOREIGN_KEY,
						.columns = words("id"),
						.referenced = "public.other",
						.referenced_columns = words("id")};

	columns[0].has_default = DG_YES;
	columns[0].default_expression = "1";
	columns[1].states_labels = true;
	columns[1].labels = words("new paid");
	columns[2].states_fields = true;
	columns[2].fields = shape_of(DG_RELATION, "city:text")->columns;
	shape->states_constraints = true;
	DG_APPEND(shape->constraints, key);
	DG_APPEND(shape->constraints, ((DgConstraint){.kind = DG_CHECK, .expression = "(id > 0)"}));
	return shape;
}

static bool
matches_table(const DgShape *shape)
{
	DgBuffer a = dg_fingerprint(table());
	DgBuffer b = dg_fingerprint(shape);

	return a.length == b.length && memcmp(a.data, b.data, a.length) == 0;
}

#define EXPECT_MATCH(expected, change)                                                             \
	do                                                                                             \
	{                                                                                              \
		DgShape *shape = table();                                                                  \
                                                                                                   \
		shape->change;                                                                             \
		EXPECT(matches_table(shape) == (expected));                                                \
	} while (0)

TEST(a_fingerprint_holds_all_that_is_compared)
{
	EXPECT_MATCH(false, kind = DG_VIEW);
	EXPECT_MATCH(false, states_constraints = false);
	EXPECT_MATCH(false, columns.count--);
	EXPECT_MATCH(false, columns.items[0].name = "Id");
	EXPECT_MATCH(false, columns.items[0].type = "bigint");
	EXPECT_MATCH(false, columns.items[0].type = NULL);
	EXPECT_MATCH(false, columns.items[0].not_null = DG_NO);
	EXPECT_MATCH(false, columns.items[0].has_default = DG_NO);
	EXPECT_MATCH(false, columns.items[0].default_expression = "2");
	EXPECT_MATCH(false, columns.items[0].base_types = words("integer"));
	EXPECT_MATCH(false, columns.items[0].format_version = "004010");
	EXPECT_MATCH(false, columns.items[1].labels = words("new"));
	EXPECT_MATCH(false, columns.items[1].labels = words("ne wpaid"));
	EXPECT_MATCH(false, columns.items[1].states_labels = false);
	EXPECT_MATCH(false, columns.items[2].fields.items[0].type = "name");
	EXPECT_MATCH(false, constraints.count--);
	EXPECT_MATCH(false, constraints.items[0].kind = DG_UNIQUE);
	EXPECT_MATCH(false, constraints.items[0].columns = words("state"));
	EXPECT_MATCH(false, constraints.items[0].referenced = "public.third");
	EXPECT_MATCH(false, constraints.items[0].referenced_columns = words("code"));
	EXPECT_MATCH(false, constraints.items[1].expression = "(id > 1)");
	EXPECT_MATCH(false, constraints.items[1].not_valid = true);
}

TEST(a_fingerprint_leaves_out_what_only_weighs_a_change)
{
	EXPECT_MATCH(true, source = "public.elsewhere");
	EXPECT_MATCH(true, rules.values[DG_ALLOW_WIDENING] = DG_YES);
	EXPECT_MATCH(true, columns.items[0].override = DG_OVERRIDE_BREAKING);
	EXPECT_MATCH(true, columns.items[0].description = "the key");
}

TEST(only_a_relation_has_a_fingerprint)
{
	EXPECT_INT((long) dg_fingerprint(shape_of(DG_DECLARED, "id:integer")).length, 0);
	EXPECT_INT((long) dg_fingerprint(shape_of(DG_JSON, "id:integer")).length, 0);
}

static DgShape *
complete_table(void)
{
	DgShape *shape = table();
	DgObject policy = {.kind = DG_POLICY};

	shape->is_complete = true;
	shape->include = DG_POLICIES;
	dg_object_add(&policy, DG_P_NAME, "own");
	dg_object_add(&policy, DG_P_USING, "(id > 0)");
	DG_APPEND(shape->objects, policy);
	return shape;
}

#define EXPECT_LIVE(expected, stored, change)                                                      \
	do                                                                                             \
	{                                                                                              \
		DgBuffer bytes = dg_fingerprint(stored);                                                   \
		DgShape *live = complete_table();                                                          \
                                                                                                   \
		live->change;                                                                              \
		EXPECT(dg_fingerprint_matches(bytes.data, bytes.length, live) == (expected));              \
	} while (0)

/* A contract of release 0.1.0 does not state it, and stays on the quick path. */
#define EXPECT_ONLY_IN_COMPLETE(change)                                                            \
	do                                                                                             \
	{                                                                                              \
		EXPECT_LIVE(false, complete_table(), change);                                              \
		EXPECT_LIVE(true, table(), change);                                                        \
	} while (0)

TEST(a_fingerprint_holds_what_only_a_complete_shape_states)
{
	EXPECT_LIVE(true, complete_table(), objects.items[0].values[DG_P_NAME] = words("other"));
	EXPECT_ONLY_IN_COMPLETE(columns.items[1].identity = DG_IDENTITY_ALWAYS);
	EXPECT_ONLY_IN_COMPLETE(columns.items[1].generated = "1");
	EXPECT_ONLY_IN_COMPLETE(columns.items[1].domain_default = "1");
	EXPECT_ONLY_IN_COMPLETE(columns.items[1].domain_checks = words("true"));
	EXPECT_ONLY_IN_COMPLETE(columns.items[2].fields.items[0].collation = "c");
	EXPECT_ONLY_IN_COMPLETE(constraints.items[0].options[DG_ON_DELETE] = DG_CASCADE);
	EXPECT_ONLY_IN_COMPLETE(constraints.items[0].on_delete_columns = words("id"));
	EXPECT_ONLY_IN_COMPLETE(row_security = DG_ROW_SECURITY_ENABLED);
	EXPECT_ONLY_IN_COMPLETE(objects.items[0].values[DG_P_USING] = words("true"));
	EXPECT_ONLY_IN_COMPLETE(objects.count--);
	EXPECT_INT(dg_fingerprint_groups(dg_fingerprint(complete_table()).data), DG_POLICIES);
}

TEST(a_shape_that_states_only_some_details_has_no_fingerprint)
{
	DgShape *shape = table();

	shape->columns.items[1].identity = DG_NO_IDENTITY;
	EXPECT_INT((long) dg_fingerprint(shape).length, 0);
}
