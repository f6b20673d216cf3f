/* Finds a constraint among thousands without comparing it with each. */
#ifndef DG_CONSTRAINT_INDEX_H
#define DG_CONSTRAINT_INDEX_H

#include "core/shape/expression.h"
#include "core/support/map.h"

/* The positions of checks, by some key. */
typedef struct DgCheckPositions
{
	DgMap by_key;
	int covered; /* the constraints before this one have been entered */
} DgCheckPositions;

/*
 * Set scope and constraints, and leave the rest zero. Between searches the list may grow, and a
 * check in it may be replaced by one that means the same.
 */
typedef struct DgConstraintIndex
{
	DgScope *scope;
	const DgConstraints *constraints;
	DgCheckPositions texts;
	DgCheckPositions meanings;
} DgConstraintIndex;

/* As dg_constraint_find, but an expression may be any that means the same in the scope. */
extern DgConstraint *dg_constraint_find_equivalent(DgConstraintIndex *index,
												   const DgConstraint *wanted);

#endif
