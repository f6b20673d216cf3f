/* What becomes of a judged transaction's changes if it commits. */
#ifndef DG_NEXT_VERSION_H
#define DG_NEXT_VERSION_H

#include "judge/acceptance.h"
#include "judge/judgement.h"

typedef struct DgNextVersion
{
	DgAcceptance acceptance; /* what joins the contract */
	bool retires;			 /* or else the contract takes the loss of its relation */
	const char *reason;
	DgChanges unasked; /* the changes that it takes and that nobody asked for by name */
	DgChanges rest;	   /* the new drift that remains afterwards */
} DgNextVersion;

extern DgNextVersion dg_next_version(const DgJudgement *judgement);

/* Stores it, and uses up the approvals that it rests on. The contract's row must be locked. */
extern void dg_store_next_version(const DgJudgement *judgement, const DgNextVersion *next,
								  const char *author);

#endif
