/*
 * Candidates for renames. With few columns every pair is scored. With many, each removed column
 * is scored against a bounded number of added ones, found by the keys of their names.
 */
#include "core/rename/candidates.h"

#include <stdlib.h>

#include "core/rename/name_similarity.h"

/* Pairs scored for all removed columns together, and the least that each of them gets. */
#define TRIES_IN_ALL 10000
#define TRIES_EACH 12

typedef struct Entry
{
	uint64_t key;
	int target;
} Entry;

typedef struct Added
{
	DgName *name; /* NULL if the column has a partner */
	int tried_by; /* the last source scored against it */
} Added;

typedef struct Search
{
	DgSiblings source;
	DgSiblings target;
	const DgRenameEvidence *evidence;
	double least;
	Added *added; /* parallel to target */
	struct
	{
		Entry *items;
		int count;
	} index;
	DgCandidates found;
} Search;

static int
count_unmatched(DgSiblings siblings)
{
	int count = 0;

	for (int i = 0; i < siblings.count; i++)
		count += siblings.items[i].match < 0;
	return count;
}

static int
compare_entries(const void *left, const void *right)
{
	const Entry *a = left;
	const Entry *b = right;

	return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : a->target - b->target;
}

static int
compare_candidates(const void *left, const void *right)
{
	const DgCandidate *a = left;
	const DgCandidate *b = right;

	if (a->similarity != b->similarity)
		return a->similarity > b->similarity ? -1 : 1;
	return a->source != b->source ? a->source - b->source : a->target - b->target;
}

/* Where there are few added columns they all go under one key, zero. */
static int
keys_of(const DgName *name, bool few, uint64_t *keys)
{
	keys[0] = 0;
	return few ? 1 : dg_name_keys(name, keys);
}

static void
index_added(Search *search, bool few)
{
	uint64_t keys[DG_MOST_NAME_KEYS];

	search->added = dg_alloc(sizeof(Added) * (size_t) search->target.count);
	for (int i = 0; i < search->target.count; i++)
	{
		if (search->target.items[i].match >= 0)
			continue;
		dg_checkpoint();
		search->added[i] = (Added){dg_name_read(search->target.items[i].name), -1};
		for (int k = keys_of(search->added[i].name, few, keys); k-- > 0;)
			DG_APPEND(search->index, ((Entry){keys[k], i}));
	}
	if (search->index.count > 1)
		qsort(search->index.items, (size_t) search->index.count, sizeof(Entry), compare_entries);
}

/* The place of the first entry whose key is not below this one. */
static int
first_entry(const Search *search, uint64_t key)
{
	int low = 0;
	int high = search->index.count;

	while (low < high)
	{
		int middle = low + (high - low) / 2;

		if (search->index.items[middle].key < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool
entry_has_key(const Search *search, int place, uint64_t key)
{
	return place < search->index.count && search->index.items[place].key == key;
}

/* Scores the pair unless that was done already, and says which. */
static bool
try_pair(Search *search, int source, const DgName *name, int target)
{
	Added *added = &search->added[target];
	DgCandidate candidate = {source, target, 0};

	if (added->tried_by == source)
		return false;
	added->tried_by = source;
	if (!search->evidence->types_match(search->source.items[source].column,
									   search->target.items[target].column,
									   search->evidence->context))
		return true;
	candidate.similarity = dg_name_similarity(name, added->name);
	if (candidate.similarity >= search->least)
		DG_APPEND(search->found, candidate);
	return true;
}

static void
try_removed(Search *search, int source, bool few, int tries)
{
	DgName *name = dg_name_read(search->source.items[source].name);
	uint64_t keys[DG_MOST_NAME_KEYS];
	int count = keys_of(name, few, keys);

	dg_checkpoint();
	for (int k = 0; k < count && tries > 0; k++)
	{
		int place = first_entry(search, keys[k]);

		/* A key that many names share singles out none of them. */
		if (entry_has_key(search, place + tries, keys[k]))
			continue;
		for (; entry_has_key(search, place, keys[k]); place++)
			tries -= try_pair(search, source, name, search->index.items[place].target);
	}
	dg_free(name);
}

DgCandidates
dg_rename_candidates(DgSiblings source, DgSiblings target, const DgRenameEvidence *evidence,
					 double least)
{
	Search search = {.source = source, .target = target, .evidence = evidence, .least = least};
	int removed = count_unmatched(source);
	int added = count_unmatched(target);
	int tries;

	if (removed == 0 || added == 0)
		return search.found;
	tries = TRIES_EACH + TRIES_IN_ALL / removed;
	index_added(&search, added <= tries);
	for (int i = 0; i < source.count; i++)
		if (source.items[i].match < 0)
			try_removed(&search, i, added <= tries, tries);

	for (int i = 0; i < target.count; i++)
		dg_free(search.added[i].name);
	dg_free(search.added);
	dg_free(search.index.items);
	if (search.found.count > 1)
		qsort(search.found.items, (size_t) search.found.count, sizeof(DgCandidate),
			  compare_candidates);
	return search.found;
}
