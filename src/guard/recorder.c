/*
 * Records events through a background worker.
 *
 * The worker may need a lock that the waiting backend holds, which the deadlock detector cannot
 * see. So the wait has a deadline, after which the worker finishes alone. The events travel in a
 * shared memory segment that is never pinned, so it goes away with the last process that uses it.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "port/atomics.h"
#include "postmaster/bgworker.h"
#include "storage/dsm.h"
#include "storage/latch.h"
#include "storage/proc.h"
#include "tcop/tcopprot.h"
#include "utils/guc.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"
#include "utils/wait_event.h"

#include "guard/recorder.h"
#include "store/events.h"

#define WORKER_NAME "driftguard recorder"

#define SLOT_WAIT_MS 500
#define START_WAIT_MS 15000
#define FINISH_WAIT_MS 3000
#define RETRY_MS 10

/*
 * A worker loads the installed library, which can be newer than the backend's. So a change to this
 * layout, or to that of a packed event, needs an entry point with a new name.
 */
typedef struct Parcel
{
	pg_atomic_uint32 is_received; /* set once the worker has attached */
	pg_atomic_uint64 first_event; /* set after the commit */
	Oid database;
	Oid session_role;
	int count;
	char events[FLEXIBLE_ARRAY_MEMBER];
} Parcel;

/* Whatever the database or the cluster has as defaults. */
static const char *const worker_settings[][2] = {
	{"default_transaction_read_only", "off"},
	{"default_transaction_isolation", "read committed"},
	{"synchronous_commit", "local"},
	{"lock_timeout", "1min"},
};

PGDLLEXPORT void dg_recorder_main(Datum handle);
PGDLLEXPORT void dg_recorder_main_2(Datum handle);

/* Returns the id of the first event, after the commit. */
static uint64
record_events(Oid database, char *cursor, int count)
{
	int64 first;

	/* The default handler exits at once, which is a PANIC in the middle of a write. */
	pqsignal(SIGTERM, die);
	BackgroundWorkerUnblockSignals();
	BackgroundWorkerInitializeConnectionByOid(database, InvalidOid, BGWORKER_BYPASS_ALLOWCONN);
	for (int i = 0; i < DG_LENGTH(worker_settings); i++)
		SetConfigOption(worker_settings[i][0], worker_settings[i][1], PGC_SUSET, PGC_S_OVERRIDE);

	SetCurrentStatementStartTimestamp();
	StartTransactionCommand();
	PushActiveSnapshot(GetTransactionSnapshot());
	first = dg_event_record_packed(&cursor);
	for (int i = 1; i < count; i++)
		(void) dg_event_record_packed(&cursor);
	PopActiveSnapshot();
	CommitTransactionCommand();
	return (uint64) first;
}

void
dg_recorder_main_2(Datum handle)
{
	dsm_segment *segment = dsm_attach(DatumGetUInt32(handle));
	Parcel *parcel;

	/* The backend was cancelled or gave up before this worker started. */
	if (segment == NULL)
		return;
	parcel = dsm_segment_address(segment);
	pg_atomic_write_u32(&parcel->is_received, true);

	/* Whoever may end the refused session may end this worker, as DROP DATABASE has to. */
	MyProc->roleId = parcel->session_role;
	pg_atomic_write_u64(&parcel->first_event,
						record_events(parcel->database, parcel->events, parcel->count));
}

/* For a backend that still has the library of 0.1.0, which pins the segment. */
void
dg_recorder_main(Datum handle)
{
	dsm_segment *segment = dsm_attach(DatumGetUInt32(handle));
	struct
	{
		pg_atomic_flag unpinned;
		pg_atomic_uint64 first_event;
		Oid database;
		int count;
		char events[FLEXIBLE_ARRAY_MEMBER];
	} * parcel;

	if (segment == NULL)
		return;
	parcel = dsm_segment_address(segment);
	if (pg_atomic_test_set_flag(&parcel->unpinned))
		dsm_unpin_segment(dsm_segment_handle(segment));
	pg_atomic_write_u64(&parcel->first_event,
						record_events(parcel->database, parcel->events, parcel->count));
}

static void
pause_briefly(void)
{
	(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, RETRY_MS,
					 PG_WAIT_EXTENSION);
	ResetLatch(MyLatch);
	CHECK_FOR_INTERRUPTS();
}

static BackgroundWorkerHandle *
start_worker(dsm_segment *segment)
{
	BackgroundWorker worker = {
		.bgw_name = WORKER_NAME,
		.bgw_type = WORKER_NAME,
		.bgw_flags = BGWORKER_SHMEM_ACCESS | BGWORKER_BACKEND_DATABASE_CONNECTION,
		.bgw_start_time = BgWorkerStart_RecoveryFinished,
		.bgw_restart_time = BGW_NEVER_RESTART,
		.bgw_library_name = "$libdir/driftguard",
		.bgw_function_name = "dg_recorder_main_2",
		.bgw_main_arg = UInt32GetDatum(dsm_segment_handle(segment)),
		.bgw_notify_pid = MyProcPid,
	};
	TimestampTz start = GetCurrentTimestamp();
	BackgroundWorkerHandle *handle;

	while (!RegisterDynamicBackgroundWorker(&worker, &handle))
	{
		if (TimestampDifferenceExceeds(start, GetCurrentTimestamp(), SLOT_WAIT_MS))
			return NULL;
		pause_briefly();
	}
	return handle;
}

/* The events are lost unless the worker has attached, so that is given longer. */
static DgRecordingState
wait_for_worker(BackgroundWorkerHandle *worker, Parcel *parcel)
{
	TimestampTz start = GetCurrentTimestamp();
	pid_t pid;

	while (GetBackgroundWorkerPid(worker, &pid) != BGWH_STOPPED)
	{
		bool is_received = pg_atomic_read_u32(&parcel->is_received);

		if (TimestampDifferenceExceeds(start, GetCurrentTimestamp(),
									   is_received ? FINISH_WAIT_MS : START_WAIT_MS))
			return is_received ? DG_STILL_RECORDING : DG_RECORDING_FAILED;
		pause_briefly();
	}
	return DG_RECORDING_FAILED;
}

DgRecording
dg_record_apart(const StringInfoData *events, int count)
{
	dsm_segment *segment =
		dsm_create(offsetof(Parcel, events) + events->len, DSM_CREATE_NULL_IF_MAXSEGMENTS);
	DgRecording recording = {.state = DG_RECORDING_FAILED};
	BackgroundWorkerHandle *worker;
	Parcel *parcel;

	if (segment == NULL)
		return recording;
	parcel = dsm_segment_address(segment);
	pg_atomic_init_u32(&parcel->is_received, false);
	pg_atomic_init_u64(&parcel->first_event, 0);
	parcel->database = MyDatabaseId;
	parcel->session_role = MyProc->roleId;
	parcel->count = count;
	memcpy(parcel->events, events->data, events->len);

	worker = start_worker(segment);
	recording.state = worker ? wait_for_worker(worker, parcel) : DG_NO_WORKER;
	recording.first_event = (int64) pg_atomic_read_u64(&parcel->first_event);
	if (recording.first_event != 0)
		recording.state = DG_RECORDED;
	dsm_detach(segment);
	return recording;
}
