/* A hash table from numbers to pointers. It misses the processor's cache less often than HTAB. */
#ifndef DG_ID_MAP_H
#define DG_ID_MAP_H

typedef struct dg_ids_hash DgIdMap;

extern DgIdMap *dg_id_map(MemoryContext memory, int expected_count);

/* NULL if there is none. */
extern void *dg_id_map_get(DgIdMap *map, uint64 id);
extern void dg_id_map_put(DgIdMap *map, uint64 id, void *value);

#endif
