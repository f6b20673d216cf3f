/* Prepares a shape that a person wrote for storing, so that it no longer needs their search_path.
 */
#ifndef DG_DECLARED_H
#define DG_DECLARED_H

#include "core/shape/shape.h"

/*
 * The name to store for a type: a family member's as it was written, any other schema-qualified.
 * NULL if the server cannot parse it or does not have it; then *problem says why.
 */
extern const char *dg_declared_type(const char *type, const char **problem);

/* Qualifies the column's type, and its fields', in place. Fails on an unknown type. */
extern void dg_declared_qualify_column(DgColumn *column);

/* The same for every column, and for the relations that foreign keys refer to. */
extern void dg_declared_qualify(DgShape *shape);

#endif
