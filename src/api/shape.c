/* Functions of shapes, which store nothing and need no level. */
#include "postgres.h"

#include "api/arguments.h"
#include "api/binding.h"
#include "core/compare/diff.h"
#include "core/compare/fingerprint.h"
#include "core/compare/report.h"
#include "judge/deprecation.h"
#include "server/shape_json.h"

PG_FUNCTION_INFO_V1(drift_shape);
PG_FUNCTION_INFO_V1(drift_compare);
PG_FUNCTION_INFO_V1(dg_shape_fingerprint);

Datum
drift_shape(PG_FUNCTION_ARGS)
{
	Oid oid = DatumGetObjectId(dg_required(fcinfo, 0, "relation"));
	DgCatalog *catalog = dg_catalog_open();
	DgShape *shape = dg_catalog_shape_with(catalog, dg_relation_with_shape(catalog, oid),
										   dg_include_argument(fcinfo, 1));

	dg_catalog_close(catalog);
	PG_RETURN_JSONB_P(dg_shape_to_jsonb(shape));
}

/* The name in {"absent": NAME}, which stands for a relation that one side lacks, or else NULL. */
static const char *
absent_relation(FunctionCallInfo fcinfo, int position, const char *name)
{
	Jsonb *side = DatumGetJsonbP(dg_required(fcinfo, position, name));
	JsonbValue *value;

	if (!JB_ROOT_IS_OBJECT(side) || JB_ROOT_COUNT(side) != 1)
		return NULL;
	value = getKeyJsonValueFromContainer(&side->root, "absent", strlen("absent"), NULL);
	if (value == NULL || value->type != jbvString)
		return NULL;
	return pnstrdup(value->val.string.val, value->val.string.len);
}

static DgChanges
added_relation(const char *relation)
{
	static const DgShape no_rules;
	DgChange *change = palloc(sizeof(*change));

	*change = (DgChange){.code = DG_RELATION_ADDED,
						 .path = relation,
						 .actual = relation,
						 .message = psprintf("relation '%s' is new", relation)};
	dg_change_score(change, &no_rules, DG_NO_OVERRIDE);
	return (DgChanges){change, 1};
}

static DgChanges
compare_arguments(FunctionCallInfo fcinfo)
{
	const char *added = absent_relation(fcinfo, 0, "source");
	DgShape *source = added ? NULL : dg_shape_argument(fcinfo, 0, "source");
	const char *missing = added ? NULL : absent_relation(fcinfo, 1, "target");
	DgShape *target = missing ? NULL : dg_shape_argument(fcinfo, 1, "target");
	DgRules rules = dg_rules_argument(fcinfo, 2);

	if (added != NULL)
		return added_relation(added);
	if (missing != NULL)
		return dg_diff_missing(missing);
	source->rules = dg_rules_merge(source->rules, rules);
	return dg_allow_lapsed(dg_diff(source, target, NULL));
}

Datum
drift_compare(PG_FUNCTION_ARGS)
{
	return dg_jsonb_from_text(dg_report(compare_arguments(fcinfo))).datum;
}

Datum
dg_shape_fingerprint(PG_FUNCTION_ARGS)
{
	DgBuffer bytes = dg_fingerprint(dg_shape_from_stored(PG_GETARG_DATUM(0)));

	if (bytes.length == 0)
		PG_RETURN_NULL();
	return dg_bytea(bytes.data, bytes.length).datum;
}
