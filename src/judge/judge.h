/* Judges what a transaction did to one contract, for the guard and dry runs. It writes nothing. */
#ifndef DG_JUDGE_H
#define DG_JUDGE_H

#include "judge/judgement.h"

/* named is the entry of DgTransaction.names for the contract. False if there is nothing to do. */
extern bool dg_judge(const DgTransaction *transaction, DgContract *contract, DgTouched named,
					 DgJudgement *judgement);

/* The same for two states that were read elsewhere. The judgement has no relations. */
extern DgJudgement dg_judge_states(DgContract *contract, DgStates states);

/* Does the contract take all of the transaction's changes, whatever they are? */
extern bool dg_takes_everything(const DgJudgement *judgement);

/* Does it take at least those that violate nothing, and with them new constraints? */
extern bool dg_takes_compatible(const DgJudgement *judgement);

#endif
