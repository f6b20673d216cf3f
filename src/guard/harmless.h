/* Transactions whose DDL cannot change a shape, and so need not be judged. */
#ifndef DG_HARMLESS_H
#define DG_HARMLESS_H

#include "nodes/nodes.h"

/* Call it for every command, even one that runs while the guard is off. */
extern void dg_harmless_note(const Node *command);
extern void dg_harmless_end_transaction(void);

/* Call it at the top level of a transaction that is about to commit. */
extern bool dg_is_harmless_transaction(void);

#endif
