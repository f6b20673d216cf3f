/* The catalog reader: indexes, the constraints that they enforce, and partition keys. */
#include "postgres.h"

#include "catalog/pg_am.h"
#include "catalog/pg_class.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_index.h"
#include "catalog/pg_opclass.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_partitioned_table.h"
#include "nodes/nodeFuncs.h"
#include "nodes/parsenodes.h"
#include "utils/array.h"
#include "utils/builtins.h"

#include "catalog/attribute.h"
#include "catalog/expression.h"
#include "catalog/indexes.h"
#include "catalog/lookup.h"
#include "catalog/object_names.h"

/* The keys of an index or a partitioned table, as both catalogs keep them. */
typedef struct Keys
{
	Oid owner; /* the relation that depends on what the expressions name */
	int count;
	const int16 *columns; /* 0 for the next of the expressions */
	Datum expressions;
	const oidvector *collations;
	const oidvector *classes;
	const int2vector *orders; /* or NULL */
} Keys;

static const char *
key_text(DgReading *reading, const Keys *keys, int position, List **expressions)
{
	const DgColumn *column = dg_column_numbered(reading->columns, keys->columns[position]);
	Oid collation = keys->collations->values[position];
	const char *usual_collation;
	const char *text;

	if (column != NULL)
	{
		text = dg_quote(column->name);
		usual_collation = column->collation;
	}
	else
	{
		Node *expression;

		if (*expressions == NIL)
			dg_fail(DG_INVALID, "a key of %s is neither a column nor an expression",
					dg_relation_text(reading->relation->name));
		expression = linitial(*expressions);
		*expressions = list_delete_first(*expressions);

		/* A described key is printed already, with its collation. */
		if (IsA(expression, String))
			return strVal(expression);
		usual_collation = dg_catalog_collation(reading->catalog, exprCollation(expression));
		text = dg_catalog_print(reading, RelationRelationId, keys->owner, expression);
	}
	if (!OidIsValid(collation) || dg_is_unreadable(text) ||
		dg_same(dg_catalog_collation(reading->catalog, collation), usual_collation))
		return text;
	return psprintf("%s COLLATE %s", text,
					dg_catalog_name_of(reading->catalog, CollationRelationId, collation));
}

static const char *
key_options(DgCatalog *catalog, const Keys *keys, int position)
{
	const char *class =
		dg_catalog_name_of(catalog, OperatorClassRelationId, keys->classes->values[position]);
	int order = keys->orders ? keys->orders->values[position] : 0;
	bool descends = (order & INDOPTION_DESC) != 0;
	DgStrings words = {0};

	if (class[0] != '\0')
		DG_APPEND(words, class);
	if (descends)
		DG_APPEND(words, "DESC");
	if (descends != ((order & INDOPTION_NULLS_FIRST) != 0))
		DG_APPEND(words, descends ? "NULLS LAST" : "NULLS FIRST");
	return words.count > 0 ? dg_strings_join(words, " ") : "";
}

static void
add_keys(DgReading *reading, DgObject *object, const Keys *keys)
{
	List *expressions = (List *) dg_tree_of(keys->expressions);
	bool has_options = false;

	for (int i = 0; i < keys->count; i++)
	{
		const char *options = key_options(reading->catalog, keys, i);

		dg_object_add(object, DG_P_KEYS, key_text(reading, keys, i, &expressions));
		dg_object_add(object, DG_P_KEY_OPTIONS, options);
		has_options |= options[0] != '\0';
	}
	if (!has_options)
		object->values[DG_P_KEY_OPTIONS] = (DgStrings){0};
}

static DgObject
index_object(DgReading *reading, DgObjectKind kind, const DgScan *scan, HeapTuple row)
{
	Form_pg_index index = (Form_pg_index) GETSTRUCT(row);
	DgObject object = {.kind = kind, .id = index->indexrelid};
	Keys keys = {
		.owner = index->indexrelid,
		.count = index->indnkeyatts,
		.columns = index->indkey.values,
		.expressions = dg_scan_column(scan, row, Anum_pg_index_indexprs),
		.collations = (oidvector *) dg_scan_column(scan, row, Anum_pg_index_indcollation),
		.classes = (oidvector *) dg_scan_column(scan, row, Anum_pg_index_indclass),
		.orders = (int2vector *) dg_scan_column(scan, row, Anum_pg_index_indoption),
	};

	add_keys(reading, &object, &keys);
	dg_object_add(&object, DG_P_PREDICATE,
				  dg_catalog_print(reading, RelationRelationId, index->indexrelid,
								   dg_tree_of(dg_scan_column(scan, row, Anum_pg_index_indpred))));
	if (!index->indisunique)
	{
		Form_pg_class relation =
			dg_catalog_required_object(reading->catalog, RelationRelationId, index->indexrelid);

		if (relation->relam != BTREE_AM_OID)
			dg_object_add(
				&object, DG_P_METHOD,
				dg_catalog_name_of(reading->catalog, AccessMethodRelationId, relation->relam));
	}
	return object;
}

/* What only pg_constraint knows of an index. */
typedef struct IndexConstraint
{
	bool is_deferred;
	DgStrings operators;
} IndexConstraint;

static IndexConstraint
constraint_of(DgReading *reading, Oid index)
{
	DgScan scan =
		dg_catalog_scan(reading->catalog, ConstraintRelationId, ConstraintRelidTypidNameIndexId,
						Anum_pg_constraint_conrelid, reading->relation->oid);
	IndexConstraint constraint = {0};
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_constraint stored = (Form_pg_constraint) GETSTRUCT(row);
		ArrayType *operators;

		if (stored->conindid != index || stored->contype == CONSTRAINT_FOREIGN)
			continue;
		constraint.is_deferred = stored->condeferred;
		if (stored->contype != CONSTRAINT_EXCLUSION)
			continue;
		operators = DatumGetArrayTypeP(dg_scan_column(&scan, row, Anum_pg_constraint_conexclop));
		for (int i = 0; i < ARR_DIMS(operators)[0]; i++)
			DG_APPEND(constraint.operators,
					  dg_catalog_name_of(reading->catalog, OperatorRelationId,
										 ((Oid *) ARR_DATA_PTR(operators))[i]));
	}
	return constraint;
}

static void
add_unique_key(DgReading *reading, Form_pg_index index, DgConstraints *constraints)
{
	DgConstraint key = {
		.kind = index->indisprimary ? DG_PRIMARY_KEY : DG_UNIQUE,
		.id = index->indexrelid,
		.columns = dg_column_names(reading->columns, index->indkey.values, index->indnkeyatts)};

	if (index->indnullsnotdistinct)
		key.options[DG_NULLS_NOT_DISTINCT] = DG_YES;
	if (index->indisexclusion)
		key.options[DG_WITHOUT_OVERLAPS] = DG_YES;
	if (!index->indimmediate)
		key.options[DG_DEFERRABLE] = DG_YES;
	if (!index->indimmediate && constraint_of(reading, index->indexrelid).is_deferred)
		key.options[DG_INITIALLY_DEFERRED] = DG_YES;
	if (key.columns.count > 0)
		DG_APPEND(*constraints, key);
}

bool
dg_index_matters(HeapTuple row)
{
	Form_pg_index index = (Form_pg_index) GETSTRUCT(row);

	return index->indisvalid && (index->indisunique || index->indisexclusion);
}

void
dg_read_index_constraint(DgReading *reading, const DgScan *scan, HeapTuple row,
						 DgConstraints *constraints)
{
	Form_pg_index index = (Form_pg_index) GETSTRUCT(row);
	DgObject object;

	if (index->indisunique && heap_attisnull(row, Anum_pg_index_indexprs, NULL) &&
		heap_attisnull(row, Anum_pg_index_indpred, NULL))
	{
		add_unique_key(reading, index, constraints);
		return;
	}
	object = index_object(reading, index->indisunique ? DG_UNIQUE_INDEX : DG_EXCLUSION, scan, row);
	dg_object_set_flag(&object, DG_P_NULLS_NOT_DISTINCT,
					   index->indisunique && index->indnullsnotdistinct);
	if (!index->indisunique)
	{
		IndexConstraint constraint = constraint_of(reading, index->indexrelid);

		object.values[DG_P_OPERATORS] = constraint.operators;
		dg_object_set_flag(&object, DG_P_DEFERRABLE, !index->indimmediate);
		dg_object_set_flag(&object, DG_P_INITIALLY_DEFERRED, constraint.is_deferred);
	}
	DG_APPEND(reading->objects, object);
}

void
dg_read_indexes(DgReading *reading)
{
	DgScan scan = dg_catalog_scan(reading->catalog, IndexRelationId, IndexIndrelidIndexId,
								  Anum_pg_index_indrelid, reading->relation->oid);
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_index index = (Form_pg_index) GETSTRUCT(row);
		DgObject object;

		if (!index->indisvalid || dg_index_matters(row))
			continue;
		object = index_object(reading, DG_INDEX, &scan, row);
		object.values[DG_P_COLUMNS] =
			dg_column_names(reading->columns, index->indkey.values + index->indnkeyatts,
							index->indnatts - index->indnkeyatts);
		DG_APPEND(reading->objects, object);
	}
}

void
dg_read_partition_key(DgReading *reading)
{
	DgScan scan = dg_catalog_scan(reading->catalog, PartitionedRelationId, PartitionedRelidIndexId,
								  Anum_pg_partitioned_table_partrelid, reading->relation->oid);
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_partitioned_table stored = (Form_pg_partitioned_table) GETSTRUCT(row);
		DgObject object = {.kind = DG_PARTITION_KEY};
		Keys keys = {
			.owner = stored->partrelid,
			.count = stored->partnatts,
			.columns = stored->partattrs.values,
			.expressions = dg_scan_column(&scan, row, Anum_pg_partitioned_table_partexprs),
			.collations =
				(oidvector *) dg_scan_column(&scan, row, Anum_pg_partitioned_table_partcollation),
			.classes =
				(oidvector *) dg_scan_column(&scan, row, Anum_pg_partitioned_table_partclass),
		};

		add_keys(reading, &object, &keys);
		dg_object_add(&object, DG_P_STRATEGY,
					  stored->partstrat == PARTITION_STRATEGY_RANGE	 ? "range"
					  : stored->partstrat == PARTITION_STRATEGY_LIST ? "list"
																	 : "hash");
		DG_APPEND(reading->objects, object);
	}
}
