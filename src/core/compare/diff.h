/* The one comparison of two shapes. */
#ifndef DG_DIFF_H
#define DG_DIFF_H

#include "core/compare/change.h"
#include "core/compare/known_renames.h"

/*
 * How target differs from source, under source's rules, in the order of source's columns.
 *
 * With known NULL, renames are inferred. Otherwise none is, and a known one counts where it pairs
 * a removed column with an added one.
 */
extern DgChanges dg_diff(const DgShape *source, const DgShape *target, const DgRenames *known);

/* The single change of a contract whose relation, or function if the name ends in "()", is gone. */
extern DgChanges dg_diff_missing(const char *name);

#endif
