/* A hash table from strings to pointers. */
#ifndef DG_MAP_H
#define DG_MAP_H

#include <stdint.h>

#include "core/support/host.h"

/* Starts as {0}. Keys are not copied. */
typedef struct DgMap
{
	struct DgMapSlot *slots;
	uint32_t size;
	uint32_t used;
} DgMap;

/* The key's value, or NULL. */
extern void *dg_map_get(const DgMap *map, const char *key);

/* Sets the key's value, and returns the one that it had or NULL. */
extern void *dg_map_put(DgMap *map, const char *key, const void *value);

#endif
