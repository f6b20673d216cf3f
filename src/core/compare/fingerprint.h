/*
 * A relation's shape as bytes that are quick to compare.
 *
 * It is no hash: it spells out everything that dg_diff compares. So equal fingerprints prove that
 * there is no drift, and unequal ones only mean that dg_diff has to look.
 */
#ifndef DG_FINGERPRINT_H
#define DG_FINGERPRINT_H

#include "core/shape/shape.h"

/* Empty unless the shape is a relation's, and is either complete or as release 0.1.0 wrote them. */
extern DgBuffer dg_fingerprint(const DgShape *shape);

/* Does a live shape spell the same, in all that the stored one's shape states? */
extern bool dg_fingerprint_matches(const char *stored, size_t length, const DgShape *live);

/* The groups that a live shape must be read with, to be compared with the stored one's shape. */
extern DgInclude dg_fingerprint_groups(const char *stored);

#endif
