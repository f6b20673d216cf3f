/* Runs server code that reports bad input only by raising. */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "storage/lwlock.h"
#include "utils/resowner.h"

#include "server/attempt.h"

static bool
is_about_input(int sqlstate)
{
	int category = ERRCODE_TO_CATEGORY(sqlstate);

	return sqlstate != ERRCODE_INSUFFICIENT_PRIVILEGE &&
		   (category == ERRCODE_SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION ||
			category == ERRCODE_DATA_EXCEPTION || category == ERRCODE_FEATURE_NOT_SUPPORTED ||
			category == ERRCODE_INVALID_SCHEMA_NAME);
}

/* A cancel, a conflict with recovery, or trouble with the machine or its files. */
static bool
is_about_server(int sqlstate)
{
	int category = ERRCODE_TO_CATEGORY(sqlstate);

	return category == ERRCODE_OPERATOR_INTERVENTION || category == ERRCODE_TRANSACTION_ROLLBACK ||
		   category == ERRCODE_INSUFFICIENT_RESOURCES || category == ERRCODE_SYSTEM_ERROR ||
		   sqlstate == ERRCODE_DATA_CORRUPTED || sqlstate == ERRCODE_INDEX_CORRUPTED;
}

/*
 * Before 17, a parallel query cannot start a subtransaction. Nor can it write, so all that there is
 * to undo is what the work held: cache references, buffers and locks.
 */
static void
release_resources(ResourceOwner owner, bool succeeded)
{
	if (!succeeded)
		LWLockReleaseAll();
	ResourceOwnerRelease(owner, RESOURCE_RELEASE_BEFORE_LOCKS, succeeded, false);
	ResourceOwnerRelease(owner, RESOURCE_RELEASE_LOCKS, succeeded, false);
	ResourceOwnerRelease(owner, RESOURCE_RELEASE_AFTER_LOCKS, succeeded, false);
	CurrentResourceOwner = ResourceOwnerGetParent(owner);
	ResourceOwnerDelete(owner);
}

/*
 * The server lets a subtransaction begin during COMMIT, but asserts that one which rolls back has
 * some other parent. So the work runs in an inner one, under an outer one that never fails.
 */
static void
begin_subtransactions(void)
{
	BeginInternalSubTransaction(NULL);
	BeginInternalSubTransaction(NULL);
}

static void
end_subtransactions(bool succeeded)
{
	if (succeeded)
		ReleaseCurrentSubTransaction();
	else
		RollbackAndReleaseCurrentSubTransaction();
	ReleaseCurrentSubTransaction();
}

static ErrorData *
error_of(void (*work)(void *), void *argument)
{
	MemoryContext memory = CurrentMemoryContext;
	ResourceOwner caller = CurrentResourceOwner;
	ResourceOwner volatile own = NULL;
	ErrorData *volatile error = NULL;

	if (IsInParallelMode())
		CurrentResourceOwner = own = ResourceOwnerCreate(caller, "driftguard attempt");
	else
		begin_subtransactions();
	MemoryContextSwitchTo(memory);
	PG_TRY();
	{
		work(argument);

		/* A timeout that the work set may have fired just as its wait ended. */
		CHECK_FOR_INTERRUPTS();
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(memory);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();

	if (own != NULL)
		release_resources(own, error == NULL);
	else
		end_subtransactions(error == NULL);
	MemoryContextSwitchTo(memory);
	CurrentResourceOwner = caller;
	return error;
}

ErrorData *
dg_attempt(void (*work)(void *), void *argument)
{
	return dg_attempt_catching(work, argument, is_about_input);
}

ErrorData *
dg_attempt_catching(void (*work)(void *), void *argument, bool (*is_wanted)(int))
{
	ErrorData *error = error_of(work, argument);

	if (error != NULL && !is_wanted(error->sqlerrcode))
		ReThrowError(error);
	return error;
}

bool
dg_succeeds(void (*work)(void *), void *argument)
{
	ErrorData *error = error_of(work, argument);

	if (error != NULL && is_about_server(error->sqlerrcode))
		ReThrowError(error);
	return error == NULL;
}
