/* What a transaction did to one contract. Judging writes nothing. */
#ifndef DG_JUDGE_H
#define DG_JUDGE_H

#include "core/compare/diff.h"
#include "guard/touched.h"
#include "judge/acceptance.h"
#include "store/events.h"

typedef struct DgTransaction
{
	DgCatalog *before;
	DgCatalog *now;
	List *relations; /* of DgTouched */
} DgTransaction;

typedef struct DgJudgement
{
	DgContract *contract;
	DgTouched
		relation;  /* what had the contract's name, and what has it or took the contract along */
	bool followed; /* a tracked relation was renamed */
	bool joins_contract; /* ... to a name that had a contract in its organisation already */
	DgShape *shape;		 /* of relation.now, or NULL */
	const char *actor;
	DgChanges changes; /* the new drift */

	bool accepted; /* by driftguard.accept */
	bool breaks;   /* a new violation that no rule excuses */
	bool refused;
	DgAcceptance next; /* what becomes the next version */
	DgChanges rest;	   /* the new drift that remains after it */
} DgJudgement;

/* relation is by name, as in DgJudgement. False if there is nothing to do. */
extern bool dg_judge(const DgTransaction *transaction, DgContract *contract, DgTouched relation,
					 DgJudgement *judgement);

/* The new drift, ready to be recorded. */
extern DgDrift dg_judgement_drift(const DgJudgement *judgement);

/* Appends a line for each break or, if there is none, for the drift that remains. */
extern void dg_judgement_add_lines(const DgJudgement *judgement, DgStrings *lines);

#endif
