/*
 * Usage and quotas.
 *
 * No count waits for another transaction, so work that runs at the same moment can pass a quota by
 * as much as is in flight. A transaction reads each count once, and adds its own work to that.
 */
#ifndef DG_USAGE_H
#define DG_USAGE_H

#include "server/value.h"

extern bool dg_has_room_for_contract(const char *org);

/* Each raises 54000 if there is none, with "quota" as the error's table. */
extern void dg_require_room_for_contract(const char *org);
extern void dg_require_room_for_document(const char *org);

/* To be called after a contract is stored, and after one is dropped. */
extern void dg_count_contract(const char *org);
extern void dg_note_room_made(void);

/* Counts one document against this month, in UTC. */
extern void dg_count_document(const char *org);

/* A NULL means no limit. */
extern void dg_set_quota(const char *org, DgValue contracts, DgValue documents);

#endif
