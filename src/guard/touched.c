/*
 * Which relations the current transaction may have changed.
 *
 * The relcache invalidations name every relation whose own rows changed, partitions and children
 * included. The object access hook names the types, schemas, functions and the like, and pg_depend
 * leads from those to the relations whose shapes mention them. Naming too many costs only time.
 */
#include "postgres.h"

#include "catalog/dependency.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_attrdef.h"
#include "catalog/pg_class.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_index.h"
#include "catalog/pg_rewrite.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "storage/sinval.h"
#include "utils/hsearch.h"
#include "utils/memutils.h"

#include "guard/commands.h"
#include "guard/touched.h"
#include "server/scan.h"

typedef struct Object
{
	Oid class_id;
	Oid object_id;
	bool is_followed; /* not part of the key */
} Object;

typedef struct Search
{
	DgCatalog *before;
	DgCatalog *now;
	List *queue; /* of Object, in the table below */
	List *relation_ids;
} Search;

static object_access_hook_type next_hook;

/* Of Object. It lives in the transaction's memory, and is forgotten with it. */
static HTAB *objects;

static void
forget_objects(void *argument)
{
	objects = NULL;
}

static Object *
remember(Oid class_id, Oid object_id)
{
	static MemoryContextCallback on_end = {.func = forget_objects};
	Object key = {.class_id = class_id, .object_id = object_id};
	Object *entry;
	bool found;

	if (objects == NULL)
	{
		HASHCTL options = {.keysize = offsetof(Object, is_followed),
						   .entrysize = sizeof(Object),
						   .hcxt = TopTransactionContext};

		objects = hash_create("driftguard touched objects", 16, &options,
							  HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
		MemoryContextRegisterResetCallback(TopTransactionContext, &on_end);
	}
	entry = hash_search(objects, &key, HASH_ENTER, &found);
	if (!found)
		entry->is_followed = false;
	return entry;
}

/* Nothing depends on an object that is new, but a constraint or column joins an older one. */
static void
on_object_access(ObjectAccessType access, Oid class_id, Oid object_id, int sub_id, void *argument)
{
	if (next_hook != NULL)
		next_hook(access, class_id, object_id, sub_id, argument);
	if (!(access == OAT_DROP || access == OAT_POST_ALTER ||
		  (access == OAT_POST_CREATE && (class_id == ConstraintRelationId || sub_id != 0))) ||
		!dg_commands_noted())
		return;

	/* The hook knows a default by its column. */
	if (class_id == AttrDefaultRelationId && sub_id != 0)
		class_id = RelationRelationId;

	/* What depended on a dropped type is dropped too, and comes here by itself. */
	remember(class_id, object_id)->is_followed |= access != OAT_DROP || class_id != TypeRelationId;
}

void
dg_touched_init(void)
{
	next_hook = object_access_hook;
	object_access_hook = on_object_access;
}

bool
dg_was_touched(Oid class_id, Oid object_id)
{
	Object key = {.class_id = class_id, .object_id = object_id};

	return objects != NULL && hash_search(objects, &key, HASH_FIND, NULL) != NULL;
}

static void
visit(Search *search, Oid class_id, Oid object_id)
{
	Object *object = OidIsValid(object_id) ? remember(class_id, object_id) : NULL;

	if (object == NULL || object->is_followed)
		return;
	object->is_followed = true;
	search->queue = lappend(search->queue, object);
}

static void *
row_at_either_end(const Search *search, const Object *object)
{
	void *row = dg_scan_object(search->now->snapshot, object->class_id, object->object_id);

	return row ? row
			   : dg_scan_object(search->before->snapshot, object->class_id, object->object_id);
}

/* An array type is internal to its element. A view's rule has no say in the view's shape. */
static void
visit_dependants(Search *search, const Object *object)
{
	DgScan scan = dg_scan_dependants(search->now->snapshot, object->class_id, object->object_id);
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_depend dependant = (Form_pg_depend) GETSTRUCT(row);

		if (dependant->classid == TypeRelationId ||
			(dependant->deptype == DEPENDENCY_NORMAL && dependant->classid != RewriteRelationId))
			visit(search, dependant->classid, dependant->objid);
	}
}

static void
follow_relation(Search *search, const Object *object)
{
	Form_pg_class relation = row_at_either_end(search, object);
	Form_pg_index index;

	/* No contract depends on a temporary relation. */
	if (relation == NULL || relation->relpersistence == RELPERSISTENCE_TEMP)
		return;
	if (relation->relkind != RELKIND_INDEX && relation->relkind != RELKIND_PARTITIONED_INDEX)
	{
		search->relation_ids = lappend_oid(search->relation_ids, relation->oid);
		visit(search, TypeRelationId, relation->reltype);
		visit_dependants(search, object);
		return;
	}

	/* Dropping an index invalidates its table, but becoming valid does not. */
	index = dg_scan_first(dg_scan_by_oid(search->now->snapshot, IndexRelationId, IndexRelidIndexId,
										 Anum_pg_index_indexrelid, relation->oid));
	if (index != NULL)
		search->relation_ids = lappend_oid(search->relation_ids, index->indrelid);
}

/* A constraint or default is part of its table's shape, and of nothing that uses the table. */
static void
follow(Search *search, const Object *object)
{
	if (object->class_id == RelationRelationId)
		follow_relation(search, object);
	else if (object->class_id == ConstraintRelationId)
	{
		Form_pg_constraint constraint = row_at_either_end(search, object);

		if (constraint != NULL && OidIsValid(constraint->conrelid))
			search->relation_ids = lappend_oid(search->relation_ids, constraint->conrelid);
		else if (constraint != NULL)
			visit(search, TypeRelationId, constraint->contypid);
	}
	else if (object->class_id == AttrDefaultRelationId)
	{
		Form_pg_attrdef stored = row_at_either_end(search, object);

		if (stored != NULL)
			search->relation_ids = lappend_oid(search->relation_ids, stored->adrelid);
	}
	else
		visit_dependants(search, object);
}

static void
queue_changed_objects(Search *search)
{
	SharedInvalidationMessage *messages;
	bool init_file_changed;
	int count = xactGetCommittedInvalidationMessages(&messages, &init_file_changed);

	if (objects != NULL)
	{
		HASH_SEQ_STATUS scan;
		Object *object;

		hash_seq_init(&scan, objects);
		while ((object = hash_seq_search(&scan)) != NULL)
			if (object->is_followed)
				search->queue = lappend(search->queue, object);
	}
	for (int i = 0; i < count; i++)
		if (messages[i].id == SHAREDINVALRELCACHE_ID)
			visit(search, RelationRelationId, messages[i].rc.relId);
}

static DgRelation *
lasting_relation(DgCatalog *catalog, Oid oid)
{
	DgRelation *relation = dg_catalog_relation(catalog, oid);

	return relation && dg_relation_has_shape(relation) && !relation->is_temporary ? relation : NULL;
}

List *
dg_touched_relations(DgCatalog *before, DgCatalog *now)
{
	Search search = {.before = before, .now = now};
	List *relations = NIL;
	ListCell *cell;

	queue_changed_objects(&search);
	for (int i = 0; i < list_length(search.queue); i++)
	{
		CHECK_FOR_INTERRUPTS();
		follow(&search, list_nth(search.queue, i));
	}

	list_sort(search.relation_ids, list_oid_cmp);
	list_deduplicate_oid(search.relation_ids);
	foreach(cell, search.relation_ids)
	{
		DgTouched *touched = palloc(sizeof(DgTouched));

		touched->before = lasting_relation(before, lfirst_oid(cell));
		touched->now = lasting_relation(now, lfirst_oid(cell));
		if (touched->before != NULL || touched->now != NULL)
			relations = lappend(relations, touched);
	}
	return relations;
}
