/*
 * The events that can close themselves: those on a relation that nobody has reviewed. A refused
 * attempt and a file's event cannot, and nor can any before the store is updated.
 */
#ifndef DG_STORE_CLOSING_H
#define DG_STORE_CLOSING_H

#include "nodes/pg_list.h"
#include "storage/itemptr.h"

typedef struct DgClosableEvent
{
	int64 id;
	ItemPointerData row;
} DgClosableEvent;

/* A quick test. If it is true, the list below may still be empty. */
extern bool dg_may_have_closable_events(int64 contract_id);

/* A list of DgClosableEvent. */
extern List *dg_closable_events(int64 contract_id);

/* The organisation's DgContracts that pass the quick test. */
extern List *dg_contracts_with_closable_events(const char *org);

/* Leaves an event that was changed since it was listed, or that another transaction holds. */
extern void dg_event_close(DgClosableEvent *event);

#endif
