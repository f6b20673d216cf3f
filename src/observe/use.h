/* A use: some role read or wrote a column. Names are kept, and no query text or value. */
#ifndef DG_USE_H
#define DG_USE_H

#include "access/attnum.h"
#include "datatype/timestamp.h"

#include "server/names.h"

typedef enum DgAccess
{
	DG_READ,
	DG_INSERT,
	DG_UPDATE
} DgAccess;

#define DG_ACCESS_COUNT (DG_UPDATE + 1)

/* Stands for the applications, or the standbys, that had no room under their own names. */
#define DG_OTHER_NAMES "(others)"

typedef struct DgUse
{
	Oid database;
	DgRelationName relation;
	const char *column; /* empty for a use of the relation alone */
	DgAccess access;
	const char *role;
	const char *application; /* may be empty */
	TimestampTz first_at;
	TimestampTz last_at;

	/* A standby is not told of renames, and finds them by these. */
	Oid relation_id;
	AttrNumber column_number;

	bool was_renamed; /* a copy of this use exists under the new name */
} DgUse;

#endif
