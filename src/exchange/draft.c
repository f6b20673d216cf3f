/* Builds drafts from other tools' files. What a contract cannot state is skipped with a NOTICE. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "catalog/declared.h"
#include "core/shape/constraint.h"
#include "exchange/draft.h"

DgRelationName
dg_draft_relation(const char *schema, const char *name)
{
	DgRelationName written = {.schema = schema ? schema : DG_DEFAULT_SCHEMA, .name = name};

	return dg_relation_name_resolve(dg_relation_text(written));
}

bool
dg_relation_exists(DgRelationName relation)
{
	return OidIsValid(get_relname_relid(relation.name, get_namespace_oid(relation.schema, true)));
}

DgDraft *
dg_draft_new_unbound(const char *name)
{
	DgDraft *draft = palloc0(sizeof(DgDraft));

	draft->name = name;
	draft->shape = palloc0(sizeof(DgShape));
	return draft;
}

DgDraft *
dg_draft_new(DgRelationName relation)
{
	DgDraft *draft = dg_draft_new_unbound(dg_default_contract_name(relation));

	draft->relation = relation;
	draft->shape->rules.values[DG_IGNORE_CASE] = DG_YES;
	return draft;
}

void
dg_draft_as_model(DgDraft *draft, bool is_enforced)
{
	draft->mode = is_enforced ? "enforce" : "off";
	draft->only_documents = !is_enforced;
	draft->shape->rules.values[DG_ALLOW_REBUILD] = DG_YES;

	/* Without a contract, people list only the columns that they document or test. */
	if (!is_enforced)
		draft->shape->rules.values[DG_IGNORE_ADDITIONS] = DG_YES;
}

bool
dg_model_has_relation(const DgDraft *draft, const char *materialized)
{
	if (!dg_same(materialized, "ephemeral") && !dg_same(materialized, "analysis"))
		return true;
	ereport(NOTICE,
			errmsg("[%s] is skipped: an %s model has no relation", draft->name, materialized));
	return false;
}

bool
dg_model_is_enabled(const DgDraft *draft, const char *enabled)
{
	bool is_enabled;

	if (enabled == NULL || !parse_bool(enabled, &is_enabled) || is_enabled)
		return true;
	ereport(NOTICE, errmsg("[%s] is not enforced: the model is disabled", draft->name));
	return false;
}

bool
dg_is_version_number(const char *text)
{
	return text != NULL && text[strspn(text, "0123456789")] == '\0';
}

char *
dg_versioned_name(const char *model, const char *version)
{
	char *name = psprintf("%s_v%s", model, version);

	for (char *c = name + strlen(model); *c != '\0'; c++)
		if (*c == '.')
			*c = '_';
	return name;
}

int
dg_compare_model_versions(const char *a, const char *b)
{
	char *a_end;
	char *b_end;
	double a_number = strtod(a, &a_end);
	double b_number = strtod(b, &b_end);

	if (*a_end != '\0' || *b_end != '\0')
		return strcmp(a, b);
	return (a_number > b_number) - (a_number < b_number);
}

static const char *
without_suffix(const char *name, const char *suffix)
{
	int length = (int) strlen(name) - (int) strlen(suffix);

	return length > 0 && strcmp(name + length, suffix) == 0 ? pnstrdup(name, length) : name;
}

DgDraft *
dg_draft_new_version(const char *schema, const char *name, const char *version,
					 const char *defined_in, const char *latest)
{
	const char *model =
		defined_in ? defined_in : without_suffix(name, dg_versioned_name("", version));
	DgDraft *draft = dg_draft_new(dg_draft_relation(schema, dg_versioned_name(model, version)));

	if (latest == NULL || dg_compare_model_versions(version, latest) == 0)
		draft->alias = dg_default_contract_name(dg_draft_relation(schema, model));
	draft->alias_needs_newest = latest == NULL;
	return draft;
}

const char *
dg_trimmed(const char *text, size_t length, const char *padding)
{
	while (length > 0 && strchr(padding, text[length - 1]) != NULL)
		length--;
	for (; length > 0 && strchr(padding, text[0]) != NULL; length--)
		text++;
	return pnstrdup(text, length);
}

bool
dg_is_template(const char *text)
{
	return strstr(text, "{{") != NULL || strstr(text, "{%") != NULL;
}

void
dg_draft_add_tag(DgDraft *draft, const char *tag)
{
	dg_checkpoint();
	if (tag[0] != '\0' && !dg_strings_contain(draft->tags, tag))
		DG_APPEND(draft->tags, tag);
}

const char *
dg_draft_known_type(const DgDraft *draft, const char *column, const char *type)
{
	const char *problem = "it is a template";
	const char *spelled = type;
	const char *known = NULL;

	/* Tools that read a catalog leave the quotes off a name such as "Flag". */
	if (strcmp(type, dg_lower(type)) != 0 && strlen(type) < NAMEDATALEN &&
		OidIsValid(TypenameGetTypid(type)))
		spelled = dg_quote(type);
	if (!dg_is_template(type))
		known = dg_declared_type(spelled, &problem);
	if (known == NULL)
		ereport(NOTICE, errmsg("[%s] column \"%s\" is imported without its type \"%s\": %s",
							   draft->name, column, type, problem));
	return known;
}

DgColumn *
dg_draft_add_column(DgDraft *draft, const char *name, const char *type)
{
	DgColumns *columns = &draft->shape->columns;
	DgColumn column = {.name = name, .type = type ? dg_draft_known_type(draft, name, type) : NULL};

	dg_checkpoint();
	DG_APPEND(*columns, column);
	return &columns->items[columns->count - 1];
}

DgColumn *
dg_draft_column(const DgDraft *draft, const char *name)
{
	DgColumn *similar = NULL;

	dg_checkpoint();
	for (int i = 0; i < draft->shape->columns.count; i++)
	{
		DgColumn *column = &draft->shape->columns.items[i];

		if (strcmp(column->name, name) == 0)
			return column;
		if (similar == NULL && pg_strcasecmp(column->name, name) == 0)
			similar = column;
	}
	return similar;
}

void
dg_draft_skip_constraint(const DgDraft *draft, const char *kind, const char *reason)
{
	ereport(NOTICE, errmsg("[%s] a %s constraint is skipped: %s", draft->name, kind, reason));
}

static const char *
why_incomplete(const DgConstraint *constraint)
{
	int referenced_count = constraint->referenced_columns.count;

	if (constraint->kind == DG_CHECK)
		return constraint->expression ? NULL : "it has no expression";
	if (constraint->columns.count == 0)
		return "it has no columns";
	if (constraint->kind == DG_FOREIGN_KEY && constraint->referenced == NULL)
		return psprintf("nothing says which relation \"%s\" refers to",
						dg_strings_join(constraint->columns, ", "));
	if (referenced_count > 0 && referenced_count != constraint->columns.count)
		return "it refers to another number of columns than it has";
	return NULL;
}

/* Spells the constraint's columns as they were declared. Returns why it cannot, or NULL. */
static const char *
resolve_columns(const DgDraft *draft, DgConstraint *constraint)
{
	DgStrings written = dg_constraint_columns(constraint);
	DgStrings declared = {0};

	for (int i = 0; i < written.count; i++)
	{
		const DgColumn *column = dg_draft_column(draft, written.items[i]);

		if (column == NULL)
			return psprintf("column \"%s\" is not declared", written.items[i]);
		DG_APPEND(declared, column->name);
	}
	if (constraint->kind != DG_CHECK)
		constraint->columns = declared;
	return NULL;
}

void
dg_draft_add_constraint(DgDraft *draft, DgConstraint constraint)
{
	const char *problem = why_incomplete(&constraint);

	if (problem == NULL)
		problem = resolve_columns(draft, &constraint);
	if (problem != NULL)
	{
		dg_draft_skip_constraint(draft, dg_constraint_kind_names[constraint.kind], problem);
		return;
	}
	draft->shape->states_constraints = true;
	DG_APPEND(draft->shape->constraints, constraint);
}

void
dg_draft_error_context(void *draft)
{
	errcontext("importing contract \"%s\"", ((const DgDraft *) draft)->name);
}

List *
dg_draft_finish(List *drafts, DgDraft *draft)
{
	ErrorContextCallback context = {error_context_stack, dg_draft_error_context, draft};

	if (draft->shape->columns.count == 0)
	{
		ereport(NOTICE, errmsg("[%s] is skipped: it has no columns", draft->name));
		return drafts;
	}
	error_context_stack = &context;
	dg_shape_validate(draft->shape);
	error_context_stack = context.previous;
	return lappend(drafts, draft);
}
