/* Lets a command name one of our functions by the signature that it had in an older release. */
#ifndef DG_SIGNATURES_H
#define DG_SIGNATURES_H

#include "nodes/nodes.h"

/* For an event trigger at the start of a command, whose parse tree it may change. */
extern void dg_complete_signatures(Node *command);

#endif
