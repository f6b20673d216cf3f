/* The standbys whose uses count for this database. */
#include "postgres.h"

#include "utils/timestamp.h"

#include "store/query.h"
#include "store/standbys.h"

static TimestampTz
time_or_never(DgValue value)
{
	return value.is_null ? DT_NOBEGIN : DatumGetTimestampTz(value.datum);
}

List *
dg_known_standbys(void)
{
	DgRows rows = dg_query("SELECT name, servers, last_seen_at, merged_at, observed_since"
						   " FROM driftguard.known_standbys() ORDER BY name",
						   NULL, 0);
	List *standbys = NIL;

	for (int i = 0; i < rows.count; i++)
	{
		DgStandby *standby = palloc(sizeof(DgStandby));

		*standby = (DgStandby){
			.name = dg_string(dg_cell(rows, i, 0)),
			.servers = DatumGetInt32(dg_cell(rows, i, 1).datum),
			.last_seen_at = time_or_never(dg_cell(rows, i, 2)),
			.merged_at = time_or_never(dg_cell(rows, i, 3)),
			.observed_since = time_or_never(dg_cell(rows, i, 4)),
		};
		standbys = lappend(standbys, standby);
	}
	return standbys;
}

void
dg_standby_forget(const char *name)
{
	DgRows known = dg_query("WITH merged AS (DELETE FROM driftguard.standby WHERE name = $1)"
							" INSERT INTO driftguard.forgotten_standby (name)"
							" SELECT name FROM driftguard.known_standbys() WHERE name = $1"
							" ON CONFLICT (name) DO UPDATE SET forgotten_at = DEFAULT",
							DG_VALUES(dg_text(name)));

	if (known.count == 0)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("standby \"%s\" is not known", name),
				errhint("The view driftguard.standbys lists those that are."));
}
