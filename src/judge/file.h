/* A file against its contract. Checks, monitors and connections all come through here. */
#ifndef DG_JUDGE_FILE_H
#define DG_JUDGE_FILE_H

#include "store/events.h"

typedef struct DgIncomingFile
{
	Datum document;		 /* a bytea, which may be toasted; not used if there is an error */
	const char *error;	 /* why the caller itself could not read the file, or NULL */
	const char *source;	 /* its name, or NULL */
	const char *charset; /* what its sender said, or NULL */
	Jsonb *reading;		 /* settings to use over the contract's, or NULL */
} DgIncomingFile;

typedef struct DgFileFinding
{
	DgDrift drift;	  /* for the caller to give an origin and an actor */
	ErrorData *error; /* why the file could not be read, or NULL */
} DgFileFinding;

/* Raises on a bad argument, but not on a bad file: that is the change "unreadable". */
extern DgFileFinding dg_examine_file(DgContract *contract, DgIncomingFile file);

/* Notes the file's arrival and records any drift. The id is 0 if there is none. */
extern DgRecorded dg_record_file(const DgDrift *drift);

/* Records that a file is late, and returns the event's id. */
extern int64 dg_record_delay(DgContract *contract, const char *every, const char *due);

#endif
