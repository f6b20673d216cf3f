/* A view's query and options. */
#ifndef DG_CATALOG_VIEW_H
#define DG_CATALOG_VIEW_H

#include "catalog/reading.h"

/* Adds to reading->objects. */
extern void dg_read_view(DgReading *reading);

#endif
