/* SQL values: made from C ones, and read back. */
#ifndef DG_VALUE_H
#define DG_VALUE_H

#include "datatype/timestamp.h"
#include "utils/array.h"
#include "utils/jsonb.h"

#include "core/support/text.h"

typedef struct DgValue
{
	Oid type;
	Datum datum;
	bool is_null;
} DgValue;

/* A NULL pointer gives SQL's NULL. */
extern DgValue dg_text(const char *string);
extern DgValue dg_jsonb(const Jsonb *json);
extern DgValue dg_jsonb_from_text(const char *json);
extern DgValue dg_bytea(const void *bytes, size_t length);
extern DgValue dg_text_array(DgStrings strings);
extern DgValue dg_int4(int32 number);
extern DgValue dg_int8(int64 number);
extern DgValue dg_bool(bool flag);
extern DgValue dg_oid(Oid oid);
extern DgValue dg_null(Oid type);

/* DT_NOBEGIN stands for never, and gives NULL. */
extern DgValue dg_time(TimestampTz time);

/* A text value as a C string, or NULL. */
extern char *dg_string(DgValue value);

/* The elements of a text[]. Fails, naming the argument, if one is NULL. */
extern DgStrings dg_strings_from_array(ArrayType *array, const char *argument);

/* Expands to the two parameters "const DgValue *values, int count". */
#define DG_VALUES(...)                                                                             \
	(const DgValue[]){__VA_ARGS__}, (int) (sizeof((DgValue[]){__VA_ARGS__}) / sizeof(DgValue))

#endif
