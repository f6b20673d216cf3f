/*
 * What a JSON Schema demands of one value, with $ref, allOf and simple choices followed.
 *
 * A keyword that is not understood is left out. That can only let more values through, so whatever
 * is valid under the schema meets the result.
 */
#ifndef DG_JSON_SCHEMA_VALUE_H
#define DG_JSON_SCHEMA_VALUE_H

#include "exchange/json_schema/references.h"

/* Sets of kinds of JSON value. */
enum
{
	DG_KIND_NULL = 1 << 0,
	DG_KIND_BOOLEAN = 1 << 1,
	DG_KIND_STRING = 1 << 2,
	DG_KIND_INTEGER = 1 << 3,
	DG_KIND_FRACTION = 1 << 4,
	DG_KIND_OBJECT = 1 << 5,
	DG_KIND_ARRAY = 1 << 6,
	DG_KIND_NUMBER = DG_KIND_INTEGER | DG_KIND_FRACTION,
	DG_KIND_ANY = (1 << 7) - 1
};

typedef struct DgSchemaFile
{
	DgSchemaIndex index;
	bool ref_stands_alone;	  /* the keywords beside a $ref do not count, as before 2019-09 */
	bool point_zero_is_whole; /* 1.0 is an integer, as from draft 6 on */
	bool is_openapi;
	int64 steps; /* the work done so far, which is limited */
} DgSchemaFile;

/* A schema, and the one through which it was reached. */
typedef struct DgSchema
{
	DgSchemaPlace place;
	const struct DgSchema *outer;
} DgSchema;

typedef struct DgSchemaValue
{
	int kinds;
	List *schemas;		  /* of DgSchema: all hold for the value, unless it is null */
	const char *left_out; /* a phrase for something that was not followed, or NULL */
} DgSchemaValue;

/* A schema that becomes a contract, and one that lies inside another. */
extern DgSchema *dg_schema_at_top(DgSchemaFile *file, const DgYaml *node, const DgYaml *root);
extern DgSchema *dg_schema_inside(DgSchemaFile *file, const DgYaml *node, const DgSchema *outer);

/* For a value that must meet each DgSchema in the list. Raises 22P02, or 54000. */
extern DgSchemaValue dg_schema_value(DgSchemaFile *file, List *schemas);

/* Is the keyword there, and true? */
extern bool dg_schema_says(const DgYaml *node, const char *keyword);

#endif
