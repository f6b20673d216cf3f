/* Warns a connection, once for each column, that it uses one that a contract has deprecated. */
#ifndef DG_DEPRECATED_H
#define DG_DEPRECATED_H

#include "observe/use.h"

/* A quick test, so that most relations need no second look. It never waits for the store. */
extern bool dg_may_have_deprecations(Oid relation);

extern void dg_warn_if_deprecated(const DgUse *use);

#endif
