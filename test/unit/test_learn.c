/* Learning a contract from further samples. */
#include "core/compare/diff.h"
#include "core/compare/learn.h"
#include "documents.h"
#include "unit.h"

/* What is learnt must let the sample through, and leave nothing more to learn from it. */
static const char *
learnt_from(const DgShape *contract, const DgShape *sample)
{
	const DgShape *learnt = dg_shape_learn(contract, sample);
	DgChanges changes = dg_diff(learnt, sample, NULL);

	dg_shape_validate(learnt);
	for (int i = 0; i < changes.count; i++)
		EXPECT_TEXT(changes.items[i].violates ? changes.items[i].message : NULL, NULL);
	EXPECT_TEXT(paths_under(dg_shape_learn(learnt, sample), ""), paths_under(learnt, ""));
	return paths_under(learnt, "");
}

static const char *
learn(DgOrigin format, const char *contract, const char *sample)
{
	return learnt_from(shape_of_paths(format, contract), shape_of_paths(format, sample));
}

TEST(learn_makes_unshared_paths_optional)
{
	EXPECT_TEXT(learn(DG_JSON, "a:object a.x:integer b:object b.y:integer",
					  "c:object c.z:date a:object a.w:string a.x:integer"),
				"a:object a.x:integer a.w?:string b?:object b.y:integer c?:object c.z:date");
	EXPECT_TEXT(learn(DG_JSON, "a:integer", "a?:integer"), "a?:integer");
	EXPECT_TEXT(learn(DG_JSON, "", "a:integer"), "a?:integer");
}

TEST(learn_nothing_from_what_is_hidden)
{
	const char *full = "a:object a.x:integer t:array t[]:object t[].y:string";

	EXPECT_TEXT(learn(DG_JSON, full, "a:null t:array"), full);
	EXPECT_TEXT(learn(DG_JSON, "a:null t:array", full), full);
	EXPECT_TEXT(learn(DG_JSON, "a:object", "a:object a.x:integer"), "a:object a.x?:integer");
	EXPECT_TEXT(learn(DG_JSON, "m:json", "m:object m.key:integer"), "m:json");
}

TEST(learn_merges_types)
{
	EXPECT_TEXT(learn(DG_JSON, "a:integer b:date c:number d:timestamp e:integer",
					  "a:number b:timestamp c:integer d:string e:string"),
				"a:number b:timestamp c:number d:string e:mixed");
	EXPECT_TEXT(learn(DG_CSV, "a:integer a.b:date", "a:string a.b:integer"), "a:string a.b:string");
	EXPECT_TEXT(learn(DG_JSON, "a:string", "a:object a.x:integer"), "a:mixed a.x?:integer");
}

TEST(learn_keeps_declared_types_that_fit)
{
	EXPECT_TEXT(
		learnt_from(shape_of_paths(DG_DECLARED, "a:bigint b:uuid c:bigint t:text[]"),
					shape_of_paths(DG_JSON, "a:integer b:string c:number t:array t[]:string")),
		"a:bigint b:uuid c:number t:text[]");
	EXPECT_TEXT(learnt_from(shape_of_paths(DG_DECLARED, "t:integer[]"),
							shape_of_paths(DG_JSON, "t:array t[]:number")),
				"t:array t[]:number");
}

TEST(learn_xml_attributes)
{
	EXPECT_TEXT(learn(DG_XML, "p:number p.@unit:string", "p:number"), "p:number p.@unit?:string");
	EXPECT_TEXT(learn(DG_XML, "p:null p.@a:string", "p:null p.@b:string"),
				"p:null p.@a?:string p.@b?:string");
}

TEST(learn_x12_components)
{
	const char *simple = "A:object A.A01:string";
	const char *composite = "A:object A.A01:string A.A01.A01-1:string A.A01.A01-2:string";
	const char *both = "A:object A.A01:string A.A01.A01-1:string A.A01.A01-2?:string";

	EXPECT_TEXT(learn(DG_X12, simple, composite), both);
	EXPECT_TEXT(learn(DG_X12, composite, simple), both);
}

TEST(learn_keeps_settings)
{
	DgShape *contract = shape_of_paths(DG_JSON, "Order:object Order.id:integer");
	const DgShape *learnt;

	contract->rules.values[DG_IGNORE_CASE] = DG_YES;
	contract->columns.items[1].override = DG_OVERRIDE_BREAKING;
	contract->columns.items[1].description = "ours";
	learnt = dg_shape_learn(
		contract, shape_of_paths(DG_JSON, "order:object order.ID:number order.n:integer"));

	EXPECT_TEXT(paths_under(learnt, ""), "Order:object Order.id:number Order.n?:integer");
	EXPECT_INT(learnt->columns.items[1].override, DG_OVERRIDE_BREAKING);
	EXPECT_TEXT(learnt->columns.items[1].description, "ours");
	EXPECT_TEXT(paths_under(contract, ""), "Order:object Order.id:integer");
}
