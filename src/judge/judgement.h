/* What a transaction did to one contract. */
#ifndef DG_JUDGEMENT_H
#define DG_JUDGEMENT_H

#include "judge/states.h"

struct DgJudgement;

/* A reason to let a violation through. excuses.c lists them. */
typedef struct DgExcuse
{
	bool (*covers)(struct DgJudgement *judgement, const DgChange *change);

	/* If this is set, a covered change joins the contract, in a version with this reason. */
	const char *reason;

	/* Was the change asked for by name? Then it needs no event, and a dry run leaves it out. */
	bool is_deliberate;

	/* Optional: what to tell someone whose change it does not cover, or NULL. */
	const char *(*explain)(struct DgJudgement *judgement, const DgChange *change);
} DgExcuse;

typedef struct DgJudgement
{
	const DgTransaction *transaction;
	DgContract *contract;
	DgTouched
		relation;  /* what had the contract's name, and what has it or takes the contract along */
	bool followed; /* the contract goes with its relation to a new name */
	const DgRelation *renamed; /* the relation under its new name, if the old one is vacant */
	const char *follows_for;   /* the reason of the excuse that covered that rename, if any */
	bool discards; /* the contract was for a relation that was put aside, and that has gone */
	DgStates states;

	const DgShape *shape;	 /* the contract's, once its foreign keys have followed renames */
	DgStrings followed_keys; /* a phrase for each that did */

	DgAccepted accepted;
	List *approvals; /* the DgApprovals that the transaction carries out */
	DgMap approved;	 /* their changes */

	DgChanges changes;		  /* the new drift. newly_violates is cleared where it is excused */
	const DgExcuse **excuses; /* for each change, or NULL */
	bool breaks;			  /* a new violation has no excuse */
} DgJudgement;

#endif
