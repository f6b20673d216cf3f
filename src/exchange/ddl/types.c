/* The enums, domains and composite types of a contract's columns, as this database has them. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "common/string.h"
#include "utils/builtins.h"
#include "utils/syscache.h"

#include "catalog/reader.h"
#include "exchange/ddl/fragment.h"
#include "exchange/ddl/types.h"

const char *
dg_element_type(const char *type)
{
	return pg_str_endswith(type, "[]") ? pnstrdup(type, strlen(type) - strlen("[]")) : type;
}

/* False unless it names a type outside pg_catalog. It needs no privilege on the schema. */
static bool
look_up(const char *type, Oid *oid)
{
	DgRelationName name;

	if (type == NULL || !dg_relation_name_parse(dg_element_type(type), &name) ||
		name.schema == NULL)
		return false;
	*oid = GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum(name.name),
						   ObjectIdGetDatum(get_namespace_oid(name.schema, true)));
	return true;
}

/* The shape does not say which of several nested domains has a check, so the outermost gets all. */
static const char *
domain_definition(DgScript *script, const DgColumn *column)
{
	bool is_array = pg_str_endswith(column->type, "[]");
	DgColumn base = *column;
	DgStrings under = column->base_types;
	const char *sql;

	if (is_array)
	{
		under.items = palloc(under.count * sizeof(const char *));
		for (int i = 0; i < under.count; i++)
			under.items[i] = dg_element_type(column->base_types.items[i]);
	}
	base.type = under.items[0];
	base.base_types = (DgStrings){under.items + 1, under.count - 1};
	base.domain_checks = (DgStrings){0};
	base.domain_default = NULL;
	dg_write_missing_types(script, &base);

	sql = dg_sql_type(base.type);
	if (column->domain_default != NULL)
		sql = psprintf("%s DEFAULT (%s)", sql, dg_sql_expression(column->domain_default));
	for (int i = 0; i < column->domain_checks.count; i++)
		sql = psprintf("%s CHECK (%s)", sql, dg_sql_expression(column->domain_checks.items[i]));
	return sql;
}

/* What follows AS, or NULL if the contract does not say. */
static const char *
definition(DgScript *script, const DgColumn *column)
{
	DgStrings parts = {0};

	if (column->base_types.count > 0)
		return domain_definition(script, column);
	for (int i = 0; i < column->labels.count; i++)
		DG_APPEND(parts, quote_literal_cstr(column->labels.items[i]));
	if (column->states_labels)
		return psprintf("ENUM (%s)", dg_strings_join(parts, ", "));
	for (int i = 0; i < column->fields.count; i++)
	{
		const DgColumn *field = &column->fields.items[i];

		dg_write_missing_types(script, field);
		DG_APPEND(parts, psprintf("%s %s", dg_quote(field->name),
								  dg_column_type_sql(&(DgNode){.column = field})));
	}
	return column->states_fields ? psprintf("(%s)", dg_strings_join(parts, ", ")) : NULL;
}

void
dg_write_missing_types(DgScript *script, const DgColumn *column)
{
	const char *name;
	const char *sql;
	Oid type;

	dg_checkpoint();
	if (!look_up(column->type, &type) || OidIsValid(type))
		return;
	name = dg_sql_qualified(dg_element_type(column->type));
	if (dg_map_put(&script->types, name, name) == NULL &&
		(sql = definition(script, column)) != NULL)
		appendStringInfo(&script->sql, "CREATE %s %s AS %s;\n",
						 column->base_types.count > 0 ? "DOMAIN" : "TYPE", name, sql);
}

DgColumn
dg_with_live_type(DgColumn column)
{
	DgCatalog *catalog;
	DgColumn live;
	Oid type;

	if (!look_up(column.type, &type) || !OidIsValid(type))
		return column;
	catalog = dg_catalog_open();
	live = dg_catalog_column_of(catalog, type);
	dg_catalog_close(catalog);
	column.labels = live.labels;
	column.fields = live.fields;
	column.domain_checks = live.domain_checks;
	if (!pg_str_endswith(column.type, "[]"))
		column.domain_default = live.domain_default;
	return column;
}
