/*
 * The keys of a shape that are about documents.
 *
 * Nulls, whole numbers, date spellings and namespaces are listed by path beside the columns. Two
 * files with the same names and types thus have equal "columns", however they are spelled.
 */
#include "postgres.h"

#include "core/support/map.h"
#include "server/document_json.h"
#include "server/json_writer.h"
#include "server/reading_json.h"

bool
dg_is_document_key(const DgMember *member)
{
	return dg_member_is(member, "reading") || dg_member_is(member, "layout") ||
		   dg_member_is(member, "nulls") || dg_member_is(member, "whole");
}

/* A path may be listed after its column was taken out by hand. What is said of it is dropped. */
static DgFacts *
facts_at(const DgMap *columns, const char *path)
{
	DgColumn *column = dg_map_get(columns, path);

	return column ? dg_facts_to_change(column) : palloc0(sizeof(DgFacts));
}

static void
read_lists(const DgMember *lists, const DgMap *columns, bool are_dates)
{
	DgMember member = dg_members_of(&lists->value, are_dates ? "\"dates\"" : "\"namespaces\"");

	while (dg_member_next(&member))
	{
		DgFacts *facts = facts_at(columns, dg_json_string(&member.key));

		if (are_dates)
			facts->date_styles = dg_date_styles_named(dg_member_strings(&member));
		else
			facts->namespaces = dg_member_strings(&member);
	}
}

static DgLayout
read_layout(const JsonbValue *object, const DgMap *columns)
{
	DgMember member = dg_members_of(object, "the layout");
	DgLayout layout = {.is_stated = true};

	while (dg_member_next(&member))
	{
		if (dg_member_is(&member, "delimiter"))
			layout.delimiter = dg_member_string(&member);
		else if (dg_member_is(&member, "records"))
			layout.records =
				dg_member_choice(&member, dg_records_names, DG_LENGTH(dg_records_names));
		else if (dg_member_is(&member, "dates") || dg_member_is(&member, "namespaces"))
			read_lists(&member, columns, dg_member_is(&member, "dates"));
		else
			dg_member_unknown(&member);
	}
	return layout;
}

void
dg_read_document_keys(const JsonbValue *object, DgShape *shape)
{
	DgMember member = dg_members_of(object, "the shape");
	DgStrings nulls = {0};
	DgStrings whole = {0};
	DgMap columns = {0};

	for (int i = 0; i < shape->columns.count; i++)
		dg_map_put(&columns, shape->columns.items[i].name, &shape->columns.items[i]);
	while (dg_member_next(&member))
	{
		if (!dg_member_is_stated(&member))
			continue;
		if (dg_member_is(&member, "reading"))
			shape->reading = dg_reading_from_jsonb(JsonbValueToJsonb(&member.value));
		else if (dg_member_is(&member, "layout"))
			shape->layout = read_layout(&member.value, &columns);
		else if (dg_member_is(&member, "nulls"))
			nulls = dg_member_strings(&member);
		else if (dg_member_is(&member, "whole"))
			whole = dg_member_strings(&member);
	}
	for (int i = 0; i < nulls.count; i++)
		facts_at(&columns, nulls.items[i])->has_nulls = true;
	for (int i = 0; i < whole.count; i++)
		facts_at(&columns, whole.items[i])->is_whole = true;
}

static void
put_lists(JsonbParseState **state, DgColumns columns, bool are_dates)
{
	bool has_begun = false;

	for (int i = 0; i < columns.count; i++)
	{
		const DgFacts *facts = dg_facts(&columns.items[i]);
		DgStrings list = are_dates ? dg_date_style_names(facts->date_styles) : facts->namespaces;

		if (list.count > 0 && !has_begun)
			dg_json_begin(state, are_dates ? "dates" : "namespaces", WJB_BEGIN_OBJECT);
		has_begun |= list.count > 0;
		dg_json_put_strings(state, columns.items[i].name, list, false);
	}
	if (has_begun)
		pushJsonbValue(state, WJB_END_OBJECT, NULL);
}

void
dg_put_document_keys(JsonbParseState **state, const DgShape *shape)
{
	DgStrings nulls = {0};
	DgStrings whole = {0};

	if (shape->reading != NULL)
	{
		JsonbValue settings = dg_json_root((Jsonb *) shape->reading->json);

		dg_json_push_string(state, WJB_KEY, "reading");
		pushJsonbValue(state, WJB_VALUE, &settings);
	}
	for (int i = 0; i < shape->columns.count && dg_shape_is_document(shape); i++)
	{
		const DgColumn *column = &shape->columns.items[i];

		if (dg_facts(column)->has_nulls)
			DG_APPEND(nulls, column->name);
		if (dg_facts(column)->is_whole)
			DG_APPEND(whole, column->name);
	}
	dg_json_put_strings(state, "nulls", nulls, false);
	dg_json_put_strings(state, "whole", whole, false);
	if (!shape->layout.is_stated)
		return;
	dg_json_begin(state, "layout", WJB_BEGIN_OBJECT);
	dg_json_put_string(state, "delimiter", shape->layout.delimiter);
	dg_json_put_string(state, "records", dg_records_names[shape->layout.records]);
	put_lists(state, shape->columns, true);
	put_lists(state, shape->columns, false);
	pushJsonbValue(state, WJB_END_OBJECT, NULL);
}
