/* Functions of shapes, which store nothing and need no level. */
#include "postgres.h"

#include "api/arguments.h"
#include "api/binding.h"
#include "core/compare/diff.h"
#include "core/compare/fingerprint.h"
#include "core/compare/report.h"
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

Datum
drift_compare(PG_FUNCTION_ARGS)
{
	DgShape *source = dg_shape_argument(fcinfo, 0, "source");
	DgShape *target = dg_shape_argument(fcinfo, 1, "target");

	source->rules = dg_rules_merge(source->rules, dg_rules_argument(fcinfo, 2));
	return dg_jsonb_from_text(dg_report(dg_diff(source, target, NULL))).datum;
}

Datum
dg_shape_fingerprint(PG_FUNCTION_ARGS)
{
	DgBuffer bytes = dg_fingerprint(dg_shape_from_stored(PG_GETARG_DATUM(0)));

	if (bytes.length == 0)
		PG_RETURN_NULL();
	return dg_bytea(bytes.data, bytes.length).datum;
}
