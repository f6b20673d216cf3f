/* The catalog reader: the names of collations, functions, roles and the like, at its moment. */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_am.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_opclass.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_proc.h"

#include "catalog/lookup.h"
#include "catalog/object_names.h"

#define EXPECTED_NAMES 8

static const char *
known_name(DgCatalog *catalog, Oid class_id, Oid object_id)
{
	return catalog->names ? dg_id_map_get(catalog->names, (uint64) class_id << 32 | object_id)
						  : NULL;
}

static const char *
keep_name(DgCatalog *catalog, Oid class_id, Oid object_id, const char *name)
{
	char *kept = MemoryContextStrdup(catalog->memory, name);

	if (catalog->names == NULL)
		catalog->names = dg_id_map(catalog->memory, EXPECTED_NAMES);
	dg_id_map_put(catalog->names, (uint64) class_id << 32 | object_id, kept);
	return kept;
}

const char *
dg_catalog_schema_name(DgCatalog *catalog, Oid schema)
{
	const char *name = known_name(catalog, NamespaceRelationId, schema);
	DgScan scan;
	HeapTuple row;

	if (name != NULL)
		return name;
	scan = dg_catalog_scan(catalog, NamespaceRelationId, NamespaceOidIndexId, Anum_pg_namespace_oid,
						   schema);
	if ((row = dg_scan_next(&scan)) == NULL)
		return NULL;
	name = keep_name(catalog, NamespaceRelationId, schema,
					 NameStr(((Form_pg_namespace) GETSTRUCT(row))->nspname));

	/* The past lacks only what this transaction wrote. */
	if (catalog->past != NULL &&
		!TransactionIdIsCurrentTransactionId(HeapTupleHeaderGetXmin(row->t_data)))
		(void) keep_name(catalog->past, NamespaceRelationId, schema, name);
	dg_scan_end(&scan);
	return name;
}

static const char *
qualified(DgCatalog *catalog, Oid schema, const char *name)
{
	const char *schema_name =
		schema == PG_CATALOG_NAMESPACE ? NULL : dg_catalog_schema_name(catalog, schema);

	return schema_name ? psprintf("%s.%s", dg_quote(schema_name), name) : name;
}

static const char *
name_in(DgCatalog *catalog, Oid class_id, const void *row)
{
	const FormData_pg_collation *collation = row;
	const FormData_pg_opclass *class = row;
	const FormData_pg_operator *operator_row = row;
	const FormData_pg_proc *function = row;

	switch (class_id)
	{
		case CollationRelationId:
			return qualified(catalog, collation->collnamespace,
							 dg_quote(NameStr(collation->collname)));
		case OperatorClassRelationId:
			if (class->opcdefault)
				return "";
			return qualified(catalog, class->opcnamespace, dg_quote(NameStr(class->opcname)));
		case OperatorRelationId:
			return qualified(catalog, operator_row->oprnamespace, NameStr(operator_row->oprname));
		case ProcedureRelationId:
			return qualified(catalog, function->pronamespace, dg_quote(NameStr(function->proname)));
		case AccessMethodRelationId:
			return NameStr(((const FormData_pg_am *) row)->amname);
		default:
			return NameStr(((const FormData_pg_authid *) row)->rolname);
	}
}

const char *
dg_catalog_name_of(DgCatalog *catalog, Oid class_id, Oid object_id)
{
	const char *name = known_name(catalog, class_id, object_id);
	const void *row;

	if (class_id == AuthIdRelationId && !OidIsValid(object_id))
		return "public";
	if (name != NULL)
		return name;

	/* A concurrent transaction can drop an object that another has just begun to use. */
	row = dg_catalog_object(catalog, class_id, object_id);
	return keep_name(catalog, class_id, object_id, row ? name_in(catalog, class_id, row) : "???");
}

const char *
dg_catalog_collation(DgCatalog *catalog, Oid collation)
{
	if (!OidIsValid(collation) || collation == DEFAULT_COLLATION_OID)
		return NULL;
	return dg_catalog_name_of(catalog, CollationRelationId, collation);
}
