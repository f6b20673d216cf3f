/* drift_infer: a document's shape. It reads no table, so it needs no level. */
#include "postgres.h"

#include "access/detoast.h"

#include "api/arguments.h"
#include "document/document.h"
#include "server/compat.h"
#include "server/reading_json.h"
#include "server/shape_json.h"

PG_FUNCTION_INFO_V1(dg_infer_text);
PG_FUNCTION_INFO_V1(dg_infer_bytes);

static Datum
infer(FunctionCallInfo fcinfo, bool is_text)
{
	int reading_position = is_text ? 3 : 4;
	const DgFileReading *reading = NULL;
	const struct varlena *document;
	DgFile file = {
		.is_text = is_text,
		.format = dg_optional_text(fcinfo, 1),
		.source = dg_optional_text(fcinfo, 2),
		.encoding = is_text ? NULL : dg_optional_text(fcinfo, 3),
	};

	if (!dg_has_argument(fcinfo, 0))
		PG_RETURN_NULL();
	if (dg_has_argument(fcinfo, reading_position))
		reading = dg_reading_from_jsonb(PG_GETARG_JSONB_P(reading_position));

	/* A stored document that is too large is refused before it is fetched. */
	dg_document_check_size(toast_raw_datum_size(PG_GETARG_DATUM(0)) - VARHDRSZ);
	document = PG_GETARG_VARLENA_PP(0);
	file.bytes = VARDATA_ANY(document);
	file.length = VARSIZE_ANY_EXHDR(document);
	PG_RETURN_JSONB_P(dg_shape_to_jsonb(dg_document_shape(file, reading, NULL)));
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
