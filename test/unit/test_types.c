/* Spellings, families, widening, and what a document's values fit. */
#include "core/shape/types.h"
#include "shapes.h"
#include "unit.h"

typedef struct Case
{
	const char *expected;
	const char *actual;
	DgFit fit;
} Case;

static void
expect_fits(const Case *cases, int count, bool exact, DgOrigin origin)
{
	static const char *const names[] = {"fits", "wider", "differs"};
	DgShape *source = with_rule(shape_of(DG_DECLARED, ""), DG_EXACT_TYPES, exact);

	for (int i = 0; i < count; i++)
	{
		const Case *c = &cases[i];
		DgFit fit = dg_type_fit(source, &(DgColumn){.type = c->expected}, shape_of(origin, ""),
								&(DgColumn){.type = c->actual});

		EXPECT_TEXT(dg_format("%s, %s: %s", c->expected, c->actual, names[fit]),
					dg_format("%s, %s: %s", c->expected, c->actual, names[c->fit]));
	}
}

TEST(spellings_of_one_type_are_equal_even_under_exact)
{
	static const Case cases[] = {
		{"int4", "integer", DG_FITS},
		{"SERIAL", "integer", DG_FITS},
		{"pg_catalog.int8", "bigint", DG_FITS},
		{"float", "double precision", DG_FITS},
		{"float(24)", "real", DG_FITS},
		{"float(25)", "double precision", DG_FITS},
		{"varchar", "text", DG_FITS},
		{"char", "character(1)", DG_FITS},
		{"bpchar(3)", "character(3)", DG_FITS},
		{"decimal( 10 )", "numeric(10,0)", DG_FITS},
		{"timestamptz(3)", "timestamp(3) with time zone", DG_FITS},
		{"TIME (2)  WITHOUT TIME ZONE", "time(2) without time zone", DG_FITS},
		{"timestamptz", "timestamp(6) with time zone", DG_FITS},
		{"timestamp(6)", "timestamp without time zone", DG_FITS},
		{"timestamp(9)", "timestamp(6) without time zone", DG_FITS},
		{"time[]", "time(6) without time zone[]", DG_FITS},
		{"timetz(6)", "time with time zone", DG_FITS},
		{"interval(6)", "interval", DG_FITS},
		{"interval day to second", "interval day to second(6)", DG_FITS},
		{"int[3][3]", "integer[]", DG_FITS},
		{"integer ARRAY", "integer[]", DG_FITS},
		{"_int4", "integer[]", DG_FITS},
		{"_uuid", "uuid[]", DG_FITS},
		{"_int4", "integer", DG_DIFFERS},
		{"_private.mood", "_private.mood", DG_FITS},
		{"INTERVAL DAY TO SECOND (2)", "interval day to second(2)", DG_FITS},
		{"mood", "public.mood", DG_FITS},
		{"other.mood", "public.mood", DG_DIFFERS},
		{"public.\"Mood\"", "public.mood", DG_DIFFERS},
		{"\"char\"", "character(1)", DG_DIFFERS},
		{"numeric", "double precision", DG_DIFFERS},
		{"numeric", "numeric(10,2)", DG_DIFFERS},
		{"json", "jsonb", DG_DIFFERS},
		{"text", "character(3)", DG_DIFFERS},
		{"interval day", "interval", DG_DIFFERS},
	};

	expect_fits(cases, DG_LENGTH(cases), true, DG_RELATION);
}

TEST(only_lossless_steps_widen)
{
	static const Case cases[] = {
		{"smallint", "bigint", DG_WIDER},
		{"bigint", "numeric", DG_WIDER},
		{"integer", "numeric(10,0)", DG_WIDER},
		{"integer", "numeric(10,1)", DG_DIFFERS},
		{"integer", "double precision", DG_DIFFERS},
		{"bigint", "integer", DG_DIFFERS},
		{"real", "double precision", DG_WIDER},
		{"numeric(10,2)", "numeric(12,3)", DG_WIDER},
		{"numeric(10,2)", "numeric(10,3)", DG_DIFFERS},
		{"numeric(10,2)", "numeric", DG_WIDER},
		{"varchar(5)", "character varying(6)", DG_WIDER},
		{"varchar(5)", "text", DG_WIDER},
		{"text", "character varying(5)", DG_DIFFERS},
		{"char(5)", "character(6)", DG_DIFFERS},
		{"timestamp(3)", "timestamp without time zone", DG_WIDER},
		{"timestamp", "timestamp(3) without time zone", DG_DIFFERS},
		{"timestamp", "timestamp with time zone", DG_DIFFERS},
		{"interval day to second(2)", "interval day to second(4)", DG_WIDER},
		{"interval(2)", "interval day to second(4)", DG_DIFFERS},
		{"integer[]", "bigint[]", DG_WIDER},
		{"integer", "bigint[]", DG_DIFFERS},
	};

	expect_fits(cases, DG_LENGTH(cases), true, DG_RELATION);
}

TEST(a_family_compares_only_the_modifier_that_the_contract_spells)
{
	static const Case cases[] = {
		{"DOUBLE", "numeric(10,2)", DG_FITS},
		{"double", "real", DG_DIFFERS},
		{"decimal(10,2)", "double precision", DG_DIFFERS},
		{"char", "character varying(9)", DG_FITS},
		{"varchar(9)", "character(9)", DG_FITS},
		{"varchar(9)", "text", DG_WIDER},
		{"interval", "interval day", DG_FITS},
		{"interval day", "interval year", DG_DIFFERS},
		{"BLOB", "bytea", DG_FITS},
		{"json", "jsonb", DG_FITS},
		{"number", "real", DG_FITS},
		{"number", "text", DG_DIFFERS},
		{"array", "uuid[]", DG_FITS},
		{"array", "jsonb", DG_DIFFERS},
		{"public.vector", "public.vector(3)", DG_FITS},
		{"public.vector(4)", "public.vector(3)", DG_DIFFERS},
		{"null", "uuid", DG_FITS},
		{"variant", "variant", DG_FITS},
	};

	expect_fits(cases, DG_LENGTH(cases), false, DG_RELATION);
}

TEST(a_document_is_weaker_evidence)
{
	static const Case json[] = {
		{"smallint", "integer", DG_FITS},
		{"bigint", "number", DG_DIFFERS},
		{"numeric(9,0)", "number", DG_DIFFERS},
		{"numeric(9,2)", "number", DG_FITS},
		{"timestamptz", "date", DG_FITS},
		{"date", "timestamp", DG_DIFFERS},
		{"varchar(3)", "timestamp", DG_FITS},
		{"text", "integer", DG_DIFFERS},
		{"uuid", "string", DG_FITS},
		{"date", "string", DG_DIFFERS},
		{"jsonb", "mixed", DG_FITS},
		{"string", "mixed", DG_DIFFERS},
		{"integer[]", "array", DG_FITS},
		{"integer[]", "string", DG_DIFFERS},
	};
	static const Case csv[] = {
		{"text", "integer", DG_FITS},
		{"text", "boolean", DG_FITS},
		{"integer[]", "string", DG_FITS},
		{"uuid", "integer", DG_DIFFERS},
	};

	expect_fits(json, DG_LENGTH(json), true, DG_JSON);
	expect_fits(csv, DG_LENGTH(csv), true, DG_CSV);
}

TEST(a_domain_meets_its_base_type_by_family_alone)
{
	DgColumn domain = {.type = "public.email", .base_types = words("public.short varchar(60)")};
	DgColumn remade = {.type = "public.email", .base_types = words("integer")};
	DgColumn text = {.type = "text"};
	DgShape *declared = shape_of(DG_DECLARED, "");
	DgShape *table = shape_of(DG_RELATION, "");

	EXPECT_INT(dg_type_fit(declared, &text, table, &domain), DG_FITS);
	EXPECT_INT(dg_type_fit(declared, &domain, table, &text), DG_DIFFERS);
	EXPECT_INT(dg_type_fit(table, &text, table, &domain), DG_DIFFERS);
	EXPECT_INT(dg_type_fit(table, &domain, table, &remade), DG_DIFFERS);
}

TEST(known_names_have_sql)
{
	EXPECT_TEXT(dg_type_as_sql("STRING(9)[]"), "character varying(9)[]");
	EXPECT_TEXT(dg_type_as_sql("datetime(3)"), "timestamp(3) without time zone");
	EXPECT(dg_type_as_sql("int); DROP TABLE t; --") == NULL);
	EXPECT(dg_type_as_sql("varchar(1) x") == NULL);
	EXPECT(dg_type_as_sql("int[1); DROP TABLE t; --]") == NULL);
}

TEST(a_type_is_more_than_its_name)
{
	DgShape *captured = shape_of(DG_RELATION, "");
	DgColumn mood = {.type = "public.mood", .states_labels = true};
	DgColumn domain = {.type = "public.mood", .base_types = words("text")};
	DgColumn composite = {.type = "public.mood", .states_fields = true};
	const char *texts[2];

	EXPECT(dg_type_fit(captured, &mood, captured, &domain) == DG_DIFFERS);
	EXPECT(dg_type_fit(captured, &composite, captured, &mood) == DG_DIFFERS);
	EXPECT(dg_type_fit(captured, &(DgColumn){.type = "money"}, captured,
					   &(DgColumn){.type = "public.money"}) == DG_DIFFERS);
	dg_type_texts(captured, &mood, captured, &domain, texts);
	EXPECT_TEXT(texts[0], "enum public.mood");
	EXPECT_TEXT(texts[1], "public.mood over text");
}
