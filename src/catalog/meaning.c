/*
 * Whether two expressions mean the same. Each is analysed once in its scope, and only if the texts
 * differ. One that does not resolve there is compared by its raw parse tree.
 */
#include "postgres.h"

#include "catalog/pg_extension.h"
#include "common/int.h"
#include "nodes/nodes.h"
#include "optimizer/clauses.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "catalog/canonical.h"
#include "catalog/deparse.h"
#include "catalog/syntax.h"
#include "core/shape/expression.h"
#include "core/shape/types.h"
#include "core/support/map.h"
#include "server/names.h"
#include "server/scan.h"

/* The time zones in use lie between these offsets from UTC, in steps of a quarter of an hour. */
#define WESTMOST_OFFSET (-12 * USECS_PER_HOUR)
#define EASTMOST_OFFSET (14 * USECS_PER_HOUR)
#define OFFSET_STEP (15 * USECS_PER_MINUTE)

struct DgScope
{
	const DgShape *live;
	const DgShape *contract;
	const char *search_path; /* worked out on first use */
	DgMap meanings;
	MemoryContext memory;
};

typedef struct Meaning
{
	DgCanonical canonical; /* its text is NULL if the expression does not resolve */
	Node *syntax;		   /* set in that case, unless it cannot even be parsed */
	bool is_strict;
} Meaning;

typedef struct Request
{
	const DgScope *scope;
	const char *text;
	const DgColumn *assigned_to;
	Meaning *meaning;
} Request;

DgScope *
dg_scope(const DgShape *live, const DgShape *contract)
{
	DgScope *scope = palloc(sizeof(DgScope));

	*scope = (DgScope){.live = live, .contract = contract, .memory = CurrentMemoryContext};
	return scope;
}

DgScope *
dg_domain_scope(const DgColumn *column)
{
	DgShape *shape = palloc0(sizeof(DgShape));
	DgColumn value = {.name = "value", .type = dg_storage_type(column)};

	DG_APPEND(shape->columns, value);
	return dg_scope(shape, NULL);
}

/*
 * The server prints the schema of every name outside pg_catalog, but people leave it out. They
 * mean the relation's own schema, public, or the one that an extension was installed in.
 */
static const char *
search_path_for(const DgShape *shape)
{
	DgScan extensions = dg_scan(NULL, ExtensionRelationId, ExtensionNameIndexId, NULL, 0);
	DgStrings schemas = {0};
	DgRelationName relation;
	HeapTuple row;

	DG_APPEND(schemas, "pg_catalog");
	if (shape->origin == DG_RELATION && shape->source != NULL &&
		dg_relation_name_parse(shape->source, &relation) && relation.schema != NULL)
		DG_APPEND(schemas, dg_quote(relation.schema));
	DG_APPEND(schemas, "public");
	while ((row = dg_scan_next(&extensions)) != NULL)
	{
		const char *schema = get_namespace_name(((Form_pg_extension) GETSTRUCT(row))->extnamespace);

		if (schema != NULL)
			DG_APPEND(schemas, dg_quote(schema));
	}
	DG_APPEND(schemas, "pg_temp");
	return dg_strings_join(schemas, ", ");
}

static void
analyse(void *argument)
{
	Request *request = argument;
	const DgScope *scope = request->scope;
	DgAnalysis analysis;

	dg_fix_setting("search_path", scope->search_path);
	analysis = dg_analyse(request->text, scope->live, scope->contract, request->assigned_to);
	request->meaning->is_strict = !contain_nonstrict_functions(analysis.tree);
	request->meaning->canonical = dg_canonical(&analysis, strlen(request->text), scope->memory);
}

static const Meaning *
meaning_of(DgScope *scope, const char *text, const DgColumn *assigned_to)
{
	Request request = {.scope = scope, .text = text, .assigned_to = assigned_to};
	const char *key = text;
	MemoryContext caller_memory;

	/* No expression starts with a comma. */
	if (assigned_to != NULL && assigned_to->type != NULL)
		key = psprintf(",%s,%s", dg_quote(assigned_to->type), text);
	request.meaning = dg_map_get(&scope->meanings, key);
	if (request.meaning != NULL)
		return request.meaning;

	caller_memory = MemoryContextSwitchTo(scope->memory);
	if (scope->search_path == NULL)
		scope->search_path = search_path_for(scope->live);
	request.meaning = palloc0(sizeof(Meaning));
	if (!dg_try_reading(analyse, &request))
		*request.meaning = (Meaning){.syntax = dg_comparable_syntax(text)};
	dg_map_put(&scope->meanings, pstrdup(key), request.meaning);
	MemoryContextSwitchTo(caller_memory);
	return request.meaning;
}

/* A time with no zone was read in the zone of whoever ran the DDL, which nothing records. */
static bool
is_local_time_of(DgInstant local, DgInstant instant)
{
	int64 offset;

	if (!local.is_zoneless || instant.is_zoneless || TIMESTAMP_NOT_FINITE(instant.value) ||
		pg_sub_s64_overflow(local.value, instant.value, &offset))
		return false;
	return offset >= WESTMOST_OFFSET && offset <= EASTMOST_OFFSET && offset % OFFSET_STEP == 0;
}

static bool
same_meaning(const Meaning *a, const Meaning *b)
{
	if (a->canonical.text == NULL || b->canonical.text == NULL)
		return a->syntax != NULL && equal(a->syntax, b->syntax);
	if (strcmp(a->canonical.text, b->canonical.text) != 0 ||
		a->canonical.instants.count != b->canonical.instants.count)
		return false;
	for (int i = 0; i < a->canonical.instants.count; i++)
	{
		DgInstant one = a->canonical.instants.items[i];
		DgInstant other = b->canonical.instants.items[i];

		if (one.value != other.value && !is_local_time_of(one, other) &&
			!is_local_time_of(other, one))
			return false;
	}
	return true;
}

bool
dg_same_value(DgScope *scope, const DgColumn *column, const char *a, const char *b)
{
	if (a == NULL || b == NULL || strcmp(a, b) == 0)
		return dg_same(a, b);
	return same_meaning(meaning_of(scope, a, column), meaning_of(scope, b, column));
}

bool
dg_same_expression(DgScope *scope, const char *a, const char *b)
{
	return dg_same_value(scope, NULL, a, b);
}

const char *
dg_meaning_key(DgScope *scope, const char *expression)
{
	const char *text = meaning_of(scope, expression, NULL)->canonical.text;

	return text ? text : "";
}

bool
dg_expression_is_strict(DgScope *scope, const char *expression)
{
	return meaning_of(scope, expression, NULL)->is_strict;
}

/* Both lists are sorted. A check may be tried against every other, so this allocates nothing. */
static bool
has_more_alternatives(const DgCanonical *old, const DgCanonical *now)
{
	int kept = 0;

	for (int i = 0; i < now->alternatives.count && kept < old->alternatives.count; i++)
		kept += strcmp(now->alternatives.items[i].text, old->alternatives.items[kept].text) == 0;
	return kept == old->alternatives.count && now->alternatives.count > kept;
}

DgStrings
dg_expression_added_values(DgScope *scope, const char *before, const char *after)
{
	const DgCanonical *old = &meaning_of(scope, before, NULL)->canonical;
	const DgCanonical *new = &meaning_of(scope, after, NULL)->canonical;
	DgMap texts = {0};
	DgMap subjects = {0};
	DgStrings added = {0};

	dg_checkpoint();
	if (old->text == NULL || !has_more_alternatives(old, new))
		return added;
	for (int i = 0; i < old->alternatives.count; i++)
	{
		const DgAlternative *alternative = &old->alternatives.items[i];

		dg_map_put(&texts, alternative->text, alternative);
		if (alternative->subject != NULL)
			dg_map_put(&subjects, alternative->subject, alternative);
	}
	for (int i = 0; i < new->alternatives.count; i++)
	{
		const DgAlternative *alternative = &new->alternatives.items[i];

		if (dg_map_get(&texts, alternative->text) != NULL)
			continue;
		if (alternative->subject == NULL || dg_map_get(&subjects, alternative->subject) == NULL)
			return (DgStrings){0};
		DG_APPEND(added, alternative->value);
	}
	return added;
}
