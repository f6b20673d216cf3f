/* Constraints, matched by meaning and never by name. */
#ifndef DG_CONSTRAINT_H
#define DG_CONSTRAINT_H

#include "core/shape/expression.h"

/* As SQL would write it, in lower case: "foreign key (a) references public.r (id)". */
extern const char *dg_constraint_text(const DgConstraint *constraint);

/* The columns of a key, or those that a check reads. */
extern DgStrings dg_constraint_columns(const DgConstraint *constraint);

/* Is each column of a key, or of an unreadable check, one of these? It allocates nothing. */
extern bool dg_constraint_is_within(const DgConstraint *constraint, DgStrings columns);

/* Does part have each of these columns that whole has? */
extern bool dg_columns_lie_within(DgStrings columns, const DgShape *whole, const DgShape *part);

/*
 * The constraint with each column from.items[i] called to.items[i]. relation names the table that
 * it is on, or is NULL: a foreign key to that same table follows on both sides.
 */
extern DgConstraint dg_constraint_renamed(const DgConstraint *constraint, DgStrings from,
										  DgStrings to, const char *relation);

/*
 * The first of the constraints that guarantees what wanted does, in the same words and with any
 * options, or NULL.
 */
extern DgConstraint *dg_constraint_find(DgConstraints constraints, const DgConstraint *wanted);

/* Is found of a kind, and valid enough, to guarantee what wanted does? */
extern bool dg_could_meet(const DgConstraint *wanted, const DgConstraint *found);

/* The value of an option of one of the shape's keys, or 0 if the shape does not state it. */
extern int dg_key_option_of(const DgShape *shape, const DgConstraint *key, DgKeyOption option);
extern DgConstraint dg_without_options(DgConstraint key);

/* The JSON keys of the options, stated on both sides, in which found falls short of wanted. */
extern DgStrings dg_key_differences(const DgShape *wanted_shape, const DgConstraint *wanted,
									const DgShape *found_shape, const DgConstraint *found);

/* The first of the shape's keys that guarantees what wanted does, options included, or NULL. */
extern const DgConstraint *dg_key_find(const DgShape *shape, const DgShape *wanted_shape,
									   const DgConstraint *wanted);

/* Does one of the checks of the column's domains mean this one? scope is from dg_domain_scope. */
extern bool dg_has_domain_check(DgScope *scope, const DgColumn *column, const char *check);

#endif
