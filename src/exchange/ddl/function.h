/* The DDL that creates a function that meets a contract. */
#ifndef DG_DDL_FUNCTION_H
#define DG_DDL_FUNCTION_H

#include "core/compare/change.h"
#include "core/shape/signature.h"
#include "server/names.h"

/* If the shape has no body, the function raises an error when it is called. */
extern const char *dg_function_ddl(DgRelationName name, const DgShape *shape);

/* What undoes the changes between a contract and its live function, which may be NULL. */
extern const char *dg_function_repair(DgRelationName name, const DgShape *contract,
									  const DgShape *live, DgChanges changes);

#endif
