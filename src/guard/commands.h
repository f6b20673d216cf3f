/* The DDL commands of the current transaction: what they were and who ran them. */
#ifndef DG_COMMANDS_H
#define DG_COMMANDS_H

#include "commands/event_trigger.h"

#include "server/settings.h"

extern void dg_commands_note(const EventTriggerData *trigger);
extern bool dg_commands_noted(void);

/* Forgets the commands of an aborted subtransaction, and of those inside it. */
extern void dg_commands_forget_since(SubTransactionId id);

/* Forgets all but a CONCURRENTLY command, which goes on in the next transaction. */
extern void dg_commands_end_transaction(bool committed);

/* The strongest driftguard.guard that a command ran under, or its present value if that is less. */
extern DgGuardSetting dg_commands_strength(void);

/* The name of a role that ran a command and has the privileges of owner, or NULL. */
extern const char *dg_commands_actor_for(Oid owner);
extern const char *dg_commands_last_actor(void);

/* The distinct command tags, or the query texts if driftguard.record_query_text says so. */
extern const char *dg_commands_statement(void);

#endif
