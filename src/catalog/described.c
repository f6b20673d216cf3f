/* The catalog reader: another database's catalogs, and what was selected of them. */
#include "postgres.h"

#include "catalog/described.h"
#include "catalog/described/load.h"
#include "catalog/function.h"
#include "core/shape/signature.h"
#include "core/support/pattern.h"

/* Columns share their type's labels and checks, but jsonb repeats them. */
#define MAX_SHAPE_BYTES ((size_t) 256 * 1024 * 1024)
#define BYTES_PER_STRING 64
#define BYTES_PER_COLUMN 1024

static DgRelation *
selected_relation(DgCatalog *catalog, Oid oid)
{
	DgRelation *relation = dg_catalog_relation(catalog, oid);

	if (relation == NULL || !dg_relation_has_shape(relation))
		dg_malformed_description(psprintf("Relation %u is selected, and not described.", oid));
	return relation;
}

static DgRelation *
selected_function(DgCatalog *catalog, Oid oid)
{
	DgRelation *function = dg_catalog_function(catalog, oid);

	if (function == NULL)
		dg_malformed_description(psprintf("Function %u is selected, and not described.", oid));
	return function;
}

static int
compare_names(const ListCell *left, const ListCell *right)
{
	DgRelationName a = ((DgRelation *) lfirst(left))->name;
	DgRelationName b = ((DgRelation *) lfirst(right))->name;
	int order = strcmp(a.schema, b.schema);

	order = order != 0 ? order : strcmp(a.name, b.name);
	return order != 0 ? order : a.is_function - b.is_function;
}

static List *
selected(DgCatalog *catalog)
{
	const DgDescribed *described = catalog->described;
	List *relations = NIL;
	ListCell *cell;

	foreach(cell, described->in_schemas)
	{
		DgRelation *relation = selected_relation(catalog, lfirst_oid(cell));

		if (!dg_matches_any(described->exclude, relation->name.name))
			relations = lappend(relations, relation);
	}
	foreach(cell, described->named)
		relations = lappend(relations, selected_relation(catalog, lfirst_oid(cell)));
	foreach(cell, described->functions)
		relations = lappend(relations, selected_function(catalog, lfirst_oid(cell)));

	list_sort(relations, compare_names);
	for (int i = 1; i < list_length(relations); i++)
		if (compare_names(list_nth_cell(relations, i - 1), list_nth_cell(relations, i)) == 0)
			dg_malformed_description(psprintf(
				"Two relations have the same name, %s, in their first %d bytes.",
				dg_relation_text(((DgRelation *) list_nth(relations, i))->name), NAMEDATALEN - 1));
	return relations;
}

DgDescription
dg_catalog_open_described(const char *text)
{
	DgCatalog *catalog = palloc0(sizeof(DgCatalog));

	catalog->memory = CurrentMemoryContext;
	catalog->described = dg_load_description(text);
	return (DgDescription){catalog, selected(catalog),
						   dg_include_named(catalog->described->include)};
}

static void
weigh_strings(DgStrings strings, size_t *bytes)
{
	for (int i = 0; i < strings.count; i++)
		*bytes += BYTES_PER_STRING + (strings.items[i] ? strlen(strings.items[i]) : 0);
	if (*bytes > MAX_SHAPE_BYTES)
		dg_fail(DG_PAST_LIMIT, "a described shape can take at most %zu MB", MAX_SHAPE_BYTES >> 20);
}

static void
weigh_columns(DgColumns columns, size_t *bytes)
{
	for (int i = 0; i < columns.count; i++)
	{
		const DgColumn *column = &columns.items[i];
		const char *texts[] = {column->type, column->domain_default};

		*bytes += BYTES_PER_COLUMN;
		weigh_strings((DgStrings){texts, DG_LENGTH(texts)}, bytes);
		weigh_strings(column->base_types, bytes);
		weigh_strings(column->labels, bytes);
		weigh_strings(column->domain_checks, bytes);
		weigh_columns(column->fields, bytes);
	}
}

static void
weigh_shape(const DgShape *shape, size_t *bytes)
{
	const DgSignature *signature = shape->signature;

	weigh_columns(shape->columns, bytes);
	for (int i = 0; i < shape->objects.count; i++)
		for (DgProperty property = 0; property < DG_PROPERTY_COUNT; property++)
			weigh_strings(shape->objects.items[i].values[property], bytes);
	for (int i = 0; signature != NULL && i < signature->parameters.count; i++)
	{
		weigh_strings((DgStrings){&signature->parameters.items[i].type, 1}, bytes);
		weigh_strings(signature->parameters.items[i].labels, bytes);
	}
	for (int i = 0; signature != NULL && i < signature->overloads.count; i++)
		weigh_shape(signature->overloads.items[i], bytes);
}

DgShape *
dg_described_shape(const DgDescription *description, const DgRelation *relation)
{
	DgShape *shape =
		relation->name.is_function
			? dg_catalog_function_shape(description->catalog, relation, description->include, false)
			: dg_catalog_shape_with(description->catalog, relation, description->include);
	size_t bytes = 0;

	weigh_shape(shape, &bytes);
	dg_shape_validate(shape);
	return shape;
}
