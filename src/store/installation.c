/* Whether this database's store is there to be enforced. */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_extension.h"
#include "commands/extension.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/guc.h"
#include "utils/rls.h"

#include "server/scan.h"
#include "store/installation.h"
#include "store/query.h"

#define EXTENSION_NAME "driftguard"

static FullTransactionId last_writer;

bool
dg_is_installed(void)
{
	return OidIsValid(get_extension_oid(EXTENSION_NAME, true));
}

static DgScan
scan_extension(void)
{
	ScanKeyData key;

	ScanKeyInit(&key, Anum_pg_extension_extname, BTEqualStrategyNumber, F_NAMEEQ,
				CStringGetDatum(EXTENSION_NAME));
	return dg_scan(NULL, ExtensionRelationId, ExtensionNameIndexId, &key, 1);
}

bool
dg_store_is_updated(void)
{
	DgScan scan = scan_extension();
	HeapTuple row = dg_scan_next(&scan);
	bool is_updated;

	if (row == NULL)
		return false;
	is_updated =
		strcmp(TextDatumGetCString(dg_scan_column(&scan, row, Anum_pg_extension_extversion)),
			   "0.1.0") != 0;
	dg_scan_end(&scan);
	return is_updated;
}

void
dg_require_updated_store(const char *what)
{
	if (!dg_store_is_updated())
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("%s needs ALTER EXTENSION driftguard UPDATE", what),
				errdetail("The library is version %s, and this database's store is older.",
						  DG_VERSION));
}

bool
dg_has_store_to_enforce(const DgCatalog *before)
{
	DgScan scan = scan_extension();
	HeapTuple row = dg_scan_next(&scan);
	bool is_own_row;
	Oid extension;

	if (row == NULL)
		return false;
	is_own_row = TransactionIdIsCurrentTransactionId(HeapTupleHeaderGetXmin(row->t_data));
	extension = ((Form_pg_extension) GETSTRUCT(row))->oid;
	dg_scan_end(&scan);
	return !is_own_row || FullTransactionIdEquals(last_writer, GetTopFullTransactionIdIfAny()) ||
		   dg_scan_object(before->snapshot, ExtensionRelationId, extension) != NULL;
}

static void
note_use(void)
{
	static Oid noted;
	Oid sequence = dg_store_relation("first_use");

	if (sequence != noted)
		dg_query("SELECT nextval('driftguard.first_use') FROM driftguard.first_use"
				 " WHERE NOT is_called",
				 NULL, 0);
	noted = sequence;
}

/* A restore can have many sessions, and only these settings mark them all. */
bool
dg_is_finishing_restore(void)
{
	if (!check_function_bodies && !row_security && superuser_arg(GetAuthenticatedUserId()))
		return dg_query("SELECT FROM driftguard.first_use WHERE is_called", NULL, 0).count == 0;
	note_use();
	return false;
}

void
dg_note_contract_written(void)
{
	note_use();
	last_writer = GetTopFullTransactionId();
}

DgRows
dg_store_status(const char *org)
{
	return dg_query("SELECT * FROM driftguard.status_rows($1)", DG_VALUES(dg_text(org)));
}
