/* A contract's "reading": how its files are to be read. Zero means "unstated". */
#ifndef DG_READING_H
#define DG_READING_H

#include "core/shape/rules.h"
#include "core/support/text.h"

typedef struct DgLineCount
{
	bool is_stated;
	int lines;
} DgLineCount;

typedef struct DgFileReading
{
	const char *format;
	const char *encoding;

	/* Each is one ASCII character. An empty quote means that no field is quoted. */
	const char *delimiter;
	const char *quote;
	const char *escape;
	const char *comment;

	DgTristate has_header;
	DgStrings names; /* of the columns of a file without a header */
	DgLineCount skip_first;
	DgLineCount skip_last;
	DgStrings null_values;
	DgStrings maps; /* the paths whose keys are data */
	bool allow_empty;
	bool keep_values;

	const void *json; /* the host's form of the same settings, which is what gets stored */
} DgFileReading;

#endif
