/* Scalar types from text, their merging, and formats from first bytes. */
#include <string.h>

#include "document/scalar.h"
#include "document/sniff.h"
#include "unit.h"

static DgSpan
span_of(const char *text, size_t length)
{
	const char *start = memcpy(dg_alloc(length), text, length);

	return (DgSpan){start, start + length};
}

/* values are separated by bars. */
static void
expect_all(DgSpelling spelling, const char *type, const char *values)
{
	char *rest = dg_copy(values, strlen(values));

	for (const char *value; (value = strsep(&rest, "|")) != NULL;)
	{
		DgInferred inferred = dg_infer_scalar(span_of(value, strlen(value)), spelling);

		EXPECT_TEXT(dg_format("%s is %s", value, dg_inferred_names[inferred]),
					dg_format("%s is %s", value, type));
	}
}

TEST(scalar_plain_spellings)
{
	expect_all(DG_SPELLING_PLAIN, "null", "| |\t\xC2\xA0");
	expect_all(DG_SPELLING_PLAIN, "integer", "0|-7|+7| 12 |123456789012345678901234567890");
	expect_all(DG_SPELLING_PLAIN, "number", "0.5|-.5|1e5|2.50E-3");
	expect_all(DG_SPELLING_PLAIN, "boolean", "true|FALSE");
	expect_all(DG_SPELLING_PLAIN, "date", "2026-01-31|2024-02-29|2026-01-31Z|2026-01-31+01:00");
	expect_all(DG_SPELLING_PLAIN, "timestamp",
			   "2026-01-31T10:00|2026-01-31 10:00:00.123+01|2026-01-31T23:59:60-0530");
	expect_all(DG_SPELLING_PLAIN, "string",
			   "007|00.5|-|.|1e|e5|1.2.3|2,50|t|yes|2026-02-29|2026-13-01|2026-01-31T25:00|"
			   "2026-01-31T|2026-01-311|31/01/2026");
}

TEST(scalar_spreadsheet_spellings)
{
	expect_all(DG_SPELLING_TABULAR, "integer", "1,234|1'234'567|(5)|5-");
	expect_all(DG_SPELLING_TABULAR, "number",
			   "1,234.50|1 234.5|(0.5)|\xE2\x88\x92"
			   "1.5");
	expect_all(DG_SPELLING_TABULAR, "boolean", "t|f");
	expect_all(DG_SPELLING_TABULAR, "date",
			   "31/01/2026|1/31/26|2026/1/31|31.01.26|31-Jan-26|31 January 2026|Jan 31, 2026");
	expect_all(DG_SPELLING_TABULAR, "timestamp", "1/31/2026 1:05 PM|31.01.2026 13:05:00");
	expect_all(DG_SPELLING_TABULAR, "string",
			   "2,50|1,23,4|F|192.168.100.200|1.2.26|31/31/2026|555-12-3456|1 2 2026|May|()|)");
	expect_all(DG_SPELLING_DECIMAL_COMMA, "number", "2,50|2.50|-1.234,5|1 234,5|1,234.50");
	expect_all(DG_SPELLING_DECIMAL_COMMA, "string", "1,2,3|02,50|,|192.168.100.200");
	expect_all(DG_SPELLING_DECIMAL_COMMA, "integer", "1.234.567");
}

TEST(scalar_special_values_of_copy)
{
	expect_all(DG_SPELLING_TABULAR, "null", "\\N");
	expect_all(DG_SPELLING_TABULAR, "number", "NaN|Infinity|-Infinity");
	expect_all(DG_SPELLING_TABULAR, "date", "infinity|-infinity");
	expect_all(DG_SPELLING_TABULAR, "string", "Nan|NULL");
}

TEST(scalar_merging_is_independent_of_order)
{
	for (DgOrigin format = DG_JSON; format <= DG_XML; format++)
		for (DgInferred a = 0; a <= DG_INFERRED_MIXED; a++)
			for (DgInferred b = 0; b <= DG_INFERRED_MIXED; b++)
				for (DgInferred c = 0; c <= DG_INFERRED_MIXED; c++)
					EXPECT_INT(dg_inferred_merge(dg_inferred_merge(a, b, format), c, format),
							   dg_inferred_merge(dg_inferred_merge(c, a, format), b, format));
}

TEST(scalar_only_json_tells_numbers_from_strings)
{
	EXPECT_INT(dg_inferred_merge(DG_INFERRED_INTEGER, DG_INFERRED_DATE, DG_JSON),
			   DG_INFERRED_MIXED);
	EXPECT_INT(dg_inferred_merge(DG_INFERRED_INTEGER, DG_INFERRED_DATE, DG_CSV),
			   DG_INFERRED_STRING);
}

static const char *
sniffed(const char *text)
{
	DgOrigin format;

	return dg_sniff_format(span_of(text, strlen(text)), &format) ? dg_origin_names[format] : "none";
}

TEST(sniff_formats)
{
	static const char *const examples[][2] = {
		{"\n {}", "json"},			{"[", "json"},
		{"[1]\n[2]", "json"},		{"[true]", "json"},
		{"[\"a=b\"]", "json"},		{"<a/>", "xml"},
		{"ISA*00*", "x12"},			{"ISA|00|", "x12"},
		{"ISA,name\n1,a", "csv"},	{"sep=;\na;b\n", "csv"},
		{"Title\n\na\tb\n", "csv"}, {"[main]\n", "kv"},
		{"[2026]\na=1", "kv"},		{"# a, b\nA = 1,2\n", "kv"},
		{"Hello, world", "none"},	{"PK\3\4,\n", "none"},
		{"# only a note", "none"},
	};

	for (int i = 0; i < DG_LENGTH(examples); i++)
		EXPECT_TEXT(dg_format("%s: %s", examples[i][0], sniffed(examples[i][0])),
					dg_format("%s: %s", examples[i][0], examples[i][1]));
}
