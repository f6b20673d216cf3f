/* The file that carries the uses, and the observer's state, over a restart or a crash. */
#ifndef DG_USE_FILE_H
#define DG_USE_FILE_H

#include "storage/lwlock.h"

/* The lock keeps two writers apart. */
extern void dg_use_file_attach(LWLock *lock);

/* For the postmaster, as it sets up shared memory. A bad file is logged, and observing starts anew.
 */
extern void dg_use_file_load(void);

/* Replaces the file, unless it would stay the same. A failure is reported at this level. */
extern void dg_use_file_save(int error_level);

#endif
