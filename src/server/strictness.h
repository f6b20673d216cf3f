/* Whether one version of a contract is stricter than another. */
#ifndef DG_STRICTNESS_H
#define DG_STRICTNESS_H

#include "core/shape/shape.h"

/* The rule or key by which the new shape could refuse DDL that the old one allows, or NULL. */
extern const char *dg_stricter_part(const DgShape *old, const DgShape *new);

#endif
