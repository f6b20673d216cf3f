/* The files inside gzip, zip and tar, which are told by their first bytes. */
#ifndef DG_PROGRAM_UNPACK_H
#define DG_PROGRAM_UNPACK_H

#include "program/support/spool.h"

typedef struct DgNamedFile
{
	char *name; /* valid UTF-8, or NULL */
	const char *bytes;
	size_t length;
} DgNamedFile;

typedef enum DgUnpackFailure
{
	DG_UNPACKED,
	DG_DAMAGED,
	DG_UNPACKS_TOO_LARGE,
	DG_NO_ROOM /* our trouble, not the file's */
} DgUnpackFailure;

typedef struct DgUnpacked
{
	DgNamedFile *files;
	int count;
	bool is_archive; /* of the kind that can hold several files */
	DgUnpackFailure failure;
	char *error; /* why, if it failed */

	/* Private. */
	struct DgLayer *layers;
} DgUnpacked;

/*
 * Gives at least one file, of at most limit bytes in all, or else a failure. A file that is not
 * packed is its own only member, and keeps pointing to the caller's bytes. a.csv.gz holds a.csv,
 * and a.zip holds a.zip/b.csv.
 */
extern DgUnpacked dg_unpack(DgNamedFile file, size_t limit);

/* The same, but it takes off one layer of gzip and no more. */
extern DgUnpacked dg_gunzip(DgNamedFile file, size_t limit);

extern bool dg_is_gzip(DgNamedFile file);

/* Shortens a.csv.gz to a.csv. The name may be NULL. */
extern void dg_drop_gzip_suffix(char *name);

extern void dg_unpacked_free(DgUnpacked *unpacked);

#endif
