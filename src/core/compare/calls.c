/*
 * The calls that worked on a contract's function, and what becomes of them.
 *
 * A call here passes values of exactly the parameters' types. Optional parameters can be named in
 * exponentially many ways, so only the calls that can tell two sets of functions apart are tried:
 * after each number of positional arguments, the fewest names, the most, each one alone, and the
 * fewest that an overload would need.
 */
#include "core/compare/calls.h"

#include "core/compare/resolution.h"
#include "core/support/map.h"

#define SHOWN_CALLS 3

typedef struct Calls
{
	DgCall *items;
	int count;
	DgMap seen;
	DgRoutineKind kind;
	DgParameters inputs;
} Calls;

/* The function comes first. */
static DgShapes
with_overloads(const DgShape *function)
{
	DgShapes all = {0};

	DG_APPEND(all, function);
	for (int i = 0; i < function->signature->overloads.count; i++)
		DG_APPEND(all, function->signature->overloads.items[i]);
	return all;
}

static void
add_call(Calls *calls, DgCall call)
{
	const char *text = dg_call_text(&call);

	if (dg_map_put(&calls->seen, text, text) == NULL)
		DG_APPEND(*calls, call);
}

/* Some arguments by position, and by name the rest that are required or listed. */
static void
add_mixed_call(Calls *calls, int positional, DgStrings listed)
{
	DgCall call = {.kind = calls->kind};

	dg_checkpoint();
	for (int i = 0; i < calls->inputs.count; i++)
	{
		const DgParameter *parameter = &calls->inputs.items[i];

		if (i >= positional && parameter->has_default &&
			(parameter->name == NULL || !dg_strings_contain(listed, parameter->name)))
			continue;
		if (i >= positional && parameter->name == NULL)
			return;
		DG_APPEND(call.types, parameter->type);
		if (i >= positional)
			DG_APPEND(call.names, parameter->name);
		call.passes_array = parameter->mode == DG_VARIADIC;
	}
	add_call(calls, call);
}

/* With each number of values, up to one more than any of the functions has parameters. */
static void
add_variadic_calls(Calls *calls, DgShapes functions)
{
	const DgParameter *last = &calls->inputs.items[calls->inputs.count - 1];
	int most = calls->inputs.count;

	for (int i = 0; i < functions.count; i++)
	{
		int count = dg_signature_inputs(functions.items[i]->signature, calls->kind).count;

		most = count > most ? count : most;
	}
	for (int count = calls->inputs.count; count <= most + 1; count++)
	{
		DgCall call = {.kind = calls->kind};

		for (int i = 0; i < count; i++)
			DG_APPEND(call.types, i < calls->inputs.count - 1 ? calls->inputs.items[i].type
															  : dg_variadic_element(last));
		add_call(calls, call);
	}
}

static DgStrings
names_of(DgParameters parameters, bool only_required)
{
	DgStrings names = {0};

	for (int i = 0; i < parameters.count; i++)
		if (parameters.items[i].name != NULL && !(only_required && parameters.items[i].has_default))
			DG_APPEND(names, parameters.items[i].name);
	return names;
}

/* The fullest call by position comes first. */
static Calls
calls_to_try(const DgSignature *signature, DgShapes functions)
{
	Calls calls = {.kind = signature->kind,
				   .inputs = dg_signature_inputs(signature, signature->kind)};
	DgStrings names = names_of(calls.inputs, false);
	int count = calls.inputs.count;

	for (int positional = count; positional >= 0; positional--)
		add_mixed_call(&calls, positional, (DgStrings){0});
	if (count > 0 && calls.inputs.items[count - 1].mode == DG_VARIADIC)
		add_variadic_calls(&calls, functions);
	for (int i = 0; i < names.count; i++)
		add_mixed_call(&calls, 0, (DgStrings){&names.items[i], 1});
	for (int i = -1; i < functions.count; i++)
	{
		DgStrings listed =
			i < 0 ? names
				  : names_of(dg_signature_inputs(functions.items[i]->signature, calls.kind), true);

		for (int positional = 0; positional < count; positional++)
			add_mixed_call(&calls, positional, listed);
	}
	return calls;
}

/* Why a call that reaches this function is no good, or NULL. */
static const char *
fault_of(const DgShape *contract, const DgShape *live, const DgShape *reached,
		 DgResultTest *returns_columns)
{
	const DgSignature *signature = reached->signature;

	if (signature->kind != contract->signature->kind)
		return dg_format("no longer reaches a %s",
						 dg_routine_kind_names[contract->signature->kind]);
	if (signature->returns_set != contract->signature->returns_set)
		return signature->returns_set ? "now returns a set" : "no longer returns a set";
	if (reached != live && !returns_columns(contract, reached))
		return dg_format("now reaches %s, with other columns", dg_signature_text(signature));
	return NULL;
}

static void
add_broken(DgChange *change, const char *call, const char *fault)
{
	if (change->aspects.count == 0)
		change->message =
			dg_format("function '%s' has changed: a call with %s %s", change->path, call, fault);
	DG_APPEND(change->aspects, call);
}

static void
add_lost_labels(DgChange *change, const DgParameter *old, DgParameters live)
{
	for (int i = 0; old->labels.count > 0 && i < live.count; i++)
		if (dg_same(old->type, live.items[i].type))
		{
			DgStrings lost = dg_strings_without(old->labels, live.items[i].labels);

			for (int l = 0; l < lost.count; l++)
				add_broken(change, dg_format("%s '%s'", old->type, lost.items[l]),
						   "now fails, as that label is gone");
			return;
		}
}

static const char *
some_of(DgStrings calls)
{
	if (calls.count <= SHOWN_CALLS)
		return dg_strings_join(calls, ", ");
	return dg_format("%s and %d more", dg_strings_join((DgStrings){calls.items, SHOWN_CALLS}, ", "),
					 calls.count - SHOWN_CALLS);
}

DgChange
dg_signature_change(const DgShape *contract, const DgShape *live, DgResultTest *returns_columns)
{
	DgShapes before = with_overloads(contract);
	DgShapes now = with_overloads(live);
	Calls calls = {0};
	DgChange change = {.code = DG_SIGNATURE_CHANGED,
					   .path = live->source ? live->source : "",
					   .expected = dg_signature_text(contract->signature)};

	if (!dg_signatures_equal(contract->signature, live->signature))
		calls = calls_to_try(contract->signature, now);
	for (int i = 0; i < calls.count; i++)
	{
		int reached = dg_resolve(&calls.items[i], now);
		const char *fault = reached == DG_AMBIGUOUS ? "is now ambiguous" : "no longer resolves";

		if (reached >= 0)
			fault = fault_of(contract, live, now.items[reached], returns_columns);
		if (fault != NULL && dg_resolve(&calls.items[i], before) == 0)
			add_broken(&change, dg_call_text(&calls.items[i]), fault);
	}
	for (int i = 0; i < calls.inputs.count; i++)
		add_lost_labels(&change, &calls.inputs.items[i], live->signature->parameters);
	change.actual = dg_format("%s, which breaks calls with %s", dg_signature_text(live->signature),
							  some_of(change.aspects));
	return change;
}

static int
position_of(const DgSignature *signature, DgShapes functions)
{
	for (int i = 0; i < functions.count; i++)
		if (dg_signatures_collide(signature, functions.items[i]->signature))
			return i;
	return -1;
}

/* The same function, or else one that takes its calls, or else one that the contract never saw. */
int
dg_successor(const DgShape *contract, DgShapes functions)
{
	int found = position_of(contract->signature, functions);
	DgShapes before = with_overloads(contract);
	Calls calls = {0};

	if (found < 0)
		calls = calls_to_try(contract->signature, functions);
	for (int i = 0; found < 0 && i < calls.count; i++)
		if (dg_resolve(&calls.items[i], before) == 0)
			found = dg_resolve(&calls.items[i], functions);
	for (int i = 0; found < 0 && i < functions.count; i++)
		if (position_of(functions.items[i]->signature, before) < 0)
			found = i;
	return found < 0 ? -1 : found;
}
