/* Reads a "reading" from jsonb, and says what is wrong with a bad one. */
#include "postgres.h"

#include "utils/fmgrprotos.h"
#include "utils/numeric.h"

#include "core/support/map.h"
#include "server/compat.h"
#include "server/json_member.h"
#include "server/reading_json.h"

/* Every value of a file is compared with each null value, and every key with each map. */
#define MAX_LISTED 100
#define MAX_SKIPPED_LINES 1000000

static const char *
read_character(const DgMember *member, bool may_be_empty)
{
	const char *text = dg_member_string(member);

	if (text[0] == '\0' ? !may_be_empty
						: text[1] != '\0' || IS_HIGHBIT_SET(text[0]) || strchr("\r\n", text[0]))
		dg_member_refuse(member, "one ASCII character that is not a line end");
	return text;
}

static DgLineCount
read_line_count(const DgMember *member)
{
	const char *wanted = psprintf("a whole number from 0 to %d", MAX_SKIPPED_LINES);
	const char *digits;
	long lines;

	if (member->value.type != jbvNumeric)
		dg_member_refuse(member, wanted);
	digits = numeric_normalize(member->value.val.numeric);
	lines = strtol(digits, NULL, 10);
	if (digits[strspn(digits, "0123456789")] != '\0' || lines > MAX_SKIPPED_LINES)
		dg_member_refuse(member, wanted);
	return (DgLineCount){true, (int) lines};
}

static DgStrings
read_list(const DgMember *member)
{
	DgStrings list = dg_member_strings(member);

	if (list.count > MAX_LISTED)
		dg_member_refuse(member, psprintf("a list of at most %d", MAX_LISTED));
	return list;
}

static void
read_header(const DgMember *member, DgFileReading *reading)
{
	const char *wanted = "true, false or a list of distinct names";
	DgMap seen = {0};

	if (member->value.type == jbvBool)
	{
		reading->has_header = dg_member_flag(member);
		return;
	}
	(void) dg_member_elements(member, wanted);
	reading->has_header = DG_NO;
	reading->names = dg_member_strings(member);
	if (reading->names.count == 0)
		dg_member_refuse(member, wanted);
	for (int i = 0; i < reading->names.count; i++)
		if (reading->names.items[i][0] == '\0' ||
			dg_map_put(&seen, reading->names.items[i], reading) != NULL)
			dg_member_refuse(member, wanted);
}

static void
read_setting(const DgMember *member, DgFileReading *reading)
{
	if (dg_member_is(member, "format"))
		reading->format = dg_member_string(member);
	else if (dg_member_is(member, "encoding"))
		reading->encoding = dg_member_string(member);
	else if (dg_member_is(member, "delimiter"))
		reading->delimiter = read_character(member, false);
	else if (dg_member_is(member, "quote"))
		reading->quote = read_character(member, true);
	else if (dg_member_is(member, "escape"))
		reading->escape = read_character(member, true);
	else if (dg_member_is(member, "comment"))
		reading->comment = read_character(member, true);
	else if (dg_member_is(member, "header"))
		read_header(member, reading);
	else if (dg_member_is(member, "skip_first"))
		reading->skip_first = read_line_count(member);
	else if (dg_member_is(member, "skip_last"))
		reading->skip_last = read_line_count(member);
	else if (dg_member_is(member, "null_values"))
		reading->null_values = read_list(member);
	else if (dg_member_is(member, "maps"))
		reading->maps = read_list(member);
	else if (dg_member_is(member, "allow_empty"))
		reading->allow_empty = dg_member_flag(member) == DG_YES;
	else if (dg_member_is(member, "keep_values"))
		reading->keep_values = dg_member_flag(member) == DG_YES;
	else
		dg_member_unknown(member);
}

static void
require_distinct_characters(const DgFileReading *reading)
{
	const char *quote = reading->quote ? reading->quote : "\"";

	if (dg_same(reading->delimiter, quote) ||
		(reading->delimiter != NULL && dg_same(reading->delimiter, reading->escape)))
		dg_fail(DG_INVALID, "the \"delimiter\" of a reading must differ from its quote and escape");
	if (quote[0] != '\0' && reading->delimiter == NULL && strchr(",;|\t", quote[0]) != NULL)
		dg_fail(DG_INVALID, "a reading with this \"quote\" must state its \"delimiter\"");
}

const DgFileReading *
dg_reading_from_jsonb(Jsonb *json)
{
	/* The second argument, which PostgreSQL 18 added, keeps the nulls in arrays. */
	Jsonb *stated = DatumGetJsonbP(
		DirectFunctionCall2(jsonb_strip_nulls, JsonbPGetDatum(json), BoolGetDatum(false)));
	JsonbValue root = dg_json_root(stated);
	DgMember member = dg_members_of(&root, "the reading");
	DgFileReading *reading = palloc0(sizeof(DgFileReading));

	while (dg_member_next(&member))
		read_setting(&member, reading);
	require_distinct_characters(reading);
	reading->json = stated;
	return JB_ROOT_COUNT(stated) > 0 ? reading : NULL;
}

const DgFileReading *
dg_reading_merge(const DgFileReading *base, Jsonb *changes)
{
	if (base == NULL || !JB_ROOT_IS_OBJECT(changes))
		return dg_reading_from_jsonb(changes);
	return dg_reading_from_jsonb(DatumGetJsonbP(
		DirectFunctionCall2(jsonb_concat, PointerGetDatum(base->json), JsonbPGetDatum(changes))));
}
