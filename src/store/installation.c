/* Whether this database's store is there to be enforced. */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_extension.h"
#include "commands/extension.h"
#include "miscadmin.h"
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

bool
dg_is_being_restored(const DgCatalog *before)
{
	return !FullTransactionIdEquals(last_writer, GetTopFullTransactionIdIfAny()) &&
		   dg_scan_object(before->snapshot, ExtensionRelationId,
						  get_extension_oid(EXTENSION_NAME, false)) == NULL;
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
