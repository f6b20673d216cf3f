/*
 * The setting driftguard.accept.
 *
 * An entry is "name", "name(column, ...)" or "schema.*". One that names nothing is no error, since
 * the same migration runs on many databases. The entries are indexed once, so that a long list
 * costs no more for each contract than a short one.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "miscadmin.h"
#include "parser/scansup.h"

#include "core/support/map.h"
#include "judge/accept_setting.h"
#include "server/settings.h"
#include "store/access.h"
#include "store/former_names.h"

typedef struct Entry
{
	const char *name;
	DgRelationName relation; /* the same, read as a relation's name */
	DgStrings columns;		 /* none for the whole contract */
} Entry;

/* Each map leads to a list of Entry. */
struct DgAcceptSetting
{
	MemoryContext memory;
	DgMap by_name;
	DgMap by_quoted_name;
	DgMap by_bare_relation;
	DgMap by_qualified_relation;
	DgMap by_schema;
	DgIdMap *answers; /* a DgAccepted by contract id */
};

static char *
trimmed(const char *start, const char *end)
{
	while (start < end && scanner_isspace(*start))
		start++;
	while (end > start && scanner_isspace(end[-1]))
		end--;
	return pnstrdup(start, end - start);
}

/* The first of the characters that is outside double quotes, or else the end of the text. */
static const char *
find_unquoted(const char *text, const char *characters)
{
	for (bool quoted = false; *text != '\0' && (quoted || !strchr(characters, *text)); text++)
		quoted ^= *text == '"';
	return text;
}

/* Splits at commas outside double quotes and parentheses. */
static DgStrings
split(const char *list)
{
	DgStrings items = {0};

	while (*list != '\0')
	{
		const char *end = find_unquoted(list, ",(");

		while (*end == '(')
		{
			const char *closing = find_unquoted(end + 1, "()");

			end = find_unquoted(*closing == ')' ? closing : end + 1, ",(");
		}
		DG_APPEND(items, trimmed(list, end));
		list = *end ? end + 1 : end;
	}
	return items;
}

/* A column is found as it is written, and also as SQL reads that. */
static DgStrings
columns_in(const char *list)
{
	DgStrings columns = split(list);

	for (int i = 0, count = columns.count; i < count; i++)
	{
		DgRelationName identifier;

		if (dg_relation_name_parse(columns.items[i], &identifier) && identifier.schema == NULL)
			DG_APPEND(columns, identifier.name);
	}
	return columns;
}

static void
add_to(DgMap *map, const char *key, Entry *entry)
{
	dg_map_put(map, key, lappend(dg_map_get(map, key), entry));
}

static void
add_entry(DgAcceptSetting *setting, const char *name, DgStrings columns)
{
	Entry *entry = palloc(sizeof(Entry));

	*entry = (Entry){.name = name, .columns = columns};
	add_to(&setting->by_name, name, entry);
	add_to(&setting->by_quoted_name, dg_quote(name), entry);
	if (!dg_relation_name_parse(name, &entry->relation))
		return;
	if (entry->relation.schema == NULL)
		add_to(&setting->by_bare_relation, entry->relation.name, entry);
	else
		add_to(&setting->by_qualified_relation, dg_relation_text(entry->relation), entry);
}

static void
add_item(DgAcceptSetting *setting, const char *item)
{
	const char *end = item + strlen(item);
	const char *opening = find_unquoted(item, "(");
	DgRelationName relation;

	/* A contract's name may look like any of the other forms. */
	add_entry(setting, item, (DgStrings){0});
	if (*opening == '(' && end[-1] == ')' && dg_contract_named(dg_org_setting, item) == NULL)
	{
		DgStrings columns = columns_in(trimmed(opening + 1, end - 1));

		if (columns.count > 0)
			add_entry(setting, trimmed(item, opening), columns);
	}
	else if (end > item && end[-1] == '*' && dg_relation_name_parse(item, &relation) &&
			 relation.schema != NULL && strcmp(relation.name, "*") == 0 &&
			 dg_contract_named(dg_org_setting, item) == NULL)
		add_to(&setting->by_schema, relation.schema, palloc0(sizeof(Entry)));
}

DgAcceptSetting *
dg_accept_setting_read(void)
{
	DgAcceptSetting *setting;
	DgStrings items = split(dg_accept_setting);

	if (items.count == 0)
		return NULL;
	setting = palloc0(sizeof(DgAcceptSetting));
	setting->memory = CurrentMemoryContext;
	setting->answers = dg_id_map(setting->memory, items.count);
	for (int i = 0; i < items.count; i++)
		add_item(setting, items.items[i]);
	return setting;
}

static bool
is_contract_name(const char *name)
{
	return dg_contract_named(dg_org_setting, name) != NULL;
}

/* A bare name that nothing has any more is still read by search_path, or as one of public. */
static bool
is_in_schema(const char *org, DgRelationName name, const char *schema)
{
	const char *found = dg_contracted_schema(org, name);

	if (found != NULL)
		return strcmp(found, schema) == 0;
	return strcmp(schema, "public") == 0 ||
		   list_member_oid(fetch_search_path(false), get_namespace_oid(schema, true));
}

/* As in a function's argument, a contract's name comes before a relation's. */
static List *
entries_on_relation(const DgAcceptSetting *setting, const char *org, DgRelationName relation)
{
	List *entries =
		list_concat_copy(dg_map_get(&setting->by_bare_relation, relation.name),
						 dg_map_get(&setting->by_qualified_relation, dg_relation_text(relation)));
	ListCell *cell;

	foreach(cell, entries)
	{
		const Entry *entry = lfirst(cell);

		if (entry->relation.is_function != relation.is_function || is_contract_name(entry->name) ||
			!is_in_schema(org, entry->relation, relation.schema))
			entries = foreach_delete_current(entries, cell);
	}
	return entries;
}

/* A migration's way back names the table as its way forward did. */
static List *
entries_on_former_names(const DgAcceptSetting *setting, const DgContract *contract)
{
	DgStrings names = dg_former_names(contract);
	List *entries = NIL;
	DgRelationName name;

	for (int i = 0; i < names.count; i++)
		if (dg_relation_name_parse(names.items[i], &name) &&
			dg_contracts_on(contract->org, name) == NIL)
			entries = list_concat(entries, entries_on_relation(setting, contract->org, name));
	return entries;
}

static List *
entries_for(const DgAcceptSetting *setting, const DgContract *contract)
{
	bool is_in_org = strcmp(contract->org, dg_org_setting) == 0;
	List *entries =
		list_concat_copy(dg_map_get(&setting->by_name, contract->name),
						 dg_map_get(&setting->by_name, psprintf("\"%s\"", contract->name)));
	ListCell *cell;

	if (entries != NIL && !is_in_org && is_contract_name(contract->name))
		entries = NIL;

	/* SET takes the quotes off "User", which the name of that table's contract has. */
	foreach(cell, (List *) dg_map_get(&setting->by_quoted_name, contract->name))
		if (is_in_org && !is_contract_name(((Entry *) lfirst(cell))->name))
			entries = lappend(entries, lfirst(cell));
	entries = list_concat(entries, entries_on_relation(setting, contract->org, contract->relation));
	entries = list_concat(entries, dg_map_get(&setting->by_schema, contract->relation.schema));
	return entries ? entries : entries_on_former_names(setting, contract);
}

DgAccepted
dg_accepted(DgAcceptSetting *setting, const DgContract *contract)
{
	DgAccepted *answer;
	List *entries;
	bool lacks_level;
	MemoryContext caller;
	ListCell *cell;

	if (setting == NULL)
		return (DgAccepted){0};
	if ((answer = dg_id_map_get(setting->answers, contract->id)) != NULL)
		return *answer;

	entries = entries_for(setting, contract);
	lacks_level = entries != NIL && dg_level_in(GetUserId(), contract->org) < DG_EDITOR;
	caller = MemoryContextSwitchTo(setting->memory);
	answer = palloc0(sizeof(DgAccepted));
	answer->lacks_level = lacks_level;
	foreach(cell, lacks_level ? NIL : entries)
	{
		const Entry *entry = lfirst(cell);

		answer->everything |= entry->columns.count == 0;
		for (int i = 0; i < entry->columns.count; i++)
			DG_APPEND(answer->columns, entry->columns.items[i]);
	}
	dg_id_map_put(setting->answers, contract->id, answer);
	MemoryContextSwitchTo(caller);
	return *answer;
}

const char *
dg_accept_entry(const DgContract *contract, DgStrings columns)
{
	const char *name = contract->name;
	DgStrings spelled = {0};

	if (strpbrk(name, ",()") && !strchr(name, '"'))
		name = psprintf("\"%s\"", name);
	for (int i = 0; i < columns.count; i++)
		DG_APPEND(spelled, strpbrk(columns.items[i], ",()\" \t\n") ? dg_quote(columns.items[i])
																   : columns.items[i]);
	return columns.count ? psprintf("%s(%s)", name, dg_strings_join(spelled, ", ")) : name;
}
