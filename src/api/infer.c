/* drift_infer: a document's shape. It reads no table, so it needs no level. */
#include "postgres.h"

#include "access/detoast.h"

#include "api/arguments.h"
#include "document/document.h"
#include "server/compat.h"
#include "server/shape_json.h"

PG_FUNCTION_INFO_V1(dg_infer_text);
PG_FUNCTION_INFO_V1(dg_infer_bytes);

static Datum
infer(FunctionCallInfo fcinfo, bool is_text)
{
	const struct varlena *document;

	if (!dg_has_argument(fcinfo, 0))
		PG_RETURN_NULL();

	/* A stored document that is too large is refused before it is fetched. */
	dg_document_check_size(toast_raw_datum_size(PG_GETARG_DATUM(0)) - VARHDRSZ);
	document = PG_GETARG_VARLENA_PP(0);
	PG_RETURN_JSONB_P(dg_shape_to_jsonb(dg_document_shape(
		VARDATA_ANY(document), VARSIZE_ANY_EXHDR(document), is_text, dg_optional_text(fcinfo, 1),
		dg_optional_text(fcinfo, 2), is_text ? NULL : dg_optional_text(fcinfo, 3))));
}

Datum
dg_infer_text(PG_FUNCTION_ARGS)
{
	return infer(fcinfo, true);
}

Datum
dg_infer_bytes(PG_FUNCTION_ARGS)
{
	return infer(fcinfo, false);
}
