/*
 * Tells Citus's shards from users' tables. A shard's name ends with its number.
 *
 * Citus may create a shard through a second connection while the first has yet to commit its row.
 * Its own relation_is_a_known_shard() would not see that row, and a dirty snapshot does.
 */
#include "postgres.h"

#include "catalog/pg_namespace.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

#include "catalog/citus.h"
#include "server/scan.h"

/* False without Citus, too. The index may be NULL. */
static bool
is_listed(const char *catalog, const char *index, const char *column, RegProcedure equals,
		  Datum value)
{
	Oid table = get_relname_relid(catalog, PG_CATALOG_NAMESPACE);
	SnapshotData dirty;
	ScanKeyData key;

	if (!OidIsValid(table))
		return false;
	InitDirtySnapshot(dirty);
	ScanKeyInit(&key, get_attnum(table, column), BTEqualStrategyNumber, equals, value);
	return dg_scan_first(dg_scan(
			   &dirty, table, index ? get_relname_relid(index, PG_CATALOG_NAMESPACE) : InvalidOid,
			   &key, 1)) != NULL;
}

/* While a shard is split, first its parts and then it are listed only as things to clean up. */
bool
dg_is_citus_shard(const DgRelation *relation)
{
	const char *suffix = strrchr(relation->name.name, '_');

	if (suffix == NULL || suffix[1] == '\0' || suffix[1 + strspn(suffix + 1, "0123456789")] != '\0')
		return false;
	return is_listed("pg_dist_shard", "pg_dist_shard_shardid_index", "shardid", F_INT8EQ,
					 Int64GetDatum(strtoi64(suffix + 1, NULL, 10))) ||
		   is_listed("pg_dist_cleanup", NULL, "object_name", F_TEXTEQ,
					 CStringGetTextDatum(
						 quote_qualified_identifier(relation->name.schema, relation->name.name)));
}
