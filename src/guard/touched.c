/*
 * Which relations the current transaction, or a dry run inside it, may have changed.
 *
 * The relcache invalidations name every relation whose own rows changed, partitions and children
 * included. The log (touch_log.c) names the columns, types, schemas, functions and the like, and
 * pg_depend leads from those to the relations whose shapes mention them. Naming too many costs
 * only time.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/dependency.h"
#include "catalog/pg_attrdef.h"
#include "catalog/pg_class.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_extension.h"
#include "catalog/pg_index.h"
#include "catalog/pg_policy.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_rewrite.h"
#include "catalog/pg_trigger.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "storage/sinval.h"
#include "utils/fmgroids.h"
#include "utils/inval.h"
#include "utils/memutils.h"

#include "catalog/function.h"
#include "catalog/inheritance.h"
#include "guard/touch_log.h"
#include "guard/touched.h"
#include "server/scan.h"

typedef struct Search
{
	DgCatalog *before;
	DgCatalog *now;
	MemoryContext memory; /* of the lists. Each step of the search runs in a context of its own */
	List *queue;		  /* of DgTouch, in the log */
	List *relations;	  /* of DgTouched */
	List *functions;	  /* of DgRelation */
	List *former_members; /* the OIDs of relations that an extension gave up */
	bool has_all_tables;
} Search;

static void
visit(Search *search, Oid class_id, Oid object_id, int32 column)
{
	DgTouch *object =
		OidIsValid(object_id) ? dg_touch_log_entry(class_id, object_id, column) : NULL;

	if (object == NULL || object->is_followed)
		return;
	object->is_followed = true;
	search->queue = lappend(search->queue, object);
}

static void *
row_at_either_end(const Search *search, const DgTouch *object)
{
	void *row = dg_scan_object(search->now->snapshot, object->class_id, object->object_id);

	return row ? row
			   : dg_scan_object(search->before->snapshot, object->class_id, object->object_id);
}

/* An array type is internal to its element. A trigger can name a second table. */
static void
visit_dependants(Search *search, const DgTouch *object)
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
				  dependant->objsubid != 0 ? DG_SOME_COLUMN : 0);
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
follow_function(Search *search, const DgTouch *object)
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
	if (object->column != DG_ONLY_ITSELF)
		visit_dependants(search, object);
}

/* Dropping an index invalidates its table, but becoming valid does not. */
static void
follow_index(Search *search, const DgTouch *object)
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
follow_relation(Search *search, const DgTouch *object)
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
column_row(const DgCatalog *catalog, const DgTouch *object)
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
follow_column(Search *search, const DgTouch *object)
{
	Form_pg_attribute before = NULL;
	Form_pg_attribute now = NULL;
	Form_pg_class relation;

	visit(search, RelationRelationId, object->object_id, 0);
	if (object->column != DG_SOME_COLUMN && (before = column_row(search->before, object)) != NULL)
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
follow_rule(Search *search, const DgTouch *object)
{
	Form_pg_rewrite rule = row_at_either_end(search, object);

	if (rule == NULL)
		return;
	visit(search, RelationRelationId, rule->ev_class, 0);
	if (dg_session_has_temporary())
		visit_dependants(search,
						 &(DgTouch){.class_id = RelationRelationId, .object_id = rule->ev_class});
}

/* ALTER EXTENSION DROP invalidates nothing, and the hook names only the extension. */
static void
follow_extension(Search *search, const DgTouch *object)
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
follow(Search *search, const DgTouch *object)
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
	else if (dg_is_about_publication(object->class_id))
		visit_all_tables(search);
	else
		visit_dependants(search, object);
}

static void
queue_invalidated_relations(Search *search)
{
	SharedInvalidationMessage *messages;
	bool init_file_changed;
	int count = xactGetCommittedInvalidationMessages(&messages, &init_file_changed);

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

	search.queue = dg_touch_log_finish();
	search.now = dg_catalog_open();
	search.before = dg_catalog_open_before(search.now, first_command, dg_touch_log_has);
	if (!dg_touch_log_is_dry_run())
		queue_invalidated_relations(&search);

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
