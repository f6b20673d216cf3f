/*
 * How long a commit waits for other transactions.
 *
 * The server stops statement_timeout before a commit, and a wait in the lock manager can get
 * another session killed as part of a deadlock. So the guard tries a lock, pauses, and tries again.
 */
#ifndef DG_PATIENCE_H
#define DG_PATIENCE_H

/* Sleeps for a moment. False, without sleeping, once this transaction has paused long enough. */
extern bool dg_pause_for_lock(void);

/*
 * Bounds the waits that cannot be given up, such as one for VACUUM FULL of the store, with
 * lock_timeout. Returns the level to pass to AtEOXact_GUC.
 */
extern int dg_limit_lock_waits(void);

#endif
