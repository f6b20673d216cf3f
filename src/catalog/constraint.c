/* The catalog reader: keys and checks, in an order that does not depend on their names. */
#include "postgres.h"

#include "catalog/pg_constraint.h"
#include "catalog/pg_index.h"
#include "nodes/parsenodes.h"
#include "utils/array.h"

#include "catalog/attribute.h"
#include "catalog/column.h"
#include "catalog/constraint.h"
#include "catalog/described/rows.h"
#include "catalog/expression.h"
#include "catalog/indexes.h"
#include "catalog/lookup.h"
#include "catalog/relation.h"
#include "server/compat.h"

/* Every primary key, unique or exclusion constraint has an index, so pg_index alone lists them all.
 */
static void
read_index_constraints(DgReading *reading, DgConstraints *constraints)
{
	DgScan scan = reading->swept
					  ? reading->swept->indexes
					  : dg_catalog_scan(reading->catalog, IndexRelationId, IndexIndrelidIndexId,
										Anum_pg_index_indrelid, reading->relation->oid);
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
		if (dg_index_matters(row))
			dg_read_index_constraint(reading, &scan, row, constraints);
}

/* A key to a partitioned table has a further row for each of that table's partitions. */
static bool
is_partition_helper(DgCatalog *catalog, Form_pg_constraint key)
{
	Form_pg_constraint parent;

	if (!OidIsValid(key->conparentid))
		return false;
	parent = dg_catalog_object(catalog, ConstraintRelationId, key->conparentid);
	return parent != NULL && parent->confrelid != key->confrelid;
}

/* The default is left unstated. */
static unsigned char
action_of(char stored)
{
	switch (stored)
	{
		case FKCONSTR_ACTION_RESTRICT:
			return DG_RESTRICT;
		case FKCONSTR_ACTION_CASCADE:
			return DG_CASCADE;
		case FKCONSTR_ACTION_SETNULL:
			return DG_SET_NULL;
		case FKCONSTR_ACTION_SETDEFAULT:
			return DG_SET_DEFAULT;
		default:
			return 0;
	}
}

static void
read_options(const DgCatalog *catalog, Form_pg_constraint stored, DgConstraint *key)
{
	key->options[DG_ON_UPDATE] = action_of(stored->confupdtype);
	key->options[DG_ON_DELETE] = action_of(stored->confdeltype);
	if (stored->confmatchtype == FKCONSTR_MATCH_FULL)
		key->options[DG_MATCH] = DG_MATCH_FULL;
	if (catalog->described ? dg_id_map_get(catalog->described->periods, stored->oid) != NULL
						   : dg_has_period(stored))
		key->options[DG_PERIOD] = DG_YES;
	if (stored->condeferrable)
		key->options[DG_DEFERRABLE] = DG_YES;
	if (stored->condeferred)
		key->options[DG_INITIALLY_DEFERRED] = DG_YES;
}

static void
add_foreign_key(DgReading *reading, const DgScan *scan, HeapTuple row, DgConstraints *constraints)
{
	Form_pg_constraint stored = (Form_pg_constraint) GETSTRUCT(row);
	DgConstraint key = {
		.kind = DG_FOREIGN_KEY, .id = stored->oid, .not_valid = !stored->convalidated};
	Datum cleared = dg_scan_column(scan, row, Anum_pg_constraint_confdelsetcols);
	DgRelation *referenced;

	if (is_partition_helper(reading->catalog, stored))
		return;
	referenced = dg_catalog_relation(reading->catalog, stored->confrelid);
	if (referenced == NULL)
		return;
	key.columns =
		dg_key_columns(reading->columns, dg_scan_column(scan, row, Anum_pg_constraint_conkey));
	key.referenced = dg_relation_text(referenced->name);
	key.referenced_columns =
		dg_key_columns(dg_catalog_columns(reading->catalog, referenced->oid, false),
					   dg_scan_column(scan, row, Anum_pg_constraint_confkey));
	read_options(reading->catalog, stored, &key);
	if (cleared != 0)
		key.on_delete_columns = dg_key_columns(reading->columns, cleared);
	DG_APPEND(*constraints, key);
}

static void
add_check(DgReading *reading, const DgScan *scan, HeapTuple row, DgConstraints *constraints)
{
	Form_pg_constraint stored = (Form_pg_constraint) GETSTRUCT(row);
	DgConstraint check = {.kind = DG_CHECK, .not_valid = !stored->convalidated};
	Datum numbers = dg_scan_column(scan, row, Anum_pg_constraint_conkey);

	check.expression = dg_catalog_deparse(reading, ConstraintRelationId, stored->oid,
										  dg_scan_column(scan, row, Anum_pg_constraint_conbin));
	if (check.expression == NULL && !reading->is_for_comparing)
		return;
	if (check.expression == NULL && numbers != 0)
		check.columns = dg_key_columns(reading->columns, numbers);
	DG_APPEND(*constraints, check);
}

/* attnotnull is set even while a NOT VALID constraint leaves old nulls in place. */
static void
withdraw_not_null(DgReading *reading, const DgScan *scan, HeapTuple row)
{
	ArrayType *key = DatumGetArrayTypeP(dg_scan_column(scan, row, Anum_pg_constraint_conkey));
	DgColumn *column = dg_column_numbered(reading->columns, *(int16 *) ARR_DATA_PTR(key));

	if (column != NULL)
		column->not_null = DG_NO;
}

static int
compare_texts(const char *a, const char *b)
{
	return strcmp(a ? a : "", b ? b : "");
}

static int
compare_constraints(const void *left, const void *right)
{
	const DgConstraint *a = left;
	const DgConstraint *b = right;
	const int orders[] = {
		(int) a->kind - (int) b->kind,
		dg_strings_compare(a->columns, b->columns),
		compare_texts(a->referenced, b->referenced),
		dg_strings_compare(a->referenced_columns, b->referenced_columns),
		compare_texts(a->expression, b->expression),
		a->not_valid - b->not_valid,
		memcmp(a->options, b->options, sizeof(a->options)),
		dg_strings_compare(a->on_delete_columns, b->on_delete_columns),
	};

	for (int i = 0; i < DG_LENGTH(orders); i++)
		if (orders[i] != 0)
			return orders[i];
	return 0;
}

/* Twins are one clause. Unreadable checks only look alike, so they all stay. */
static DgConstraints
sorted_without_twins(DgConstraints all)
{
	DgConstraints distinct = {0};

	if (all.count < 2)
		return all;
	qsort(all.items, all.count, sizeof(DgConstraint), compare_constraints);
	for (int i = 0; i < all.count; i++)
		if (i == 0 || compare_constraints(&all.items[i - 1], &all.items[i]) != 0 ||
			(all.items[i].kind == DG_CHECK && all.items[i].expression == NULL))
			DG_APPEND(distinct, all.items[i]);
	return distinct;
}

bool
dg_constraint_matters(HeapTuple row)
{
	Form_pg_constraint stored = (Form_pg_constraint) GETSTRUCT(row);

	if (!dg_is_enforced(stored))
		return false;
	return stored->contype == CONSTRAINT_FOREIGN || stored->contype == CONSTRAINT_CHECK ||
		   (stored->contype == CONSTRAINT_NOTNULL && !stored->convalidated);
}

DgConstraints
dg_catalog_constraints(DgReading *reading)
{
	DgScan scan = reading->swept
					  ? reading->swept->constraints
					  : dg_catalog_scan(reading->catalog, ConstraintRelationId,
										ConstraintRelidTypidNameIndexId,
										Anum_pg_constraint_conrelid, reading->relation->oid);
	DgConstraints constraints = {0};
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_constraint stored = (Form_pg_constraint) GETSTRUCT(row);

		if (!dg_constraint_matters(row))
			continue;
		if (stored->contype == CONSTRAINT_FOREIGN)
			add_foreign_key(reading, &scan, row, &constraints);
		else if (stored->contype == CONSTRAINT_CHECK)
			add_check(reading, &scan, row, &constraints);
		else
			withdraw_not_null(reading, &scan, row);
	}
	if (reading->relation->has_indexes)
		read_index_constraints(reading, &constraints);
	return sorted_without_twins(constraints);
}
