/* The arguments and results of SQL-callable functions. */
#include "postgres.h"

#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/tuplestore.h"

#include "api/arguments.h"
#include "server/shape_json.h"
#include "store/annotations.h"
#include "store/installation.h"
#include "store/former_names.h"

#define MAX_RESULT_COLUMNS 16

Datum
dg_required(FunctionCallInfo fcinfo, int position, const char *name)
{
	if (!dg_has_argument(fcinfo, position))
		dg_fail(DG_INVALID, "argument \"%s\" must not be null", name);
	return PG_GETARG_DATUM(position);
}

char *
dg_required_text(FunctionCallInfo fcinfo, int position, const char *name)
{
	return TextDatumGetCString(dg_required(fcinfo, position, name));
}

char *
dg_optional_text(FunctionCallInfo fcinfo, int position)
{
	return dg_has_argument(fcinfo, position) ? TextDatumGetCString(PG_GETARG_DATUM(position))
											 : NULL;
}

DgValue
dg_argument(FunctionCallInfo fcinfo, int position, Oid type)
{
	return dg_has_argument(fcinfo, position) ? (DgValue){type, PG_GETARG_DATUM(position), false}
											 : dg_null(type);
}

DgShape *
dg_shape_argument(FunctionCallInfo fcinfo, int position, const char *name)
{
	return dg_shape_from_jsonb(DatumGetJsonbP(dg_required(fcinfo, position, name)));
}

DgInclude
dg_include_argument(FunctionCallInfo fcinfo, int position)
{
	if (!dg_has_argument(fcinfo, position))
		return 0;
	return dg_include_named(dg_strings_from_array(PG_GETARG_ARRAYTYPE_P(position), "include"));
}

DgRules
dg_rules_argument(FunctionCallInfo fcinfo, int position)
{
	DgRules rules = {0};

	if (dg_has_argument(fcinfo, position))
		rules = dg_rules_from_jsonb(PG_GETARG_JSONB_P(position));
	if (rules.unused_period != NULL)
		dg_require_updated_store("the rule allow_unused");
	return rules;
}

List *
dg_contracts_meant(const char *org, const char *argument)
{
	DgContract *named = dg_contract_named(org, argument);
	List *contracts = NIL;
	DgRelationName relation;

	if (named != NULL || (named = dg_contract_aliased(org, argument)) != NULL)
		return list_make1(named);
	if (dg_relation_name_parse(argument, &relation) &&
		(relation.schema = dg_contracted_schema(org, relation)) != NULL)
		contracts = dg_contracts_on(org, relation);

	/* A table "User" gets a contract whose name has the quotes. */
	if (contracts == NIL && (named = dg_contract_named(org, dg_quote(argument))) != NULL)
		return list_make1(named);
	if (contracts == NIL && dg_relation_name_parse(argument, &relation))
		contracts = dg_contracts_formerly_on(org, relation);
	if (contracts == NIL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("contract \"%s\" does not exist", argument));
	return contracts;
}

List *
dg_contracts_argument(FunctionCallInfo fcinfo, DgLevel level)
{
	const char *org = dg_require(level);

	return dg_contracts_meant(org, dg_required_text(fcinfo, 0, "contract"));
}

DgContract *
dg_contract_meant(const char *org, const char *argument)
{
	List *contracts = dg_contracts_meant(org, argument);

	if (list_length(contracts) > 1)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("relation \"%s\" has %d contracts", argument, list_length(contracts)),
				errhint("Name one of them, such as \"%s\".",
						((DgContract *) linitial(contracts))->name));
	return linitial(contracts);
}

DgContract *
dg_contract_argument(FunctionCallInfo fcinfo, DgLevel level)
{
	const char *org = dg_require(level);

	return dg_contract_meant(org, dg_required_text(fcinfo, 0, "contract"));
}

void
dg_return_row(FunctionCallInfo fcinfo, const DgValue *values, int count)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	Datum datums[MAX_RESULT_COLUMNS];
	bool nulls[MAX_RESULT_COLUMNS];

	if (count != result->setDesc->natts || count > MAX_RESULT_COLUMNS)
		elog(ERROR, "the function's declaration does not match the driftguard library");
	for (int i = 0; i < count; i++)
	{
		datums[i] = values[i].datum;
		nulls[i] = values[i].is_null;
	}
	tuplestore_putvalues(result->setResult, result->setDesc, datums, nulls);
}

void
dg_return_change(FunctionCallInfo fcinfo, const char *contract, const DgChange *change)
{
	dg_return_row(fcinfo, DG_VALUES(dg_text(contract), dg_text(dg_code_name(change->code)),
									dg_text(dg_category_names[dg_code_category(change->code)]),
									dg_text(change->path), dg_text(change->expected),
									dg_text(change->actual), dg_int4(change->points),
									dg_bool(change->violates), dg_text(change->message)));
}
