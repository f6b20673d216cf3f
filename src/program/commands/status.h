/* What other commands say about the guard's state. */
#ifndef DG_PROGRAM_STATUS_H
#define DG_PROGRAM_STATUS_H

#include "program/support/database.h"

/* Writes a warning to standard error if DDL that breaks a contract would not be refused. */
extern void dg_warn_if_guard_is_off(DgDatabase *database);

#endif
