/* Finds who needs a relation or a column. */
#include "postgres.h"

#include "access/xlog.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/memutils.h"

#include "catalog/inheritance.h"
#include "core/support/map.h"
#include "core/support/path.h"
#include "observe/lookup.h"
#include "observe/observer.h"
#include "observe/renames.h"
#include "observe/use_table.h"
#include "store/contracts.h"

const char *const dg_access_names[] = {
	[DG_READ] = "read", [DG_INSERT] = "insert", [DG_UPDATE] = "update"};

static const char *const access_verbs[] = {
	[DG_READ] = "read", [DG_INSERT] = "inserted", [DG_UPDATE] = "updated"};

/* A migration can break thousands of contracts, so the table is read once for each catalog. */
static struct
{
	const DgCatalog *catalog;
	DgMap by_relation; /* lists of DgUse */
} known;

static void
collect_use(const DgUse *use, void *argument)
{
	List **uses = argument;

	*uses = lappend(*uses, dg_use_copy(use));
}

static List *
all_uses(void)
{
	List *uses = NIL;

	if (dg_is_observing())
		dg_uses_visit(MyDatabaseId, collect_use, &uses);
	return uses;
}

List *
dg_current_uses(void)
{
	List *current = NIL;
	ListCell *cell;

	if (RecoveryInProgress())
		foreach(cell, all_uses())
			dg_use_add_from_standby(*(DgUse *) lfirst(cell));
	foreach(cell, all_uses())
		if (!((DgUse *) lfirst(cell))->was_renamed || dg_use_name_exists(lfirst(cell)))
			current = lappend(current, lfirst(cell));
	return current;
}

static void
forget_known(void *catalog)
{
	if (known.catalog == catalog)
		known.catalog = NULL;
}

static void
read_known(DgCatalog *catalog)
{
	MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(catalog));
	MemoryContextCallback *on_reset = palloc(sizeof(MemoryContextCallback));
	DgMap by_relation = {0};
	ListCell *cell;

	foreach(cell, all_uses())
	{
		const char *name = dg_relation_text(((DgUse *) lfirst(cell))->relation);

		dg_map_put(&by_relation, name, lappend(dg_map_get(&by_relation, name), lfirst(cell)));
	}
	*on_reset = (MemoryContextCallback){.func = forget_known, .arg = catalog};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, on_reset);
	known.catalog = catalog;
	known.by_relation = by_relation;
	MemoryContextSwitchTo(caller);
}

static int
compare_newest_first(const ListCell *left, const ListCell *right)
{
	const DgUse *a = lfirst(left);
	const DgUse *b = lfirst(right);

	return a->last_at != b->last_at ? (a->last_at < b->last_at ? 1 : -1)
									: (int) a->access - (int) b->access;
}

static List *
latest_of_each_user(List *uses)
{
	DgMap seen = {0};
	List *latest = NIL;
	ListCell *cell;

	list_sort(uses, compare_newest_first);
	foreach(cell, uses)
		if (dg_map_put(&seen, dg_use_text(lfirst(cell)), lfirst(cell)) == NULL)
			latest = lappend(latest, lfirst(cell));
	return latest;
}

static List *
with_ancestors_and_descendants(const DgCatalog *catalog, const DgRelation *relation)
{
	return list_concat(list_delete_first(dg_with_ancestors(catalog->snapshot, relation->oid)),
					   dg_with_descendants(catalog->snapshot, relation->oid));
}

List *
dg_uses_of(DgCatalog *catalog, const DgRelation *relation, DgStrings columns)
{
	List *uses = NIL;
	ListCell *member;
	ListCell *cell;

	if (!dg_is_observing())
		return NIL;
	if (known.catalog != catalog)
		read_known(catalog);
	foreach(member, with_ancestors_and_descendants(catalog, relation))
	{
		const DgRelation *relative = dg_catalog_relation(catalog, lfirst_oid(member));

		foreach(cell, (List *) dg_map_get(&known.by_relation, dg_relation_text(relative->name)))
			if (columns.count == 0 || dg_strings_contain(columns, ((DgUse *) lfirst(cell))->column))
				uses = lappend(uses, lfirst(cell));
	}
	return latest_of_each_user(uses);
}

/* A declared contract may ignore case, or list only paths under the column. */
static bool
lists_column(DgContract *contract, const char *column)
{
	DgColumns columns = dg_contract_shape(contract)->columns;

	for (int i = 0; i < columns.count; i++)
		if (dg_path_within(dg_without_case(columns.items[i].name), dg_without_case(column)))
			return true;
	return false;
}

List *
dg_contracts_needing(DgCatalog *catalog, const DgRelation *relation, const char *column)
{
	List *contracts = NIL;
	ListCell *member;
	ListCell *cell;

	/* An inherited column can go only from the parent too. A child can go alone. */
	foreach(member, column ? with_ancestors_and_descendants(catalog, relation)
						   : dg_with_descendants(catalog->snapshot, relation->oid))
		foreach(cell, dg_contracts_on(NULL, dg_catalog_relation(catalog, lfirst_oid(member))->name))
		{
			DgContract *contract = lfirst(cell);

			if (!contract->retired && (column == NULL || lists_column(contract, column)))
				contracts = lappend(contracts, contract);
		}
	return contracts;
}

const char *
dg_use_text(const DgUse *use)
{
	const char *text = psprintf("%s by %s", access_verbs[use->access], use->role);

	if (strcmp(use->application, DG_OTHER_NAMES) == 0)
		return psprintf("%s %s", text, DG_OTHER_NAMES);
	return use->application[0] ? psprintf("%s (%s)", text, use->application) : text;
}

bool
dg_may_see_uses(const char *org, DgRelationName relation)
{
	Oid oid = dg_relation_id_of(relation);
	bool is_missing = false;

	return (OidIsValid(oid) &&
			pg_class_aclcheck_ext(oid, GetUserId(), ACL_SELECT, &is_missing) == ACLCHECK_OK) ||
		   dg_contracts_on(org, relation) != NIL;
}
