/*
 * Which relations the current transaction, or a dry run inside it, may have changed.
 *
 * The relcache invalidations name every relation whose own rows changed, partitions and children
 * included. The object access hook names the columns, types, schemas, functions and the like, and
 * pg_depend leads from those to the relations whose shapes mention them. Naming too many costs
 * only time.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/dependency.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_attrdef.h"
#include "catalog/pg_class.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_extension.h"
#include "catalog/pg_index.h"
#include "catalog/pg_policy.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_publication.h"
#include "catalog/pg_publication_namespace.h"
#include "catalog/pg_rewrite.h"
#include "catalog/pg_trigger.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "storage/sinval.h"
#include "utils/fmgroids.h"
#include "utils/hsearch.h"
#include "utils/inval.h"
#include "utils/memutils.h"

#include "catalog/function.h"
#include "catalog/inheritance.h"
#include "guard/commands.h"
#include "guard/touched.h"
#include "server/scan.h"

/* In place of a column's number: the type of some column has changed inside. */
#define SOME_COLUMN (-1)

/* In the same place: the function was created or replaced, which leaves its dependants alone. */
#define ONLY_ITSELF (-2)

typedef struct Object
{
	Oid class_id;
	Oid object_id;
	int32 column;
	bool is_followed; /* not part of the key */
} Object;

/* The objects that a transaction or a dry run has changed. */
typedef struct DgTouchLog
{
	HTAB *objects;
	bool is_dry_run;
	bool notes_invalidations;
} DgTouchLog;

typedef struct Search
{
	DgCatalog *before;
	DgCatalog *now;
	MemoryContext memory; /* of the lists. Each step of the search runs in a context of its own */
	List *queue;		  /* of Object, in the log */
	List *relations;	  /* of DgTouched */
	List *functions;	  /* of DgRelation */
	List *former_members; /* the OIDs of relations that an extension gave up */
	bool has_all_tables;
} Search;

static object_access_hook_type next_hook;

/* Its table lives in the transaction's memory, and is forgotten with it. */
static DgTouchLog transaction_log;
static DgTouchLog *current_log = &transaction_log;

static void
forget_objects(void *argument)
{
	transaction_log.objects = NULL;
}

static HTAB *
new_table(MemoryContext memory)
{
	HASHCTL options = {
		.keysize = offsetof(Object, is_followed), .entrysize = sizeof(Object), .hcxt = memory};

	return hash_create("driftguard touched objects", 16, &options,
					   HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
}

static Object *
remember(Oid class_id, Oid object_id, int32 column)
{
	static MemoryContextCallback on_end = {.func = forget_objects};
	Object key = {.class_id = class_id, .object_id = object_id, .column = column};
	Object *entry;
	bool found;

	if (current_log->objects == NULL)
	{
		current_log->objects = new_table(TopTransactionContext);
		MemoryContextRegisterResetCallback(TopTransactionContext, &on_end);
	}
	entry = hash_search(current_log->objects, &key, HASH_ENTER, &found);
	if (!found)
		entry->is_followed = false;
	return entry;
}

static bool
is_about_publication(Oid class_id)
{
	return class_id == PublicationRelationId || class_id == PublicationNamespaceRelationId;
}

/*
 * Nothing depends on an object that is new, but some join or carry an older one. OR REPLACE counts
 * as creating, and can make a function or a view depend on a temporary object.
 */
static bool
matters_when_created(Oid class_id, int sub_id)
{
	if (class_id == ProcedureRelationId || class_id == RewriteRelationId)
		return dg_session_has_temporary();
	return class_id == ConstraintRelationId || sub_id != 0 || is_about_publication(class_id);
}

static void
on_object_access(ObjectAccessType access, Oid class_id, Oid object_id, int sub_id, void *argument)
{
	if (next_hook != NULL)
		next_hook(access, class_id, object_id, sub_id, argument);
	if (access == OAT_POST_CREATE && class_id == ProcedureRelationId &&
		(current_log->is_dry_run || dg_commands_noted()))
		remember(class_id, object_id, ONLY_ITSELF)->is_followed = true;
	if (!(access == OAT_DROP || access == OAT_POST_ALTER ||
		  (access == OAT_POST_CREATE && matters_when_created(class_id, sub_id))) ||
		!(current_log->is_dry_run || dg_commands_noted()))
		return;

	/* The hook knows a default by its column. */
	if (class_id == AttrDefaultRelationId && sub_id != 0)
	{
		class_id = RelationRelationId;
		sub_id = 0;
	}

	/* What depended on a dropped type is dropped too, and comes here by itself. */
	remember(class_id, object_id, sub_id)->is_followed |=
		access != OAT_DROP || class_id != TypeRelationId;
}

void
dg_touched_init(void)
{
	next_hook = object_access_hook;
	object_access_hook = on_object_access;
}

/* The server lists pending invalidations only at the top level, so a dry run notes each itself. */
static void
on_invalidation(Datum argument, Oid relation)
{
	if (current_log->notes_invalidations && OidIsValid(relation))
		remember(RelationRelationId, relation, 0)->is_followed = true;
}

DgTouchLog *
dg_touched_begin_dry_run(void)
{
	static bool is_registered;
	DgTouchLog *outer = current_log;
	DgTouchLog *inner = palloc(sizeof(DgTouchLog));

	if (!is_registered)
		CacheRegisterRelcacheCallback(on_invalidation, 0);
	is_registered = true;
	*inner = (DgTouchLog){new_table(CurrentMemoryContext), true, true};
	current_log = inner;
	return outer;
}

void
dg_touched_end_dry_run(DgTouchLog *outer)
{
	current_log = outer;
}

/* Once the search has ended: did the object, or something that it depends on, change? */
static bool
was_touched(Oid class_id, Oid object_id)
{
	Object key = {.class_id = class_id, .object_id = object_id};

	return current_log->objects != NULL &&
		   hash_search(current_log->objects, &key, HASH_FIND, NULL) != NULL;
}

static void
visit(Search *search, Oid class_id, Oid object_id, int32 column)
{
	Object *object = OidIsValid(object_id) ? remember(class_id, object_id, column) : NULL;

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

/* An array type is internal to its element. A trigger can name a second table. */
static void
visit_dependants(Search *search, const Object *object)
{
	DgScan scan = dg_scan_dependants(search->now->snapshot, object->class_id, object->object_id);
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_depend dependant = (Form_pg_depend) GETSTRUCT(row);

		if (object->column != 0 && dependant->refobjsubid != object->column)
			continue;
		if (dependant->classid == TypeRelationId || dependant->classid == TriggerRelationId ||
			dependant->deptype == DEPENDENCY_NORMAL)
			visit(search, dependant->classid, dependant->objid,
				  dependant->objsubid != 0 ? SOME_COLUMN : 0);
	}
}

/* A copy without the catalog rows that the names point into. NULL if no contract can be on it. */
static DgRelation *
kept_if_lasting(const Search *search, const DgRelation *relation)
{
	DgRelation *copy;

	if (relation == NULL || !(relation->name.is_function || dg_relation_has_shape(relation)))
		return NULL;
	copy = MemoryContextAlloc(search->memory, sizeof(DgRelation));
	*copy = *relation;
	copy->name.schema = MemoryContextStrdup(search->memory, relation->name.schema);
	copy->name.name = MemoryContextStrdup(search->memory, relation->name.name);
	return copy;
}

static void
add_relation(Search *search, DgTouched relation)
{
	DgTouched kept = {.before = kept_if_lasting(search, relation.before),
					  .now = kept_if_lasting(search, relation.now)};
	MemoryContext step = MemoryContextSwitchTo(search->memory);

	if (kept.before != NULL || kept.now != NULL)
		search->relations =
			lappend(search->relations, memcpy(palloc(sizeof(kept)), &kept, sizeof(kept)));
	MemoryContextSwitchTo(step);
}

static void
follow_function(Search *search, const Object *object)
{
	DgCatalog *ends[] = {search->before, search->now};

	for (int i = 0; i < DG_LENGTH(ends); i++)
	{
		const DgRelation *function = dg_catalog_function(ends[i], object->object_id);
		MemoryContext step = MemoryContextSwitchTo(search->memory);

		if (function != NULL && !function->is_temporary)
			search->functions = lappend(search->functions, kept_if_lasting(search, function));
		MemoryContextSwitchTo(step);
	}
	if (object->column != ONLY_ITSELF)
		visit_dependants(search, object);
}

/* Dropping an index invalidates its table, but becoming valid does not. */
static void
follow_index(Search *search, const Object *object)
{
	Form_pg_index index =
		dg_scan_first(dg_scan_by_oid(search->now->snapshot, IndexRelationId, IndexRelidIndexId,
									 Anum_pg_index_indexrelid, object->object_id));

	if (index != NULL)
		visit(search, RelationRelationId, index->indrelid, 0);
}

/* A publication of the parent's schema carries them, wherever they are. */
static void
visit_partitions(Search *search, Oid parent)
{
	List *partitions = dg_with_descendants(search->now->snapshot, parent);
	ListCell *cell;

	foreach(cell, partitions)
		visit(search, RelationRelationId, lfirst_oid(cell), 0);
}

/* Other shapes see only a relation's name and columns. A GRANT, say, changes none of them. */
static void
follow_relation(Search *search, const Object *object)
{
	DgTouched relation = {.now = dg_catalog_relation(search->now, object->object_id)};

	/* No contract depends on a temporary relation. */
	if (relation.now != NULL && relation.now->is_temporary)
		return;
	if (relation.now != NULL && (relation.now->relkind == RELKIND_INDEX ||
								 relation.now->relkind == RELKIND_PARTITIONED_INDEX))
	{
		follow_index(search, object);
		return;
	}
	relation.before = dg_catalog_relation(search->before, object->object_id);
	if (relation.before != NULL && relation.before->is_temporary)
		return;
	add_relation(search, relation);
	if (dg_was_renamed(relation))
	{
		visit(search, TypeRelationId, relation.now->row_type, 0);
		visit_dependants(search, object);
		if (relation.now->relkind == RELKIND_PARTITIONED_TABLE &&
			relation.before->schema_oid != relation.now->schema_oid)
			visit_partitions(search, object->object_id);
	}
}

static Form_pg_attribute
column_row(const DgCatalog *catalog, const Object *object)
{
	ScanKeyData keys[2];

	ScanKeyInit(&keys[0], Anum_pg_attribute_attrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(object->object_id));
	ScanKeyInit(&keys[1], Anum_pg_attribute_attnum, BTEqualStrategyNumber, F_INT2EQ,
				Int16GetDatum(object->column));
	return dg_scan_first(
		dg_scan(catalog->snapshot, AttributeRelationId, AttributeRelidNumIndexId, keys, 2));
}

/* A foreign key shows a column's name. A column of the row's type shows its type too. */
static void
follow_column(Search *search, const Object *object)
{
	Form_pg_attribute before = NULL;
	Form_pg_attribute now = NULL;
	Form_pg_class relation;

	visit(search, RelationRelationId, object->object_id, 0);
	if (object->column != SOME_COLUMN && (before = column_row(search->before, object)) != NULL)
		now = column_row(search->now, object);
	if (now != NULL && strcmp(NameStr(before->attname), NameStr(now->attname)) != 0)
		visit_dependants(search, object);
	else if (now != NULL && before->atttypid == now->atttypid &&
			 before->atttypmod == now->atttypmod && before->attcollation == now->attcollation)
		return;
	relation = dg_scan_object(search->now->snapshot, RelationRelationId, object->object_id);
	if (relation != NULL)
		visit(search, TypeRelationId, relation->reltype, 0);
}

/* What is built on a view vanishes with it, if it has come to depend on a temporary object. */
static void
follow_rule(Search *search, const Object *object)
{
	Form_pg_rewrite rule = row_at_either_end(search, object);

	if (rule == NULL)
		return;
	visit(search, RelationRelationId, rule->ev_class, 0);
	if (dg_session_has_temporary())
		visit_dependants(search,
						 &(Object){.class_id = RelationRelationId, .object_id = rule->ev_class});
}

/* ALTER EXTENSION DROP invalidates nothing, and the hook names only the extension. */
static void
follow_extension(Search *search, const Object *object)
{
	DgScan scan = dg_scan_dependants(search->before->snapshot, object->class_id, object->object_id);
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_depend member = (Form_pg_depend) GETSTRUCT(row);
		MemoryContext step;

		if (member->deptype != DEPENDENCY_EXTENSION || member->classid != RelationRelationId ||
			OidIsValid(getExtensionOfObject(RelationRelationId, member->objid)))
			continue;
		visit(search, RelationRelationId, member->objid, 0);
		step = MemoryContextSwitchTo(search->memory);
		search->former_members = lappend_oid(search->former_members, member->objid);
		MemoryContextSwitchTo(step);
	}
	visit_dependants(search, object);
}

/* A publication can carry tables that nothing links to it, and renaming it invalidates none. */
static void
visit_all_tables(Search *search)
{
	DgScan scan;
	HeapTuple row;

	if (search->has_all_tables)
		return;
	search->has_all_tables = true;
	scan = dg_scan(search->now->snapshot, RelationRelationId, InvalidOid, NULL, 0);
	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_class relation = (Form_pg_class) GETSTRUCT(row);

		if ((relation->relkind == RELKIND_RELATION ||
			 relation->relkind == RELKIND_PARTITIONED_TABLE) &&
			relation->oid >= FirstNormalObjectId)
			visit(search, RelationRelationId, relation->oid, 0);
	}
}

/* A constraint, default, trigger or policy is part of its table's shape, and of no other. */
static void
follow(Search *search, const Object *object)
{
	if (object->class_id == RelationRelationId && object->column != 0)
		follow_column(search, object);
	else if (object->class_id == RelationRelationId)
		follow_relation(search, object);
	else if (object->class_id == ConstraintRelationId)
	{
		Form_pg_constraint constraint = row_at_either_end(search, object);

		if (constraint != NULL && OidIsValid(constraint->conrelid))
			visit(search, RelationRelationId, constraint->conrelid, 0);
		else if (constraint != NULL)
			visit(search, TypeRelationId, constraint->contypid, 0);
	}
	else if (object->class_id == AttrDefaultRelationId)
	{
		Form_pg_attrdef stored = row_at_either_end(search, object);

		if (stored != NULL)
			visit(search, RelationRelationId, stored->adrelid, 0);
	}
	else if (object->class_id == ProcedureRelationId)
		follow_function(search, object);
	else if (object->class_id == TriggerRelationId)
	{
		Form_pg_trigger trigger = row_at_either_end(search, object);

		if (trigger != NULL && !trigger->tgisinternal)
			visit(search, RelationRelationId, trigger->tgrelid, 0);
	}
	else if (object->class_id == PolicyRelationId)
	{
		Form_pg_policy policy = row_at_either_end(search, object);

		if (policy != NULL)
			visit(search, RelationRelationId, policy->polrelid, 0);
	}
	else if (object->class_id == RewriteRelationId)
		follow_rule(search, object);
	else if (object->class_id == ExtensionRelationId)
		follow_extension(search, object);
	else if (is_about_publication(object->class_id))
		visit_all_tables(search);
	else
		visit_dependants(search, object);
}

static void
queue_changed_objects(Search *search)
{
	SharedInvalidationMessage *messages;
	bool init_file_changed;
	int count = 0;

	if (current_log->objects != NULL)
	{
		HASH_SEQ_STATUS scan;
		Object *object;

		hash_seq_init(&scan, current_log->objects);
		while ((object = hash_seq_search(&scan)) != NULL)
			if (object->is_followed)
				search->queue = lappend(search->queue, object);
	}
	if (!current_log->is_dry_run)
		count = xactGetCommittedInvalidationMessages(&messages, &init_file_changed);
	for (int i = 0; i < count; i++)
		if (messages[i].id == SHAREDINVALRELCACHE_ID)
			visit(search, RelationRelationId, messages[i].rc.relId, 0);
	if (count > 0)
		pfree(messages);
}

static int
compare_oids(const ListCell *left, const ListCell *right)
{
	const DgTouched *a = lfirst(left);
	const DgTouched *b = lfirst(right);
	Oid first = (a->now ? a->now : a->before)->oid;
	Oid second = (b->now ? b->now : b->before)->oid;

	return (first > second) - (first < second);
}

static void
mark_former_members(const Search *search)
{
	ListCell *cell;

	foreach(cell, search->relations)
	{
		DgTouched *relation = lfirst(cell);

		relation->has_left_extension =
			relation->now != NULL && list_member_oid(search->former_members, relation->now->oid);
	}
}

DgTransaction
dg_touched_open(CommandId first_command)
{
	Search search = {.memory = CurrentMemoryContext};
	MemoryContext step =
		AllocSetContextCreate(search.memory, "driftguard search", ALLOCSET_DEFAULT_SIZES);

	current_log->notes_invalidations = false;
	search.now = dg_catalog_open();
	search.before = dg_catalog_open_before(search.now, first_command, was_touched);
	queue_changed_objects(&search);

	/* A list grows in the context where it began, and this one has begun if the loop runs. */
	MemoryContextSwitchTo(step);
	for (int i = 0; i < list_length(search.queue); i++)
	{
		CHECK_FOR_INTERRUPTS();
		follow(&search, list_nth(search.queue, i));
		MemoryContextReset(step);
	}
	MemoryContextSwitchTo(search.memory);
	MemoryContextDelete(step);

	mark_former_members(&search);
	list_sort(search.relations, compare_oids);
	return dg_transaction(search.before, search.now, search.relations, search.functions);
}

void
dg_touched_close(DgTransaction *transaction)
{
	dg_catalog_close(transaction->before);
	dg_catalog_close(transaction->now);
}
