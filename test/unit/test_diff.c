/* Changes, their points under each rule, and the verdicts. */
#include "core/compare/report.h"
#include "core/compare/verdict.h"
#include "core/shape/subset.h"
#include "shapes.h"
#include "unit.h"

static const DgRenames no_renames;

static const char *
verdict_of(const DgShape *source, const DgShape *target)
{
	DgVerdict verdict = dg_verdict(dg_diff(source, target, NULL));

	return dg_format("%d %s %s %s", verdict.score, verdict.result,
					 dg_severity_names[verdict.severity], verdict.violated ? "violated" : "kept");
}

static DgShape *
declared(const char *columns)
{
	return shape_of(DG_DECLARED, columns);
}

static const char *
documents(DgOrigin origin, const char *source, const char *target)
{
	return listed(dg_diff(shape_of(origin, source), shape_of(origin, target), NULL));
}

static DgShape *
keyed(DgShape *shape, DgConstraintKind kind, const char *columns)
{
	shape->states_constraints = true;
	DG_APPEND(shape->constraints, ((DgConstraint){.kind = kind, .columns = words(columns)}));
	return shape;
}

TEST(points_add_up_to_a_band)
{
	EXPECT_TEXT(verdict_of(declared("a:int; b:text"), declared("b:text; a:int")),
				"0 pass none kept");
	EXPECT_TEXT(verdict_of(declared("a"), declared("a; b; c; d")), "15 pass trivial kept");
	EXPECT_TEXT(verdict_of(declared("a; b?"), declared("a")), "20 warning major kept");
	EXPECT_TEXT(verdict_of(declared("a; b; c"), declared("a")), "80 warning major violated");
	EXPECT_TEXT(verdict_of(declared("a:int; b:int; c:int"), declared("a:date; b:date; c:date")),
				"90 breaking major violated");
	EXPECT_TEXT(verdict_of(declared("a; b; c"), declared("")), "100 breaking major violated");
}

TEST(a_rename_costs_its_removal_and_its_addition)
{
	DgShape *target = declared("userId:int");

	EXPECT_TEXT(verdict_of(declared("user_id:int"), target), "45 warning minor violated");
	EXPECT_TEXT(verdict_of(declared("user_id:int?"), target), "25 warning minor kept");
	EXPECT_TEXT(
		verdict_of(with_rule(declared("user_id:int?"), DG_CONSTRAINED_COLUMNS, true), target),
		"25 warning minor violated");
	EXPECT_TEXT(verdict_of(with_rule(declared("user_id:int"), DG_IGNORE_ADDITIONS, true), target),
				"40 warning minor violated");
	EXPECT_TEXT(
		verdict_of(with_rule(declared("user_id:int"), DG_TREAT_RENAMES_AS_BREAKING, false), target),
		"10 pass minor kept");
}

static const char *
with_renames_tolerated(DgOrigin origin, const char *source, const char *target)
{
	return verdict_of(with_rule(shape_of(origin, source), DG_TREAT_RENAMES_AS_BREAKING, false),
					  shape_of(origin, target));
}

TEST(a_doubtful_rename_is_not_tolerated)
{
	EXPECT_TEXT(with_renames_tolerated(DG_RELATION, "id; net_price_usd", "id; net_price_eur"),
				"45 warning minor violated");
	EXPECT_TEXT(with_renames_tolerated(DG_RELATION, "net_price_usd; id", "net_price_eur; id"),
				"10 pass minor kept");
	EXPECT_TEXT(with_renames_tolerated(DG_DECLARED, "net_price_usd?", "net_price_eur"),
				"25 warning minor kept");
	EXPECT_TEXT(with_renames_tolerated(DG_JSON, "buyer:object; buyer.id; buyer.name",
									   "seller:object; seller.id; seller.name"),
				"45 warning minor violated");
}

TEST(a_key_that_looks_like_an_absent_optional_one_does_not_violate)
{
	DgShape *optional =
		shape_of(DG_JSON, "address:object?; address.zip:string; address.city:string");
	DgShape *required =
		shape_of(DG_JSON, "address:object; address.zip:string; address.city:string");
	const char *const lookalikes[] = {"addresses:object; addresses.zip:integer", "zip:string"};

	for (int i = 0; i < DG_LENGTH(lookalikes); i++)
	{
		DgChanges changes = dg_diff(optional, shape_of(DG_JSON, lookalikes[i]), NULL);

		EXPECT_INT(dg_verdict(changes).counts[DG_RENAMED], 1);
		EXPECT(!dg_verdict(changes).violated);
		EXPECT(dg_verdict(dg_diff(required, shape_of(DG_JSON, lookalikes[i]), NULL)).violated);
	}
}

TEST(known_renames_replace_inference)
{
	DgShape *source = shape_of(DG_RELATION, "note:text; x:integer");
	DgShape *target = shape_of(DG_RELATION, "notes:text; y:date");
	DgRenames known = {&(DgRename){"x", "y"}, 1};

	EXPECT_TEXT(listed(dg_diff(source, target, &known)),
				"column_removed note, column_renamed x, type_changed x, column_added notes");
}

TEST(an_exact_name_wins_over_one_in_another_case)
{
	EXPECT_TEXT(listed(dg_diff(with_rule(declared("ID:int; id:text"), DG_IGNORE_CASE, true),
							   declared("id:text; Id:int"), NULL)),
				"none");
}

TEST(case_is_ignored_beyond_ascii)
{
	DgShape *contract = shape_of(DG_DECLARED, "Größe:text; łódź:text; цена:text; ä:text");

	EXPECT_TEXT(
		listed(dg_diff(with_rule(contract, DG_IGNORE_CASE, true),
					   shape_of(DG_DECLARED, "GRÖßE:text; ŁÓDŹ:text; ЦЕНА:text; Å:date"), NULL)),
		"column_removed ä, column_added Å");
}

TEST(a_columns_severity_overrides_its_changes_and_its_keys)
{
	DgShape *source = keyed(declared("a:int!"), DG_UNIQUE, "a");
	DgShape *target = shape_of(DG_RELATION, "a:date");

	EXPECT_TEXT(verdict_of(source, target), "70 warning major violated");
	source->columns.items[0].override = DG_OVERRIDE_WARNING;
	EXPECT_TEXT(verdict_of(source, target), "20 warning minor kept");
	source->columns.items[0].override = DG_OVERRIDE_IGNORE;
	EXPECT_TEXT(verdict_of(source, target), "0 pass none kept");
	source->columns.items[0].override = DG_OVERRIDE_BREAKING;
	EXPECT_TEXT(verdict_of(source, target), "100 breaking major violated");
}

TEST(constraints_are_matched_by_meaning)
{
	DgShape *source = keyed(declared("a; b"), DG_UNIQUE, "a b");
	DgShape *renamed = keyed(shape_of(DG_RELATION, "a; c"), DG_UNIQUE, "a c");
	DgRenames known = {&(DgRename){"b", "c"}, 1};

	EXPECT_TEXT(
		listed(dg_diff(source, keyed(shape_of(DG_RELATION, "a; b"), DG_PRIMARY_KEY, "b a"), NULL)),
		"none");
	EXPECT_TEXT(listed(dg_diff(source, keyed(shape_of(DG_RELATION, "a; b"), DG_UNIQUE, "a"), NULL)),
				"constraint_dropped a, b");
	EXPECT_TEXT(listed(dg_diff(source, shape_of(DG_RELATION, "a"), NULL)), "column_removed b");
	EXPECT_TEXT(listed(dg_diff(source, renamed, &known)), "column_renamed b");
	EXPECT_TEXT(listed(dg_diff(source, shape_of(DG_CSV, "a; b"), NULL)), "none");
}

TEST(a_view_fails_only_a_contract_captured_from_a_table)
{
	DgShape *view = shape_of(DG_RELATION, "a:integer");

	view->kind = DG_VIEW;
	view->states_constraints = false;
	view->columns.items[0].not_null = DG_UNSTATED;
	EXPECT_TEXT(listed(dg_diff(keyed(declared("a:integer!"), DG_PRIMARY_KEY, "a"), view, NULL)),
				"none");
	EXPECT_TEXT(listed(dg_diff(keyed(shape_of(DG_RELATION, "a:integer!"), DG_PRIMARY_KEY, "a"),
							   view, &no_renames)),
				"not_null_dropped a, constraint_dropped a");
}

TEST(a_subtree_is_one_change_at_its_top)
{
	EXPECT_TEXT(documents(DG_JSON, "a:object; a.b:integer", "z:date"),
				"column_removed a, column_added z");
	EXPECT_TEXT(documents(DG_JSON, "a:object; a.b:integer", "a:array; a[]:integer"),
				"type_changed a");
	EXPECT_TEXT(
		documents(DG_JSON, "ship_to:object; ship_to.b:integer", "shipTo:object; shipTo.b:integer"),
		"column_renamed ship_to");
	EXPECT_TEXT(
		documents(DG_JSON, "a:object; a.zip:string; b:object", "a:object; b:object; b.zip:string"),
		"column_renamed a.zip");
}

TEST(what_a_document_hides_is_not_removed)
{
	EXPECT_TEXT(documents(DG_JSON, "a:object; a.b:integer", "a:null"), "none");
	EXPECT_TEXT(documents(DG_JSON, "a:array; a[]:integer", "a:array"), "none");
	EXPECT_TEXT(documents(DG_JSON, "a:object; a.b:integer", "a:object"), "column_removed a.b");
	EXPECT_TEXT(documents(DG_JSON, "a:null", "a:object; a.b:integer"), "column_added a.b");
	EXPECT_TEXT(documents(DG_JSON, "a:json; a.b:integer", "a:object; a.c:date"), "none");
	EXPECT_TEXT(documents(DG_CSV, "a:integer; a.b:integer", "a:null"), "column_removed a.b");
}

TEST(a_declared_path_implies_its_parents)
{
	DgShape *source = declared("customer.name:string; tags:integer[]");

	EXPECT_TEXT(
		listed(dg_diff(source,
					   shape_of(DG_JSON, "customer:object; customer.name:string; tags:array; "
										 "tags[]:string"),
					   NULL)),
		"type_changed tags[]");
	EXPECT_TEXT(listed(dg_diff(source, shape_of(DG_JSON, "tags:array"), NULL)),
				"column_removed customer");
}

TEST(the_report_is_json_with_every_category)
{
	const char *report = dg_report(dg_diff(declared("a\"/:int"), declared(""), NULL));

	EXPECT_TEXT(report,
				"{\"score\":40,\"result\":\"warning\",\"severity\":\"major\",\"violated\":true,"
				"\"added\":[],\"removed\":[{\"code\":\"column_removed\",\"path\":\"a\\\"/\","
				"\"expected\":\"int\",\"actual\":null,\"points\":40,\"severity\":\"major\","
				"\"violates\":true,\"message\":\"column 'a\\\"/' is missing\"}],"
				"\"changed\":[],\"renamed\":[]}");
}

TEST(a_summary_has_the_worst_changes_first)
{
	EXPECT_TEXT(dg_summary(dg_diff(declared("a:int"), declared("w; x; y; z; a:date"), NULL)),
				"type changed: a; column added: w; column added: x; and 2 more");
}

TEST(a_bad_shape_is_named)
{
	EXPECT_FAILURE(dg_shape_validate(declared("a; b; a")), DG_INVALID, "\"a\" is listed twice");
	EXPECT_FAILURE(dg_shape_validate(keyed(declared("a"), DG_UNIQUE, "b")), DG_INVALID,
				   "undeclared column \"b\"");
	EXPECT_FAILURE(dg_shape_validate(keyed(declared("a"), DG_FOREIGN_KEY, "a")), DG_INVALID,
				   "needs \"references\"");
	EXPECT_FAILURE(dg_shape_subset(declared("a"), words("b")), DG_INVALID, "no column \"b\"");
}
