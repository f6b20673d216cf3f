/* How long a commit waits for other transactions. */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "storage/latch.h"
#include "storage/proc.h"
#include "utils/guc.h"
#include "utils/timestamp.h"
#include "utils/wait_event.h"

#include "server/patience.h"

#define PAUSE_MS 5
#define ALL_PAUSES_MS 2000
#define LOCK_WAIT_MS 30000

static int
within_timeouts(int milliseconds)
{
	if (LockTimeout > 0)
		milliseconds = Min(milliseconds, LockTimeout);
	if (StatementTimeout > 0)
		milliseconds = Min(milliseconds, StatementTimeout);
	return milliseconds;
}

bool
dg_pause_for_lock(void)
{
	static FullTransactionId transaction;
	static long paused_ms;
	TimestampTz start = GetCurrentTimestamp();

	if (!FullTransactionIdEquals(transaction, GetTopFullTransactionId()))
		paused_ms = 0;
	transaction = GetTopFullTransactionId();
	if (paused_ms >= within_timeouts(ALL_PAUSES_MS))
		return false;

	(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, PAUSE_MS,
					 PG_WAIT_EXTENSION);
	ResetLatch(MyLatch);
	CHECK_FOR_INTERRUPTS();
	paused_ms += TimestampDifferenceMilliseconds(start, GetCurrentTimestamp());
	return true;
}

int
dg_limit_lock_waits(void)
{
	int level = NewGUCNestLevel();

	(void) set_config_option("lock_timeout", psprintf("%d", within_timeouts(LOCK_WAIT_MS)),
							 PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
	return level;
}
