/* The "signature" of a function's shape, as jsonb. */
#include "postgres.h"

#include "server/json_writer.h"
#include "server/signature_json.h"

static DgParameter
read_parameter(const JsonbValue *object)
{
	DgMember member = dg_members_of(object, "a parameter");
	DgParameter parameter = {0};

	while (dg_member_next(&member))
	{
		if (dg_member_is(&member, "name"))
			parameter.name = dg_member_string(&member);
		else if (dg_member_is(&member, "type"))
			parameter.type = dg_member_string(&member);
		else if (dg_member_is(&member, "mode"))
			parameter.mode = dg_member_choice(&member, dg_parameter_mode_names,
											  DG_LENGTH(dg_parameter_mode_names));
		else if (dg_member_is(&member, "default"))
			parameter.default_expression = dg_member_string(&member);
		else if (dg_member_is(&member, "labels"))
			parameter.labels = dg_member_strings(&member);
		else
			dg_member_unknown(&member);
	}
	parameter.has_default = parameter.default_expression != NULL;
	return parameter;
}

DgSignature *
dg_read_signature(const DgMember *outer, DgShapeReader *read_overload)
{
	DgSignature *signature;
	DgMember member;
	JsonbIterator *elements;
	JsonbValue element;

	if (!dg_member_is_stated(outer))
		return NULL;
	dg_checkpoint();
	signature = palloc0(sizeof(DgSignature));
	member = dg_members_of(&outer->value, "the signature");
	while (dg_member_next(&member))
	{
		if (dg_member_is(&member, "kind"))
			signature->kind =
				dg_member_choice(&member, dg_routine_kind_names, DG_LENGTH(dg_routine_kind_names));
		else if (dg_member_is(&member, "returns"))
			signature->returns = dg_member_string(&member);
		else if (dg_member_is(&member, "set"))
			signature->returns_set = dg_member_flag(&member) == DG_YES;
		else if (dg_member_is(&member, "parameters"))
			for (elements = dg_member_elements(&member, "an array of parameters");
				 dg_json_next(&elements, WJB_ELEM, &element);)
				DG_APPEND(signature->parameters, read_parameter(&element));
		else if (dg_member_is(&member, "overloads"))
			for (elements = dg_member_elements(&member, "an array of shapes");
				 dg_json_next(&elements, WJB_ELEM, &element);)
				DG_APPEND(signature->overloads, read_overload(&element));
		else
			dg_member_unknown(&member);
	}
	dg_signature_validate(signature);
	return signature;
}

static void
push_parameter(JsonbParseState **state, const DgParameter *parameter)
{
	pushJsonbValue(state, WJB_BEGIN_OBJECT, NULL);
	dg_json_put_string(state, "name", parameter->name);
	dg_json_put_string(state, "type", parameter->type);
	if (parameter->mode != DG_IN)
		dg_json_put_string(state, "mode", dg_parameter_mode_names[parameter->mode]);
	dg_json_put_string(state, "default", parameter->default_expression);
	dg_json_put_strings(state, "labels", parameter->labels, false);
	pushJsonbValue(state, WJB_END_OBJECT, NULL);
}

void
dg_put_signature(JsonbParseState **state, const DgSignature *signature,
				 DgShapeWriter *push_overload)
{
	if (signature == NULL)
		return;
	dg_json_begin(state, "signature", WJB_BEGIN_OBJECT);
	dg_json_put_string(state, "kind", dg_routine_kind_names[signature->kind]);
	dg_json_put_string(state, "returns", signature->returns);
	if (signature->returns_set)
		dg_json_put_flag(state, "set", DG_YES);
	dg_json_begin(state, "parameters", WJB_BEGIN_ARRAY);
	for (int i = 0; i < signature->parameters.count; i++)
		push_parameter(state, &signature->parameters.items[i]);
	pushJsonbValue(state, WJB_END_ARRAY, NULL);
	if (signature->overloads.count > 0)
	{
		dg_json_begin(state, "overloads", WJB_BEGIN_ARRAY);
		for (int i = 0; i < signature->overloads.count; i++)
			(void) push_overload(state, signature->overloads.items[i]);
		pushJsonbValue(state, WJB_END_ARRAY, NULL);
	}
	pushJsonbValue(state, WJB_END_OBJECT, NULL);
}

bool
dg_stored_shape_has_signature(Datum json)
{
	Jsonb *shape = DatumGetJsonbP(json);
	JsonbValue value;
	bool found = JB_ROOT_IS_OBJECT(shape) &&
				 getKeyJsonValueFromContainer(&shape->root, "signature", (int) strlen("signature"),
											  &value) != NULL;

	if ((Pointer) shape != DatumGetPointer(json))
		pfree(shape);
	return found;
}
