/* The rules that tune how changes are scored and which of them violate. */
#ifndef DG_RULES_H
#define DG_RULES_H

#include "core/support/host.h"

typedef enum DgRule
{
	DG_ALLOW_ADDITIONAL_COLUMNS,
	DG_CONSTRAINED_COLUMNS,
	DG_TREAT_RENAMES_AS_BREAKING,
	DG_ALLOW_WIDENING,
	DG_IGNORE_ADDITIONS,
	DG_IGNORE_ABSENT_OPTIONAL,
	DG_ALLOW_REBUILD,
	DG_ALLOW_DROP,
	DG_ALLOW_UNUSED,
	DG_ACCEPT_COMPATIBLE,
	DG_IGNORE_CASE,
	DG_CHECK_VALUES,
	DG_STRICT_LAYOUT,
	DG_PROTECT_WRITERS,
	DG_EXACT_TYPES /* type_match: on is "exact", off is "family" */
} DgRule;

#define DG_RULE_COUNT (DG_EXACT_TYPES + 1)

typedef enum DgTristate
{
	DG_UNSTATED,
	DG_NO,
	DG_YES
} DgTristate;

/* Rules as they were written. dg_shape_rule (shape.h) supplies the defaults. */
typedef struct DgRules
{
	DgTristate values[DG_RULE_COUNT];
	const char *unused_period; /* set while allow_unused is on */
} DgRules;

/* JSON keys, indexed by DgRule. */
extern const char *const dg_rule_names[DG_RULE_COUNT];

/* base, with whatever overrides states. Fails if the result contradicts itself. */
extern DgRules dg_rules_merge(DgRules base, DgRules overrides);

#endif
