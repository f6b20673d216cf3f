/* How a contract violation is reported to the client. */
#ifndef DG_VIOLATION_H
#define DG_VIOLATION_H

#include "core/support/text.h"

#define ERRCODE_CONTRACT_VIOLATION MAKE_SQLSTATE('2', '3', 'V', '0', '1')

/* One violation, as "[contract] message". */
extern const char *dg_violation_line(const char *contract, const char *message);

/* Raises 23V01 with the first line as its message and all of them as its DETAIL. */
extern void dg_violation_raise(DgStrings lines, const char *hint) __attribute__((__noreturn__));

#endif
