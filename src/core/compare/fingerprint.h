/*
 * A relation's shape as bytes that are quick to compare.
 *
 * It is no hash: it spells out everything that dg_diff compares. So equal fingerprints prove that
 * there is no drift, and unequal ones only mean that dg_diff has to look.
 */
#ifndef DG_FINGERPRINT_H
#define DG_FINGERPRINT_H

#include "core/shape/shape.h"

/* Empty unless the shape's origin is a relation. */
extern DgBuffer dg_fingerprint(const DgShape *shape);

#endif
