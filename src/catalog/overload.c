/* The server's choice among overloads, given only the names of their parameters' types. */
#include "postgres.h"

#include "parser/parse_func.h"

#include "catalog/analysis.h"
#include "catalog/syntax.h"
#include "core/shape/signature.h"

typedef struct Choice
{
	DgStrings given;
	const DgStrings *candidates;
	int count;
	int chosen;
} Choice;

static bool
look_up_types(DgStrings names, Oid *types)
{
	int32 modifier;

	for (int i = 0; i < names.count; i++)
		if (!OidIsValid(types[i] = dg_type_spelled(names.items[i], &modifier)))
			return false;
	return true;
}

/* A candidate's position stands in for its OID. */
static void
choose(void *argument)
{
	Choice *choice = argument;
	int arity = choice->given.count;
	Oid *given = palloc(arity * sizeof(Oid));
	FuncCandidateList all = NULL;
	FuncCandidateList fitting;

	if (!look_up_types(choice->given, given))
		return;
	for (int i = 0; i < choice->count; i++)
	{
		FuncCandidateList candidate =
			palloc0(offsetof(struct _FuncCandidateList, args) + arity * sizeof(Oid));

		candidate->oid = (Oid) i;
		candidate->nargs = arity;
		candidate->next = all;
		if (look_up_types(choice->candidates[i], candidate->args))
			all = candidate;
	}
	if (func_match_argtypes(arity, given, all, &fitting) == 0)
		return;
	if (fitting->next != NULL)
		fitting = func_select_candidate(arity, given, fitting);
	choice->chosen = fitting != NULL ? (int) fitting->oid : DG_AMBIGUOUS;
}

int
dg_choose_overload(DgStrings given, const DgStrings *candidates, int count)
{
	Choice choice = {given, candidates, count, DG_NO_OVERLOAD};

	(void) dg_try_reading(choose, &choice);
	return choice.chosen;
}
