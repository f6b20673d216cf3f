/* The module's entry point and its settings. */
#include "postgres.h"

#include "fmgr.h"
#include "utils/guc.h"

#include "document/document.h"
#include "guard/guard.h"
#include "observe/observe.h"
#include "server/settings.h"
#include "store/access.h"
#include "store/notify.h"

PG_MODULE_MAGIC;

int dg_guard_setting = DG_GUARD_ON;
char *dg_accept_setting;
char *dg_note_setting;
char *dg_org_setting;
bool dg_record_query_text;

/* Only sql/replication.sql reads it. */
static bool copy_store;

static const struct config_enum_entry guard_options[] = {
	{"on", DG_GUARD_ON, false},	 {"warn", DG_GUARD_WARN, false}, {"off", DG_GUARD_OFF, false},
	{"true", DG_GUARD_ON, true}, {"false", DG_GUARD_OFF, true},	 {NULL, 0, false},
};

PGDLLEXPORT void _PG_init(void);

void
_PG_init(void)
{
	DefineCustomEnumVariable(
		"driftguard.guard", "Whether DDL that breaks a contract is refused, recorded or unseen.",
		NULL, &dg_guard_setting, DG_GUARD_ON, guard_options, PGC_SUSET, 0, NULL, NULL, NULL);
	DefineCustomStringVariable(
		"driftguard.accept", "Contracts that take this transaction's DDL as their next version.",
		"A list separated by commas. It takes effect for editors only.", &dg_accept_setting, "",
		PGC_USERSET, GUC_LIST_INPUT, NULL, NULL, NULL);
	DefineCustomStringVariable("driftguard.note",
							   "The note of the versions that this transaction's DDL makes.", NULL,
							   &dg_note_setting, "", PGC_USERSET, 0, NULL, NULL, NULL);
	DefineCustomStringVariable("driftguard.org", "The organisation that calls and views work in.",
							   NULL, &dg_org_setting, DG_DEFAULT_ORG, PGC_USERSET, 0, NULL, NULL,
							   NULL);
	DefineCustomBoolVariable("driftguard.record_query_text",
							 "Whether events keep the text of DDL instead of its command tags.",
							 "Query text can hold secrets, and every viewer can read events.",
							 &dg_record_query_text, false, PGC_SUSET, 0, NULL, NULL, NULL);
	DefineCustomBoolVariable("driftguard.copy_store",
							 "Whether a subscriber takes its publisher's contracts and events.",
							 "When off, it discards them and keeps its own.", &copy_store, false,
							 PGC_SUSET, 0, NULL, NULL, NULL);
	dg_document_init();
	dg_observe_init();
	MarkGUCPrefixReserved("driftguard");

	/* Transaction callbacks run last to first, and the guard's may ask for a notification. */
	dg_notify_init();
	dg_guard_init();
}
