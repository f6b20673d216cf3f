/* The DDL commands of the current transaction. */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_auth_members.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "nodes/parsenodes.h"
#include "tcop/tcopprot.h"
#include "utils/acl.h"
#include "utils/catcache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "core/support/text.h"
#include "guard/commands.h"

/* Of one query's text, and of all that an event keeps. */
#define MAX_QUERY_BYTES 4096
#define MAX_STATEMENT_BYTES 16384

typedef struct Command
{
	struct Command *earlier;
	SubTransactionId subtransaction;
	Oid role;
	const char *role_name; /* the role may be dropped before the commit */
	List *groups;		   /* and a migration may borrow the owner's role, and give it back */
	const char *text;
	DgGuardSetting strength;
	TimestampTz concurrent_statement; /* when a CONCURRENTLY command began, and else 0 */
} Command;

static MemoryContext memory;
static Command *latest;

static bool
commits_by_itself(const Node *statement)
{
	const AlterTableCmd *first;

	if (IsA(statement, IndexStmt))
		return ((const IndexStmt *) statement)->concurrent;
	if (IsA(statement, DropStmt))
		return ((const DropStmt *) statement)->concurrent;
	if (!IsA(statement, AlterTableStmt))
		return false;
	first = linitial(((const AlterTableStmt *) statement)->cmds);
	return first->subtype == AT_DetachPartition && ((const PartitionCmd *) first->def)->concurrent;
}

static const char *
text_of(CommandTag tag)
{
	const char *query = debug_query_string;

	if (!dg_record_query_text || query == NULL)
		return GetCommandTagName(tag);
	return pnstrdup(
		query, pg_mbcliplen(query, (int) strnlen(query, MAX_QUERY_BYTES + MAX_MULTIBYTE_CHAR_LEN),
							MAX_QUERY_BYTES));
}

/* The role, and those whose privileges it inherits. */
static List *
groups_of(Oid role)
{
	List *groups = list_make1_oid(role);

	for (int i = 0; i < list_length(groups); i++)
	{
		CatCList *grants =
			SearchSysCacheList1(AUTHMEMMEMROLE, ObjectIdGetDatum(list_nth_oid(groups, i)));

		for (int g = 0; g < grants->n_members; g++)
		{
			Oid group = ((Form_pg_auth_members) GETSTRUCT(&grants->members[g]->tuple))->roleid;

			if (has_privs_of_role(role, group))
				groups = list_append_unique_oid(groups, group);
		}
		ReleaseSysCacheList(grants);
	}
	return groups;
}

/* Was the latest command left by a CONCURRENTLY statement that has ended since? */
static bool
is_stale(void)
{
	return latest != NULL && latest->subtransaction == InvalidSubTransactionId &&
		   latest->concurrent_statement != GetCurrentStatementStartTimestamp();
}

void
dg_commands_note(const EventTriggerData *trigger)
{
	Command command = {
		.subtransaction = GetCurrentSubTransactionId(),
		.role = GetUserId(),
		.groups = groups_of(GetUserId()),
		.text = text_of(trigger->tag),
		.strength = dg_guard_setting,
	};
	MemoryContext caller;
	Command *stored;

	if (commits_by_itself(trigger->parsetree))
		command.concurrent_statement = GetCurrentStatementStartTimestamp();
	if (latest != NULL && latest->subtransaction == InvalidSubTransactionId)
		dg_commands_end_transaction(false);

	/* A loop that runs one command a million times leaves one note. */
	if (latest != NULL && equal(latest->groups, command.groups) &&
		latest->strength == command.strength && command.concurrent_statement == 0 &&
		strcmp(latest->text, command.text) == 0)
		return;

	if (memory == NULL)
		memory =
			AllocSetContextCreate(TopMemoryContext, "driftguard commands", ALLOCSET_SMALL_SIZES);
	caller = MemoryContextSwitchTo(memory);
	command.role_name = GetUserNameFromId(command.role, true);
	command.groups = list_copy(command.groups);
	command.text = pstrdup(command.text);
	command.earlier = latest;
	stored = palloc(sizeof(Command));
	*stored = command;
	latest = stored;
	MemoryContextSwitchTo(caller);
}

bool
dg_commands_noted(void)
{
	if (is_stale())
		dg_commands_end_transaction(false);
	return latest != NULL;
}

void
dg_commands_forget_since(SubTransactionId id)
{
	while (latest != NULL && latest->subtransaction >= id)
		latest = latest->earlier;
	if (latest == NULL && memory != NULL)
		MemoryContextReset(memory);
}

void
dg_commands_end_transaction(bool committed)
{
	if (committed && latest->concurrent_statement != 0)
	{
		latest->earlier = NULL;
		latest->subtransaction = InvalidSubTransactionId;
	}
	else
		dg_commands_forget_since(InvalidSubTransactionId);
}

DgGuardSetting
dg_commands_strength(void)
{
	DgGuardSetting strongest = DG_GUARD_OFF;

	for (const Command *command = latest; command != NULL; command = command->earlier)
		strongest = Max(strongest, command->strength);
	return Min(strongest, (DgGuardSetting) dg_guard_setting);
}

static const char *
actor_of(const Command *command)
{
	return command->role_name ? command->role_name : psprintf("%u", command->role);
}

const char *
dg_commands_actor_for(Oid owner)
{
	for (const Command *command = latest; command != NULL; command = command->earlier)
		if (list_member_oid(command->groups, owner) || has_privs_of_role(command->role, owner))
			return actor_of(command);
	return NULL;
}

const char *
dg_commands_last_actor(void)
{
	return actor_of(latest);
}

const char *
dg_commands_statement(void)
{
	DgStrings newest_first = {0};
	DgStrings texts = {0};
	size_t length = 0;

	for (const Command *command = latest; command != NULL; command = command->earlier)
		DG_APPEND(newest_first, command->text);
	for (int i = newest_first.count - 1; i >= 0 && length < MAX_STATEMENT_BYTES; i--)
		if (!dg_strings_contain(texts, newest_first.items[i]))
		{
			DG_APPEND(texts, newest_first.items[i]);
			length += strlen(newest_first.items[i]);
		}
	return dg_strings_join(texts, "; ");
}
