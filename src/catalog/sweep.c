/*
 * The catalog reader: the rows of many relations, fetched in one pass over each catalog.
 *
 * It only fetches. What the rows mean is decided by the same code that reads a single relation.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/pg_attrdef.h"
#include "catalog/pg_attribute.h"
#include "catalog/pg_class.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_index.h"
#include "catalog/pg_namespace.h"
#include "storage/bufmgr.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "catalog/attribute.h"
#include "catalog/constraint.h"
#include "catalog/expression.h"
#include "catalog/indexes.h"
#include "catalog/relation.h"
#include "catalog/sweep.h"
#include "core/support/map.h"
#include "server/scan.h"

/* Reading one relation through the indexes takes about as long as sweeping this many pages. */
#define PAGES_PER_RELATION 5

/* Small blocks keep a backend's size level, since malloc would come to pool large ones. */
#define SWEEP_SIZES 0, ALLOCSET_DEFAULT_INITSIZE, (Size) 256 * 1024

#define NAME_BLOCK_BYTES 8192

typedef struct NameBlock
{
	char *next;
	char *end;
} NameBlock;

static DgScan
scan_all(const DgCatalog *catalog, Oid table)
{
	return dg_scan(catalog->snapshot, table, InvalidOid, NULL, 0);
}

static DgSwept *
swept_in(const DgSweep *sweep, Oid relation)
{
	return dg_id_map_get(sweep->by_oid, relation);
}

static void
list_wanted(DgSweep *sweep, const DgRelationName *names, int count)
{
	DgSwept *all = MemoryContextAllocExtended(CurrentMemoryContext, count * sizeof(DgSwept),
											  MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);

	for (int i = 0; i < count; i++)
	{
		DgMap *relations = dg_map_get(&sweep->schemas, names[i].schema);

		if (relations == NULL)
			dg_map_put(&sweep->schemas, names[i].schema, relations = palloc0(sizeof(DgMap)));
		all[i].relation.name = names[i];
		dg_map_put(relations, names[i].name, &all[i]);
	}
}

/* From a wanted schema's OID to its wanted relations. */
static DgIdMap *
sweep_schemas(const DgCatalog *catalog, const DgSweep *sweep)
{
	DgIdMap *schemas = dg_id_map(CurrentMemoryContext, (int) sweep->schemas.used);
	DgScan scan = scan_all(catalog, NamespaceRelationId);
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_namespace stored = (Form_pg_namespace) GETSTRUCT(row);
		DgMap *relations = dg_map_get(&sweep->schemas, NameStr(stored->nspname));

		if (relations != NULL)
			dg_id_map_put(schemas, stored->oid, relations);
	}
	return schemas;
}

static void
sweep_relations(const DgCatalog *catalog, DgSweep *sweep)
{
	DgIdMap *schemas = sweep_schemas(catalog, sweep);
	DgScan scan = scan_all(catalog, RelationRelationId);
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_class stored = (Form_pg_class) GETSTRUCT(row);
		DgRelation relation = dg_relation_from_row(stored, NULL);
		DgMap *wanted;
		DgSwept *swept;

		if (!dg_relation_has_shape(&relation))
			continue;
		wanted = dg_id_map_get(schemas, stored->relnamespace);
		swept = wanted ? dg_map_get(wanted, relation.name.name) : NULL;
		if (swept == NULL)
			continue;
		relation.name = swept->relation.name;
		swept->relation = relation;
		swept->attribute_count = stored->relnatts;
		swept->attributes = palloc0(stored->relnatts * sizeof(DgAttribute));
		dg_id_map_put(sweep->by_oid, stored->oid, swept);
	}
}

static DgAttribute *
attribute_numbered(const DgSwept *swept, int number)
{
	return swept && number <= swept->attribute_count ? &swept->attributes[number - 1] : NULL;
}

/* Names are packed into blocks, since a chunk for each would take more room than the name. */
static const char *
kept_name(NameBlock *block, const NameData *name)
{
	char *kept;

	if (block->end - block->next < NAMEDATALEN)
	{
		block->next = palloc(NAME_BLOCK_BYTES);
		block->end = block->next + NAME_BLOCK_BYTES;
	}
	kept = memcpy(block->next, name, NAMEDATALEN);
	block->next += strlen(NameStr(*name)) + 1;
	return kept;
}

static void
sweep_attributes(const DgCatalog *catalog, const DgSweep *sweep)
{
	DgScan scan = scan_all(catalog, AttributeRelationId);
	NameBlock names = {0};
	Oid relation = InvalidOid;
	DgSwept *swept = NULL;
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_attribute stored = (Form_pg_attribute) GETSTRUCT(row);
		DgAttribute *attribute;

		if (stored->attnum <= 0 || stored->attisdropped)
			continue;
		if (stored->attrelid != relation)
			swept = swept_in(sweep, relation = stored->attrelid);
		if ((attribute = attribute_numbered(swept, stored->attnum)) == NULL)
			continue;
		*attribute = dg_attribute_from_row(stored);
		attribute->name = kept_name(&names, &stored->attname);
	}
}

/* A default names no column, so equal trees print alike on every table. */
static void
sweep_defaults(DgCatalog *catalog, const DgSweep *sweep)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "driftguard default", ALLOCSET_DEFAULT_SIZES);
	DgScan scan = scan_all(catalog, AttrDefaultRelationId);
	DgMap printed = {0};
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_attrdef stored = (Form_pg_attrdef) GETSTRUCT(row);
		DgAttribute *attribute =
			attribute_numbered(swept_in(sweep, stored->adrelid), stored->adnum);
		MemoryContext caller;
		const char *tree;
		const char *expression;

		if (attribute == NULL || !attribute->has_default)
			continue;
		caller = MemoryContextSwitchTo(scratch);
		tree = TextDatumGetCString(dg_scan_column(&scan, row, Anum_pg_attrdef_adbin));
		attribute->default_expression = dg_map_get(&printed, tree);
		expression =
			attribute->default_expression ? NULL : dg_catalog_deparse_default(catalog, tree);
		MemoryContextSwitchTo(caller);
		if (expression != NULL)
			dg_map_put(&printed, pstrdup(tree),
					   attribute->default_expression = pstrdup(expression));
		MemoryContextReset(scratch);
	}
	MemoryContextDelete(scratch);
}

static void
keep_row(DgScan *kept, TupleDesc descriptor, HeapTuple row)
{
	*kept = dg_scan_again(descriptor, lappend(kept->rows, heap_copytuple(row)));
}

static void
sweep_constraints(const DgCatalog *catalog, const DgSweep *sweep)
{
	DgScan scan = scan_all(catalog, ConstraintRelationId);
	TupleDesc descriptor = CreateTupleDescCopy(scan.descriptor);
	DgSwept *swept;
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
		if (dg_constraint_matters(row) &&
			(swept = swept_in(sweep, ((Form_pg_constraint) GETSTRUCT(row))->conrelid)) != NULL)
			keep_row(&swept->constraints, descriptor, row);
}

static void
sweep_indexes(const DgCatalog *catalog, const DgSweep *sweep)
{
	DgScan scan = scan_all(catalog, IndexRelationId);
	TupleDesc descriptor = CreateTupleDescCopy(scan.descriptor);
	DgSwept *swept;
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
		if (dg_index_matters(row) &&
			(swept = swept_in(sweep, ((Form_pg_index) GETSTRUCT(row))->indrelid)) != NULL)
			keep_row(&swept->indexes, descriptor, row);
}

static bool
is_worth_sweeping(int relations)
{
	Relation attributes = table_open(AttributeRelationId, AccessShareLock);
	BlockNumber pages = RelationGetNumberOfBlocks(attributes);

	table_close(attributes, AccessShareLock);
	return (int64) relations * PAGES_PER_RELATION >= pages;
}

void
dg_catalog_read_ahead(DgCatalog *catalog, const DgRelationName *names, int count)
{
	MemoryContext caller;
	DgSweep *sweep;

	Assert(catalog->changed == NULL);
	if (!is_worth_sweeping(count))
		return;

	/* This kind of context does not round sizes up, and touching new memory takes time. */
	caller = MemoryContextSwitchTo(
		GenerationContextCreate(catalog->memory, "driftguard sweep", SWEEP_SIZES));
	sweep = palloc0(sizeof(DgSweep));
	sweep->by_oid = dg_id_map(catalog->memory, count);
	list_wanted(sweep, names, count);
	sweep_relations(catalog, sweep);
	sweep_attributes(catalog, sweep);
	sweep_defaults(catalog, sweep);
	sweep_constraints(catalog, sweep);
	sweep_indexes(catalog, sweep);
	catalog->sweep = sweep;
	MemoryContextSwitchTo(caller);
}
