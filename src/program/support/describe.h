/*
 * Reading a database that need not have the extension. The result is a description: its catalog
 * rows as one text, which driftguard.described_shapes() turns into shapes.
 */
#ifndef DG_PROGRAM_DESCRIBE_H
#define DG_PROGRAM_DESCRIBE_H

#include <libpq-fe.h>

#include "program/support/command.h"
#include "program/support/watchdog.h"

extern const char dg_describe_sql[];

#define DG_MAX_DESCRIPTION (256L * 1024 * 1024)

/* With no schemas and no names, it is every schema that is not the system's. */
typedef struct DgSelection
{
	DgArguments schemas; /* their relations, less partitions and extensions' members */
	DgArguments exclude; /* patterns for the names of those relations */
	DgArguments include; /* as drift_shape takes them */
	DgArguments names;	 /* also these relations and functions, as a contract spells them */
} DgSelection;

/*
 * The connection is idle, and in UTF-8. Returns the description, or else NULL with *error set. The
 * caller frees either. Any thread may call it. After a failure the connection may be of no use.
 */
extern char *dg_describe(PGconn *connection, DgSelection selection, DgWaitLimit limit,
						 char **error);

#endif
