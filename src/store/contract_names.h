/* Gives out contracts' names, so that nobody waits in their unique index. */
#ifndef DG_CONTRACT_NAMES_H
#define DG_CONTRACT_NAMES_H

/* Waits for any open transaction that is taking the name. Raises unless the name is then free. */
extern void dg_require_free_name(const char *org, const char *name);

/*
 * Keeps a name free until dg_release_name, for the one statement that stores it. If may_vary, it
 * adds a number to the wanted name where dg_require_free_name would wait or raise.
 */
extern const char *dg_reserve_name(const char *org, const char *wanted, bool may_vary);
extern void dg_release_name(const char *name);

#endif
