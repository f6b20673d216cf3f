/* The arguments and results of SQL-callable functions. */
#ifndef DG_ARGUMENTS_H
#define DG_ARGUMENTS_H

#include "fmgr.h"

#include "core/compare/change.h"
#include "store/access.h"
#include "store/locks.h"

/*
 * False for SQL's NULL, and for an argument that the caller's declaration lacks: until ALTER
 * EXTENSION UPDATE, calls come through an older release's declarations.
 */
#define dg_has_argument(fcinfo, position)                                                          \
	((position) < (fcinfo)->nargs && !(fcinfo)->args[position].isnull)

/* The functions are not strict, since a check must not pass because its argument was NULL. */
extern Datum dg_required(FunctionCallInfo fcinfo, int position, const char *name);
extern char *dg_required_text(FunctionCallInfo fcinfo, int position, const char *name);

/* NULL for SQL's NULL. */
extern char *dg_optional_text(FunctionCallInfo fcinfo, int position);
extern DgValue dg_argument(FunctionCallInfo fcinfo, int position, Oid type);
extern DgShape *dg_shape_argument(FunctionCallInfo fcinfo, int position, const char *name);

/* NULL includes nothing. */
extern DgInclude dg_include_argument(FunctionCallInfo fcinfo, int position);

/* NULL states no rule. */
extern DgRules dg_rules_argument(FunctionCallInfo fcinfo, int position);

/*
 * The DgContracts of the organisation that a "contract" argument stands for: the one of that name
 * or alias, or else all on the relation of that name. Raises if there is none.
 */
extern List *dg_contracts_meant(const char *org, const char *argument);

/* The same for a function's first argument, once the caller is found to have the level. */
extern List *dg_contracts_argument(FunctionCallInfo fcinfo, DgLevel level);

/* For a call that makes sense for one contract only: raises if the argument stands for several. */
extern DgContract *dg_contract_meant(const char *org, const char *argument);
extern DgContract *dg_contract_argument(FunctionCallInfo fcinfo, DgLevel level);

/* Adds a row to the result of a function that has called InitMaterializedSRF. */
extern void dg_return_row(FunctionCallInfo fcinfo, const DgValue *values, int count);

/* The same for a function that returns drift_diff's columns. */
extern void dg_return_change(FunctionCallInfo fcinfo, const char *contract, const DgChange *change);

#endif
