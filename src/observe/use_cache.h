/* Notes a backend's uses. It remembers their rows, so that a repeated use looks up no name. */
#ifndef DG_USE_CACHE_H
#define DG_USE_CACHE_H

#include "nodes/bitmapset.h"

#include "observe/use.h"

extern void dg_use_cache_init(void);

/* The name must stay valid until the next call. */
extern void dg_use_cache_set_application(const char *name);

/* columns is numbered as in a range table. With none, the use is of the relation alone. */
extern void dg_note_use(Oid relation, DgAccess access, const Bitmapset *columns);

#endif
