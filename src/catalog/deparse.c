/* What the server's deparser needs to print the same text in every session, with no relation. */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/plannodes.h"
#include "utils/guc.h"
#include "utils/ruleutils.h"

#include "catalog/deparse.h"

/* Everything that changes how a name or a constant is printed. */
static const char *const fixed_settings[][2] = {
	{"search_path", "pg_catalog, pg_temp"},
	{"quote_all_identifiers", "off"},
	{"standard_conforming_strings", "on"},
	{"DateStyle", "ISO, MDY"},
	{"IntervalStyle", "postgres"},
	{"TimeZone", "UTC"},
	{"extra_float_digits", "1"},
	{"bytea_output", "hex"},
	{"lc_monetary", "C"},
};

void
dg_fix_setting(const char *name, const char *value)
{
	(void) set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
							 false);
}

int
dg_fix_settings(void)
{
	int level = NewGUCNestLevel();

	for (size_t i = 0; i < lengthof(fixed_settings); i++)
		dg_fix_setting(fixed_settings[i][0], fixed_settings[i][1]);
	return level;
}

List *
dg_deparse_context(const char *relation, List *column_names)
{
	RangeTblEntry *entry = makeNode(RangeTblEntry);
	PlannedStmt *statement = makeNode(PlannedStmt);

	entry->rtekind = RTE_VALUES;
	entry->eref = makeAlias(relation, column_names);
	statement->rtable = list_make1(entry);
	return deparse_context_for_plan_tree(statement, list_make1(entry->eref->aliasname));
}
