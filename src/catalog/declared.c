/* Prepares a shape that a person wrote for storing, so that it no longer needs their search_path.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "parser/parse_func.h"
#include "parser/parse_type.h"

#include "catalog/declared.h"
#include "catalog/object_names.h"
#include "catalog/snapshot.h"
#include "catalog/type.h"
#include "core/shape/types.h"
#include "server/attempt.h"
#include "server/compat.h"
#include "server/scan.h"

typedef struct TypeLookup
{
	const char *text;
	const char *name;
} TypeLookup;

static void
look_up_type(void *argument)
{
	TypeLookup *lookup = argument;
	DgCatalog *catalog;
	Form_pg_type row;
	Oid type;
	int32 modifier;

	typenameTypeIdAndMod(NULL, dg_parse_type_name(lookup->text), &type, &modifier);
	catalog = dg_catalog_open();
	row = dg_scan_object(catalog->snapshot, TypeRelationId, type);
	if (row == NULL || row->typtype == TYPTYPE_PSEUDO)
		dg_fail(DG_INVALID, "no column can have this type");
	if (isAnyTempNamespace(row->typnamespace))
		dg_fail(DG_INVALID, "a contract cannot depend on a temporary type");
	lookup->name = dg_catalog_type_name(catalog, type, modifier);
	dg_catalog_close(catalog);
}

const char *
dg_declared_type(const char *type, const char **problem)
{
	const char *as_sql = dg_type_as_sql(type);
	TypeLookup lookup = {as_sql ? as_sql : type, NULL};
	ErrorData *error;

	/* Only the server can judge a modifier. */
	if (as_sql != NULL && strchr(type, '(') == NULL)
		return type;
	error = dg_attempt(look_up_type, &lookup);
	if (error != NULL)
	{
		*problem = error->message;
		return NULL;
	}
	return as_sql ? type : lookup.name;
}

static List *
name_list(DgRelationName name)
{
	List *names = list_make1(makeString(pstrdup(name.name)));

	return name.schema ? lcons(makeString(pstrdup(name.schema)), names) : names;
}

/* A bare name is taken as it is written, so that "C" needs no quotes of its own. */
static const char *
declared_collation(const DgColumn *column)
{
	Oid collation = CollationGetCollid(column->collation);
	DgRelationName name;
	DgCatalog *catalog;
	const char *text;

	if (!OidIsValid(collation) && dg_relation_name_parse(column->collation, &name))
		collation = get_collation_oid(name_list(name), true);
	if (!OidIsValid(collation))
		dg_fail(DG_INVALID, "column \"%s\" has unknown collation \"%s\"", column->name,
				column->collation);
	catalog = dg_catalog_open();
	text = dg_catalog_collation(catalog, collation);
	dg_catalog_close(catalog);
	return text;
}

/* One that does not exist yet stays as it was written. */
static const char *
declared_trigger_function(const char *text)
{
	Oid function = InvalidOid;
	DgRelationName name;
	DgCatalog *catalog;

	if (dg_relation_name_parse(text, &name))
		function = LookupFuncName(name_list(name), 0, NULL, true);
	if (!OidIsValid(function))
		return text;
	catalog = dg_catalog_open();
	text = dg_catalog_name_of(catalog, ProcedureRelationId, function);
	dg_catalog_close(catalog);
	return text;
}

void
dg_declared_qualify_column(DgColumn *column)
{
	const char *written = column->type;
	const char *problem = NULL;

	dg_checkpoint();
	if (written != NULL && (column->type = dg_declared_type(written, &problem)) == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("column \"%s\" has unknown type \"%s\"", column->name, written),
				errdetail("The server said: %s.", problem));
	if (column->collation != NULL)
	{
		column->collation = declared_collation(column);
		column->has_default_collation = column->collation == NULL;
	}
	for (int i = 0; i < column->fields.count; i++)
		dg_declared_qualify_column(&column->fields.items[i]);
}

void
dg_declared_qualify(DgShape *shape)
{
	for (int i = 0; i < shape->columns.count; i++)
		dg_declared_qualify_column(&shape->columns.items[i]);
	for (int i = 0; i < shape->constraints.count; i++)
	{
		DgConstraint *key = &shape->constraints.items[i];

		if (key->referenced != NULL)
			key->referenced = dg_relation_text(dg_relation_name_resolve(key->referenced));
	}
	for (int i = 0; i < shape->objects.count; i++)
	{
		DgStrings function = shape->objects.items[i].values[DG_P_FUNCTION];
		DgStrings from = shape->objects.items[i].values[DG_P_FROM];

		if (function.count > 0)
			function.items[0] = declared_trigger_function(function.items[0]);
		if (from.count > 0)
			from.items[0] = dg_relation_text(dg_relation_name_resolve(from.items[0]));
	}
}
