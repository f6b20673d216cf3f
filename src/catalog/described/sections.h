/* The catalogs that a description holds rows of, and what makes a row safe to read. */
#ifndef DG_DESCRIBED_SECTIONS_H
#define DG_DESCRIBED_SECTIONS_H

#include "catalog/described/rows.h"

#define DG_MOST_KEYS 3

typedef struct DgSection
{
	const char *name;
	Oid table;

	/* The columns that a line gives, in order, and then constant ones as "name=value". */
	const char *columns;
	AttrNumber keys[DG_MOST_KEYS]; /* the columns by which the reader looks rows up */

	/* What the reader takes for granted of a row, beyond its columns' types. May be NULL. */
	bool (*is_sound)(const DgDescribed *described, TupleDesc descriptor, HeapTuple row);
} DgSection;

extern const DgSection dg_sections[];
extern const int dg_section_count;

#endif
