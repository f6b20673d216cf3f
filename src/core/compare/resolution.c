/*
 * Which of the functions of one name a call reaches, by the rules in the PostgreSQL manual's
 * chapter on type conversion.
 *
 * The server can resolve a call only among the functions that exist now, and a contract, an event
 * and the state before a transaction describe others. So arguments are fitted to parameters here,
 * and the server is asked only to choose among types.
 */
#include "core/compare/resolution.h"

#include <string.h>

/* The functions that take the call's arguments with one list of types. */
typedef struct Candidate
{
	int function; /* or DG_AMBIGUOUS */
	bool is_expanded;
} Candidate;

const char *
dg_call_text(const DgCall *call)
{
	int positional = call->types.count - call->names.count;
	DgStrings parts = {0};

	for (int i = 0; i < call->types.count; i++)
	{
		const char *part = call->types.items[i];

		if (i >= positional)
			part = dg_format("%s => %s", call->names.items[i - positional], part);
		if (call->passes_array && i == call->types.count - 1)
			part = dg_format("variadic %s", part);
		DG_APPEND(parts, part);
	}
	return dg_format("(%s)", dg_strings_join(parts, ", "));
}

const char *
dg_variadic_element(const DgParameter *parameter)
{
	const char *type = parameter->type;
	size_t length = strlen(type);

	if (length > strlen("[]") && strcmp(type + length - strlen("[]"), "[]") == 0)
		return dg_copy(type, length - strlen("[]"));
	if (strcmp(type, "anycompatiblearray") == 0)
		return "anycompatible";
	return strcmp(type, "anyarray") == 0 ? "anyelement" : type;
}

static bool
is_variadic(DgParameters inputs)
{
	return inputs.count > 0 && inputs.items[inputs.count - 1].mode == DG_VARIADIC;
}

static bool
is_expanded(const DgCall *call, DgParameters inputs)
{
	return is_variadic(inputs) && !call->passes_array && call->types.count >= inputs.count;
}

/* The parameter type for each of the call's arguments. False if the function cannot take them. */
static bool
fit_arguments(const DgCall *call, DgParameters inputs, DgStrings *types)
{
	int positional = call->types.count - call->names.count;
	bool expands = is_expanded(call, inputs);
	int named = 0;

	if (call->names.count > 0 && is_variadic(inputs) && !call->passes_array)
		return false;
	if (call->types.count > inputs.count && !expands)
		return false;
	types->count = call->types.count;
	types->items = dg_alloc(((size_t) types->count + 1) * sizeof(const char *));
	for (int i = 0; i < positional; i++)
		types->items[i] = expands && i >= inputs.count - 1
							  ? dg_variadic_element(&inputs.items[inputs.count - 1])
							  : inputs.items[i].type;
	for (int i = positional; i < inputs.count; i++)
	{
		const DgParameter *parameter = &inputs.items[i];
		int at = parameter->name ? dg_strings_index(call->names, parameter->name) : -1;

		if (at < 0 && !parameter->has_default)
			return false;
		if (at >= 0 && types->items[positional + at] == NULL)
		{
			types->items[positional + at] = parameter->type;
			named++;
		}
	}
	return named == call->names.count;
}

static int
position_among(const DgStrings *lists, int count, DgStrings wanted)
{
	for (int i = 0; i < count; i++)
	{
		int same = 0;

		while (same < wanted.count && dg_same(lists[i].items[same], wanted.items[same]))
			same++;
		if (same == wanted.count)
			return i;
	}
	return -1;
}

int
dg_resolve(const DgCall *call, DgShapes functions)
{
	Candidate *candidates = dg_alloc(((size_t) functions.count + 1) * sizeof(Candidate));
	DgStrings *lists = dg_alloc(((size_t) functions.count + 1) * sizeof(DgStrings));
	int count = 0;
	int chosen;

	dg_checkpoint();
	for (int i = 0; i < functions.count; i++)
	{
		DgParameters inputs = dg_signature_inputs(functions.items[i]->signature, call->kind);
		Candidate candidate = {i, is_expanded(call, inputs)};
		DgStrings types = {0};
		bool fits = fit_arguments(call, inputs, &types);
		int twin = fits ? position_among(lists, count, types) : -1;

		dg_free(inputs.items);
		if (fits && twin < 0)
		{
			lists[count] = types;
			candidates[count++] = candidate;
			continue;
		}
		dg_free((void *) types.items);

		/* Of two with the same types, only a variadic one gives way. */
		if (twin >= 0 && candidates[twin].is_expanded == candidate.is_expanded)
			candidates[twin].function = DG_AMBIGUOUS;
		else if (twin >= 0 && candidates[twin].is_expanded)
			candidates[twin] = candidate;
	}

	chosen = position_among(lists, count, call->types);
	if (chosen < 0 && count > 0)
		chosen = dg_choose_overload(call->types, lists, count);
	if (chosen >= 0)
		chosen = candidates[chosen].function;
	for (int i = 0; i < count; i++)
		dg_free((void *) lists[i].items);
	dg_free(lists);
	dg_free(candidates);
	return chosen;
}
