/* drift_try and drift_try_report: run a migration in a subtransaction, and always roll it back. */
#include "postgres.h"

#include "access/relation.h"
#include "access/xact.h"
#include "executor/spi.h"
#include "funcapi.h"
#include "storage/bufmgr.h"
#include "utils/fmgroids.h"
#include "utils/guc.h"
#include "utils/rel.h"
#include "utils/resowner.h"

#include "api/arguments.h"
#include "core/compare/report.h"
#include "guard/dry_run.h"
#include "judge/excuses.h"
#include "observe/statements.h"

#define LARGE_TABLE_MB 10

PG_FUNCTION_INFO_V1(drift_try);
PG_FUNCTION_INFO_V1(drift_try_report);
PG_FUNCTION_INFO_V1(dg_limit_rewrite);

typedef struct Trial
{
	FunctionCallInfo call;
	MemoryContext memory;
	const char *org;
	const char *sql;
	const char *lock_timeout;
	bool returns_reports;
} Trial;

static bool stops_large_rewrites;

/* The table_rewrite event trigger. It fires with the table locked, before any row is copied. */
Datum
dg_limit_rewrite(PG_FUNCTION_ARGS)
{
	Relation table;

	if (!stops_large_rewrites)
		PG_RETURN_VOID();
	table = relation_open(DatumGetObjectId(OidFunctionCall0(F_PG_EVENT_TRIGGER_TABLE_REWRITE_OID)),
						  NoLock);
	if (RelationGetNumberOfBlocks(table) > LARGE_TABLE_MB * (1024 * 1024 / BLCKSZ))
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the migration would rewrite table \"%s\", which is larger than %d MB",
					   RelationGetRelationName(table), LARGE_TABLE_MB),
				errhint("Pass allow_rewrite => true to go on. The table is locked meanwhile."));
	relation_close(table, NoLock);
	PG_RETURN_VOID();
}

/* Here a change violates if the guard would refuse it under an enforced contract. */
static void
return_new_drift(DgJudgement *judgement, void *argument)
{
	Trial *trial = argument;
	const char *contract = judgement->contract->name;
	DgChanges added = {0};

	for (int i = 0; i < judgement->changes.count; i++)
	{
		DgChange change = judgement->changes.items[i];

		if (judgement->excuses[i] != NULL && judgement->excuses[i]->is_deliberate)
			continue;
		change.violates = change.newly_violates;
		if (change.violates)
			change.message = dg_explain(judgement, &change);
		DG_APPEND(added, change);
	}

	if (!trial->returns_reports)
		for (int i = 0; i < added.count; i++)
			dg_return_change(trial->call, contract, &added.items[i]);
	else if (added.count > 0)
		dg_return_row(trial->call,
					  DG_VALUES(dg_text(contract), dg_jsonb_from_text(dg_report(added))));
}

static void
refuse_transaction_control(void)
{
	ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("drift_try() cannot run transaction control"),
			errhint("Leave out BEGIN, COMMIT, savepoints and CONCURRENTLY."));
}

static void
migrate(void *argument)
{
	const Trial *trial = argument;
	SPIExecuteOptions options = {.dest = None_Receiver};
	int status;

	(void) set_config_option("lock_timeout", trial->lock_timeout, PGC_USERSET, PGC_S_SESSION,
							 GUC_ACTION_LOCAL, true, 0, false);
	SPI_connect();
	status = SPI_execute_extended(trial->sql, &options);
	if (status == SPI_ERROR_TRANSACTION)
		refuse_transaction_control();
	if (status < 0)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("drift_try() cannot run COPY to or from the client"));
	SPI_finish();
}

static void
migrate_unobserved(void *trial)
{
	dg_run_unobserved(migrate, trial);
}

/* Returns the migration's error, or NULL. */
static ErrorData *
migrate_and_roll_back(Trial *trial, bool allows_rewrite)
{
	ResourceOwner owner = CurrentResourceOwner;
	bool outer_stops = stops_large_rewrites;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(trial->memory);
	stops_large_rewrites = !allows_rewrite;
	PG_TRY();
	{
		dg_dry_run(trial->org, migrate_unobserved, return_new_drift, trial);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(trial->memory);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();
	stops_large_rewrites = outer_stops;
	RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(trial->memory);
	CurrentResourceOwner = owner;
	return error;
}

static Datum
try_migration(FunctionCallInfo fcinfo, bool returns_reports)
{
	Trial trial = {.call = fcinfo, .memory = CurrentMemoryContext, .org = dg_require(DG_VIEWER)};
	bool allows_rewrite = DatumGetBool(dg_required(fcinfo, 1, "allow_rewrite"));
	ErrorData *error;

	trial.returns_reports = returns_reports;
	trial.sql = dg_required_text(fcinfo, 0, "sql");
	trial.lock_timeout = dg_required_text(fcinfo, 2, "lock_timeout");
	InitMaterializedSRF(fcinfo, 0);

	error = migrate_and_roll_back(&trial, allows_rewrite);
	if (error != NULL && (error->sqlerrcode == ERRCODE_INVALID_TRANSACTION_TERMINATION ||
						  error->sqlerrcode == ERRCODE_ACTIVE_SQL_TRANSACTION))
		error->sqlerrcode = ERRCODE_FEATURE_NOT_SUPPORTED;
	if (error != NULL)
		ReThrowError(error);
	PG_RETURN_VOID();
}

Datum
drift_try(PG_FUNCTION_ARGS)
{
	return try_migration(fcinfo, false);
}

Datum
drift_try_report(PG_FUNCTION_ARGS)
{
	return try_migration(fcinfo, true);
}
