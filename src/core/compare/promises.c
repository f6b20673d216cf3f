/* Compares two versions of a contract, where silence is a loss too. */
#include "core/compare/promises.h"

#include <string.h>

#include "core/compare/comparison.h"
#include "core/compare/diff.h"
#include "core/compare/match.h"
#include "core/shape/type_name.h"

/* The rules that ask for more when they are on. Every other one lets more through. */
static const bool is_strict[DG_RULE_COUNT] = {
	[DG_CONSTRAINED_COLUMNS] = true, [DG_TREAT_RENAMES_AS_BREAKING] = true,
	[DG_CHECK_VALUES] = true,		 [DG_STRICT_LAYOUT] = true,
	[DG_PROTECT_WRITERS] = true,	 [DG_EXACT_TYPES] = true,
};

static const int severity_ranks[] = {[DG_OVERRIDE_IGNORE] = 0,
									 [DG_OVERRIDE_WARNING] = 1,
									 [DG_NO_OVERRIDE] = 2,
									 [DG_OVERRIDE_BREAKING] = 3};

static DgChange
weakening(const char *what, const char *old, const char *new)
{
	return (DgChange){.code = DG_CONTRACT_WEAKENED,
					  .path = "",
					  .expected = old,
					  .actual = new,
					  .message = dg_format("%s changed from %s to %s", what, old ? old : "none",
										   new ? new : "none")};
}

void
dg_add_weakening(DgChanges *changes, const char *what, const char *old, const char *new)
{
	static const DgShape no_rules;
	DgChange change = weakening(what, old, new);

	dg_change_score(&change, &no_rules, DG_NO_OVERRIDE);
	DG_APPEND(*changes, change);
}

static const char *
rule_text(const DgShape *shape, DgRule rule)
{
	if (rule == DG_EXACT_TYPES)
		return dg_shape_rule(shape, rule) ? "exact" : "family";
	if (!dg_shape_rule(shape, rule))
		return "false";
	return rule == DG_ALLOW_UNUSED ? shape->rules.unused_period : "true";
}

static const char *
list_text(DgStrings words)
{
	return words.count > 0 ? dg_strings_join(words, ", ") : NULL;
}

static void
add_looser_reading(DgChanges *changes, const DgFileReading *old, const DgFileReading *new)
{
	static const DgFileReading none;

	old = old ? old : &none;
	new = new ? new : &none;
	if (new->allow_empty && !old->allow_empty)
		dg_add_weakening(changes, "reading allow_empty", "false", "true");
	if (old->keep_values && !new->keep_values)
		dg_add_weakening(changes, "reading keep_values", "true", "false");
	if (dg_strings_without(new->maps, old->maps).count > 0)
		dg_add_weakening(changes, "reading maps", list_text(old->maps), list_text(new->maps));
}

void
dg_add_looser_settings(DgChanges *changes, const DgShape *old, const DgShape *new)
{
	for (DgRule rule = 0; rule < DG_RULE_COUNT; rule++)
		if (dg_shape_rule(old, rule) == is_strict[rule] &&
			dg_shape_rule(new, rule) != is_strict[rule])
			dg_add_weakening(changes, dg_format("rule %s", dg_rule_names[rule]),
							 rule_text(old, rule), rule_text(new, rule));
	if ((old->include & ~new->include) != 0)
		dg_add_weakening(changes, "include", list_text(dg_include_names(old->include)),
						 list_text(dg_include_names(new->include)));
	add_looser_reading(changes, old->reading, new->reading);
}

typedef struct Silences
{
	DgComparison comparison;
	DgMap reported; /* what dg_diff has listed, by key_of() */
	DgMap new_paths;
} Silences;

static const char *
key_of(DgCode code, const char *path)
{
	return dg_format("%d %s", code, path);
}

/* Unless dg_diff has listed the loss under that code. */
static void
record_silence(Silences *silences, const DgNode *node, DgCode code, const char *what)
{
	if (dg_map_get(&silences->reported, key_of(code, node->path)) == NULL)
		dg_record_on_column(&silences->comparison, node,
							(DgChange){.code = DG_CONTRACT_WEAKENED,
									   .expected = what,
									   .message = dg_format("no longer promises %s", what)});
}

/* dg_diff takes a category for its widest type, and null for a sample that shows no type. */
static bool
is_vaguer(const char *old, const char *new)
{
	DgType before = dg_type_parse(old);
	DgType after = dg_type_parse(new);

	if (after.base == DG_NULL)
		return before.base != DG_NULL && before.base != DG_MIXED && before.base != DG_JSON_TEXT;
	if (before.category != DG_ONE_TYPE)
		return after.category == DG_ANY_DATE && before.category != DG_ANY_DATE;
	return after.category != DG_ONE_TYPE && before.base < DG_NUMBER;
}

static void
compare_statements(Silences *silences, const DgNode *node)
{
	const DgColumn *old = node->column;
	const DgColumn *new = node->partner->column;
	DgStrings lost_tests = dg_strings_without(old->tests, new->tests);
	const struct
	{
		bool is_lost;
		DgCode code;
		const char *what;
	} statements[] = {
		{!old->optional && new->optional, DG_SOMETIMES_MISSING, "to exist"},
		{old->type != NULL && (new->type == NULL || is_vaguer(old->type, new->type)),
		 DG_TYPE_CHANGED, "its type"},
		{old->not_null == DG_YES && new->not_null == DG_UNSTATED, DG_NOT_NULL_DROPPED, "NOT NULL"},
		{old->not_null == DG_NO && new->not_null == DG_UNSTATED, DG_TYPE_CHANGED, "to take nulls"},
		{old->has_default != DG_UNSTATED && new->has_default == DG_UNSTATED, DG_DEFAULT_CHANGED,
		 "its default"},
		{old->identity > DG_NO_IDENTITY &&
			 new->identity == DG_IDENTITY_UNSTATED &&new->has_default == DG_UNSTATED,
		 DG_IDENTITY_DROPPED, "its identity"},
		{old->generated != NULL && new->generated == NULL, DG_GENERATION_CHANGED,
		 "its generation expression"},
		{old->states_labels && !new->states_labels, DG_TYPE_CHANGED, "its labels"},
		{old->states_fields && !new->states_fields, DG_TYPE_CHANGED, "its fields"},
		{old->format_version != NULL && new->format_version == NULL, DG_FORMAT_VERSION_CHANGED,
		 "its format version"},
	};

	for (int i = 0; i < DG_LENGTH(statements); i++)
		if (statements[i].is_lost)
			record_silence(silences, node, statements[i].code, statements[i].what);
	for (int i = 0; i < lost_tests.count; i++)
		record_silence(silences, node, DG_CONTRACT_WEAKENED,
					   dg_format("the test %s", lost_tests.items[i]));
}

static void
compare_settings(DgComparison *comparison, const DgNode *node)
{
	const DgColumn *old = node->column;
	const DgColumn *new = node->partner->column;
	const char *before = old->deprecation.until;
	const char *after = new->deprecation.until;
	DgChange change;

	if (severity_ranks[new->override] < severity_ranks[old->override])
		dg_record_on_column(comparison, node,
							weakening("severity", dg_override_names[old->override],
									  dg_override_names[new->override]));
	if (after == NULL || (before != NULL && strcmp(after, before) >= 0))
		return;

	/* Announcing a removal is the proper way to make one. Cutting the notice short is not. */
	change =
		weakening(dg_format("end of the deprecation of column '%s'", node->path), before, after);
	change.path = node->path;
	if (before == NULL)
		change.message =
			dg_format("column '%s' is deprecated, and may go after %s", node->path, after);
	dg_record(comparison, change, before == NULL ? DG_OVERRIDE_WARNING : dg_override_of(node));
}

/* dg_diff passes over what a sample could not show, such as the elements of an empty array. */
static bool
is_lost_content(const Silences *silences, const DgNode *node)
{
	const DgNode *parent = node->parent;

	if (node->partner != NULL || node->is_field ||
		dg_map_get(&silences->new_paths, node->path) != NULL ||
		dg_map_get(&silences->reported, key_of(DG_TYPE_CHANGED, parent->path)) != NULL)
		return false;
	return parent->partner != NULL ? node->is_skipped
								   : dg_map_get(&silences->new_paths, parent->path) != NULL;
}

static void
compare_columns(Silences *silences, const DgNode *parent)
{
	dg_checkpoint();
	for (int i = 0; i < parent->children.count; i++)
	{
		const DgNode *node = parent->children.items[i];

		if (node->partner != NULL && !node->is_implied)
		{
			compare_statements(silences, node);
			compare_settings(&silences->comparison, node);
		}
		if (is_lost_content(silences, node))
			record_silence(silences, node, DG_COLUMN_REMOVED, "anything");
		compare_columns(silences, node);
	}
}

/* A new label is a value that readers were promised never to see. */
static bool
is_harmless(const DgChange *change)
{
	return !change->violates &&
		   (change->code == DG_COLUMN_ADDED || change->code == DG_OBJECT_ADDED ||
			change->code == DG_NOT_NULL_ADDED);
}

/* The shape, taken to have no constraint, object or row security that it does not list. */
static DgShape
as_exhaustive(const DgShape *shape, const DgShape *old)
{
	DgShape exhaustive = *shape;

	exhaustive.states_constraints = exhaustive.is_complete = true;
	exhaustive.include |= dg_shape_groups(old);
	return exhaustive;
}

DgChanges
dg_lost_promises(const DgShape *old, const DgShape *new, DgRules rules)
{
	DgShape source = *old;
	DgShape target = as_exhaustive(new, old);
	Silences silences = {0};
	DgChanges *changes = &silences.comparison.changes;
	DgChanges found;

	/* An optional column that is no longer listed has lost its type. */
	source.rules.values[DG_IGNORE_ABSENT_OPTIONAL] = DG_NO;
	source.rules = dg_rules_merge(source.rules, rules);
	found = dg_diff(&source, &target, NULL);

	silences.comparison = dg_comparison(&source, &target, dg_match(&source, &target, NULL));
	for (int i = 0; i < found.count; i++)
	{
		dg_map_put(&silences.reported, key_of(found.items[i].code, found.items[i].path), old);
		if (!is_harmless(&found.items[i]))
			DG_APPEND(*changes, found.items[i]);
	}
	dg_tree_index(silences.comparison.root->partner, &silences.new_paths);
	compare_columns(&silences, silences.comparison.root);
	if (old->is_complete && !new->is_complete)
		dg_add_weakening(changes, "shape_version", "2", NULL);
	if (old->layout.is_stated && !new->layout.is_stated && dg_shape_rule(new, DG_STRICT_LAYOUT))
		dg_add_weakening(changes, "layout", "stated", NULL);
	dg_add_looser_settings(changes, old, new);
	return *changes;
}
