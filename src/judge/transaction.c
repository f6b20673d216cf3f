/* Lists a transaction's relations by name, since contracts are bound to names. */
#include "postgres.h"

#include "judge/transaction.h"

/* From this many on, one look at every temporary schema is quicker than a search from each. */
#define MANY_RELATIONS 20

DgRelationName
dg_touched_name(const DgTouched *named)
{
	return (named->now ? named->now : named->before)->name;
}

bool
dg_is_bound_to(const DgContract *contract, const DgTouched *named)
{
	DgRelationName name = dg_touched_name(named);

	return contract != NULL && dg_same(contract->relation.name, name.name) &&
		   dg_same(contract->relation.schema, name.schema) &&
		   contract->relation.is_function == name.is_function;
}

bool
dg_was_renamed(DgTouched relation)
{
	return relation.before != NULL && relation.now != NULL &&
		   (strcmp(relation.before->name.name, relation.now->name.name) != 0 ||
			strcmp(relation.before->name.schema, relation.now->name.schema) != 0);
}

static DgTouched *
entry_for(DgTransaction *transaction, DgMap *entries, const DgRelation *relation)
{
	const char *name = dg_relation_text(relation->name);
	DgTouched *named = dg_map_get(entries, name);

	if (named == NULL)
	{
		named = palloc0(sizeof(DgTouched));
		dg_map_put(entries, name, named);
		transaction->names = lappend(transaction->names, named);
	}
	return named;
}

DgTransaction
dg_transaction(DgCatalog *before, DgCatalog *now, List *relations, List *functions)
{
	DgTransaction transaction = {
		.before = before, .now = now, .relations = relations, .accept = dg_accept_setting_read()};
	DgMap entries = {0};
	ListCell *cell;

	transaction.lacks_temporary =
		list_length(relations) >= MANY_RELATIONS && !dg_catalog_has_temporary(now);
	foreach(cell, relations)
	{
		DgTouched *relation = lfirst(cell);

		/* A relation that kept its name shared it with no other. */
		if (relation->before != NULL && relation->now != NULL && !dg_was_renamed(*relation))
		{
			transaction.names = lappend(transaction.names, relation);
			continue;
		}
		if (relation->before != NULL)
			entry_for(&transaction, &entries, relation->before)->before = relation->before;
		if (relation->now != NULL)
			entry_for(&transaction, &entries, relation->now)->now = relation->now;
	}
	foreach(cell, functions)
		entry_for(&transaction, &entries, lfirst(cell))->now = lfirst(cell);
	return transaction;
}
