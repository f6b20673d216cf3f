/* Reads a dbt model's constraints, and finds what its foreign keys refer to. */
#include "postgres.h"

#include "utils/varlena.h"

#include "exchange/dbt/constraints.h"
#include "exchange/dbt/jinja.h"

#define SPACE " \t\r\n"
#define MAX_ARGUMENTS 2

/* A call of ref() or source(). */
typedef struct Call
{
	const char *function;
	const char *arguments[MAX_ARGUMENTS];
	int count;
	const char *version;
} Call;

char *
dg_dbt_target_key(const char *function, const char *first, const char *second)
{
	return psprintf("%s\n%s\n%s", function, first, second ? second : "");
}

/* Reads "ref('package', 'model', v=2)" and the like, with or without "{{ }}" around it. */
static bool
parse_call(const char *text, Call *call)
{
	const char *next = strchr(text, '(');

	if (next == NULL)
		return false;
	*call = (Call){.function = dg_trimmed(text, next - text, "{" SPACE)};
	while (*next == '(' || *next == ',')
	{
		const char *start = next + 1;
		const char *equals;

		next = start + strcspn(start, ",)");
		equals = memchr(start, '=', next - start);
		if (equals != NULL)
			call->version = dg_trimmed(equals + 1, next - equals - 1, "'\"" SPACE);
		else if (call->count == MAX_ARGUMENTS)
			return false;
		else
			call->arguments[call->count++] = dg_trimmed(start, next - start, "'\"" SPACE);
	}
	return *next == ')' && call->count > 0 && call->arguments[call->count - 1][0] != '\0' &&
		   (strcmp(call->function, "ref") == 0 ||
			(strcmp(call->function, "source") == 0 && call->count == 2));
}

/* What another file declares is taken to have no alias, and to be where dbt would look first. */
static DgRelationName
relation_called(const Call *call, const char *schema, const DgDbtTargets *targets)
{
	bool is_source = strcmp(call->function, "source") == 0;
	const char *name = call->arguments[call->count - 1];
	const DgDraft *target =
		dg_map_get(targets, is_source ? dg_dbt_target_key("source", call->arguments[0], name)
									  : dg_dbt_target_key("ref", name, call->version));

	if (target != NULL)
		return target->relation;
	if (is_source)
		return dg_draft_relation(call->arguments[0], name);
	return dg_draft_relation(schema, call->version ? dg_versioned_name(name, call->version) : name);
}

bool
dg_dbt_relation_parse(const char *text, DgRelationName *relation)
{
	List *parts;

	if (!SplitIdentifierString(pstrdup(text), '.', &parts) || list_length(parts) != 3)
		return dg_relation_name_parse(text, relation);
	*relation = (DgRelationName){.schema = lsecond(parts), .name = lthird(parts)};
	return true;
}

/* A call, "{{ target.schema }}.name" or a name as SQL spells it. NULL for anything else. */
static const char *
referenced_relation(const char *text, const char *schema, const DgDbtTargets *targets)
{
	const char *after_template = strstr(text, "}}.");
	DgRelationName relation;
	Call call;

	if (parse_call(text, &call))
		return dg_relation_text(relation_called(&call, schema, targets));
	if (after_template != NULL)
		text = after_template + strlen("}}.");
	if (dg_jinja_is_template(text) || !dg_dbt_relation_parse(dg_jinja_unescape(text), &relation))
		return NULL;
	return dg_relation_text(
		dg_draft_relation(relation.schema ? relation.schema : schema, relation.name));
}

/* dbt pastes these lists into SQL, so they are read by SQL's rules. */
static DgStrings
identifiers_in(const char *list)
{
	DgStrings names = {0};
	List *parts;
	ListCell *cell;

	if (!SplitIdentifierString(pstrdup(dg_jinja_unescape(list)), ',', &parts))
		DG_APPEND(names, list);
	else
		foreach(cell, parts)
			DG_APPEND(names, lfirst(cell));
	return names;
}

static DgStrings
identifiers_under(const DgYaml *node, const char *key)
{
	return identifiers_in(dg_strings_join(dg_yaml_texts(node, key), ", "));
}

/* The target is in "to" and "to_columns" or, before dbt 1.9, in "expression": "name (columns)". */
static void
read_references(DgConstraint *key, const DgYaml *node, const char *schema,
				const DgDbtTargets *targets)
{
	const char *relation = dg_yaml_text(node, "to");

	key->referenced_columns = identifiers_under(node, "to_columns");
	if (relation == NULL && (relation = dg_yaml_text(node, "expression")) != NULL)
	{
		const char *open = strrchr(relation, '(');

		if (open != NULL && strstr(open, "}}") == NULL)
		{
			key->referenced_columns = identifiers_in(pnstrdup(open + 1, strcspn(open + 1, ")")));
			relation = pnstrdup(relation, open - relation);
		}
	}
	if (relation != NULL)
		key->referenced = referenced_relation(relation, schema, targets);
}

static void
read_constraint(DgDraft *draft, const DgYaml *node, DgColumn *column, const DgDbtTargets *targets)
{
	const char *type = dg_yaml_required_text(node, "type", "a constraint");
	const char *expression = dg_yaml_text(node, "expression");
	DgConstraint constraint = {0};

	if (column != NULL)
		DG_APPEND(constraint.columns, column->name);
	else
		constraint.columns = identifiers_under(node, "columns");

	/* dbt's names for these kinds are ours too. */
	while (constraint.kind <= DG_CHECK &&
		   strcmp(type, dg_constraint_kind_names[constraint.kind]) != 0)
		constraint.kind++;

	if (strcmp(type, "not_null") == 0 && column != NULL)
		column->not_null = DG_YES;
	else if (strcmp(type, "not_null") == 0)
		dg_draft_skip_constraint(draft, type, "dbt creates it only where a column declares it");
	else if (constraint.kind > DG_CHECK)
		dg_draft_skip_constraint(draft, type, "a contract cannot state this kind");
	else if (constraint.kind != DG_CHECK)
	{
		if (constraint.kind == DG_FOREIGN_KEY)
			read_references(&constraint, node, draft->relation.schema, targets);
		dg_draft_add_constraint(draft, constraint);
	}
	else if (expression != NULL && dg_jinja_is_template(expression))
		dg_draft_skip_constraint(draft, type, "its expression is a template");
	else
		dg_draft_add_constraint(
			draft, (DgConstraint){.kind = DG_CHECK, .expression = dg_jinja_unescape(expression)});
}

void
dg_dbt_read_constraints(DgDraft *draft, const DgYaml *holder, DgColumn *column,
						const DgDbtTargets *targets)
{
	ListCell *cell;

	foreach(cell, dg_yaml_mappings(holder, "constraints"))
		read_constraint(draft, lfirst(cell), column, targets);
}
