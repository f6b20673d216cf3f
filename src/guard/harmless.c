/*
 * Transactions whose DDL cannot change a shape.
 *
 * Leaving one unjudged cannot hide a break. Each of its commands writes only a comment, or fields
 * of pg_attribute that the catalog reader never reads. DDL that such a command sets off, in an
 * event trigger, is noted like any other. What fires no event trigger, such as REASSIGN OWNED,
 * shows in the pending invalidations of another catalog.
 */
#include "postgres.h"

#include "nodes/parsenodes.h"
#include "storage/sinval.h"
#include "utils/syscache.h"

#include "guard/harmless.h"

static bool has_harmless_command;
static bool has_other_command;

static bool
tunes_column(const AlterTableCmd *part)
{
	return part->subtype == AT_SetStatistics || part->subtype == AT_SetOptions ||
		   part->subtype == AT_ResetOptions || part->subtype == AT_SetStorage ||
		   part->subtype == AT_SetCompression;
}

static bool
is_harmless(const Node *command)
{
	ListCell *cell;

	if (!IsA(command, AlterTableStmt))
		return IsA(command, CommentStmt);
	foreach(cell, ((const AlterTableStmt *) command)->cmds)
		if (!tunes_column(lfirst(cell)))
			return false;
	return true;
}

void
dg_harmless_note(const Node *command)
{
	if (is_harmless(command))
		has_harmless_command = true;
	else
		has_other_command = true;
}

void
dg_harmless_end_transaction(void)
{
	has_harmless_command = has_other_command = false;
}

static bool
is_expected(const SharedInvalidationMessage *message)
{
	return message->id == ATTNAME || message->id == ATTNUM ||
		   message->id == SHAREDINVALRELCACHE_ID || message->id == SHAREDINVALSNAPSHOT_ID;
}

/* The later transactions of a CONCURRENTLY command have no command of their own. */
bool
dg_is_harmless_transaction(void)
{
	SharedInvalidationMessage *messages;
	bool init_file_changed;
	bool are_expected = true;
	int count;

	if (!has_harmless_command || has_other_command)
		return false;
	count = xactGetCommittedInvalidationMessages(&messages, &init_file_changed);
	for (int i = 0; i < count; i++)
		are_expected &= is_expected(&messages[i]);
	if (count > 0)
		pfree(messages);
	return are_expected;
}
