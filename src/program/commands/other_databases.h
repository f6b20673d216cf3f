/* Databases that a command only reads, and that need not have the extension. */
#ifndef DG_PROGRAM_OTHER_DATABASES_H
#define DG_PROGRAM_OTHER_DATABASES_H

#include "program/support/database.h"
#include "program/support/describe.h"
#include "program/support/json.h"

#define DG_MOST_OTHER_DATABASES 2

/* clang-format off */
#define DG_SELECTION_OPTIONS(selection) \
	{"schema", 'n', "NAME", "only this schema; may be repeated", \
	 .values = &(selection).schemas}, \
	{"exclude", 0, "GLOB", "leave out relations so named; may be repeated", \
	 .values = &(selection).exclude}, \
	{"include", 0, "KINDS", "also these, such as indexes,triggers,grants", \
	 .values = &(selection).include}
/* clang-format on */

typedef struct DgDescribed
{
	DgDatabase *comparer;
	char *descriptions[DG_MOST_OTHER_DATABASES];
} DgDescribed;

/* A database's description, which the caller frees. Failure is fatal. */
extern char *dg_description_of(DgDatabase *database, DgSelection selection);

/*
 * Reads the databases at the same time, while the comparer gets ready. The selection is as the
 * options gave it. Failure is fatal.
 */
extern DgDescribed dg_describe_all(DgArguments connection_strings, DgSelection selection);
extern void dg_release_described(DgDescribed *described);

/* The first of the schemas that is no row's "schema", or NULL. */
extern const char *dg_missing_schema(const json_object *rows, DgArguments schemas);

#endif
