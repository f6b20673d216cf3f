/* Columns whose removal was announced. */
#include "postgres.h"

#include "access/xact.h"
#include "utils/datetime.h"
#include "utils/timestamp.h"

#include "core/shape/constraint.h"
#include "judge/deprecation.h"

const char *
dg_deprecation_time(TimestampTz moment)
{
	struct pg_tm time;
	fsec_t fraction;

	if (TIMESTAMP_NOT_FINITE(moment) ||
		timestamp2tm(moment, NULL, &time, &fraction, NULL, NULL) != 0 || time.tm_year < 1 ||
		time.tm_year > 9999)
		dg_fail(DG_INVALID, "the end of a deprecation must lie in the years 1 to 9999");
	return psprintf("%04d-%02d-%02dT%02d:%02d:%02dZ", time.tm_year, time.tm_mon, time.tm_mday,
					time.tm_hour, time.tm_min, time.tm_sec);
}

static bool
takes_deprecated_name(const DgChange *change)
{
	return (change->code == DG_COLUMN_REMOVED || change->code == DG_COLUMN_RENAMED) &&
		   change->source_column->deprecation.until != NULL;
}

/* The spelling sorts as time does. One statement sees one time, however often it judges. */
static bool
has_lapsed(const DgChange *change)
{
	return takes_deprecated_name(change) &&
		   strcmp(change->source_column->deprecation.until,
				  dg_deprecation_time(GetCurrentStatementStartTimestamp())) <= 0;
}

bool
dg_is_lapsed(DgChanges changes, const DgChange *change)
{
	for (int i = 0; change->constraint != NULL && i < changes.count; i++)
		if (changes.items[i].code == DG_COLUMN_REMOVED && has_lapsed(&changes.items[i]) &&
			dg_strings_contain(dg_constraint_columns(change->constraint), changes.items[i].path))
			return true;
	return has_lapsed(change);
}

DgChanges
dg_allow_lapsed(DgChanges changes)
{
	for (int i = 0; i < changes.count; i++)
		if (dg_is_lapsed(changes, &changes.items[i]))
			changes.items[i].violates = false;
	return changes;
}

const char *
dg_deprecation_notice(const DgChange *change)
{
	DgDeprecation deprecation;

	if (!takes_deprecated_name(change))
		return NULL;
	deprecation = change->source_column->deprecation;
	return psprintf(
		"it is deprecated, and may go after %s%s", deprecation.until,
		deprecation.replaced_by ? psprintf("; use '%s' instead", deprecation.replaced_by) : "");
}
