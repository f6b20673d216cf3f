/* Expression keys, columns and renames. Printed forms are as PostgreSQL gives them. */
#include <string.h>

#include "core/shape/expression.h"
#include "unit.h"

static void
expect_pairs(const char *const pairs[][2], int count, bool equal)
{
	for (int i = 0; i < count; i++)
		unit_expect(dg_same(dg_expression_key(pairs[i][0]), dg_expression_key(pairs[i][1])) ==
						equal,
					__FILE__, __LINE__, dg_format("%s  against  %s", pairs[i][0], pairs[i][1]));
}

static const char *
columns_of(const char *expression)
{
	return dg_strings_join(dg_expression_columns(expression), ",");
}

static const char *
repeated(const char *before, const char *middle, const char *after, int times)
{
	DgBuffer buffer = {0};

	for (int i = 0; i < times; i++)
		dg_buffer_add(&buffer, before);
	dg_buffer_add(&buffer, middle);
	for (int i = 0; i < times; i++)
		dg_buffer_add(&buffer, after);
	return buffer.data;
}

TEST(typed_and_printed_expressions_are_equal)
{
	static const char *const pairs[][2] = {
		{"A>0 -- positive", "(\"a\" > (0)::numeric)"},
		{"positive(a)", "public.positive(a)"},
		{"a <> ''", "(a OPERATOR(public.<>) ''::public.citext)"},
		{"nextval('ids')", "nextval('public.ids'::regclass)"},
		{"nextval('public.ids')", "nextval('public.ids'::regclass)"},
		{"a>-1", "(a > '-1'::integer)"},
		{"a != 1e3", "((a)::numeric <> '1000'::numeric)"},
		{"a < .50", "(a < 0.50)"},
		{"a > 0 and b > 0 and c > 0", "((a > 0) AND ((b > 0) AND (c > 0)))"},
		{"a in (1)", "(a = 1)"},
		{"a in (b, 1, 2)", "((a = ANY (ARRAY[1, 2])) OR (a = b))"},
		{"a not in (1, 2)", "(a <> ALL (ARRAY[1, 2]))"},
		{"a between 1 and 5 and b", "(((a >= 1) AND (a <= 5)) AND b)"},
		{"a not between 1 and 5", "((a < 1) OR (a > 5))"},
		{"v not ilike 'x%'", "((v)::text !~~* 'x%'::text)"},
		{"v like 'x!%' escape '!'", "(v ~~ like_escape('x!%'::text, '!'::text))"},
		{"v similar to 'x+'", "(v ~ similar_to_escape('x+'::text))"},
		{"a is not distinct from b", "(NOT (a IS DISTINCT FROM b))"},
		{"trim(v) <> ''", "(TRIM(BOTH FROM v) <> ''::text)"},
		{"position('@' in v) > 1", "(POSITION(('@'::text) IN (v)) > 1)"},
		{"case when a then 'x' end", "CASE WHEN a THEN 'x'::text ELSE NULL::text END"},
		{"cast(v as int) > 0", "((v)::integer > 0)"},
		{"pg_catalog.now() + interval '1 day'", "(CURRENT_TIMESTAMP + '1 day'::interval)"},
		{"now() at time zone 'utc'", "timezone('utc'::text, now())"},
		{"E'it\\'s'", "$q$it's$q$::character varying"},
		{"'0'", "0"},
		{"t + interval '90 Minutes'", "(t + '01:30:00'::interval)"},
		{"t + interval '18 months'", "(t + '1 year 6 mons'::interval)"},
		{"t > '2020-01-01'", "(t > '2020-01-01 00:00:00'::timestamp without time zone)"},
		{"coalesce(n, a, 0)", "COALESCE(n, (a)::numeric, (0)::numeric)"},
		{"array[]::text[]", "ARRAY[]::text[]"},
	};

	expect_pairs(pairs, DG_LENGTH(pairs), true);
}

TEST(restored_and_widened_expressions_are_equal)
{
	static const char *const pairs[][2] = {
		{"((v)::text = ANY ((ARRAY['a'::character varying, 'b'::character varying])::text[]))",
		 "(v = ANY (ARRAY[('a'::character varying)::text, ('b'::character varying)::text]))"},
		{"(length((v)::text) > 0)", "(length(v) > 0)"},
		{"(((a)::numeric * n) > (0)::numeric)", "((a * n) > (0)::numeric)"},
		{"((a % 2) = 0)", "((a % (2)::bigint) = 0)"},
		{"(((a)::numeric / 2.5) > 1.0)", "((a / 2.5) > 1.0)"},
	};

	expect_pairs(pairs, DG_LENGTH(pairs), true);
}

TEST(different_meanings_have_different_keys)
{
	static const char *const pairs[][2] = {
		{"a > 0", "a >= 0"},
		{"a > 1", "a > -1"},
		{"a > 10", "a > 1.0"},
		{"v = 'a'", "v = 'A'"},
		{"v = 'a'", "v = a"},
		{"v = '01'", "v = '1'"},
		{"\"A\" > 0", "A > 0"},
		{"\"null\"", "null"},
		{"'null'", "null"},
		{"\"user\" = 'x'", "user = 'x'"},
		{"(a + b) * c", "a + b * c"},
		{"a - (b - c)", "a - b - c"},
		{"(a or b) and c", "a or b and c"},
		{"not (a and b)", "not a and b"},
		{"a in (1, 2)", "a not in (1, 2)"},
		{"a in (1, 2)", "a in (1, 2, 3)"},
		{"a = any (array[1, 2])", "a = all (array[1, 2])"},
		{"v in ('a'',''b')", "v in ('a', 'b')"},
		{"a between 1 and 2", "a between 2 and 1"},
		{"v like 'a'", "v ilike 'a'"},
		{"a is null", "a is not null"},
		{"n::integer > 0", "n > 0"},
		{"1.5::integer", "1.5"},
		{"v::varchar(2) = 'a'", "v = 'a'"},
		{"v::char = 'a'", "v = 'a'"},
		{"v::numeric > 5", "v > '5'"},
		{"v::numeric > '5'", "v > '5'"},
		{"least(v::numeric, w::numeric)", "least(v, w)"},
		{"interval '24 hours'", "interval '1 day'"},
		{"v = '2020-01-01'::text", "v = '2020-01-01 00:00:00'::text"},
		{"v::numeric > w::numeric", "v > w"},
		{"a::numeric / b > 1", "a / b > 1"},
		{"a::numeric * 2 / 3 > 1", "a * 2 / 3 > 1"},
		{"1::numeric / 2", "1 / 2"},
		{"('now'::text)::date", "('now'::text)::timestamp"},
		{"ltrim(v)", "trim(v)"},
		{"substring(v from 2)", "substring(v for 2)"},
		{"s.f(a)", "f(a)"},
		{"now()", "clock_timestamp()"},
		{"current_timestamp(0)", "current_timestamp"},
		{"x'10'", "b'10'"},
	};

	expect_pairs(pairs, DG_LENGTH(pairs), false);
}

TEST(bad_sql_equals_only_the_same_tokens)
{
	static const char *const same[][2] = {{"a > > (", "A>  >("}, {"", " "}, {"'open", " 'open"}};
	static const char *const different[][2] = {
		{"a > > (", "a > > )"}, {"a > 0)", "a > 0"}, {"'open", "'open'"}, {"a /* b", "a"}};

	expect_pairs(same, DG_LENGTH(same), true);
	expect_pairs(different, DG_LENGTH(different), false);
}

TEST(every_cut_of_an_expression_has_its_own_key)
{
	const char *whole = "(case when t.a[1:2] not between $x$1$x$ and 1e-2 then trim(both E'\\n' "
						"from \"v\") else cast(b as time(3) with time zone[]) end /* c */ in (1))";
	const char *key = dg_expression_key(whole);

	for (size_t length = 0; length < strlen(whole); length++)
		EXPECT(!dg_same(dg_expression_key(dg_copy(whole, length)), key));
}

TEST(deep_and_explosive_expressions_have_small_keys)
{
	const char *expressions[] = {
		repeated("(", "a", ")", 20000),
		repeated("", "a", " + 1", 20000),
		repeated("(", "a", " in (b, c))", 100),
		repeated("(", "a", " between b and c)", 100),
	};

	for (int i = 0; i < DG_LENGTH(expressions); i++)
	{
		EXPECT(strlen(dg_expression_key(expressions[i])) < 10 * strlen(expressions[i]));
		EXPECT_TEXT(dg_expression_columns(expressions[i]).items[0], "a");
	}
}

TEST(columns_are_told_from_other_names)
{
	EXPECT_TEXT(columns_of("Price > 0 and \"Price\" < price"), "price,Price");
	EXPECT_TEXT(columns_of("length(v::character varying) > 0 and v <> 'w'"), "v");
	EXPECT_TEXT(columns_of("extract(year from date) > 0 and time > time '10:00'"), "date,time");
	EXPECT_TEXT(columns_of("(home).city collate \"C\" > s.f(days => t.n)"), "home,n");
	EXPECT_TEXT(columns_of("(doc IS JSON OBJECT) AND f(b::double precision)"), "doc,b");
	EXPECT_INT(dg_expression_columns("current_date").count, 0);
}

TEST(columns_are_renamed_all_at_once)
{
	const char *old_names[] = {"a", "b", "length", "c"};
	const char *new_names[] = {"b", "a", "order", "Say \"c\""};
	DgStrings from = {old_names, DG_LENGTH(old_names)};
	DgStrings to = {new_names, DG_LENGTH(new_names)};

	EXPECT_TEXT(dg_expression_rename("A < \"b\" or v = 'a'", from, to), "b < a or v = 'a'");
	EXPECT_TEXT(dg_expression_rename("length(c) = length", from, to),
				"length(\"Say \"\"c\"\"\") = \"order\"");
	EXPECT_TEXT(dg_expression_rename("not\"a\"", from, to), "not\"b\"");
}
