/* Has uses follow renames. Old names are noted as objects are altered, and acted on at commit. */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_class.h"
#include "catalog/pg_namespace.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "core/support/map.h"
#include "core/support/text.h"
#include "observe/renames.h"
#include "observe/use_table.h"
#include "server/id_map.h"

/* What a schema or a relation was called before the transaction altered it. */
typedef struct Altered
{
	Oid oid;
	DgRelationName old; /* a schema has no name in it */
	List *old_columns;	/* by number; NULL for one that was not altered */
} Altered;

/* All of it lives in the transaction's memory. */
static struct
{
	DgIdMap *relations_by_oid;
	List *relations;
	List *schemas;
} altered;

static object_access_hook_type next_hook;

static Altered *
new_altered(Oid oid, DgRelationName old)
{
	Altered *object = palloc(sizeof(Altered));

	*object = (Altered){.oid = oid, .old = old};
	return object;
}

static void
note_relation(Oid oid, int column)
{
	Altered *relation;

	if (altered.relations_by_oid == NULL)
		altered.relations_by_oid = dg_id_map(TopTransactionContext, 16);
	relation = dg_id_map_get(altered.relations_by_oid, oid);
	if (relation == NULL)
	{
		relation = new_altered(oid, dg_relation_name_of(oid));
		if (relation->old.name == NULL)
			return;
		dg_id_map_put(altered.relations_by_oid, oid, relation);
		altered.relations = lappend(altered.relations, relation);
	}
	while (list_length(relation->old_columns) < column)
		relation->old_columns = lappend(relation->old_columns, NULL);
	if (column > 0 && list_nth(relation->old_columns, column - 1) == NULL)
		lfirst(list_nth_cell(relation->old_columns, column - 1)) = get_attname(oid, column, true);
}

/* The hook runs before the command counter moves on, so the caches still have the old names. */
static void
on_object_access(ObjectAccessType access, Oid class_id, Oid object_id, int sub_id, void *argument)
{
	MemoryContext caller;

	if (next_hook != NULL)
		next_hook(access, class_id, object_id, sub_id, argument);
	if (access != OAT_POST_ALTER)
		return;
	caller = MemoryContextSwitchTo(TopTransactionContext);
	if (class_id == RelationRelationId)
		note_relation(object_id, sub_id);
	else if (class_id == NamespaceRelationId && get_namespace_name(object_id) != NULL)
		altered.schemas = lappend(
			altered.schemas,
			new_altered(object_id, (DgRelationName){.schema = get_namespace_name(object_id)}));
	MemoryContextSwitchTo(caller);
}

static void
copy_use(DgUse *use, DgRelationName relation, const char *column)
{
	DgUse copy = *use;

	copy.relation = relation;
	copy.column = column;
	(void) dg_use_add(&copy);
	use->was_renamed = true;
	(void) dg_use_add(use);
}

bool
dg_use_name_exists(const DgUse *use)
{
	Oid relation = dg_relation_id_of(use->relation);

	return OidIsValid(relation) &&
		   (use->column[0] == '\0' || get_attnum(relation, use->column) != InvalidAttrNumber);
}

/* NULL if the column was dropped. */
static const char *
column_name(Oid relation, int number)
{
	const char *name = get_attname(relation, (AttrNumber) number, true);

	return name != NULL && get_attnum(relation, name) == number ? name : NULL;
}

void
dg_use_add_from_standby(DgUse use)
{
	DgRelationName relation = dg_relation_name_of(use.relation_id);
	const char *column = use.column[0] ? column_name(use.relation_id, use.column_number) : "";

	if (dg_use_name_exists(&use) || relation.name == NULL || column == NULL)
		(void) dg_use_add(&use);
	else
		copy_use(&use, relation, column);
}

/* The present name of what was called old_name, unless another column has taken that. */
static const char *
followed_column(const Altered *relation, const char *old_name)
{
	ListCell *cell;

	foreach(cell, relation->old_columns)
		if (dg_same(lfirst(cell), old_name) &&
			get_attnum(relation->oid, old_name) == InvalidAttrNumber)
		{
			const char *name = column_name(relation->oid, foreach_current_index(cell) + 1);

			return name ? name : old_name;
		}
	return old_name;
}

static bool
was_renamed(const Altered *relation)
{
	DgRelationName now = dg_relation_name_of(relation->oid);
	Oid holder = dg_relation_id_of(relation->old);
	ListCell *cell;

	if (holder != relation->oid)
		return now.name != NULL && !OidIsValid(holder);
	foreach(cell, relation->old_columns)
		if (lfirst(cell) != NULL && followed_column(relation, lfirst(cell)) != lfirst(cell))
			return true;
	return false;
}

typedef struct Search
{
	DgMap renamed; /* of Altered, by the key below */
	bool is_by_schema;
	List *uses;
} Search;

static const char *
key_of(const Search *search, DgRelationName name)
{
	return search->is_by_schema ? name.schema
								: psprintf("%zu %s%s", strlen(name.name), name.name, name.schema);
}

static void
collect_use(const DgUse *use, void *argument)
{
	Search *search = argument;

	if (dg_map_get(&search->renamed, key_of(search, use->relation)) != NULL)
		search->uses = lappend(search->uses, dg_use_copy(use));
}

static void
follow(List *objects, bool are_schemas)
{
	Search search = {.is_by_schema = are_schemas};
	ListCell *cell;

	foreach(cell, objects)
	{
		const Altered *object = lfirst(cell);

		if (are_schemas ? !OidIsValid(get_namespace_oid(object->old.schema, true))
						: was_renamed(object))
			dg_map_put(&search.renamed, key_of(&search, object->old), object);
	}
	if (search.renamed.used > 0)
		dg_uses_visit(MyDatabaseId, collect_use, &search);
	foreach(cell, search.uses)
	{
		DgUse *use = lfirst(cell);
		const Altered *object = dg_map_get(&search.renamed, key_of(&search, use->relation));
		DgRelationName now = are_schemas
								 ? (DgRelationName){.schema = get_namespace_name(object->oid),
													.name = use->relation.name}
								 : dg_relation_name_of(object->oid);
		const char *column = followed_column(object, use->column);

		if (now.schema != NULL &&
			(column != use->column || strcmp(now.name, use->relation.name) != 0 ||
			 strcmp(now.schema, use->relation.schema) != 0))
			copy_use(use, now, column);
	}
}

/* It runs after the guard, which judges by the old names. If the commit fails, a copy does no harm.
 */
static void
on_transaction_event(XactEvent event, void *argument)
{
	if (altered.relations_by_oid == NULL && altered.schemas == NIL)
		return;
	if (event == XACT_EVENT_PRE_COMMIT || event == XACT_EVENT_PRE_PREPARE)
	{
		CommandCounterIncrement();

		/* A relation that was altered after its schema was noted under the schema's new name. */
		follow(altered.schemas, true);
		follow(altered.relations, false);
	}
	memset(&altered, 0, sizeof(altered));
}

void
dg_renames_init(void)
{
	next_hook = object_access_hook;
	object_access_hook = on_object_access;
	RegisterXactCallback(on_transaction_event, NULL);
}
