/*
 * Finds the server's input function for a contract's column.
 *
 * Only the types of pg_catalog and enums are loaded. A domain's input would run its checks, so its
 * base type stands in for it. Composite types and users' ranges can hold domains, and are left out.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "parser/parse_type.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "core/shape/type_name.h"
#include "core/shape/types.h"
#include "core/support/map.h"
#include "document/value_input.h"
#include "server/attempt.h"
#include "server/compat.h"

struct DgValueInput
{
	const char *type_name;
	Oid type;
	int32 modifier;
	Oid parameter;
	FmgrInfo function;

	/* The contract's labels count, whether or not the database has the enum. */
	bool has_labels;
	DgMap labels;
};

/* The parser's own look-up would need USAGE on the schema, which the service role may lack. */
static Oid
type_in_schema(const char *schema, const char *name)
{
	return GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum(name),
						   ObjectIdGetDatum(get_namespace_oid(schema, true)));
}

static void
resolve(void *state)
{
	DgValueInput *input = state;
	TypeName *name = dg_parse_type_name(input->type_name);
	char *schema;
	char *bare;
	Oid type;

	DeconstructQualifiedName(name->names, &schema, &bare);
	if (schema == NULL || strcmp(schema, "pg_catalog") == 0)
	{
		name->names = list_make2(makeString("pg_catalog"), makeString(bare));
		typenameTypeIdAndMod(NULL, name, &input->type, &input->modifier);
		return;
	}
	type = type_in_schema(schema, bare);
	if (!OidIsValid(type))
		return;
	type = getBaseTypeAndTypmod(type, &input->modifier);
	input->type = name->arrayBounds != NIL && !type_is_array(type) ? get_array_type(type) : type;
}

static bool
is_the_servers_own(Oid type)
{
	Oid element = get_element_type(type);
	char kind = get_typtype(type);

	if (OidIsValid(element))
		return is_the_servers_own(element);
	return kind == TYPTYPE_ENUM ||
		   (type < FirstGenbkiObjectId && kind != TYPTYPE_PSEUDO && kind != TYPTYPE_COMPOSITE);
}

/* The input of regclass and its kin looks up names, with the privileges of whoever checks. */
static bool
looks_up_names(Oid type)
{
	Oid element = get_base_element_type(type);
	char category;
	bool is_preferred;

	if (OidIsValid(element))
		type = element;
	get_type_category_preferred(type, &category, &is_preferred);
	return type == ACLITEMOID ||
		   (category == TYPCATEGORY_NUMERIC && strncmp(format_type_be(type), "reg", 3) == 0);
}

static bool
takes_anything(const DgValueInput *input, bool is_from_json)
{
	if (input->type == JSONOID || input->type == JSONBOID)
		return is_from_json;

	/* Only JSON can spell a character that text in UTF-8 cannot hold: \u0000. */
	return !input->has_labels && !is_from_json && GetDatabaseEncoding() == PG_UTF8 &&
		   (input->type == TEXTOID || (input->type == VARCHAROID && input->modifier < 0));
}

DgValueInput *
dg_value_input(const DgColumn *column, bool is_from_json)
{
	DgValueInput *input = palloc0(sizeof(DgValueInput));
	const char *name = dg_storage_type(column);
	DgType parsed = dg_type_parse(name);
	Oid function;

	input->modifier = -1;
	input->has_labels = column->states_labels;
	for (int i = 0; i < column->labels.count; i++)
		dg_map_put(&input->labels, column->labels.items[i], input);
	if (input->has_labels)
		input->type = parsed.is_array ? TEXTARRAYOID : TEXTOID;
	else if (parsed.base <= DG_NUMBER)
	{
		input->type_name = parsed.base == DG_OTHER ? name : dg_type_sql(parsed);
		if (dg_attempt(resolve, input) != NULL)
			return NULL;
	}
	if (!OidIsValid(input->type) || !is_the_servers_own(input->type) ||
		looks_up_names(input->type) || takes_anything(input, is_from_json))
		return NULL;
	getTypeInputInfo(input->type, &function, &input->parameter);
	fmgr_info(function, &input->function);
	return input;
}

static void
require_label(const DgValueInput *input, const char *text)
{
	if (dg_map_get(&input->labels, text) == NULL)
		dg_fail(DG_MALFORMED, "the value is not one of the labels");
}

void
dg_load_value(DgValueInput *input, const char *spelling)
{
	Datum value =
		InputFunctionCall(&input->function, (char *) spelling, input->parameter, input->modifier);
	ArrayIterator elements;
	bool is_null;

	if (!input->has_labels)
		return;
	if (input->type == TEXTOID)
	{
		require_label(input, spelling);
		return;
	}
	elements = array_create_iterator(DatumGetArrayTypeP(value), 0, NULL);
	while (array_iterate(elements, &value, &is_null))
		if (!is_null)
			require_label(input, TextDatumGetCString(value));
}
