/* Connections to buckets, file servers and other databases. */
#ifndef DG_CONNECTIONS_H
#define DG_CONNECTIONS_H

#include "store/contracts.h"

#define DG_DATABASE_KIND "postgres"

/* What can change without the credentials. A NULL leaves a setting as it is, or at its default. */
typedef struct DgPolling
{
	DgValue file_pattern;
	DgValue interval_minutes;
} DgPolling;

typedef struct DgConnection
{
	const char *org;
	const char *name;
	const char *kind;
	const DgContract *contract; /* NULL for a database, whose relations get their own */
	DgValue options;
	const char *sealed;
	DgPolling polling;
} DgConnection;

/* A replaced connection keeps its list of files and its health, and is due at once. */
extern void dg_connection_create(DgConnection connection, bool replace);

/* Each raises if the organisation has no such connection. */
extern void dg_connection_alter(const char *org, const char *name, DgPolling polling,
								DgValue paused);
extern void dg_connection_make_due(const char *org, const char *name);
extern void dg_connection_drop(const char *org, const char *name);

/* Call once the connection is deleted, which waits for any file that is being taken. */
extern void dg_connection_forget_files(DgValue id);

#endif
