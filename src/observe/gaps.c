/* What observing may have missed, on this server and on its standbys. */
#include "postgres.h"

#include <sys/stat.h>

#include "access/xlog.h"
#include "common/relpath.h"
#include "miscadmin.h"
#include "utils/timestamp.h"

#include "observe/gaps.h"
#include "observe/observer.h"
#include "observe/use_table.h"
#include "server/compat.h"
#include "server/period.h"
#include "store/installation.h"
#include "store/standbys.h"

int dg_max_merge_age;

typedef struct Start
{
	TimestampTz time;
	const char *cause;
} Start;

/* A restored or copied database had its users elsewhere. PG_VERSION is written only once. */
static TimestampTz
time_of_database_creation(void)
{
	struct stat file;

	if (stat(psprintf("%s/PG_VERSION", DatabasePath), &file) != 0)
		return GetCurrentTimestamp();
	return time_t_to_timestamptz(file.st_mtim.tv_sec) + file.st_mtim.tv_nsec / 1000;
}

static Start
latest_start(void)
{
	const Start starts[] = {
		{dg_observer_refresh()->since, "this server began to observe"},
		{dg_uses_lost_until(), "driftguard.max_uses overflowed, and lost a use made"},
		{RecoveryInProgress() ? DT_NOBEGIN : time_of_database_creation(),
		 "this database was created"},
	};
	Start latest = starts[0];

	for (int i = 1; i < DG_LENGTH(starts); i++)
		if (starts[i].time > latest.time)
			latest = starts[i];
	return latest;
}

TimestampTz
dg_observed_since(void)
{
	return latest_start().time;
}

static const char *
gap_of_standby(const DgStandby *standby, TimestampTz start)
{
	TimestampTz lately = GetCurrentTimestamp() - dg_max_merge_age * USECS_PER_SEC;

	if (standby->merged_at == DT_NOBEGIN)
		return standby->servers > 1
				   ? psprintf("not all of the %d standbys named \"%s\" have been merged",
							  standby->servers, standby->name)
				   : psprintf("standby \"%s\" has never been merged", standby->name);
	if (standby->merged_at < lately || (start != DT_NOEND && standby->merged_at < start))
		return psprintf("standby \"%s\" was last merged %s", standby->name,
						dg_time_ago(standby->merged_at));
	if (standby->observed_since > start)
		return psprintf("standby \"%s\" began to observe %s", standby->name,
						dg_time_ago(standby->observed_since));
	return NULL;
}

DgStrings
dg_observation_gaps(TimestampTz start)
{
	DgStrings gaps = {0};
	Start own;
	ListCell *cell;

	if (!dg_is_observing())
		DG_APPEND(gaps, "driftguard is not in shared_preload_libraries, so no use is observed");
	else if (!dg_store_is_updated())
		DG_APPEND(gaps, "this database has not had ALTER EXTENSION driftguard UPDATE");
	else if (RecoveryInProgress())
		DG_APPEND(gaps, "this is a standby, which does not know the primary's uses");
	if (gaps.count > 0)
		return gaps;

	own = latest_start();
	if (own.time > start)
		DG_APPEND(gaps, psprintf("%s %s", own.cause, dg_time_ago(own.time)));
	foreach(cell, dg_known_standbys())
	{
		const char *gap = gap_of_standby(lfirst(cell), start);

		if (gap != NULL)
			DG_APPEND(gaps, gap);
	}
	return gaps;
}
