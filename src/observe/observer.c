/* This server as an observer. One lock covers its state in shared memory. */
#include "postgres.h"

#include "access/xlog.h"
#include "replication/walsender.h"
#include "replication/walsender_private.h"
#include "storage/shmem.h"
#include "utils/backend_status.h"
#include "utils/timestamp.h"

#include "observe/observer.h"
#include "observe/use.h"
#include "server/compat.h"

static LWLock *state_lock;
static DgObserver *observer;

bool
dg_is_observing(void)
{
	return observer != NULL;
}

void
dg_require_observing(void)
{
	if (!dg_is_observing())
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("this server does not observe uses"),
				errhint("Add driftguard to shared_preload_libraries, and restart it."));
}

void
dg_observer_attach(LWLock *lock)
{
	bool found;

	state_lock = lock;
	observer = ShmemInitStruct("driftguard observer", sizeof(DgObserver), &found);
}

void
dg_observer_set(const DgObserver *state)
{
	LWLockAcquire(state_lock, LW_EXCLUSIVE);
	*observer = *state;
	LWLockRelease(state_lock);
}

/* pg_basebackup and pg_receivewal stream too, but never say that they have replayed anything. */
static List *
pids_of_replaying_senders(void)
{
	List *pids = NIL;

	for (int i = 0; i < max_wal_senders; i++)
	{
		WalSnd *sender = &WalSndCtl->walsnds[i];
		pid_t pid;

		SpinLockAcquire(&sender->mutex);
		pid = XLogRecPtrIsInvalid(sender->apply) ? 0 : sender->pid;
		SpinLockRelease(&sender->mutex);
		if (pid != 0)
			pids = lappend_int(pids, pid);
	}
	return pids;
}

/* A sender that is connected to a database feeds a logical subscriber. */
static List *
names_of_streaming_standbys(void)
{
	List *pids = pids_of_replaying_senders();
	List *names = NIL;

	if (pids == NIL)
		return NIL;
	pgstat_clear_backend_activity_snapshot();
	for (int i = 1; i <= pgstat_fetch_stat_numbackends(); i++)
	{
		const PgBackendStatus *status = &dg_backend_at(i)->backendStatus;

		if (list_member_int(pids, status->st_procpid) && !OidIsValid(status->st_databaseid))
			names = lappend(names, pstrdup(status->st_appname));
	}
	pgstat_clear_backend_activity_snapshot();
	return names;
}

static void
note_standby(const char *name, TimestampTz now)
{
	int at = 0;

	/* An entry with this very time is another standby's, of the same name. */
	while (at < observer->standby_count && (strcmp(observer->standbys[at].name, name) != 0 ||
											observer->standbys[at].last_seen_at == now))
		at++;
	if (at >= DG_MAX_STANDBYS - 1)
	{
		at = DG_MAX_STANDBYS - 1;
		name = DG_OTHER_NAMES;
	}
	strlcpy(observer->standbys[at].name, name, NAMEDATALEN);
	observer->standbys[at].last_seen_at = now;
	observer->standby_count = Max(observer->standby_count, at + 1);
}

DgObserver *
dg_observer_refresh(void)
{
	DgObserver *copy = palloc(sizeof(DgObserver));
	List *standbys = names_of_streaming_standbys();
	TimestampTz now;
	ListCell *cell;

	LWLockAcquire(state_lock, LW_EXCLUSIVE);
	now = GetCurrentTimestamp();

	/* The old primary's uses never reached this server. */
	if (observer->is_standby && !RecoveryInProgress())
	{
		observer->is_standby = false;
		observer->since = now;
	}
	foreach(cell, standbys)
		note_standby(lfirst(cell), now);
	*copy = *observer;
	LWLockRelease(state_lock);
	return copy;
}
