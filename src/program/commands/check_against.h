/* A file of contracts against a database that need not have the extension. */
#ifndef DG_PROGRAM_CHECK_AGAINST_H
#define DG_PROGRAM_CHECK_AGAINST_H

#include "program/commands/selection.h"

/* Returns an array of findings, and records nothing. Failure is fatal. */
extern json_object *dg_check_against(const char *path, const char *connection_string,
									 DgContractFilter filter);

#endif
