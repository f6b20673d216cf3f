/* Tells Citus's shards from users' tables. A shard's name ends with its number. */
#include "postgres.h"

#include "catalog/pg_namespace.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

#include "catalog/citus.h"
#include "server/scan.h"

/*
 * Citus may create a shard through a second connection while the first has yet to commit its row.
 * Its own relation_is_a_known_shard() would not see that row, and a dirty snapshot does.
 */
bool
dg_is_citus_shard(const DgRelation *relation)
{
	const char *suffix = strrchr(relation->name.name, '_');
	Oid table;
	SnapshotData dirty;
	ScanKeyData key;

	if (suffix == NULL || suffix[1] == '\0' || suffix[1 + strspn(suffix + 1, "0123456789")] != '\0')
		return false;
	table = get_relname_relid("pg_dist_shard", PG_CATALOG_NAMESPACE);
	if (!OidIsValid(table))
		return false;
	InitDirtySnapshot(dirty);
	ScanKeyInit(&key, get_attnum(table, "shardid"), BTEqualStrategyNumber, F_INT8EQ,
				Int64GetDatum(strtoi64(suffix + 1, NULL, 10)));
	return dg_scan_first(
			   dg_scan(&dirty, table,
					   get_relname_relid("pg_dist_shard_shardid_index", PG_CATALOG_NAMESPACE), &key,
					   1)) != NULL;
}
