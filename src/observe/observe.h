/* Observing who uses which column. It is on when the library is in shared_preload_libraries. */
#ifndef DG_OBSERVE_H
#define DG_OBSERVE_H

extern void dg_observe_init(void);

#endif
