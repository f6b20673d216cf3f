/* Lengths of time, as rules state them and as messages show them. */
#include "postgres.h"

#include "utils/datetime.h"
#include "utils/timestamp.h"

#include "core/support/host.h"
#include "server/period.h"

#define MAX_YEARS 100

/* interval_in would raise an error that does not name the rule. */
int64
dg_period_read(const char *text, const char *rule)
{
	char buffer[256];
	char *fields[MAXDATEFIELDS];
	int types[MAXDATEFIELDS];
	int count;
	int kind = 0;
	struct pg_itm_in parts = {0};
	double length;

	if (ParseDateTime(text, buffer, sizeof(buffer), fields, types, MAXDATEFIELDS, &count) != 0 ||
		DecodeInterval(fields, types, count, INTERVAL_FULL_RANGE, &kind, &parts) != 0)
		kind = 0;
	length = (double) parts.tm_usec + (parts.tm_year * DAYS_PER_YEAR +
									   (double) parts.tm_mon * DAYS_PER_MONTH + parts.tm_mday) *
										  USECS_PER_DAY;
	if (kind != DTK_DELTA || length <= 0 || length > MAX_YEARS * DAYS_PER_YEAR * USECS_PER_DAY)
		dg_fail(DG_INVALID,
				"rule \"%s\" must be false or a period of up to %d years, such as \"30 days\", not "
				"\"%s\"",
				rule, MAX_YEARS, text);
	return (int64) length;
}

const char *
dg_time_ago(TimestampTz time)
{
	static const struct
	{
		const char *name;
		int64 length;
	} units[] = {{"day", USECS_PER_DAY},
				 {"hour", USECS_PER_HOUR},
				 {"minute", USECS_PER_MINUTE},
				 {"second", USECS_PER_SEC}};
	int64 elapsed = GetCurrentTimestamp() - time;

	for (int i = 0; i < DG_LENGTH(units); i++)
		if (elapsed >= units[i].length)
			return psprintf(INT64_FORMAT " %s%s ago", elapsed / units[i].length, units[i].name,
							elapsed >= 2 * units[i].length ? "s" : "");
	return "just now";
}
