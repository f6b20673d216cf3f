/* The DDL that creates a relation that meets a contract. */
#include "postgres.h"

#include "commands/defrem.h"

#include "core/shape/constraint.h"
#include "exchange/ddl/create.h"
#include "exchange/ddl/types.h"
#include "server/names.h"

void
dg_write_view(DgScript *script, const char *words, const DgObject *definition)
{
	appendStringInfo(&script->sql, "%s %s%s;\n", words, script->relation,
					 dg_object_sql("[ WITH ({options})] AS\n{query}", definition));
}

/* The key whose index is to be the replica identity, or NULL. */
static const DgConstraint *
identity_key(const DgShape *shape)
{
	const DgObject *identity = dg_shape_object(shape, DG_REPLICA_IDENTITY);
	DgConstraint wanted = {.kind = DG_UNIQUE, .options[DG_DEFERRABLE] = DG_NO};

	if (identity == NULL || identity->values[DG_P_COLUMNS].count == 0)
		return NULL;
	wanted.columns = identity->values[DG_P_COLUMNS];
	return dg_key_find(shape, shape, &wanted);
}

/* Returns the name that it gave to the replica identity's index, or NULL. */
static const char *
write_table(DgScript *script, const DgShape *shape)
{
	const DgObject *partition_key = dg_shape_object(shape, DG_PARTITION_KEY);
	const DgConstraint *named_key = identity_key(shape);
	DgNodes columns = dg_table_columns(shape);
	const char *index = NULL;
	DgStrings parts = {0};
	DgRelationName table;

	if (named_key != NULL && dg_relation_name_parse(script->relation, &table))
		index = makeObjectName(table.name, NULL, "replica_identity");
	for (int i = 0; i < columns.count; i++)
	{
		const DgNode *node = columns.items[i];

		dg_write_missing_types(script, node->column);
		DG_APPEND(parts, psprintf("%s %s%s%s", dg_quote(node->name), dg_column_type_sql(node),
								  node->column->not_null == DG_YES ? " NOT NULL" : "",
								  dg_value_source_sql(script, node->column)));
	}
	for (int i = 0; i < shape->constraints.count; i++)
	{
		const char *sql = dg_constraint_sql(&shape->constraints.items[i]);

		if (index != NULL && &shape->constraints.items[i] == named_key)
			sql = psprintf("CONSTRAINT %s %s", dg_quote(index), sql);
		DG_APPEND(parts, sql);
	}
	appendStringInfo(
		&script->sql, "CREATE TABLE %s (\n    %s\n)%s;\n", script->relation,
		dg_strings_join(parts, ",\n    "),
		partition_key ? dg_object_sql(" PARTITION BY {strategy} ({keys})", partition_key) : "");
	return index;
}

void
dg_write_creation(DgScript *script, const DgShape *shape)
{
	const DgObject *definition = dg_shape_object(shape, DG_VIEW_QUERY);
	DgObjects objects = dg_objects_sorted(dg_shape_copy(shape)->objects);
	const char *index = NULL;

	if (definition == NULL)
		index = write_table(script, shape);
	else if (shape->kind != DG_MATERIALIZED_VIEW)
		dg_write_view(script, "CREATE VIEW", definition);
	else
	{
		dg_write_view(script, "CREATE MATERIALIZED VIEW", definition);
		for (int i = 0; i < shape->constraints.count; i++)
			dg_write_unique_index(script, &shape->constraints.items[i]);
	}

	dg_write_row_security(script, shape->row_security);
	for (int i = 0; i < objects.count; i++)
	{
		if (objects.items[i].kind == DG_REPLICA_IDENTITY)
			dg_write_replica_identity(script, &objects.items[i], index);
		else
			dg_write_object(script, &objects.items[i]);
	}
}
