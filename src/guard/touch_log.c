/* Notes objects as DDL changes them, through the object access hook. */
#include "postgres.h"

#include "catalog/objectaccess.h"
#include "catalog/pg_attrdef.h"
#include "catalog/pg_class.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_publication.h"
#include "catalog/pg_publication_namespace.h"
#include "catalog/pg_rewrite.h"
#include "catalog/pg_type.h"
#include "utils/hsearch.h"
#include "utils/inval.h"
#include "utils/memutils.h"

#include "catalog/temporary.h"
#include "guard/commands.h"
#include "guard/touch_log.h"

/* The objects that a transaction or a dry run has changed. */
typedef struct DgTouchLog
{
	HTAB *objects;
	bool is_dry_run;
	bool notes_invalidations;
} DgTouchLog;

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
		.keysize = offsetof(DgTouch, is_followed), .entrysize = sizeof(DgTouch), .hcxt = memory};

	return hash_create("driftguard touched objects", 16, &options,
					   HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
}

DgTouch *
dg_touch_log_entry(Oid class_id, Oid object_id, int32 column)
{
	static MemoryContextCallback on_end = {.func = forget_objects};
	DgTouch key = {.class_id = class_id, .object_id = object_id, .column = column};
	DgTouch *entry;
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

bool
dg_is_about_publication(Oid class_id)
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
	return class_id == ConstraintRelationId || sub_id != 0 || dg_is_about_publication(class_id);
}

static void
on_object_access(ObjectAccessType access, Oid class_id, Oid object_id, int sub_id, void *argument)
{
	if (next_hook != NULL)
		next_hook(access, class_id, object_id, sub_id, argument);
	if (access == OAT_POST_CREATE && class_id == ProcedureRelationId &&
		(current_log->is_dry_run || dg_commands_noted()))
		dg_touch_log_entry(class_id, object_id, DG_ONLY_ITSELF)->is_followed = true;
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
	dg_touch_log_entry(class_id, object_id, sub_id)->is_followed |=
		access != OAT_DROP || class_id != TypeRelationId;
}

void
dg_touch_log_init(void)
{
	next_hook = object_access_hook;
	object_access_hook = on_object_access;
}

/* The server lists pending invalidations only at the top level, so a dry run notes each itself. */
static void
on_invalidation(Datum argument, Oid relation)
{
	if (current_log->notes_invalidations && OidIsValid(relation))
		dg_touch_log_entry(RelationRelationId, relation, 0)->is_followed = true;
}

DgTouchLog *
dg_touch_log_begin_dry_run(void)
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
dg_touch_log_end_dry_run(DgTouchLog *outer)
{
	current_log = outer;
}

bool
dg_touch_log_has(Oid class_id, Oid object_id)
{
	DgTouch key = {.class_id = class_id, .object_id = object_id};

	return current_log->objects != NULL &&
		   hash_search(current_log->objects, &key, HASH_FIND, NULL) != NULL;
}

bool
dg_touch_log_is_dry_run(void)
{
	return current_log->is_dry_run;
}

List *
dg_touch_log_finish(void)
{
	List *followed = NIL;
	HASH_SEQ_STATUS scan;
	DgTouch *object;

	current_log->notes_invalidations = false;
	if (current_log->objects == NULL)
		return NIL;
	hash_seq_init(&scan, current_log->objects);
	while ((object = hash_seq_search(&scan)) != NULL)
		if (object->is_followed)
			followed = lappend(followed, object);
	return followed;
}
