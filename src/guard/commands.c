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
#include "server/id_map.h"

/* Of one query's text, and of all that an event keeps. */
#define MAX_QUERY_BYTES 4096
#define MAX_STATEMENT_BYTES 16384

/* The distinct texts so far, newest first. */
typedef struct Text
{
	const struct Text *earlier;
	const char *text;
	size_t total_bytes;
} Text;

typedef struct Command
{
	struct Command *earlier;
	SubTransactionId subtransaction;
	Oid role;
	const char *role_name; /* the role may be dropped before the commit */
	List *groups;		   /* and a migration may borrow the owner's role, and give it back */
	const Text *texts;
	DgGuardSetting strength;		  /* the strongest so far */
	TimestampTz concurrent_statement; /* when a CONCURRENTLY command began, and else 0 */
} Command;

static MemoryContext memory;
static Command *latest;

/* For each owner, a Command whose role has its privileges. It is filled on first use. */
static DgIdMap *by_owner;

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

static bool
is_worth_keeping(const char *text, const Text *texts)
{
	if (texts != NULL && texts->total_bytes >= MAX_STATEMENT_BYTES)
		return false;
	for (; texts != NULL; texts = texts->earlier)
		if (strcmp(texts->text, text) == 0)
			return false;
	return true;
}

static const Text *
with_text(const Text *texts, const char *text)
{
	Text *added = palloc(sizeof(Text));

	*added = (Text){texts, pstrdup(text), strlen(text) + (texts ? texts->total_bytes : 0)};
	return added;
}

void
dg_commands_note(const EventTriggerData *trigger)
{
	Command command = {
		.subtransaction = GetCurrentSubTransactionId(),
		.role = GetUserId(),
		.groups = groups_of(GetUserId()),
		.strength = dg_guard_setting,
	};
	const char *text = text_of(trigger->tag);
	bool keeps_text;
	MemoryContext caller;
	Command *stored;

	if (commits_by_itself(trigger->parsetree))
		command.concurrent_statement = GetCurrentStatementStartTimestamp();
	if (latest != NULL && latest->subtransaction == InvalidSubTransactionId)
		dg_commands_end_transaction(false);

	if (latest != NULL)
	{
		command.texts = latest->texts;
		command.strength = Max(command.strength, latest->strength);
	}
	keeps_text = is_worth_keeping(text, command.texts);

	/* A loop that runs the same few commands a million times leaves a few notes. */
	if (latest != NULL && equal(latest->groups, command.groups) &&
		latest->strength == command.strength && command.concurrent_statement == 0 && !keeps_text)
		return;

	if (memory == NULL)
		memory =
			AllocSetContextCreate(TopMemoryContext, "driftguard commands", ALLOCSET_SMALL_SIZES);
	caller = MemoryContextSwitchTo(memory);
	command.role_name = GetUserNameFromId(command.role, true);
	command.groups = list_copy(command.groups);
	if (keeps_text)
		command.texts = with_text(command.texts, text);
	command.earlier = latest;
	stored = palloc(sizeof(Command));
	*stored = command;
	latest = stored;
	by_owner = NULL;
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
	by_owner = NULL;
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
		by_owner = NULL;
		latest->earlier = NULL;
		latest->subtransaction = InvalidSubTransactionId;
	}
	else
		dg_commands_forget_since(InvalidSubTransactionId);
}

DgGuardSetting
dg_commands_strength(void)
{
	return Min(latest->strength, (DgGuardSetting) dg_guard_setting);
}

static const char *
actor_of(const Command *command)
{
	return command->role_name ? command->role_name : psprintf("%u", command->role);
}

/* A migration may take another role for each of thousands of tenants. */
static void
index_by_owner(void)
{
	ListCell *cell;

	by_owner = dg_id_map(memory, 0);
	for (Command *command = latest; command != NULL; command = command->earlier)
		foreach(cell, command->groups)
			if (dg_id_map_get(by_owner, lfirst_oid(cell)) == NULL)
				dg_id_map_put(by_owner, lfirst_oid(cell), command);
}

const char *
dg_commands_actor_for(Oid owner)
{
	Command *command;

	if (has_privs_of_role(latest->role, owner))
		return actor_of(latest);
	if (by_owner == NULL)
		index_by_owner();
	if ((command = dg_id_map_get(by_owner, owner)) != NULL)
		return actor_of(command);
	for (command = latest; command != NULL; command = command->earlier)
		if (has_privs_of_role(command->role, owner))
		{
			dg_id_map_put(by_owner, owner, command);
			return actor_of(command);
		}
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
	DgStrings texts = {0};
	int position;

	for (const Text *text = latest->texts; text != NULL; text = text->earlier)
		DG_APPEND(texts, NULL);
	position = texts.count;
	for (const Text *text = latest->texts; text != NULL; text = text->earlier)
		texts.items[--position] = text->text;
	return dg_strings_join(texts, "; ");
}
