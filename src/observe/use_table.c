/* The uses of all databases, in shared memory. See the header for the lock. */
#include "postgres.h"

#include "storage/shmem.h"
#include "utils/hsearch.h"

#include "observe/use_table.h"

/* How many applications of one role keep their own row for a column. */
#define NAMED_PLACES 8
#define PLACE_OF_OTHERS NAMED_PLACES

/* One row in this many is removed when the table is full. */
#define REMOVED_SHARE 10

typedef struct Key
{
	Oid database;
	uint16 access;
	uint16 place; /* the application's, among those that share the rest of the key */
	char schema[NAMEDATALEN];
	char relation[NAMEDATALEN];
	char column[NAMEDATALEN];
	char role[NAMEDATALEN];
} Key;

typedef struct Row
{
	Key key;
	char application[NAMEDATALEN];
	DgUseClock clock;
	TimestampTz first_at;
	Oid relation_id;
	AttrNumber column_number;
	bool was_renamed;
} Row;

typedef struct Totals
{
	pg_atomic_uint64 serial;
	TimestampTz lost_until;
} Totals;

int dg_max_uses;

static LWLock *table_lock;
static HTAB *rows;
static Totals *totals;

Size
dg_use_table_size(void)
{
	return add_size(sizeof(Totals), hash_estimate_size(dg_max_uses, sizeof(Row)));
}

void
dg_use_table_attach(LWLock *lock)
{
	HASHCTL options = {.keysize = sizeof(Key), .entrysize = sizeof(Row)};
	bool found;

	table_lock = lock;
	rows = ShmemInitHash("driftguard uses", dg_max_uses, dg_max_uses, &options,
						 HASH_ELEM | HASH_BLOBS);
	totals = ShmemInitStruct("driftguard totals of uses", sizeof(Totals), &found);
	if (!found)
	{
		pg_atomic_init_u64(&totals->serial, 0);
		totals->lost_until = DT_NOBEGIN;
	}
}

static TimestampTz
last_time(Row *row)
{
	return (TimestampTz) pg_atomic_read_u64(&row->clock.last_at);
}

static int
compare_last_times(const void *left, const void *right)
{
	TimestampTz a = *(const TimestampTz *) left;
	TimestampTz b = *(const TimestampTz *) right;

	return (a > b) - (a < b);
}

static void
remove_idlest_rows(void)
{
	TimestampTz *times = palloc(dg_max_uses * sizeof(TimestampTz));
	int count = 0;
	HASH_SEQ_STATUS scan;
	Row *row;

	hash_seq_init(&scan, rows);
	while ((row = hash_seq_search(&scan)) != NULL)
		times[count++] = last_time(row);
	qsort(times, count, sizeof(TimestampTz), compare_last_times);

	hash_seq_init(&scan, rows);
	while ((row = hash_seq_search(&scan)) != NULL)
		if (last_time(row) <= times[count / REMOVED_SHARE])
		{
			(void) pg_atomic_exchange_u64(&row->clock.serial, 0);
			totals->lost_until = Max(totals->lost_until, last_time(row));
			(void) hash_search(rows, &row->key, HASH_REMOVE, NULL);
		}
	pfree(times);
}

/*
 * The application's row, or NULL with the key set to the place for it. Once the table is half
 * full only one new application keeps its name, so that names alone do not fill it.
 */
static Row *
find_row(Key *key, const char *application, bool is_new)
{
	int usable = is_new && hash_get_num_entries(rows) >= dg_max_uses / 2 ? 1 : NAMED_PLACES;
	int free_place = PLACE_OF_OTHERS;

	for (int place = 0; place < NAMED_PLACES && strcmp(application, DG_OTHER_NAMES) != 0; place++)
	{
		Row *row;

		key->place = place;
		row = hash_search(rows, key, HASH_FIND, NULL);
		if (row != NULL && strncmp(row->application, application, NAMEDATALEN - 1) == 0)
			return row;
		if (row == NULL && place < usable)
			free_place = Min(free_place, place);
	}
	key->place = free_place;
	return hash_search(rows, key, HASH_FIND, NULL);
}

static Row *
new_row(const Key *key, const DgUse *use)
{
	Row *row;

	while (hash_get_num_entries(rows) >= dg_max_uses)
		remove_idlest_rows();
	row = hash_search(rows, key, HASH_ENTER, NULL);
	strlcpy(row->application, key->place == PLACE_OF_OTHERS ? DG_OTHER_NAMES : use->application,
			NAMEDATALEN);
	row->first_at = use->first_at;
	pg_atomic_init_u64(&row->clock.last_at, (uint64) use->last_at);
	pg_atomic_init_u64(&row->clock.serial, pg_atomic_add_fetch_u64(&totals->serial, 1));
	return row;
}

static bool
holds_already(const Row *row, const DgUse *use)
{
	return row != NULL && row->first_at <= use->first_at && row->relation_id == use->relation_id &&
		   row->column_number == use->column_number && row->was_renamed == use->was_renamed;
}

static DgUseHandle
put_use(const DgUse *use, bool is_new)
{
	Key key = {.database = use->database, .access = use->access};
	DgUseHandle handle;
	Row *row;

	strlcpy(key.schema, use->relation.schema, NAMEDATALEN);
	strlcpy(key.relation, use->relation.name, NAMEDATALEN);
	strlcpy(key.column, use->column, NAMEDATALEN);
	strlcpy(key.role, use->role, NAMEDATALEN);

	/* Every new connection comes here for rows that exist, and must not wait for the others. */
	LWLockAcquire(table_lock, LW_SHARED);
	row = find_row(&key, use->application, is_new);
	if (!holds_already(row, use))
	{
		LWLockRelease(table_lock);
		LWLockAcquire(table_lock, LW_EXCLUSIVE);
		row = find_row(&key, use->application, is_new);
		if (row == NULL)
			row = new_row(&key, use);
		row->first_at = Min(row->first_at, use->first_at);
		row->relation_id = use->relation_id;
		row->column_number = use->column_number;
		row->was_renamed = use->was_renamed;
	}
	handle = (DgUseHandle){&row->clock, pg_atomic_read_u64(&row->clock.serial)};
	(void) dg_use_repeat(handle, use->last_at);
	LWLockRelease(table_lock);
	return handle;
}

DgUseHandle
dg_use_add(const DgUse *use)
{
	return put_use(use, true);
}

void
dg_use_restore(const DgUse *use)
{
	(void) put_use(use, false);
}

void
dg_uses_visit(Oid database, void (*visit)(const DgUse *use, void *argument), void *argument)
{
	HASH_SEQ_STATUS scan;
	Row *row;

	LWLockAcquire(table_lock, LW_SHARED);
	hash_seq_init(&scan, rows);
	while ((row = hash_seq_search(&scan)) != NULL)
		if (!OidIsValid(database) || row->key.database == database)
			visit(&(DgUse){.database = row->key.database,
						   .relation = {.schema = row->key.schema, .name = row->key.relation},
						   .column = row->key.column,
						   .access = row->key.access,
						   .role = row->key.role,
						   .application = row->application,
						   .first_at = row->first_at,
						   .last_at = last_time(row),
						   .relation_id = row->relation_id,
						   .column_number = row->column_number,
						   .was_renamed = row->was_renamed},
				  argument);
	LWLockRelease(table_lock);
}

DgUse *
dg_use_copy(const DgUse *use)
{
	DgUse *copy = palloc(sizeof(DgUse));

	*copy = *use;
	copy->relation = (DgRelationName){.schema = pstrdup(use->relation.schema),
									  .name = pstrdup(use->relation.name)};
	copy->column = pstrdup(use->column);
	copy->role = pstrdup(use->role);
	copy->application = pstrdup(use->application);
	return copy;
}

uint64
dg_use_table_serial(void)
{
	return pg_atomic_read_u64(&totals->serial);
}

TimestampTz
dg_uses_lost_until(void)
{
	TimestampTz until;

	LWLockAcquire(table_lock, LW_SHARED);
	until = totals->lost_until;
	LWLockRelease(table_lock);
	return until;
}

void
dg_uses_note_loss(TimestampTz until)
{
	LWLockAcquire(table_lock, LW_EXCLUSIVE);
	totals->lost_until = Max(totals->lost_until, until);
	LWLockRelease(table_lock);
}
