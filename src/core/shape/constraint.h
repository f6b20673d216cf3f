/* Constraints, matched by meaning and never by name. */
#ifndef DG_CONSTRAINT_H
#define DG_CONSTRAINT_H

#include "core/shape/expression.h"

/* As SQL would write it, in lower case: "foreign key (a) references public.r (id)". */
extern const char *dg_constraint_text(const DgConstraint *constraint);

/* The columns of a key, or those that a check reads. */
extern DgStrings dg_constraint_columns(const DgConstraint *constraint);

/* Does part have every column of whole that the constraint is on? */
extern bool dg_constraint_lies_within(const DgConstraint *constraint, const DgShape *whole,
									  const DgShape *part);

/*
 * The constraint with each column from.items[i] called to.items[i]. relation names the table that
 * it is on, or is NULL: a foreign key to that same table follows on both sides.
 */
extern DgConstraint dg_constraint_renamed(const DgConstraint *constraint, DgStrings from,
										  DgStrings to, const char *relation);

/* The first of the constraints that guarantees what wanted does, in the same words, or NULL. */
extern DgConstraint *dg_constraint_find(DgConstraints constraints, const DgConstraint *wanted);

/* The same, but an expression may be any that means the same in the scope. */
extern DgConstraint *dg_constraint_find_equivalent(DgScope *scope, DgConstraints constraints,
												   const DgConstraint *wanted);

#endif
