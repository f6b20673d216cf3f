/* The table of key options. */
#include "core/shape/key_options.h"

static const char *const actions[] = {[DG_NO_ACTION] = "no action",
									  [DG_RESTRICT] = "restrict",
									  [DG_CASCADE] = "cascade",
									  [DG_SET_NULL] = "set null",
									  [DG_SET_DEFAULT] = "set default"};
static const char *const matches[] = {[DG_MATCH_SIMPLE] = "simple", [DG_MATCH_FULL] = "full"};

const DgKeyOptionRow dg_key_options[] = {
	[DG_NULLS_NOT_DISTINCT] = {"nulls_not_distinct", "nulls not distinct", .on_unique = true,
							   .is_guarantee = true},
	[DG_WITHOUT_OVERLAPS] = {"without_overlaps", "without overlaps", .on_unique = true,
							 .is_guarantee = true},
	[DG_PERIOD] = {"period", "period", .on_foreign = true, .is_guarantee = true},
	[DG_MATCH] = {"match", "match", matches, DG_LENGTH(matches), .on_foreign = true},
	[DG_ON_UPDATE] = {"on_update", "on update", actions, DG_LENGTH(actions), .on_foreign = true},
	[DG_ON_DELETE] = {"on_delete", "on delete", actions, DG_LENGTH(actions), .on_foreign = true},
	[DG_DEFERRABLE] = {"deferrable", "deferrable", .on_unique = true, .on_foreign = true},
	[DG_INITIALLY_DEFERRED] = {"initially_deferred", "initially deferred", .on_unique = true,
							   .on_foreign = true},
};

const char *
dg_key_option_text(DgKeyOption option, int value)
{
	const DgKeyOptionRow *row = &dg_key_options[option];

	if (value <= DG_OPTION_DEFAULT)
		return NULL;
	return row->choices ? dg_format("%s %s", row->words, row->choices[value]) : row->words;
}
