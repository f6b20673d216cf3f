/* Signatures: their inputs, their text and their validity. */
#include "core/shape/signature.h"

/* As many as PostgreSQL allows a call, and a row. */
#define MAX_INPUTS 100
#define MAX_PARAMETERS (MAX_INPUTS + 1664)

const char *const dg_routine_kind_names[] = {
	[DG_FUNCTION] = "function", [DG_PROCEDURE] = "procedure", [DG_AGGREGATE] = "aggregate"};
const char *const dg_parameter_mode_names[] = {[DG_IN] = "in",
											   [DG_OUT] = "out",
											   [DG_INOUT] = "inout",
											   [DG_VARIADIC] = "variadic",
											   [DG_TABLE_COLUMN] = "table"};

DgParameters
dg_signature_inputs(const DgSignature *signature, DgRoutineKind called_as)
{
	DgParameters inputs = {0};

	for (int i = 0; i < signature->parameters.count; i++)
	{
		DgParameter parameter = signature->parameters.items[i];

		if (called_as == DG_PROCEDURE ||
			(parameter.mode != DG_OUT && parameter.mode != DG_TABLE_COLUMN))
			DG_APPEND(inputs, parameter);
	}
	return inputs;
}

bool
dg_signatures_collide(const DgSignature *a, const DgSignature *b)
{
	DgParameters ones = dg_signature_inputs(a, DG_FUNCTION);
	DgParameters others = dg_signature_inputs(b, DG_FUNCTION);
	bool collide = ones.count == others.count;

	for (int i = 0; collide && i < ones.count; i++)
		collide = dg_same(ones.items[i].type, others.items[i].type);
	return collide;
}

static bool
same_parameter(const DgParameter *a, const DgParameter *b)
{
	return dg_same(a->name, b->name) && dg_same(a->type, b->type) && a->mode == b->mode &&
		   dg_same(a->default_expression, b->default_expression) &&
		   dg_strings_compare(a->labels, b->labels) == 0;
}

bool
dg_signatures_equal(const DgSignature *a, const DgSignature *b)
{
	bool equal = a->kind == b->kind && dg_same(a->returns, b->returns) &&
				 a->returns_set == b->returns_set && a->parameters.count == b->parameters.count &&
				 a->overloads.count == b->overloads.count;

	for (int i = 0; equal && i < a->parameters.count; i++)
		equal = same_parameter(&a->parameters.items[i], &b->parameters.items[i]);
	for (int i = 0; equal && i < a->overloads.count; i++)
		equal =
			dg_signatures_equal(a->overloads.items[i]->signature, b->overloads.items[i]->signature);
	return equal;
}

static const char *
parameter_text(const DgParameter *parameter)
{
	DgStrings words = {0};

	if (parameter->mode != DG_IN)
		DG_APPEND(words, dg_parameter_mode_names[parameter->mode]);
	if (parameter->name != NULL)
		DG_APPEND(words, parameter->name);
	DG_APPEND(words, parameter->type);
	if (parameter->default_expression != NULL)
		DG_APPEND(words, dg_format("default %s", parameter->default_expression));
	return dg_strings_join(words, " ");
}

const char *
dg_signature_text(const DgSignature *signature)
{
	DgParameters inputs = dg_signature_inputs(signature, signature->kind);
	DgStrings parts = {0};
	const char *text;

	for (int i = 0; i < inputs.count; i++)
		DG_APPEND(parts, parameter_text(&inputs.items[i]));
	text =
		dg_format("%s (%s)", dg_routine_kind_names[signature->kind], dg_strings_join(parts, ", "));
	if (signature->returns == NULL)
		return text;
	return dg_format("%s returns %s%s", text, signature->returns_set ? "setof " : "",
					 signature->returns);
}

void
dg_signature_validate(const DgSignature *signature)
{
	DgParameters inputs = dg_signature_inputs(signature, signature->kind);

	if (inputs.count > MAX_INPUTS || signature->parameters.count > MAX_PARAMETERS)
		dg_fail(DG_PAST_LIMIT, "a signature has more parameters than a function can");
	for (int i = 0; i < signature->parameters.count; i++)
		if (signature->parameters.items[i].type == NULL ||
			signature->parameters.items[i].type[0] == '\0')
			dg_fail(DG_INVALID, "parameter %d has no \"type\"", i + 1);
	for (int i = 0; i < inputs.count - 1; i++)
	{
		if (inputs.items[i].mode == DG_VARIADIC)
			dg_fail(DG_INVALID, "a variadic parameter must be the last that a call supplies");
		if (inputs.items[i].has_default && !inputs.items[i + 1].has_default)
			dg_fail(DG_INVALID, "a parameter after one with a default needs a default too");
	}
	for (int i = 0; i < signature->overloads.count; i++)
	{
		const DgSignature *other = signature->overloads.items[i]->signature;

		if (other == NULL || other->overloads.count > 0)
			dg_fail(DG_INVALID, "an overload needs a \"signature\", with no overloads of its own");
		dg_signature_validate(other);
	}
}
