/* A hash table from strings to pointers: a multiplicative hash, with linear probing. */
#include "core/support/map.h"

#include <string.h>

typedef struct DgMapSlot
{
	const char *key;
	const void *value;
	uint32_t hash;
} DgMapSlot;

static uint64_t
mixed(uint64_t bits)
{
	bits *= UINT64_C(0x9E3779B97F4A7C15); /* 2^64 divided by the golden ratio */
	return bits ^ (bits >> 32);
}

static uint32_t
hash_of(const char *key)
{
	size_t length = strlen(key);
	uint64_t hash = length;
	uint64_t word;

	for (; length >= sizeof(word); length -= sizeof(word), key += sizeof(word))
	{
		memcpy(&word, key, sizeof(word));
		hash = mixed(hash ^ word);
	}
	for (word = 0; length > 0; length--)
		word = word << 8 | (unsigned char) *key++;
	return (uint32_t) mixed(mixed(hash ^ word));
}

static DgMapSlot *
slot_for(const DgMap *map, const char *key, uint32_t hash)
{
	for (uint32_t i = hash;; i++)
	{
		DgMapSlot *slot = &map->slots[i & (map->size - 1)];

		if (slot->key == NULL || (slot->hash == hash && strcmp(slot->key, key) == 0))
			return slot;
	}
}

static void
enlarge(DgMap *map)
{
	DgMap old = *map;

	map->size = old.size ? 2 * old.size : 32;
	map->slots = dg_alloc(map->size * sizeof(DgMapSlot));
	for (uint32_t i = 0; i < old.size; i++)
		if (old.slots[i].key != NULL)
			*slot_for(map, old.slots[i].key, old.slots[i].hash) = old.slots[i];
	dg_free(old.slots);
}

void *
dg_map_get(const DgMap *map, const char *key)
{
	return map->size ? (void *) slot_for(map, key, hash_of(key))->value : NULL;
}

void *
dg_map_put(DgMap *map, const char *key, const void *value)
{
	uint32_t hash = hash_of(key);
	DgMapSlot *slot;
	const void *previous;

	if (2 * map->used >= map->size)
		enlarge(map);
	slot = slot_for(map, key, hash);
	previous = slot->value;
	if (slot->key == NULL)
		map->used++;
	*slot = (DgMapSlot){key, value, hash};
	return (void *) previous;
}
