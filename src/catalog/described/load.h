/* Reads the text of a description. */
#ifndef DG_DESCRIBED_LOAD_H
#define DG_DESCRIBED_LOAD_H

#include "catalog/described/rows.h"

/* Into the current memory context. Fails, naming the line, on anything that is not sound. */
extern DgDescribed *dg_load_description(const char *text);

#endif
