/* Notes a backend's uses. Every statement comes here, so the repeated case does almost nothing. */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/sysattr.h"
#include "access/transam.h"
#include "catalog/pg_class.h"
#include "miscadmin.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"

#include "catalog/inheritance.h"
#include "observe/deprecated.h"
#include "observe/use_cache.h"
#include "observe/use_table.h"
#include "server/id_map.h"
#include "store/query.h"

#define MAX_CACHE_BYTES ((Size) 4 * 1024 * 1024)
#define MAX_USERS_OF_RELATION 16

/* A column's rows: its own, and one for each ancestor that has it. count is 0 until it is used. */
typedef struct Handles
{
	DgUseHandle *items;
	int count;
} Handles;

/* One role and application. A pooler passes several through one backend. */
typedef struct User
{
	Oid role;
	const char *application;
	Handles *columns[DG_ACCESS_COUNT]; /* by number, with the relation alone at 0 */
} User;

typedef struct Cached
{
	bool is_stale;
	List *family; /* the relation and its ancestors; NIL if it is not observed */
	uint64 invalidations;
	int column_count;
	bool may_have_deprecations;
	List *users;
} Cached;

static MemoryContext memory;
static DgIdMap *relations;
static bool is_all_stale = true;
static uint64 invalidations;
static const char *application;

/* These can run during any catalog lookup below, so they free nothing. */
static void
on_relation_changed(Datum argument, Oid relation)
{
	Cached *cached = is_all_stale ? NULL : dg_id_map_get(relations, relation);

	invalidations++;
	if (!OidIsValid(relation))
		is_all_stale = true;
	else if (cached != NULL)
		cached->is_stale = true;
}

static void
on_name_changed(Datum argument, int cache, uint32 hash)
{
	is_all_stale = true;
}

void
dg_use_cache_init(void)
{
	CacheRegisterRelcacheCallback(on_relation_changed, (Datum) 0);
	CacheRegisterSyscacheCallback(NAMESPACEOID, on_name_changed, (Datum) 0);
	CacheRegisterSyscacheCallback(AUTHOID, on_name_changed, (Datum) 0);
}

void
dg_use_cache_set_application(const char *name)
{
	application = name;
}

static void
start_afresh(void)
{
	is_all_stale = true;
	if (memory == NULL)
		memory = AllocSetContextCreate(TopMemoryContext, "driftguard uses", ALLOCSET_SMALL_SIZES);
	MemoryContextReset(memory);
	relations = dg_id_map(memory, 16);
	is_all_stale = false;
}

static Cached *
read_relation(Oid oid)
{
	HeapTuple row = SearchSysCache1(RELOID, ObjectIdGetDatum(oid));
	Form_pg_class relation;
	int column_count;
	List *family = NIL;
	bool may_have_deprecations = false;
	ListCell *cell;
	MemoryContext caller;
	Cached *cached;

	if (!HeapTupleIsValid(row))
		return NULL;
	relation = (Form_pg_class) GETSTRUCT(row);
	column_count = relation->relnatts;
	if (relation->relpersistence != RELPERSISTENCE_TEMP && relation->relkind != RELKIND_SEQUENCE &&
		relation->relkind != RELKIND_TOASTVALUE &&
		strcmp(get_namespace_name(relation->relnamespace), DG_SCHEMA) != 0)
		family = dg_with_ancestors(NULL, oid);
	ReleaseSysCache(row);
	foreach(cell, family)
		may_have_deprecations |= dg_may_have_deprecations(lfirst_oid(cell));

	if (is_all_stale || MemoryContextMemAllocated(memory, false) > MAX_CACHE_BYTES)
		start_afresh();
	caller = MemoryContextSwitchTo(memory);
	cached = palloc(sizeof(Cached));
	*cached = (Cached){.family = list_copy(family),
					   .invalidations = invalidations,
					   .column_count = column_count,
					   .may_have_deprecations = may_have_deprecations};
	dg_id_map_put(relations, oid, cached);
	MemoryContextSwitchTo(caller);
	return cached;
}

/* A relation is not told when its ancestor is renamed, so any change at all makes it stale. */
static Cached *
find_relation(Oid oid)
{
	Cached *cached = is_all_stale ? NULL : dg_id_map_get(relations, oid);

	if (cached == NULL || cached->is_stale || list_length(cached->users) > MAX_USERS_OF_RELATION ||
		(list_length(cached->family) > 1 && cached->invalidations != invalidations))
		return read_relation(oid);
	return cached;
}

/* A SECURITY DEFINER function works for its caller, who is the one that a change would hurt. */
static User *
find_user(Cached *cached)
{
	Oid role = GetOuterUserId();
	MemoryContext caller;
	ListCell *cell;
	User *user;

	foreach(cell, cached->users)
	{
		user = lfirst(cell);
		if (user->role == role && strcmp(user->application, application) == 0)
			return user;
	}
	caller = MemoryContextSwitchTo(memory);
	user = palloc(sizeof(User));
	*user = (User){.role = role, .application = pstrdup(application)};
	cached->users = lappend(cached->users, user);
	MemoryContextSwitchTo(caller);
	return user;
}

/* Renaming a parent's column renames its children's, so a child's use is the parent's too. */
static void
add_rows(const Cached *cached, DgUse use, Handles *handles)
{
	ListCell *cell;

	use.database = MyDatabaseId;
	use.application = application;
	use.role = GetUserNameFromId(GetOuterUserId(), true);
	use.column = use.column_number == 0
					 ? ""
					 : get_attname(linitial_oid(cached->family), use.column_number, true);
	if (use.role == NULL || use.column == NULL)
		return;
	if (handles->items == NULL)
		handles->items =
			MemoryContextAlloc(memory, list_length(cached->family) * sizeof(DgUseHandle));
	handles->count = 0;
	foreach(cell, cached->family)
	{
		use.relation_id = lfirst_oid(cell);
		use.relation = dg_relation_name_of(use.relation_id);
		if (use.column[0] != '\0')
			use.column_number = get_attnum(use.relation_id, use.column);
		if (use.relation.name == NULL || (use.column[0] != '\0' && use.column_number == 0))
			continue;
		handles->items[handles->count] = dg_use_add(&use);
		handles->count++;
		if (cached->may_have_deprecations)
			dg_warn_if_deprecated(&use);
	}
}

static inline void
note_column(const Cached *cached, Handles *columns, DgAccess access, int number, TimestampTz now)
{
	Handles *handles = &columns[number];
	bool is_noted = handles->count > 0;

	for (int i = 0; i < handles->count; i++)
		is_noted &= dg_use_repeat(handles->items[i], now);
	if (!is_noted)
		add_rows(
			cached,
			(DgUse){.access = access, .column_number = number, .first_at = now, .last_at = now},
			handles);
}

void
dg_note_use(Oid relation, DgAccess access, const Bitmapset *columns)
{
	Cached *cached = relation >= FirstNormalObjectId ? find_relation(relation) : NULL;
	const int whole_row = InvalidAttrNumber - FirstLowInvalidHeapAttributeNumber;
	int member;
	TimestampTz now;
	User *user;

	if (cached == NULL || cached->family == NIL)
		return;
	now = GetCurrentTimestamp();
	user = find_user(cached);
	if (user->columns[access] == NULL)
		user->columns[access] =
			MemoryContextAllocZero(memory, (cached->column_count + 1) * sizeof(Handles));

	/* System columns come before the whole row, and do not count. */
	member = bms_next_member(columns, whole_row - 1);
	if (member < 0 || cached->column_count == 0)
		note_column(cached, user->columns[access], access, 0, now);
	else if (member == whole_row)
		for (int number = 1; number <= cached->column_count; number++)
			note_column(cached, user->columns[access], access, number, now);
	else
		for (; member >= 0 && member - whole_row <= cached->column_count;
			 member = bms_next_member(columns, member))
			note_column(cached, user->columns[access], access, member - whole_row, now);
}
