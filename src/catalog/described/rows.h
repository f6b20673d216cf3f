/* The rows of another database's catalogs, laid out as this server's own are. */
#ifndef DG_DESCRIBED_ROWS_H
#define DG_DESCRIBED_ROWS_H

#include "core/support/map.h"
#include "core/support/text.h"
#include "server/id_map.h"
#include "server/names.h"
#include "server/scan.h"

typedef struct DgDescribed
{
	MemoryContext memory;
	size_t memory_limit;
	DgIdMap *descriptors; /* by catalog */
	DgIdMap *rows;		  /* Lists of HeapTuple, by dg_described_key */

	/* By type and modifier: a built-in type's whole name, and another's modifier. */
	DgIdMap *spellings;
	DgIdMap *periods; /* the keys that have one, which pg_constraint says only from 18 on */
	DgMap overloads;  /* Lists of rows of pg_proc, by dg_described_function_key */

	DgStrings include;
	DgStrings exclude;
	List *in_schemas; /* the OIDs of what was selected */
	List *named;
	List *functions; /* one of each name */
} DgDescribed;

/* The column 0 with the value 0 stands for all of a catalog's rows. */
#define dg_described_key(table, column, value)                                                     \
	((uint64) (table) << 48 | (uint64) (column) << 32 | (value))
#define dg_type_key(type, modifier) ((uint64) (uint32) (modifier) << 32 | (type))
#define dg_described_function_key(schema, name) psprintf("%s.%s", dg_quote(schema), name)

extern DgScan dg_described_scan(const DgDescribed *described, Oid table, AttrNumber column,
								Oid value);
extern DgScan dg_described_overloads(const DgDescribed *described, const char *schema,
									 const char *name);
extern const char *dg_described_spelling(const DgDescribed *described, Oid type, int32 modifier);

/* As dg_checkpoint, and also fails past the memory limit. */
extern void dg_described_checkpoint(const DgDescribed *described);

/* Fails with 22023, giving the reason as the detail. */
extern void dg_malformed_description(const char *reason) __attribute__((__noreturn__));

#endif
