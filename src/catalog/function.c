/* The catalog reader: functions and procedures as shapes. */
#include "postgres.h"

#include "catalog/pg_language.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/ruleutils.h"

#include "catalog/column.h"
#include "catalog/described/rows.h"
#include "catalog/fields.h"
#include "catalog/function.h"
#include "catalog/lookup.h"
#include "catalog/query.h"
#include "catalog/relation.h"
#include "catalog/snapshot.h"
#include "catalog/type.h"
#include "core/compare/calls.h"

static DgScan
scan_overloads(DgCatalog *catalog, DgRelationName name)
{
	ScanKeyData keys[2];
	Form_pg_namespace schema;

	if (catalog->described != NULL)
		return dg_described_overloads(catalog->described, name.schema, name.name);
	ScanKeyInit(&keys[0], Anum_pg_namespace_nspname, BTEqualStrategyNumber, F_NAMEEQ,
				CStringGetDatum(name.schema));
	schema = dg_scan_first(
		dg_scan(catalog->snapshot, NamespaceRelationId, NamespaceNameIndexId, keys, 1));
	ScanKeyInit(&keys[0], Anum_pg_proc_proname, BTEqualStrategyNumber, F_NAMEEQ,
				CStringGetDatum(name.name));
	ScanKeyInit(&keys[1], Anum_pg_proc_pronamespace, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(schema ? schema->oid : InvalidOid));
	return dg_scan(catalog->snapshot, ProcedureRelationId, ProcedureNameArgsNspIndexId, keys, 2);
}

List *
dg_catalog_overloads(DgCatalog *catalog, DgRelationName name)
{
	DgScan scan = scan_overloads(catalog, name);
	List *functions = NIL;
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
		functions =
			lappend(functions, dg_function_from_row((Form_pg_proc) GETSTRUCT(row), name.schema));
	return functions;
}

static DgParameterMode
mode_of(char mode)
{
	switch (mode)
	{
		case PROARGMODE_OUT:
			return DG_OUT;
		case PROARGMODE_INOUT:
			return DG_INOUT;
		case PROARGMODE_VARIADIC:
			return DG_VARIADIC;
		case PROARGMODE_TABLE:
			return DG_TABLE_COLUMN;
		default:
			return DG_IN;
	}
}

/* They belong to the last inputs. A past one may name what is gone, and is left unprinted. */
static void
read_defaults(DgCatalog *catalog, Datum stored, DgParameters parameters)
{
	List *defaults = stored ? stringToNode(TextDatumGetCString(stored)) : NIL;

	for (int i = parameters.count - 1; i >= 0 && defaults != NIL; i--)
	{
		DgParameter *parameter = &parameters.items[i];

		if (parameter->mode == DG_OUT || parameter->mode == DG_TABLE_COLUMN)
			continue;
		parameter->has_default = true;
		dg_catalog_fix_settings(catalog);
		if (IsA(llast(defaults), String))
			parameter->default_expression = strVal(llast(defaults));
		else if (catalog->changed == NULL)
			parameter->default_expression = deparse_expression(llast(defaults), NIL, false, false);
		defaults = list_delete_last(defaults);
	}
}

/* A result promises neither a domain's NOT NULL nor its default. */
static void
add_result(DgShape *shape, DgColumn column, const char *name, int number)
{
	column.name = name;
	column.number = number;
	column.not_null = column.has_default = DG_UNSTATED;
	column.default_expression = column.domain_default = NULL;
	DG_APPEND(shape->columns, column);
}

/* The columns of SELECT * FROM f() for a function with one result, which is called name. */
static void
read_single_result(DgCatalog *catalog, DgShape *shape, Oid type, const char *name)
{
	Form_pg_type row = dg_catalog_object(catalog, TypeRelationId, type);
	DgColumns fields;

	while (row != NULL && row->typtype == TYPTYPE_DOMAIN)
		row = dg_catalog_object(catalog, TypeRelationId, row->typbasetype);
	shape->columns = (DgColumns){0};
	if (row != NULL && row->typtype == TYPTYPE_COMPOSITE)
	{
		fields = dg_catalog_columns(catalog, row->typrelid, false);
		for (int i = 0; i < fields.count; i++)
			add_result(shape, fields.items[i], fields.items[i].name, fields.items[i].number);
	}
	else if (type != VOIDOID)
		add_result(shape, *dg_catalog_typed_column(catalog, type, -1), name, 1);
}

/* Without its overloads. */
static DgShape *
read_function(DgCatalog *catalog, const DgScan *scan, HeapTuple row)
{
	Form_pg_proc function = (Form_pg_proc) GETSTRUCT(row);
	DgShape *shape = palloc0(sizeof(DgShape));
	DgSignature *signature = palloc0(sizeof(DgSignature));
	const char *result_name = pstrdup(NameStr(function->proname));
	Oid *types;
	char **names;
	char *modes;
	int count = get_func_arg_info(row, &types, &names, &modes);

	for (int i = 0; i < count; i++)
	{
		DgColumn typed = *dg_catalog_typed_column(catalog, types[i], -1);
		DgParameter parameter = {.name = names && names[i][0] ? names[i] : NULL,
								 .type = typed.type,
								 .mode = modes ? mode_of(modes[i]) : DG_IN,
								 .labels = typed.labels};
		int number = shape->columns.count + 1;

		DG_APPEND(signature->parameters, parameter);
		if (parameter.mode == DG_IN || parameter.mode == DG_VARIADIC)
			continue;
		add_result(shape, typed, parameter.name ? parameter.name : psprintf("column%d", number),
				   number);
		if (parameter.name != NULL)
			result_name = parameter.name;
	}
	read_defaults(catalog, dg_scan_column(scan, row, Anum_pg_proc_proargdefaults),
				  signature->parameters);

	if (function->prokind == PROKIND_PROCEDURE)
		signature->kind = DG_PROCEDURE;
	else
	{
		signature->kind = function->prokind == PROKIND_FUNCTION ? DG_FUNCTION : DG_AGGREGATE;
		signature->returns = dg_catalog_typed_column(catalog, function->prorettype, -1)->type;
		signature->returns_set = function->proretset;
		if (shape->columns.count <= 1)
			read_single_result(catalog, shape, function->prorettype, result_name);
	}
	dg_catalog_list_fields(catalog, shape->columns);
	shape->origin = DG_RELATION;
	shape->is_complete = true;
	shape->signature = signature;
	return shape;
}

/* The functions of one name, as shapes and as OIDs in the same order. */
static DgShapes
read_overloads(DgCatalog *catalog, DgRelationName name, List **oids)
{
	DgScan scan = scan_overloads(catalog, name);
	DgShapes shapes = {0};
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		*oids = lappend_oid(*oids, ((Form_pg_proc) GETSTRUCT(row))->oid);
		DG_APPEND(shapes, read_function(catalog, &scan, row));
	}
	dg_catalog_restore_settings(catalog);
	return shapes;
}

DgRelation *
dg_catalog_find_function(DgCatalog *catalog, DgRelationName name, const DgShape *contract)
{
	List *oids = NIL;
	int found = dg_successor(contract, read_overloads(catalog, name, &oids));

	if (oids == NIL || found < 0)
		return NULL;
	return dg_catalog_function(catalog, list_nth_oid(oids, found));
}

/* A body in standard SQL is stored parsed: as one RETURN, or as a list in a list. */
static void
read_statements(DgReading *reading, DgObject *body, Node *tree)
{
	ListCell *cell;

	foreach(cell, IsA(tree, List) ? (List *) linitial((List *) tree) : list_make1(tree))
		dg_object_add(body, DG_P_STATEMENTS,
					  dg_catalog_print_with_queries(reading, ProcedureRelationId,
													reading->relation->oid, lfirst(cell)));
}

static DgObject
read_body(DgReading *reading)
{
	DgScan scan = dg_catalog_scan(reading->catalog, ProcedureRelationId, ProcedureOidIndexId,
								  Anum_pg_proc_oid, reading->relation->oid);
	DgObject body = {.kind = DG_FUNCTION_BODY};
	Node *statements = NULL;
	HeapTuple row;

	while ((row = dg_scan_next(&scan)) != NULL)
	{
		Form_pg_language language = dg_catalog_required_object(
			reading->catalog, LanguageRelationId, ((Form_pg_proc) GETSTRUCT(row))->prolang);
		Datum library = dg_scan_column(&scan, row, Anum_pg_proc_probin);
		Datum parsed = dg_scan_column(&scan, row, Anum_pg_proc_prosqlbody);

		dg_object_add(&body, DG_P_LANGUAGE, NameStr(language->lanname));
		if (library != 0)
			dg_object_add(&body, DG_P_LIBRARY, TextDatumGetCString(library));
		if (parsed != 0)
			statements = stringToNode(TextDatumGetCString(parsed));
		else
			dg_object_add(&body, DG_P_BODY,
						  TextDatumGetCString(dg_scan_column(&scan, row, Anum_pg_proc_prosrc)));
	}
	if (statements != NULL)
		read_statements(reading, &body, statements);
	return body;
}

static int
compare_signatures(const void *a, const void *b)
{
	return strcmp(dg_signature_text((*(const DgShape *const *) a)->signature),
				  dg_signature_text((*(const DgShape *const *) b)->signature));
}

DgShape *
dg_catalog_function_shape(DgCatalog *catalog, const DgRelation *function, DgInclude include,
						  bool is_for_comparing)
{
	DgReading reading = {
		.catalog = catalog, .relation = function, .is_for_comparing = is_for_comparing};
	List *oids = NIL;
	DgShapes all = read_overloads(catalog, function->name, &oids);
	DgShapes others = {0};
	DgShape *shape = NULL;

	for (int i = 0; i < all.count; i++)
		if (list_nth_oid(oids, i) == function->oid)
			shape = (DgShape *) all.items[i];
		else
			DG_APPEND(others, all.items[i]);
	if (shape == NULL)
		elog(ERROR, "function %u is not among its overloads", function->oid);

	/* The index's order is that of the types' OIDs, which a restore changes. */
	if (others.count > 1)
		qsort((void *) others.items, others.count, sizeof(*others.items), compare_signatures);
	shape->signature->overloads = others;
	shape->source = dg_relation_text(function->name);
	shape->include = include & DG_DEFINITION;
	if (shape->include != 0)
		DG_APPEND(shape->objects, read_body(&reading));
	dg_catalog_restore_settings(catalog);
	return shape;
}
