/* Runs server code that reports bad input only by raising. */
#ifndef DG_ATTEMPT_H
#define DG_ATTEMPT_H

/*
 * Calls work in a subtransaction, in the current memory context. Returns NULL, or the error if it
 * was about the input: syntax, a missing object or a bad value. Any other error is raised again.
 */
extern ErrorData *dg_attempt(void (*work)(void *), void *argument);

/* The same, but only a cancel or a failure of the server itself is raised again. */
extern bool dg_succeeds(void (*work)(void *), void *argument);

/* The same, for the errors whose SQLSTATE is_wanted picks. */
extern ErrorData *dg_attempt_catching(void (*work)(void *), void *argument, bool (*is_wanted)(int));

#endif
