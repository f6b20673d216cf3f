/* Whether one column's type meets another's: exactly, by family, or as a document's evidence. */
#ifndef DG_TYPES_H
#define DG_TYPES_H

#include "core/shape/shape.h"

typedef enum DgFit
{
	DG_FITS,
	DG_WIDER, /* a mismatch in which every old value fits the new type unchanged */
	DG_DIFFERS
} DgFit;

/* How the target's column meets the source's type, under the source's type_match. */
extern DgFit dg_type_fit(const DgShape *source, const DgColumn *expected, const DgShape *target,
						 const DgColumn *actual);

/* The two types of a mismatch as a message names them. */
extern void dg_type_texts(const DgShape *source, const DgColumn *expected, const DgShape *target,
						  const DgColumn *actual, const char *texts[2]);

/*
 * For a name that the core knows (one of PostgreSQL's common spellings, a family member, "number",
 * "array" or an inferred type), SQL for a PostgreSQL type that meets it, with any modifier and
 * array bounds carried over: "STRING(9)[]" gives "character varying(9)[]". Otherwise NULL.
 */
extern const char *dg_type_as_sql(const char *type);

/* The type under all of the column's domains. */
extern const char *dg_storage_type(const DgColumn *column);

/* Are these one type's or relation's name? One that has no schema stands for any. */
extern bool dg_names_agree(const char *a, const char *b);

#endif
