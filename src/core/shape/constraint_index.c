/* Finds a constraint among thousands. A key only lists candidates, and each is then compared. */
#include "core/shape/constraint_index.h"

#include "core/shape/constraint.h"

typedef struct Positions
{
	int *items;
	int count;
} Positions;

typedef const char *(*KeyMaker)(DgScope *scope, const char *expression);

static const char *
text_key(DgScope *scope, const char *expression)
{
	(void) scope;
	return expression;
}

/* Unreadable checks have a key to themselves. */
static const char *
key_of(const DgConstraintIndex *index, KeyMaker make_key, const char *expression)
{
	return expression ? make_key(index->scope, expression) : DG_UNREADABLE_SQL;
}

static Positions
candidates(DgConstraintIndex *index, DgCheckPositions *checks, KeyMaker make_key,
		   const char *expression)
{
	Positions *found;

	for (; checks->covered < index->constraints->count; checks->covered++)
	{
		const DgConstraint *check = &index->constraints->items[checks->covered];
		const char *key;

		if (check->kind != DG_CHECK)
			continue;
		key = key_of(index, make_key, check->expression);
		if ((found = dg_map_get(&checks->by_key, key)) == NULL)
			dg_map_put(&checks->by_key, key, found = dg_alloc(sizeof(Positions)));
		DG_APPEND(*found, checks->covered);
	}
	found = dg_map_get(&checks->by_key, key_of(index, make_key, expression));
	return found ? *found : (Positions){0};
}

/* -1 if no check has this very text. */
static int
position_by_text(DgConstraintIndex *index, const DgConstraint *wanted)
{
	Positions positions = candidates(index, &index->texts, text_key, wanted->expression);

	for (int i = 0; i < positions.count; i++)
		if (dg_could_meet(wanted, &index->constraints->items[positions.items[i]]))
			return positions.items[i];
	return -1;
}

static bool
has_unreadable_check(DgConstraintIndex *index)
{
	return candidates(index, &index->texts, text_key, NULL).count > 0;
}

static DgConstraint *
find_by_meaning(DgConstraintIndex *index, const DgConstraint *wanted)
{
	Positions positions = candidates(index, &index->meanings, dg_meaning_key, wanted->expression);

	for (int i = 0; i < positions.count; i++)
	{
		DgConstraint *found = &index->constraints->items[positions.items[i]];

		if (dg_could_meet(wanted, found) &&
			dg_same_expression(index->scope, wanted->expression, found->expression))
			return found;
	}
	return NULL;
}

DgConstraint *
dg_constraint_find_equivalent(DgConstraintIndex *index, const DgConstraint *wanted)
{
	DgConstraint *found = NULL;
	int position;

	dg_checkpoint();
	if (wanted->expression == NULL)
		return dg_constraint_find(*index->constraints, wanted);
	if ((position = position_by_text(index, wanted)) >= 0)
		return &index->constraints->items[position];
	if (has_unreadable_check(index))
		found = dg_constraint_find(*index->constraints, wanted);
	if (found == NULL && index->texts.by_key.used > 0)
		found = find_by_meaning(index, wanted);
	return found;
}
