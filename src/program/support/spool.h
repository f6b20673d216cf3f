/* Bytes that wait in memory while they are few, and otherwise in a temporary file with no name. */
#ifndef DG_PROGRAM_SPOOL_H
#define DG_PROGRAM_SPOOL_H

#include <stdbool.h>
#include <stdio.h>

#include "program/support/bytes.h"

/* Starts as {0}. */
typedef struct DgSpool
{
	size_t length;

	/* Private. */
	DgBytes memory;
	FILE *file;
	void *mapping;
} DgSpool;

/* TMPDIR, or else /tmp. */
extern const char *dg_temporary_folder(void);

/* False, with errno set, if there is no room for it. */
extern bool dg_spool_append(DgSpool *spool, const char *bytes, size_t length);

/* All the bytes. Call it once, at the end. NULL, with errno set, if there was no room. */
extern const char *dg_spool_contents(DgSpool *spool);

extern void dg_spool_free(DgSpool *spool);

#endif
