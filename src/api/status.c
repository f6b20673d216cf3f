/* drift_status. sql/status.sql says what it looks at. */
#include "postgres.h"

#include "catalog/pg_authid.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/acl.h"

#include "api/arguments.h"
#include "store/installation.h"

PG_FUNCTION_INFO_V1(drift_status);

/* Those who monitor the server see every organisation, and a viewer sees one. */
Datum
drift_status(PG_FUNCTION_ARGS)
{
	const char *org =
		has_privs_of_role(GetUserId(), ROLE_PG_MONITOR) ? NULL : dg_require(DG_VIEWER);
	DgRows rows = dg_store_status(org);

	InitMaterializedSRF(fcinfo, 0);
	for (int i = 0; i < rows.count; i++)
		dg_return_row(fcinfo,
					  DG_VALUES(dg_cell(rows, i, 0), dg_cell(rows, i, 1), dg_cell(rows, i, 2)));
	PG_RETURN_VOID();
}
