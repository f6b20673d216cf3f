/* Closes the events whose drift is gone. */
#ifndef DG_JUDGE_CLOSING_H
#define DG_JUDGE_CLOSING_H

/* Looks at the contract's relation anew, if it has an event that could close. It never waits. */
extern void dg_close_stale_events(int64 contract_id);

#endif
