/*
 * Has uses follow a renamed schema, relation or column.
 *
 * They are copied and not moved, since the old name may be taken again by the second half of a
 * swap. If it has been taken already, they only stay.
 */
#ifndef DG_RENAMES_H
#define DG_RENAMES_H

#include "observe/use.h"

extern void dg_renames_init(void);

/* Does the use's relation, and its column if it has one, exist under that name? */
extern bool dg_use_name_exists(const DgUse *use);

/* Adds a use that a standby noted, and a copy if what it was of has been renamed since. */
extern void dg_use_add_from_standby(DgUse use);

#endif
