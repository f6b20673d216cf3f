/* What a document shows besides names and types. */
#ifndef DG_FACTS_H
#define DG_FACTS_H

#include "core/shape/date_style.h"

/* In a list of namespaces: the same one as the parent element. */
#define DG_PARENT_NAMESPACE "(the parent's)"
#define DG_NO_NAMESPACE "(none)"

/* About one path. */
typedef struct DgFacts
{
	bool has_nulls;
	bool is_whole;	   /* its JSON numbers may be written as 1.0 or 1e3, but none has a fraction */
	const char *value; /* under keep_values, of a path that occurs once */
	DgDateStyles date_styles;
	DgStrings namespaces; /* empty if an XML element always has its parent's */

	/* The outcome of check_values, which is never stored. */
	bool is_checked;
	size_t misfit_line; /* of the first value that would not load, or 0 */
	const char *misfit_reason;
} DgFacts;

/* How a JSON document holds its records. */
typedef enum DgRecords
{
	DG_RECORDS_UNSTATED,
	DG_ONE_RECORD,
	DG_RECORD_LINES,
	DG_RECORD_ARRAY
} DgRecords;

/* About the whole file. */
typedef struct DgLayout
{
	bool is_stated; /* not in a shape from 0.1.0, nor in one that no file gave */
	const char *delimiter;
	DgRecords records;
} DgLayout;

#endif
