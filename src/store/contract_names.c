/* Gives out contracts' names, so that nobody waits in their unique index. */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

#include "core/support/host.h"
#include "server/scan.h"
#include "store/contract_names.h"
#include "store/query.h"

/* Well inside what a btree entry holds. */
#define MAX_NAME_BYTES 512

/* Sets *writer to an open transaction that is taking the name or giving it up, if there is one. */
static bool
is_taken(const char *org, const char *name, TransactionId *writer)
{
	Oid table = dg_store_relation("contract");
	SnapshotData dirty = {0};
	ScanKeyData keys[2];
	bool found;

	InitDirtySnapshot(dirty);
	ScanKeyInit(&keys[0], get_attnum(table, "org"), BTEqualStrategyNumber, F_TEXTEQ,
				dg_text(org).datum);
	ScanKeyInit(&keys[1], get_attnum(table, "name"), BTEqualStrategyNumber, F_TEXTEQ,
				dg_text(name).datum);
	found =
		dg_scan_first(dg_scan(&dirty, table, dg_store_relation("contract_name"), keys, 2)) != NULL;
	*writer = TransactionIdIsValid(dirty.xmin) ? dirty.xmin : dirty.xmax;
	return found;
}

void
dg_require_free_name(const char *org, const char *name)
{
	TransactionId writer;

	if (name[0] == '\0')
		dg_fail(DG_INVALID, "a contract's name must not be empty");
	if (strlen(name) > MAX_NAME_BYTES)
		dg_fail(DG_PAST_LIMIT, "a contract's name must not be longer than %d bytes",
				MAX_NAME_BYTES);
	while (is_taken(org, name, &writer))
	{
		if (!TransactionIdIsValid(writer))
			ereport(ERROR, errcode(ERRCODE_DUPLICATE_OBJECT),
					errmsg("contract \"%s\" already exists", name),
					errhint("Choose another name, or update that contract with drift_accept()."));
		XactLockTableWait(writer, NULL, NULL, XLTW_None);
	}
}

static LOCKTAG
tag_of(const char *name)
{
	LOCKTAG tag;

	SET_LOCKTAG_OBJECT(tag, MyDatabaseId, dg_store_relation("contract"),
					   hash_bytes((const unsigned char *) name, (int) strlen(name)), 0);
	return tag;
}

const char *
dg_reserve_name(const char *org, const char *wanted, bool may_vary)
{
	const char *name = wanted;

	PreventCommandIfReadOnly("a change to a contract");
	for (int number = 2;; number++)
	{
		LOCKTAG tag = tag_of(name);
		TransactionId writer;

		if (!may_vary)
			dg_require_free_name(org, name);
		(void) LockAcquire(&tag, ExclusiveLock, false, false);
		if (!is_taken(org, name, &writer))
			return name;
		dg_release_name(name);
		if (may_vary)
			name = psprintf("%s_%d", wanted, number);
	}
}

void
dg_release_name(const char *name)
{
	LOCKTAG tag = tag_of(name);

	(void) LockRelease(&tag, ExclusiveLock, false);
}
