/* Finds what a piece of SQL changed, and has it judged as a commit would. */
#ifndef DG_DRY_RUN_H
#define DG_DRY_RUN_H

#include "judge/judgement.h"

/* What it allocates in the current memory context is freed once it returns. */
typedef void (*DgJudgementReceiver)(DgJudgement *judgement, void *argument);

/*
 * Calls migrate, and then receive for each contract of the organisation that it changed, in order
 * of name. The caller must roll back, in a subtransaction.
 */
extern void dg_dry_run(const char *org, void (*migrate)(void *), DgJudgementReceiver receive,
					   void *argument);

#endif
