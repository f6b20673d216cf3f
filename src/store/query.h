/*
 * Runs queries on the extension's own tables.
 *
 * A query runs as the tables' owner, under a pinned search_path and with the latest snapshot, so
 * neither the caller's privileges nor their isolation level can hide a contract. It takes no
 * predicate locks (isolation.c). Callers check access first (access.h).
 */
#ifndef DG_QUERY_H
#define DG_QUERY_H

#include "access/htup.h"
#include "access/tupdesc.h"
#include "utils/snapshot.h"

#include "server/value.h"

#define DG_SCHEMA "driftguard"

typedef struct DgRows
{
	TupleDesc descriptor;
	HeapTuple *tuples;
	int count;
} DgRows;

/* sql must be a string constant: its plan is kept under its address. */
extern DgRows dg_query(const char *sql, const DgValue *arguments, int count);

/* The same for a query that only reads, under a snapshot of the caller's. */
extern DgRows dg_query_as_of(Snapshot snapshot, const char *sql, const DgValue *arguments,
							 int count);

/* Rows and columns count from 0. */
extern DgValue dg_cell(DgRows rows, int row, int column);
extern DgValue dg_named_cell(DgRows rows, int row, const char *column);

/* The OID of one of our tables or indexes. */
extern Oid dg_store_relation(const char *name);

/* The same, or InvalidOid for one that the store will have once it is updated. */
extern Oid dg_store_relation_if_any(const char *name);

/*
 * Does the index list a row whose first columns have these values, of their own types? This is for
 * the guard, since it takes a tenth of the time of a query.
 */
extern bool dg_store_index_has(Oid index, const DgValue *values, int count);

/* The same, but gives the whole rows, each with its place in t_self. Every file needs several. */
extern DgRows dg_store_find(const char *index, const DgValue *values, int count);

/*
 * Locks one version of a row against updates. False if it is no longer the latest version or, when
 * not waiting, is locked already. Unlike FOR UPDATE, never fails on serialization.
 */
extern bool dg_store_lock_row(const char *table, ItemPointer row, bool wait);

/* The same without waiting. Sets *holder to the transaction to wait for, if there is one. */
extern bool dg_store_try_lock_row(const char *table, ItemPointer row, TransactionId *holder);

/*
 * Locks as many as are wanted of the rows whose ctid is the first column, and skips those that
 * others hold. Returns them as a tid[] for "WHERE ctid = ANY ($1)", or NULL if there are none.
 */
extern DgValue dg_store_lock_free_rows(const char *table, DgRows rows, int wanted);

#endif
