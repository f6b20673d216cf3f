/* The calls that worked on a contract's function, and what becomes of them. */
#ifndef DG_CALLS_H
#define DG_CALLS_H

#include "core/compare/change.h"
#include "core/shape/signature.h"

/* Does a function return the contract's columns? */
typedef bool DgResultTest(const DgShape *contract, const DgShape *function);

/*
 * A signature_changed, not yet scored, whose aspects are the calls that no longer reach a function
 * like the contract's, among live and its overloads. It has none if all still do. The columns of
 * live itself are left for the caller to compare.
 */
extern DgChange dg_signature_change(const DgShape *contract, const DgShape *live,
									DgResultTest *returns_columns);

/* Which of the functions of its name stands for the contract's now, or -1 if it is gone. */
extern int dg_successor(const DgShape *contract, DgShapes functions);

#endif
