/* Keeps the store's queries from causing serialization failures. */
#ifndef DG_ISOLATION_H
#define DG_ISOLATION_H

#include "executor/spi.h"

/* SPI_execute_snapshot, but the plan takes no predicate locks. Returns SPI's status. */
extern int dg_execute_unserialized(SPIPlanPtr plan, Datum *values, const char *nulls,
								   Snapshot snapshot, bool read_only);

#endif
