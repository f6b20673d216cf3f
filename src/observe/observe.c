/* Sets observing up: its settings, its shared memory, and the worker that saves it. */
#include "postgres.h"

#include "miscadmin.h"
#include "postmaster/bgworker.h"
#include "postmaster/interrupt.h"
#include "storage/ipc.h"
#include "storage/latch.h"
#include "storage/shmem.h"
#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"
#include "utils/wait_event.h"

#include "observe/gaps.h"
#include "observe/observe.h"
#include "observe/observer.h"
#include "observe/renames.h"
#include "observe/statements.h"
#include "observe/unused.h"
#include "observe/use_file.h"
#include "observe/use_table.h"

#define TRANCHE "driftguard"
#define WORKER_NAME "driftguard observer"

/* A new row or standby is saved soon. Later times of known rows can wait, as they never stop. */
#define LOOK_EVERY_MS 1000
#define SAVE_NEWS_AFTER_MS 3000
#define SAVE_TIMES_AFTER_MS 30000

enum
{
	TABLE_LOCK,
	OBSERVER_LOCK,
	FILE_LOCK,
	LOCK_COUNT
};

static shmem_request_hook_type next_request_hook;
static shmem_startup_hook_type next_startup_hook;

PGDLLEXPORT void dg_observer_main(Datum argument);

void
dg_observer_main(Datum argument)
{
	MemoryContext memory =
		AllocSetContextCreate(TopMemoryContext, WORKER_NAME, ALLOCSET_DEFAULT_SIZES);
	TimestampTz saved_at = 0;
	uint64 saved_news = 0;

	pqsignal(SIGTERM, SignalHandlerForShutdownRequest);
	BackgroundWorkerUnblockSignals();
	MemoryContextSwitchTo(memory);
	while (!ShutdownRequestPending)
	{
		uint64 news = dg_use_table_serial() + dg_observer_refresh()->standby_count;
		TimestampTz now = GetCurrentTimestamp();

		if (now < saved_at ||
			TimestampDifferenceExceeds(
				saved_at, now, news != saved_news ? SAVE_NEWS_AFTER_MS : SAVE_TIMES_AFTER_MS))
		{
			dg_use_file_save(LOG);
			saved_at = now;
			saved_news = news;
		}
		MemoryContextReset(memory);
		(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, LOOK_EVERY_MS,
						 PG_WAIT_EXTENSION);
		ResetLatch(MyLatch);
		CHECK_FOR_INTERRUPTS();
	}
	dg_use_file_save(LOG);

	/* With 0, a worker that somebody terminated would not be started again. */
	proc_exit(1);
}

static void
request_shared_memory(void)
{
	if (next_request_hook != NULL)
		next_request_hook();
	RequestAddinShmemSpace(add_size(dg_use_table_size(), sizeof(DgObserver)));
	RequestNamedLWLockTranche(TRANCHE, LOCK_COUNT);
}

static void
attach_shared_memory(void)
{
	LWLockPadded *locks = GetNamedLWLockTranche(TRANCHE);

	if (next_startup_hook != NULL)
		next_startup_hook();
	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	dg_use_table_attach(&locks[TABLE_LOCK].lock);
	dg_observer_attach(&locks[OBSERVER_LOCK].lock);
	dg_use_file_attach(&locks[FILE_LOCK].lock);
	LWLockRelease(AddinShmemInitLock);
	if (!IsUnderPostmaster)
		dg_use_file_load();
}

void
dg_observe_init(void)
{
	BackgroundWorker worker = {
		.bgw_name = WORKER_NAME,
		.bgw_type = WORKER_NAME,
		.bgw_flags = BGWORKER_SHMEM_ACCESS,
		.bgw_start_time = BgWorkerStart_PostmasterStart,
		.bgw_restart_time = 1,
		.bgw_library_name = "$libdir/driftguard",
		.bgw_function_name = "dg_observer_main",
	};

	DefineCustomStringVariable(
		"driftguard.ignore_applications", "Applications whose statements are not counted as uses.",
		"A list of values of application_name, separated by commas.", &dg_ignored_applications,
		"pg_dump", PGC_SUSET, GUC_LIST_INPUT, NULL, dg_ignored_applications_changed, NULL);
	DefineCustomIntVariable("driftguard.max_merge_age",
							"How long ago a standby's uses may have been merged, for allow_unused.",
							NULL, &dg_max_merge_age, 600, 1, INT_MAX, PGC_SUSET, GUC_UNIT_S, NULL,
							NULL, NULL);
	DefineCustomBoolVariable(
		DG_PAUSE_SETTING, "Set by driftguard while it runs its own statements.", NULL,
		&dg_is_observing_paused, false, PGC_SUSET,
		GUC_NO_SHOW_ALL | GUC_NO_RESET_ALL | GUC_DISALLOW_IN_FILE, NULL, NULL, NULL);

	/* The server lets a library define a setting that needs a restart only while it starts. */
	DefineCustomIntVariable("driftguard.max_uses", "How many uses of columns the server remembers.",
							NULL, &dg_max_uses, 50000, 100, 2000000,
							process_shared_preload_libraries_in_progress ? PGC_POSTMASTER
																		 : PGC_SIGHUP,
							0, NULL, NULL, NULL);
	dg_unused_init();
	if (!process_shared_preload_libraries_in_progress)
		return;

	next_request_hook = shmem_request_hook;
	shmem_request_hook = request_shared_memory;
	next_startup_hook = shmem_startup_hook;
	shmem_startup_hook = attach_shared_memory;
	RegisterBackgroundWorker(&worker);
	dg_statements_init();
	dg_renames_init();
}
