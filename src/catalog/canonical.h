/* One text for the analysed expressions that differ only in how they were written. */
#ifndef DG_CANONICAL_H
#define DG_CANONICAL_H

#include "datatype/timestamp.h"

#include "catalog/analysis.h"

typedef struct DgInstant
{
	TimestampTz value;
	bool is_zoneless; /* then it was read as UTC */
} DgInstant;

/* An operand of the outermost OR, or else the whole expression. */
typedef struct DgAlternative
{
	const char *text;
	const char *subject; /* if it is "subject = value", with a literal that is not null */
	const char *value;
} DgAlternative;

typedef struct DgCanonical
{
	const char *text; /* with its timestamptz constants left out */
	struct
	{
		DgInstant *items;
		int count;
	} instants;
	struct
	{
		DgAlternative *items;
		int count;
	} alternatives; /* distinct, and sorted by text */
} DgCanonical;

/*
 * Call it within dg_try_reading. Raises if the work would be out of proportion to the length of
 * the expression's text. Only the result is in memory.
 */
extern DgCanonical dg_canonical(const DgAnalysis *analysis, size_t length, MemoryContext memory);

#endif
