/*
 * Finds contracts.
 *
 * It scans the table's indexes itself, since every commit of DDL comes here and the executor
 * would double the guard's cost. Like a query of the store, it ignores the caller's privileges.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/table.h"
#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "server/scan.h"
#include "store/contracts.h"
#include "store/query.h"
#include "server/signature_json.h"

/* The columns of driftguard.contract that a DgContract holds. */
typedef enum Column
{
	ID,
	ORG,
	NAME,
	SCHEMA_NAME,
	RELATION_NAME,
	MODE,
	VERSION,
	RETIRED,
	WATCHED,
	FINGERPRINT,
	SHAPE,
	COLUMN_COUNT
} Column;

static const struct
{
	const char *name;
	Oid type;
} columns[COLUMN_COUNT] = {
	[ID] = {"id", INT8OID},
	[ORG] = {"org", TEXTOID},
	[NAME] = {"name", TEXTOID},
	[SCHEMA_NAME] = {"schema_name", TEXTOID},
	[RELATION_NAME] = {"relation_name", TEXTOID},
	[MODE] = {"mode", TEXTOID},
	[VERSION] = {"version", INT4OID},
	[RETIRED] = {"retired", BOOLOID},
	[WATCHED] = {"watched", BOOLOID},
	[FINGERPRINT] = {"fingerprint", BYTEAOID},
	[SHAPE] = {"shape", JSONBOID},
};

#define MAX_KEYS 2

typedef struct Lookup
{
	const char *index;
	Column key_columns[MAX_KEYS];
	Datum key_values[MAX_KEYS];
	int key_count;
	Snapshot snapshot; /* NULL for the latest */
	bool skips_shapes;
} Lookup;

static void
add_key(Lookup *lookup, Column column, DgValue value)
{
	lookup->key_columns[lookup->key_count] = column;
	lookup->key_values[lookup->key_count++] = value.datum;
}

/* Counts from 0. The search starts where the column is in a fresh installation. */
static int
position_of(TupleDesc descriptor, Column column)
{
	for (int i = 0; i < descriptor->natts; i++)
	{
		int position = ((int) column + i) % descriptor->natts;
		Form_pg_attribute attribute = TupleDescAttr(descriptor, position);

		if (attribute->atttypid == columns[column].type &&
			strcmp(NameStr(attribute->attname), columns[column].name) == 0)
			return position;
	}
	ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("table driftguard.contract has no column \"%s\" of type %s",
				   columns[column].name, format_type_be(columns[column].type)),
			errhint("To repair it, SET driftguard.guard = off."));
}

/* The value must outlast the scan's snapshot. It stays compressed, as it may never be read. */
static Datum
kept(Datum value)
{
	if (value == 0)
		return 0;
	if (VARATT_IS_EXTERNAL(DatumGetPointer(value)))
		return PointerGetDatum(detoast_external_attr((struct varlena *) DatumGetPointer(value)));
	return datumCopy(value, false, -1);
}

static char *
string_or_null(Datum value)
{
	return value ? TextDatumGetCString(value) : NULL;
}

static DgContract *
contract_from(HeapTuple row, const Datum *values, bool skips_shape)
{
	DgContract *contract = palloc(sizeof(DgContract));

	/* A function's shape has no fingerprint, and is needed even to find the function. */
	bool is_function = values[RELATION_NAME] != 0 && values[FINGERPRINT] == 0 &&
					   dg_stored_shape_has_signature(values[SHAPE]);

	*contract = (DgContract){
		.id = DatumGetInt64(values[ID]),
		.org = TextDatumGetCString(values[ORG]),
		.name = TextDatumGetCString(values[NAME]),
		.relation = {.schema = string_or_null(values[SCHEMA_NAME]),
					 .name = string_or_null(values[RELATION_NAME]),
					 .is_function = is_function},
		.mode = dg_mode_named(TextDatumGetCString(values[MODE])),
		.version = DatumGetInt32(values[VERSION]),
		.retired = DatumGetBool(values[RETIRED]),
		.watched = DatumGetBool(values[WATCHED]),
		.row = row->t_self,
		.fingerprint = kept(values[FINGERPRINT]),
		.stored_shape = skips_shape && !is_function ? 0 : kept(values[SHAPE]),
	};
	return contract;
}

static DgScan
begin_scan(const Lookup *lookup, Snapshot snapshot, Relation table, const int *positions)
{
	ScanKeyData keys[MAX_KEYS];

	for (int i = 0; i < lookup->key_count; i++)
	{
		Column column = lookup->key_columns[i];

		ScanKeyInit(&keys[i], (AttrNumber) (positions[column] + 1), BTEqualStrategyNumber,
					columns[column].type == TEXTOID ? F_TEXTEQ : F_INT8EQ, lookup->key_values[i]);
	}
	return dg_scan(snapshot, RelationGetRelid(table), dg_store_relation(lookup->index), keys,
				   lookup->key_count);
}

/* In the index's order. */
static List *
find_all(Lookup *lookup)
{
	Relation table = table_open(dg_store_relation("contract"), AccessShareLock);
	TupleDesc descriptor = RelationGetDescr(table);
	Snapshot snapshot = RegisterSnapshot(lookup->snapshot ? lookup->snapshot : GetLatestSnapshot());
	Datum *stored = palloc(descriptor->natts * sizeof(Datum));
	bool *nulls = palloc(descriptor->natts * sizeof(bool));
	int positions[COLUMN_COUNT];
	List *contracts = NIL;
	DgScan scan;
	HeapTuple row;

	for (Column column = 0; column < COLUMN_COUNT; column++)
		positions[column] = position_of(descriptor, column);
	scan = begin_scan(lookup, snapshot, table, positions);
	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Datum values[COLUMN_COUNT];

		/* A null's value comes out as 0. */
		heap_deform_tuple(row, descriptor, stored, nulls);
		for (Column column = 0; column < COLUMN_COUNT; column++)
			values[column] = stored[positions[column]];
		contracts = lappend(contracts, contract_from(row, values, lookup->skips_shapes));
	}
	pfree(stored);
	pfree(nulls);
	UnregisterSnapshot(snapshot);
	table_close(table, AccessShareLock);
	return contracts;
}

static DgContract *
find_one(Lookup *lookup)
{
	List *contracts = find_all(lookup);

	return contracts ? linitial(contracts) : NULL;
}

DgContract *
dg_contract_named(const char *org, const char *name)
{
	Lookup lookup = {.index = "contract_name"};

	add_key(&lookup, ORG, dg_text(org));
	add_key(&lookup, NAME, dg_text(name));
	return find_one(&lookup);
}

DgContract *
dg_contract_as_of(Snapshot snapshot, int64 id)
{
	Lookup lookup = {.index = "contract_pkey", .snapshot = snapshot};

	add_key(&lookup, ID, dg_int8(id));
	return find_one(&lookup);
}

DgContract *
dg_contract_with_id(int64 id)
{
	return dg_contract_as_of(NULL, id);
}

static int
compare_contracts(const ListCell *left, const ListCell *right)
{
	const DgContract *a = lfirst(left);
	const DgContract *b = lfirst(right);
	int order = strcmp(a->name, b->name);

	return order ? order : strcmp(a->org, b->org);
}

List *
dg_contracts_on(const char *org, DgRelationName relation)
{
	Lookup lookup = {.index = "contract_relation"};
	List *contracts;
	ListCell *cell;

	add_key(&lookup, RELATION_NAME, dg_text(relation.name));
	add_key(&lookup, SCHEMA_NAME, dg_text(relation.schema));
	contracts = find_all(&lookup);
	foreach(cell, contracts)
	{
		const DgContract *contract = lfirst(cell);

		if (contract->relation.is_function != relation.is_function ||
			(org != NULL && strcmp(contract->org, org) != 0))
			contracts = foreach_delete_current(contracts, cell);
	}
	list_sort(contracts, compare_contracts);
	return contracts;
}

List *
dg_contracts_in(const char *org)
{
	Lookup lookup = {.index = "contract_name"};

	add_key(&lookup, ORG, dg_text(org));
	return find_all(&lookup);
}

List *
dg_contracts_without_shapes(Snapshot snapshot, const char *org)
{
	Lookup lookup = {.index = "contract_name", .snapshot = snapshot, .skips_shapes = true};

	add_key(&lookup, ORG, dg_text(org));
	return find_all(&lookup);
}

const char *
dg_contracted_schema(const char *org, DgRelationName relation)
{
	ListCell *cell;

	if (relation.schema != NULL)
		return relation.schema;
	foreach(cell, fetch_search_path(true))
	{
		relation.schema = get_namespace_name(lfirst_oid(cell));
		if (relation.schema != NULL &&
			((!relation.is_function &&
			  OidIsValid(get_relname_relid(relation.name, lfirst_oid(cell)))) ||
			 dg_contracts_on(org, relation) != NIL))
			return relation.schema;
	}
	return NULL;
}
