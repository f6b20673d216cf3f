/*
 * When the guard acts.
 *
 * An event trigger loads the library in time for a session's first DDL and notes each command. A
 * transaction callback then judges the net effect, just before the commit or PREPARE. Transactions
 * without DDL pay for one test of a pointer.
 */
#include "postgres.h"

#include "access/xact.h"
#include "commands/event_trigger.h"
#include "commands/extension.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "storage/ipc.h"
#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "guard/commands.h"
#include "guard/guard.h"
#include "guard/harmless.h"
#include "guard/outcome.h"
#include "guard/signatures.h"
#include "guard/touch_log.h"
#include "guard/touched.h"
#include "server/patience.h"
#include "server/settings.h"
#include "store/installation.h"

PG_FUNCTION_INFO_V1(dg_note_ddl);

/* The commands of an extension's script are covered by the note of the command that runs it. */
Datum
dg_note_ddl(PG_FUNCTION_ARGS)
{
	if (!CALLED_AS_EVENT_TRIGGER(fcinfo))
		ereport(ERROR, errcode(ERRCODE_E_R_I_E_EVENT_TRIGGER_PROTOCOL_VIOLATED),
				errmsg("this function can only be called as an event trigger"));
	dg_complete_signatures(((EventTriggerData *) fcinfo->context)->parsetree);
	dg_harmless_note(((EventTriggerData *) fcinfo->context)->parsetree);
	if (dg_guard_setting != DG_GUARD_OFF && !IsBinaryUpgrade && !creating_extension)
		dg_commands_note((EventTriggerData *) fcinfo->context);
	PG_RETURN_VOID();
}

static void
judge_catalogs(void)
{
	DgTransaction transaction = dg_touched_open(FirstCommandId);

	if (transaction.names != NIL && dg_has_store_to_enforce(transaction.before))
		dg_settle_transaction(&transaction);
	dg_touched_close(&transaction);
}

/* If this raises, the abort restores the memory context, snapshots, settings and XactReadOnly. */
static void
judge_transaction(void)
{
	MemoryContext memory =
		AllocSetContextCreate(TopTransactionContext, "driftguard guard", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	bool read_only = XactReadOnly;
	int settings_level = dg_limit_lock_waits();

	/* SET TRANSACTION READ ONLY may have followed the DDL. */
	XactReadOnly = false;
	CommandCounterIncrement();
	PushActiveSnapshot(GetLatestSnapshot());
	judge_catalogs();
	PopActiveSnapshot();
	XactReadOnly = read_only;
	AtEOXact_GUC(true, settings_level);
	MemoryContextSwitchTo(caller);
}

static void
on_transaction_event(XactEvent event, void *argument)
{
	bool is_about_to_commit = event == XACT_EVENT_PRE_COMMIT || event == XACT_EVENT_PRE_PREPARE;

	if (!is_about_to_commit)
		dg_harmless_end_transaction();
	if (!dg_commands_noted())
		return;
	if (is_about_to_commit)
	{
		/* Without a transaction ID, nothing was written. */
		if (dg_commands_strength() != DG_GUARD_OFF && !proc_exit_inprogress &&
			TransactionIdIsValid(GetTopTransactionIdIfAny()) && !dg_is_harmless_transaction())
			judge_transaction();
	}
	else if (event != XACT_EVENT_PARALLEL_PRE_COMMIT)
		dg_commands_end_transaction(event == XACT_EVENT_COMMIT);
}

static void
on_subtransaction_event(SubXactEvent event, SubTransactionId id, SubTransactionId parent,
						void *argument)
{
	if (event == SUBXACT_EVENT_ABORT_SUB)
		dg_commands_forget_since(id);
}

void
dg_guard_init(void)
{
	RegisterXactCallback(on_transaction_event, NULL);
	RegisterSubXactCallback(on_subtransaction_event, NULL);
	dg_touch_log_init();
}
