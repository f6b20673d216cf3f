/* drift_infer and drift_infer_rows. They read no table, so they need no level. */
#include "postgres.h"

#include "access/detoast.h"

#include "api/arguments.h"
#include "document/document.h"
#include "server/compat.h"
#include "server/reading_json.h"
#include "server/shape_json.h"

PG_FUNCTION_INFO_V1(dg_infer_text);
PG_FUNCTION_INFO_V1(dg_infer_text_with_reading);
PG_FUNCTION_INFO_V1(dg_infer_format_with_reading);
PG_FUNCTION_INFO_V1(dg_infer_bytes);
PG_FUNCTION_INFO_V1(dg_infer_row);
PG_FUNCTION_INFO_V1(dg_shape_of_rows);

static const DgFileReading *
optional_reading(FunctionCallInfo fcinfo, int position)
{
	return dg_has_argument(fcinfo, position) ? dg_reading_from_jsonb(PG_GETARG_JSONB_P(position))
											 : NULL;
}

static Datum
infer(FunctionCallInfo fcinfo, DgFile file, const DgFileReading *reading)
{
	const struct varlena *document;

	if (!dg_has_argument(fcinfo, 0))
		PG_RETURN_NULL();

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
	DgFile file = {.is_text = true,
				   .format = dg_optional_text(fcinfo, 1),
				   .source = dg_optional_text(fcinfo, 2)};

	return infer(fcinfo, file, NULL);
}

Datum
dg_infer_text_with_reading(PG_FUNCTION_ARGS)
{
	DgFile file = {.is_text = true, .source = dg_optional_text(fcinfo, 2)};

	return infer(fcinfo, file, optional_reading(fcinfo, 1));
}

Datum
dg_infer_format_with_reading(PG_FUNCTION_ARGS)
{
	DgFile file = {.is_text = true, .format = dg_optional_text(fcinfo, 1)};

	return infer(fcinfo, file, optional_reading(fcinfo, 2));
}

Datum
dg_infer_bytes(PG_FUNCTION_ARGS)
{
	DgFile file = {.format = dg_optional_text(fcinfo, 1),
				   .source = dg_optional_text(fcinfo, 2),
				   .encoding = dg_optional_text(fcinfo, 3)};

	return infer(fcinfo, file, optional_reading(fcinfo, 4));
}

typedef struct Rows
{
	const DgFileReading *reading; /* the first row's */
	DgOutline *outline;
} Rows;

/* Only new paths take the aggregate's memory. The row's text is freed with the row. */
Datum
dg_infer_row(PG_FUNCTION_ARGS)
{
	Rows *rows = PG_ARGISNULL(0) ? NULL : (Rows *) PG_GETARG_POINTER(0);
	Jsonb *document = PG_ARGISNULL(1) ? NULL : PG_GETARG_JSONB_P(1);
	char *json = document ? JsonbToCString(NULL, &document->root, (int) VARSIZE(document)) : NULL;
	MemoryContext lasting;
	MemoryContext caller;

	if (!AggCheckCallContext(fcinfo, &lasting))
		elog(ERROR, "dg_infer_row called outside an aggregate");
	caller = MemoryContextSwitchTo(lasting);
	if (rows == NULL)
	{
		rows = palloc0(sizeof(Rows));
		rows->reading = optional_reading(fcinfo, 2);
		dg_check_reading(rows->reading);
		rows->outline = dg_json_outline(rows->reading);
	}
	if (json != NULL)
		dg_json_outline_add(rows->outline, json);
	MemoryContextSwitchTo(caller);
	PG_RETURN_POINTER(rows);
}

/* No rows give the shape of an empty list, so that a check of an empty table is no error. */
Datum
dg_shape_of_rows(PG_FUNCTION_ARGS)
{
	const Rows *rows = PG_ARGISNULL(0) ? NULL : (Rows *) PG_GETARG_POINTER(0);
	DgShape *shape = dg_json_outline_shape(rows ? rows->outline : dg_json_outline(NULL));

	shape->reading = rows ? rows->reading : NULL;
	PG_RETURN_JSONB_P(dg_shape_to_jsonb(shape));
}
