/*
 * The file of uses. It holds numbers in network order and strings that end in a zero byte:
 *
 *   the format, and the time of the server's start
 *   the observer: id, since, is_standby, and a count of standbys, each with its name and time
 *   the time until which uses were lost, and the uses
 *   a CRC-32C of all that
 */
#include "postgres.h"

#include <sys/stat.h>
#include <unistd.h>

#include "access/xlog.h"
#include "common/pg_prng.h"
#include "libpq/pqformat.h"
#include "pgstat.h"
#include "port/pg_crc32c.h"
#include "storage/fd.h"
#include "utils/timestamp.h"

#include "observe/observer.h"
#include "observe/use_file.h"
#include "observe/use_table.h"
#include "server/compat.h"

#define FILE_NAME PGSTAT_STAT_PERMANENT_DIRECTORY "/driftguard.uses"
#define NEW_FILE_NAME FILE_NAME ".new"
#define FORMAT 1

static LWLock *writer_lock;

void
dg_use_file_attach(LWLock *lock)
{
	writer_lock = lock;
}

/*
 * Every start rewrites postmaster.opts, after shared memory is set up. So at that moment its time
 * shows whether the previous run was the one that saved our file, or one without the library. A
 * base backup leaves it out, and then this is 0.
 */
static int64
time_of_server_start(void)
{
	struct stat file;

	if (stat("postmaster.opts", &file) != 0)
		return 0;
	return (int64) file.st_mtim.tv_sec * USECS_PER_SEC + file.st_mtim.tv_nsec / 1000;
}

static pg_crc32c
checksum_of(const char *bytes, int length)
{
	pg_crc32c checksum;

	INIT_CRC32C(checksum);
	COMP_CRC32C(checksum, bytes, length);
	FIN_CRC32C(checksum);
	return checksum;
}

static void
put_name(StringInfo bytes, const char *name)
{
	pq_sendbytes(bytes, name, (int) strlen(name) + 1);
}

static void
put_use(const DgUse *use, void *bytes)
{
	pq_sendint32(bytes, use->database);
	put_name(bytes, use->relation.schema);
	put_name(bytes, use->relation.name);
	put_name(bytes, use->column);
	pq_sendbyte(bytes, use->access);
	put_name(bytes, use->role);
	put_name(bytes, use->application);
	pq_sendint64(bytes, use->first_at);
	pq_sendint64(bytes, use->last_at);
	pq_sendint32(bytes, use->relation_id);
	pq_sendint16(bytes, use->column_number);
	pq_sendbyte(bytes, use->was_renamed);
}

static DgUse
get_use(StringInfo bytes)
{
	DgUse use = {0};

	use.database = pq_getmsgint(bytes, 4);
	use.relation.schema = pq_getmsgrawstring(bytes);
	use.relation.name = pq_getmsgrawstring(bytes);
	use.column = pq_getmsgrawstring(bytes);
	use.access = pq_getmsgbyte(bytes);
	use.role = pq_getmsgrawstring(bytes);
	use.application = pq_getmsgrawstring(bytes);
	use.first_at = pq_getmsgint64(bytes);
	use.last_at = pq_getmsgint64(bytes);
	use.relation_id = pq_getmsgint(bytes, 4);
	use.column_number = (AttrNumber) pq_getmsgint(bytes, 2);
	use.was_renamed = pq_getmsgbyte(bytes);
	return use;
}

static void
put_observer(StringInfo bytes, const DgObserver *observer)
{
	pq_sendint64(bytes, observer->id);
	pq_sendint64(bytes, observer->since);
	pq_sendbyte(bytes, observer->is_standby);
	pq_sendbyte(bytes, observer->standby_count);
	for (int i = 0; i < observer->standby_count; i++)
	{
		put_name(bytes, observer->standbys[i].name);
		pq_sendint64(bytes, observer->standbys[i].last_seen_at);
	}
}

static void
get_observer(StringInfo bytes, DgObserver *observer)
{
	observer->id = pq_getmsgint64(bytes);
	observer->since = pq_getmsgint64(bytes);
	observer->is_standby = pq_getmsgbyte(bytes);
	observer->standby_count = pq_getmsgbyte(bytes);
	for (int i = 0; i < observer->standby_count; i++)
	{
		strlcpy(observer->standbys[i].name, pq_getmsgrawstring(bytes), NAMEDATALEN);
		observer->standbys[i].last_seen_at = pq_getmsgint64(bytes);
	}
}

/* Leaves the cursor after the format, and the length before the checksum. */
static bool
read_file(StringInfo bytes)
{
	FILE *file = AllocateFile(FILE_NAME, PG_BINARY_R);
	char block[BLCKSZ];
	size_t length;
	pg_crc32c stored;

	if (file == NULL)
		return false;
	while ((length = fread(block, 1, sizeof(block), file)) > 0)
		appendBinaryStringInfo(bytes, block, (int) length);
	FreeFile(file);
	if (bytes->len > (int) (2 * sizeof(uint32)))
	{
		bytes->len -= sizeof(stored);
		memcpy(&stored, bytes->data + bytes->len, sizeof(stored));
		if (pg_ntoh32(stored) == checksum_of(bytes->data, bytes->len) &&
			pq_getmsgint(bytes, 4) == FORMAT)
			return true;
	}
	ereport(LOG, errcode(ERRCODE_DATA_CORRUPTED),
			errmsg("ignoring file \"%s\", which is damaged or of a newer format", FILE_NAME));
	return false;
}

void
dg_use_file_load(void)
{
	DgObserver observer = {0};
	int64 previous_start = time_of_server_start();
	bool is_unbroken = false;
	StringInfoData bytes;

	initStringInfo(&bytes);
	if (read_file(&bytes))
	{
		is_unbroken = pq_getmsgint64(&bytes) == previous_start;
		get_observer(&bytes, &observer);
		dg_uses_note_loss(pq_getmsgint64(&bytes));
		while (bytes.cursor < bytes.len)
		{
			DgUse use = get_use(&bytes);

			dg_use_restore(&use);
		}
	}
	pfree(bytes.data);

	if (previous_start == 0 || observer.id == 0)
		observer = (DgObserver){.id = pg_prng_int64(&pg_global_prng_state)};
	if (!is_unbroken)
		observer.since = GetCurrentTimestamp();
	observer.is_standby |=
		access(STANDBY_SIGNAL_FILE, F_OK) == 0 || access(RECOVERY_SIGNAL_FILE, F_OK) == 0;
	dg_observer_set(&observer);
}

static bool
write_file(const StringInfoData *bytes, int error_level)
{
	FILE *file = AllocateFile(NEW_FILE_NAME, PG_BINARY_W);
	bool is_written = file != NULL && fwrite(bytes->data, bytes->len, 1, file) == 1;

	if (file != NULL && FreeFile(file) != 0)
		is_written = false;
	if (!is_written)
		ereport(error_level, errcode_for_file_access(),
				errmsg("could not write file \"%s\": %m", NEW_FILE_NAME));
	return is_written && durable_rename(NEW_FILE_NAME, FILE_NAME, error_level) == 0;
}

void
dg_use_file_save(int error_level)
{
	static pg_crc32c last_written;
	const DgObserver *observer = dg_observer_refresh();
	StringInfoData uses;
	StringInfoData bytes;
	pg_crc32c checksum;

	initStringInfo(&uses);
	initStringInfo(&bytes);
	LWLockAcquire(writer_lock, LW_EXCLUSIVE);

	/* The uses are read first, so that the time of the loss covers every row that they lack. */
	dg_uses_visit(InvalidOid, put_use, &uses);
	pq_sendint32(&bytes, FORMAT);
	pq_sendint64(&bytes, time_of_server_start());
	put_observer(&bytes, observer);
	pq_sendint64(&bytes, dg_uses_lost_until());
	pq_sendbytes(&bytes, uses.data, uses.len);
	checksum = checksum_of(bytes.data, bytes.len);
	pq_sendint32(&bytes, checksum);
	if (checksum != last_written && write_file(&bytes, error_level))
		last_written = checksum;
	LWLockRelease(writer_lock);
}
