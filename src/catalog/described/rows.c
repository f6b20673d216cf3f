/* Looks up the rows of a description. */
#include "postgres.h"

#include "catalog/pg_proc.h"
#include "utils/memutils.h"

#include "catalog/described/rows.h"

void
dg_malformed_description(const char *reason)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("the description of the database is malformed"),
			errdetail_internal("%s", reason));
}

void
dg_described_checkpoint(const DgDescribed *described)
{
	dg_checkpoint();
	if (MemoryContextMemAllocated(described->memory, true) > described->memory_limit)
		dg_fail(DG_PAST_LIMIT, "the described shapes need more than %zu MB of memory",
				described->memory_limit >> 20);
}

/* A few rows that refer to each other can spell a shape of any size, a lookup at a time. */
static DgScan
scan_of(const DgDescribed *described, Oid table, List *rows)
{
	dg_described_checkpoint(described);
	return dg_scan_again(dg_id_map_get(described->descriptors, table), rows);
}

DgScan
dg_described_scan(const DgDescribed *described, Oid table, AttrNumber column, Oid value)
{
	return scan_of(described, table,
				   dg_id_map_get(described->rows, dg_described_key(table, column, value)));
}

DgScan
dg_described_overloads(const DgDescribed *described, const char *schema, const char *name)
{
	return scan_of(described, ProcedureRelationId,
				   dg_map_get(&described->overloads, dg_described_function_key(schema, name)));
}

const char *
dg_described_spelling(const DgDescribed *described, Oid type, int32 modifier)
{
	const char *spelling = dg_id_map_get(described->spellings, dg_type_key(type, modifier));

	if (spelling == NULL)
		dg_malformed_description(psprintf("Type %u has no name.", type));
	return spelling;
}
