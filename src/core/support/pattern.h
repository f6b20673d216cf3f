/* Patterns for names, as a shell has them. */
#ifndef DG_PATTERN_H
#define DG_PATTERN_H

#include "core/support/text.h"

/* A pattern also matches the name that is spelled like it. */
extern bool dg_matches_any(DgStrings patterns, const char *name);

#endif
