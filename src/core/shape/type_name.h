/* Reads the name of a type, in any of its spellings. */
#ifndef DG_TYPE_NAME_H
#define DG_TYPE_NAME_H

#include "core/support/text.h"

typedef enum DgBase
{
	DG_OTHER, /* equals only a type of the same name */
	DG_SMALLINT,
	DG_INTEGER,
	DG_BIGINT,
	DG_NUMERIC,
	DG_REAL,
	DG_DOUBLE,
	DG_TEXT,
	DG_VARCHAR,
	DG_CHAR,
	DG_BPCHAR,
	DG_BOOLEAN,
	DG_DATE,
	DG_TIMESTAMP,
	DG_TIMESTAMPTZ,
	DG_TIME,
	DG_TIMETZ,
	DG_INTERVAL,
	DG_BYTEA,
	DG_BIT,
	DG_VARBIT,
	DG_JSON_TEXT,
	DG_JSONB,

	/* These are ours, not PostgreSQL's. */
	DG_NUMBER,
	DG_ANY_ARRAY,
	DG_OBJECT,
	DG_NULL,
	DG_MIXED
} DgBase;

/* A category, such as "any integer", is met by several types. Its base is the widest of them. */
typedef enum DgTypeCategory
{
	DG_ONE_TYPE,
	DG_ANY_INTEGER,
	DG_ANY_STRING,
	DG_ANY_TIMESTAMP,
	DG_ANY_TIME,
	DG_ANY_DATE,
	DG_ANY_LIST
} DgTypeCategory;

#define DG_MAX_MODIFIERS 2

typedef struct DgType
{
	DgBase base;
	const char *name;	/* of DG_OTHER: with its modifier, and folded to lower case as SQL would */
	const char *fields; /* of an interval, as in " day to second"; NULL for all */
	int modifier_count;
	int modifiers[DG_MAX_MODIFIERS];
	bool is_array;
	DgTypeCategory category;
} DgType;

/* Never fails: what cannot be read is a DG_OTHER of that name. */
extern DgType dg_type_parse(const char *text);

/* As PostgreSQL prints it, or the nearest type that PostgreSQL has. */
extern const char *dg_type_sql(DgType type);

/* The name of its family, or NULL if it has none. */
extern const char *dg_type_family(DgType type);

/* By family name, where it has one, and else as dg_type_sql. */
extern const char *dg_type_family_text(DgType type);

#endif
