/* Finds the pairs of unmatched columns whose names are alike, without trying every pair. */
#ifndef DG_RENAME_CANDIDATES_H
#define DG_RENAME_CANDIDATES_H

#include "core/rename/siblings.h"

typedef struct DgCandidate
{
	int source; /* indexes among the siblings */
	int target;
	double similarity;
} DgCandidate;

typedef struct DgCandidates
{
	DgCandidate *items;
	int count;
} DgCandidates;

/* Pairs whose types match and whose names are at least this similar, the most similar first. */
extern DgCandidates dg_rename_candidates(DgSiblings source, DgSiblings target,
										 const DgRenameEvidence *evidence, double least);

#endif
