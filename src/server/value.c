/* SQL values: made from C ones, and read back. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "server/value.h"

DgValue
dg_null(Oid type)
{
	return (DgValue){type, (Datum) 0, true};
}

DgValue
dg_text(const char *string)
{
	return string ? (DgValue){TEXTOID, CStringGetTextDatum(string), false} : dg_null(TEXTOID);
}

DgValue
dg_jsonb(const Jsonb *json)
{
	return (DgValue){JSONBOID, PointerGetDatum(json), json == NULL};
}

DgValue
dg_jsonb_from_text(const char *json)
{
	return dg_jsonb(json ? DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(json)))
						 : NULL);
}

DgValue
dg_bytea(const void *bytes, size_t length)
{
	if (bytes == NULL)
		return dg_null(BYTEAOID);
	/* text and bytea have one layout. */
	return (DgValue){BYTEAOID, PointerGetDatum(cstring_to_text_with_len(bytes, (int) length)),
					 false};
}

DgValue
dg_text_array(DgStrings strings)
{
	Datum *elements = palloc(strings.count * sizeof(Datum));
	ArrayType *array;

	for (int i = 0; i < strings.count; i++)
		elements[i] = CStringGetTextDatum(strings.items[i]);
	array = construct_array(elements, strings.count, TEXTOID, -1, false, TYPALIGN_INT);
	return (DgValue){TEXTARRAYOID, PointerGetDatum(array), false};
}

DgValue
dg_int4(int32 number)
{
	return (DgValue){INT4OID, Int32GetDatum(number), false};
}

DgValue
dg_int8(int64 number)
{
	return (DgValue){INT8OID, Int64GetDatum(number), false};
}

DgValue
dg_bool(bool flag)
{
	return (DgValue){BOOLOID, BoolGetDatum(flag), false};
}

DgValue
dg_oid(Oid oid)
{
	return (DgValue){OIDOID, ObjectIdGetDatum(oid), false};
}

DgValue
dg_time(TimestampTz time)
{
	return (DgValue){TIMESTAMPTZOID, TimestampTzGetDatum(time), time == DT_NOBEGIN};
}

char *
dg_string(DgValue value)
{
	return value.is_null ? NULL : TextDatumGetCString(value.datum);
}

DgStrings
dg_strings_from_array(ArrayType *array, const char *argument)
{
	DgStrings strings = {0};
	Datum *elements;
	int count;

	if (array_contains_nulls(array))
		dg_fail(DG_INVALID, "argument \"%s\" must not contain nulls", argument);
	deconstruct_array(array, TEXTOID, -1, false, TYPALIGN_INT, &elements, NULL, &count);
	for (int i = 0; i < count; i++)
		DG_APPEND(strings, TextDatumGetCString(elements[i]));
	return strings;
}
