/*
 * The catalog reader: types, through domains and arrays to labels.
 *
 * format_type sees only the present and follows search_path, so it names built-in types alone.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_enum.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/memutils.h"

#include "catalog/described/rows.h"
#include "catalog/expression.h"
#include "catalog/lookup.h"
#include "catalog/object_names.h"
#include "catalog/snapshot.h"
#include "catalog/type.h"

#define EXPECTED_TYPES 64

typedef struct TypeKey
{
	Oid type;
	int32 modifier;
} TypeKey;

/* Built-in types never change, so they are kept for the life of the backend. */
static DgIdMap *builtin_types;

static const char *
modifier_text(DgCatalog *catalog, Form_pg_type type, int32 modifier)
{
	if (modifier < 0)
		return "";
	if (catalog->described != NULL)
		return dg_described_spelling(catalog->described, type->oid, modifier);
	if (!OidIsValid(type->typmodout) ||
		(catalog->changed && catalog->changed(ProcedureRelationId, type->typmodout)))
		return psprintf("(%d)", modifier);
	return DatumGetCString(OidFunctionCall1(type->typmodout, Int32GetDatum(modifier)));
}

static const char *
qualified_name(DgCatalog *catalog, Form_pg_type type, int32 modifier)
{
	const char *name = dg_quote(NameStr(type->typname));
	const char *schema = dg_catalog_schema_name(catalog, type->typnamespace);

	if (schema != NULL && type->typnamespace != PG_CATALOG_NAMESPACE)
		name = psprintf("%s.%s", dg_quote(schema), name);
	return psprintf("%s%s", name, modifier_text(catalog, type, modifier));
}

static DgStrings
read_labels(DgCatalog *catalog, Oid type)
{
	DgScan scan = dg_catalog_scan(catalog, EnumRelationId, EnumTypIdSortOrderIndexId,
								  Anum_pg_enum_enumtypid, type);
	DgStrings labels = {0};
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
		DG_APPEND(labels, pstrdup(NameStr(((Form_pg_enum) GETSTRUCT(row))->enumlabel)));
	return labels;
}

static DgColumn
array_of(DgColumn element)
{
	DgColumn array = element;

	array.type = psprintf("%s[]", element.type);
	array.not_null = DG_UNSTATED;
	array.domain_default = NULL;
	array.base_types = (DgStrings){0};
	for (int i = 0; i < element.base_types.count; i++)
		DG_APPEND(array.base_types, psprintf("%s[]", element.base_types.items[i]));
	return array;
}

static DgColumn
domain_over(DgColumn base, bool not_null)
{
	DgColumn domain = base;

	domain.base_types = (DgStrings){0};
	DG_APPEND(domain.base_types, base.type);
	for (int i = 0; i < base.base_types.count; i++)
		DG_APPEND(domain.base_types, base.base_types.items[i]);
	if (not_null)
		domain.not_null = DG_YES;
	return domain;
}

/* With those of the domains under it, in order of text. One that is not valid guarantees nothing.
 */
static DgStrings
domain_checks(DgReading *reading, Oid type, DgStrings inherited)
{
	DgScan scan = dg_catalog_scan(reading->catalog, ConstraintRelationId, ConstraintTypidIndexId,
								  Anum_pg_constraint_contypid, type);
	DgStrings checks = {0};
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_constraint check = (Form_pg_constraint) GETSTRUCT(row);

		if (check->contype == CONSTRAINT_CHECK && check->convalidated)
			DG_APPEND(checks, dg_catalog_print(reading, ConstraintRelationId, check->oid,
											   dg_tree_of(dg_scan_column(
												   &scan, row, Anum_pg_constraint_conbin))));
	}
	checks = dg_strings_union(inherited, checks);
	if (checks.count > 1)
		qsort(checks.items, checks.count, sizeof(char *), pg_qsort_strcmp);
	return checks;
}

static void
read_domain(DgCatalog *catalog, Oid type, DgColumn *column)
{
	static const DgRelation no_relation;
	DgReading reading = {.catalog = catalog, .relation = &no_relation};
	DgScan scan = dg_catalog_scan(catalog, TypeRelationId, TypeOidIndexId, Anum_pg_type_oid, type);
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
		column->domain_default =
			dg_catalog_print(&reading, TypeRelationId, type,
							 dg_tree_of(dg_scan_column(&scan, row, Anum_pg_type_typdefaultbin)));
	column->domain_checks = domain_checks(&reading, type, column->domain_checks);
}

static DgColumn
read_user_type(DgCatalog *catalog, TypeKey key)
{
	Form_pg_type type = dg_catalog_object(catalog, TypeRelationId, key.type);
	DgColumn column = {0};

	/* A type can be dropped under a table that a concurrent transaction is creating. */
	if (type == NULL)
		return (DgColumn){.type = "???"};
	if (IsTrueArrayType(type) && type->typtype != TYPTYPE_DOMAIN)
		return array_of(*dg_catalog_typed_column(catalog, type->typelem, key.modifier));

	if (type->typtype == TYPTYPE_DOMAIN)
	{
		column = domain_over(*dg_catalog_typed_column(catalog, type->typbasetype, type->typtypmod),
							 type->typnotnull);
		read_domain(catalog, key.type, &column);
	}
	else if (type->typtype == TYPTYPE_ENUM)
		column = (DgColumn){.states_labels = true, .labels = read_labels(catalog, key.type)};
	else if (type->typtype == TYPTYPE_COMPOSITE)
		column.fields_id = key.type;
	column.type = qualified_name(catalog, type, key.modifier);
	return column;
}

static DgColumn
read_builtin_type(DgCatalog *catalog, TypeKey key)
{
	if (catalog->described != NULL)
		return (DgColumn){.type =
							  dg_described_spelling(catalog->described, key.type, key.modifier)};
	dg_catalog_fix_settings(catalog);
	return (DgColumn){.type = MemoryContextStrdup(
						  TopMemoryContext, format_type_with_typemod(key.type, key.modifier))};
}

const DgColumn *
dg_catalog_typed_column(DgCatalog *catalog, Oid type, int32 modifier)
{
	bool is_builtin = type < FirstGenbkiObjectId;
	bool is_lasting = is_builtin && catalog->described == NULL;
	DgIdMap **types = is_lasting ? &builtin_types : &catalog->types;
	MemoryContext memory = is_lasting ? TopMemoryContext : catalog->memory;
	uint64 id = dg_type_key(type, modifier);
	DgColumn *known;

	if (*types == NULL)
		*types = dg_id_map(memory, EXPECTED_TYPES);
	known = dg_id_map_get(*types, id);
	if (known == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(catalog->memory);
		TypeKey key = {type, modifier};
		DgColumn column;

		dg_checkpoint();
		column = is_builtin ? read_builtin_type(catalog, key) : read_user_type(catalog, key);
		known = MemoryContextAlloc(memory, sizeof(DgColumn));
		*known = column;
		dg_id_map_put(*types, id, known);
		MemoryContextSwitchTo(caller);
	}
	return known;
}

const char *
dg_catalog_type_name(DgCatalog *catalog, Oid type, int32 modifier)
{
	const char *name = dg_catalog_typed_column(catalog, type, modifier)->type;

	dg_catalog_restore_settings(catalog);
	return name;
}
