/* Finds the uses in each statement that a backend parses or runs. */
#ifndef DG_STATEMENTS_H
#define DG_STATEMENTS_H

#define DG_PAUSE_SETTING "driftguard.observing_paused"

extern bool dg_is_observing_paused;
extern char *dg_ignored_applications;
extern void dg_ignored_applications_changed(const char *value, void *extra);

extern void dg_statements_init(void);

/* Runs work with observing paused, since what driftguard itself runs is nobody's use. */
extern void dg_run_unobserved(void (*work)(void *), void *argument);

#endif
