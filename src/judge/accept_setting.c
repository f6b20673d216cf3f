/* The setting driftguard.accept. An entry that names nothing is no error: migrations travel. */
#include "postgres.h"

#include "miscadmin.h"
#include "parser/scansup.h"

#include "judge/accept_setting.h"
#include "server/settings.h"
#include "store/access.h"

/* Split at commas outside double quotes, and trimmed. Case and quotes are part of a name. */
static DgStrings
entries_of(const char *setting)
{
	DgStrings entries = {0};

	while (*setting != '\0')
	{
		const char *end;
		const char *next;
		bool quoted = false;

		while (scanner_isspace(*setting))
			setting++;
		for (end = setting; *end != '\0' && (quoted || *end != ','); end++)
			quoted ^= *end == '"';
		next = *end ? end + 1 : end;
		while (end > setting && scanner_isspace(end[-1]))
			end--;
		DG_APPEND(entries, pnstrdup(setting, end - setting));
		setting = next;
	}
	return entries;
}

/* As in a function's argument, a contract's name comes before a relation's. */
static bool
names(const char *entry, const DgContract *contract)
{
	DgRelationName relation;

	if (strcmp(entry, contract->name) == 0 ||
		strcmp(entry, psprintf("\"%s\"", contract->name)) == 0)
		return strcmp(contract->org, dg_org_setting) == 0 ||
			   dg_contract_named(dg_org_setting, contract->name) == NULL;

	/* SET takes the quotes off "User", which the name of that table's contract has. */
	if (strcmp(dg_quote(entry), contract->name) == 0 && strcmp(contract->org, dg_org_setting) == 0)
		return dg_contract_named(dg_org_setting, entry) == NULL;
	if (!dg_relation_name_parse(entry, &relation) ||
		strcmp(relation.name, contract->relation.name) != 0 ||
		dg_contract_named(dg_org_setting, entry) != NULL)
		return false;
	return dg_same(dg_contracted_schema(contract->org, relation), contract->relation.schema);
}

bool
dg_accept_setting_lists(const DgContract *contract)
{
	DgStrings entries = entries_of(dg_accept_setting);

	for (int i = 0; i < entries.count; i++)
		if (names(entries.items[i], contract))
			return true;
	return false;
}

bool
dg_accept_setting_covers(const DgContract *contract)
{
	return dg_accept_setting_lists(contract) &&
		   dg_level_in(GetUserId(), contract->org) >= DG_EDITOR;
}
