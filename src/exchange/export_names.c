/* Names for contracts in formats that have one flat list of tables. */
#include "postgres.h"

#include "exchange/draft.h"
#include "exchange/export_names.h"

DgRelationName
dg_export_relation(const DgDraft *draft)
{
	if (draft->relation.name != NULL)
		return draft->relation;
	return (DgRelationName){.schema = DG_DEFAULT_SCHEMA, .name = draft->name};
}

char *
dg_export_identifier(const char *name)
{
	char *identifier = psprintf("%s%s", isdigit((unsigned char) name[0]) ? "_" : "", name);

	for (char *c = identifier; *c != '\0'; c++)
		if (IS_HIGHBIT_SET(*c) || !isalnum((unsigned char) *c))
			*c = '_';
	return identifier;
}

static char *
distinct_identifier(const char *name, DgMap *taken)
{
	char *stem = dg_export_identifier(name);
	char *identifier = stem;

	for (int number = 2; dg_map_get(taken, identifier) != NULL; number++)
	{
		dg_checkpoint();
		identifier = psprintf("%s_%d", stem, number);
	}
	dg_map_put(taken, identifier, identifier);
	return identifier;
}

List *
dg_export_identifiers(List *drafts, DgMap *by_relation)
{
	List *identifiers = NIL;
	DgMap taken = {0};
	ListCell *cell;

	*by_relation = (DgMap){0};
	foreach(cell, drafts)
	{
		const DgDraft *draft = lfirst(cell);
		DgRelationName relation = dg_export_relation(draft);
		const char *name = relation.name;

		/* One table in each of many schemas is common. */
		if (dg_map_get(&taken, dg_export_identifier(name)) != NULL)
			name = draft->name;
		identifiers = lappend(identifiers, distinct_identifier(name, &taken));
		if (draft->relation.name != NULL)
			dg_map_put(by_relation, dg_relation_text(relation), llast(identifiers));
	}
	return identifiers;
}
