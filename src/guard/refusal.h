/* Refuses a transaction, and says what broke and how to go on. */
#ifndef DG_REFUSAL_H
#define DG_REFUSAL_H

#include "judge/judgement.h"

typedef struct DgRefusal DgRefusal;

/* Adds a contract to a refusal, which starts as NULL. Keeps nothing that the judgement owns. */
extern DgRefusal *dg_refusal_add(DgRefusal *refusal, DgJudgement *judgement);

/* Records the attempt, and raises. */
extern void dg_refuse(DgRefusal *refusal) __attribute__((__noreturn__));

#endif
