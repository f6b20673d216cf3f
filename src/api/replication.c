/* Tells a publisher's changes to the store from this database's own. See sql/replication.sql. */
#include "postgres.h"

#include "fmgr.h"
#include "miscadmin.h"
#include "replication/logicalworker.h"

PG_FUNCTION_INFO_V1(dg_is_replicated_change);

/*
 * A worker writes rows of our own too, when a user's trigger runs DDL or calls one of our
 * functions. All such writes switch to the store's owner first, as SECURITY DEFINER does.
 */
Datum
dg_is_replicated_change(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(IsLogicalWorker() && !InLocalUserIdChange());
}
