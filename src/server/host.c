/* The core's host inside the server: the current memory context, and ereport. */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "miscadmin.h"

#include "core/support/host.h"

static const int sqlstates[] = {
	[DG_INVALID] = ERRCODE_INVALID_PARAMETER_VALUE,
	[DG_MALFORMED] = ERRCODE_INVALID_TEXT_REPRESENTATION,
	[DG_PAST_LIMIT] = ERRCODE_PROGRAM_LIMIT_EXCEEDED,
	[DG_OUT_OF_MEMORY] = ERRCODE_OUT_OF_MEMORY,
};

void *
dg_alloc(size_t size)
{
	return palloc0(size);
}

void *
dg_realloc(void *memory, size_t size)
{
	return memory ? repalloc(memory, size) : palloc(size);
}

void
dg_free(void *memory)
{
	if (memory != NULL)
		pfree(memory);
}

void
dg_fail(DgFailure failure, const char *format, ...)
{
	StringInfoData message;
	int needed = 0;

	initStringInfo(&message);
	do
	{
		va_list arguments;

		enlargeStringInfo(&message, needed);
		va_start(arguments, format);
		needed = appendStringInfoVA(&message, format, arguments);
		va_end(arguments);
	} while (needed > 0);

	ereport(ERROR, errcode(sqlstates[failure]), errmsg_internal("%s", message.data));
}

void
dg_checkpoint(void)
{
	CHECK_FOR_INTERRUPTS();
	check_stack_depth();
}
