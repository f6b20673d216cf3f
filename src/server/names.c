/* Names of relations: parsed, resolved and spelled. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "common/string.h"
#include "nodes/value.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/varlena.h"

#include "core/support/host.h"
#include "server/names.h"

const char *
dg_quote(const char *identifier)
{
	bool setting = quote_all_identifiers;
	const char *quoted;

	quote_all_identifiers = false;
	quoted = quote_identifier(identifier);
	quote_all_identifiers = setting;
	return quoted;
}

const char *
dg_relation_text(DgRelationName relation)
{
	if (relation.name == NULL)
		return NULL;
	return psprintf("%s.%s%s", dg_quote(relation.schema), dg_quote(relation.name),
					relation.is_function ? "()" : "");
}

DgRelationName
dg_relation_name_of(Oid relation)
{
	const char *schema = get_namespace_name(get_rel_namespace(relation));

	return (DgRelationName){.schema = schema, .name = schema ? get_rel_name(relation) : NULL};
}

Oid
dg_relation_id_of(DgRelationName relation)
{
	return get_relname_relid(relation.name, get_namespace_oid(relation.schema, true));
}

const char *
dg_kind_word(DgRelationName name)
{
	return name.is_function ? "function" : "relation";
}

const char *
dg_default_contract_name(DgRelationName relation)
{
	if (strcmp(relation.schema, "public") == 0)
		return dg_quote(relation.name);
	relation.is_function = false;
	return dg_relation_text(relation);
}

bool
dg_relation_name_parse(const char *text, DgRelationName *relation)
{
	char *name = pstrdup(text);
	List *parts;

	relation->is_function = pg_str_endswith(text, "()");
	if (relation->is_function)
		name[strlen(name) - strlen("()")] = '\0';
	if (!SplitIdentifierString(name, '.', &parts) || parts == NIL || list_length(parts) > 2)
		return false;
	relation->schema = list_length(parts) == 2 ? linitial(parts) : NULL;
	relation->name = llast(parts);
	return relation->name[0] != '\0' && (relation->schema == NULL || relation->schema[0] != '\0');
}

/* The first schema of search_path that has the name, or InvalidOid. */
static Oid
schema_that_has(DgRelationName name)
{
	FuncCandidateList overloads;
	ListCell *cell;

	if (!name.is_function)
		return get_rel_namespace(RelnameGetRelid(name.name));
	overloads = FuncnameGetCandidates(list_make1(makeString(pstrdup(name.name))), -1, NIL, false,
									  false, false, true);
	foreach(cell, fetch_search_path(true))
		for (FuncCandidateList overload = overloads; overload != NULL; overload = overload->next)
			if (get_func_namespace(overload->oid) == lfirst_oid(cell))
				return lfirst_oid(cell);
	return InvalidOid;
}

static const char *
schema_by_search_path(DgRelationName name)
{
	Oid schema = schema_that_has(name);
	List *path;

	if (OidIsValid(schema))
		return get_namespace_name(schema);
	path = fetch_search_path(false);
	return path == NIL ? NULL : get_namespace_name(linitial_oid(path));
}

DgRelationName
dg_relation_name_resolve(const char *text)
{
	DgRelationName relation;

	if (!dg_relation_name_parse(text, &relation))
		dg_fail(DG_INVALID, "\"%s\" is not a valid relation name", text);
	if (relation.schema == NULL)
		relation.schema = schema_by_search_path(relation);
	if (relation.schema == NULL)
		dg_fail(DG_INVALID, "relation \"%s\" needs a schema, since search_path has none", text);
	if (strncmp(relation.schema, "pg_temp", strlen("pg_temp")) == 0)
		dg_fail(DG_INVALID, "a contract cannot depend on temporary relation \"%s\"", text);
	return relation;
}
