/* A hash table from numbers to pointers, on the server's simplehash. */
#include "postgres.h"

#include "server/id_map.h"

typedef struct Entry
{
	uint64 id;
	void *value;
	char status;
} Entry;

/* The factor is 2^64 divided by the golden ratio. It spreads neighbouring ids evenly. */
static inline uint32
hash_of(uint64 id)
{
	return (uint32) ((id ^ id >> 32) * UINT64CONST(0x9E3779B97F4A7C15) >> 32);
}

#define SH_PREFIX dg_ids
#define SH_ELEMENT_TYPE Entry
#define SH_KEY_TYPE uint64
#define SH_KEY id
#define SH_HASH_KEY(table, key) hash_of(key)
#define SH_EQUAL(table, a, b) ((a) == (b))
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

DgIdMap *
dg_id_map(MemoryContext memory, int expected_count)
{
	return dg_ids_create(memory, expected_count, NULL);
}

void *
dg_id_map_get(DgIdMap *map, uint64 id)
{
	Entry *entry = dg_ids_lookup(map, id);

	return entry ? entry->value : NULL;
}

void
dg_id_map_put(DgIdMap *map, uint64 id, void *value)
{
	bool found;

	dg_ids_insert(map, id, &found)->value = value;
}
