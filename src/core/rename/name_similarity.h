/* How alike two column names are, judged by their words. */
#ifndef DG_NAME_SIMILARITY_H
#define DG_NAME_SIMILARITY_H

#include <stdint.h>

#include "core/support/host.h"

/* The rest of a longer name counts as one word. */
#define DG_MOST_WORDS 10
#define DG_MOST_NAME_KEYS (2 * DG_MOST_WORDS + 4)

/* Scores from here up are for the same words in another case, order or inflection. */
#define DG_SAME_WORDS 0.93

typedef struct DgName DgName;

/* Splits a name at separators, changes of case and digits. One allocation, for dg_free. */
extern DgName *dg_name_read(const char *name);

/* From 0 for unrelated names to 1 for those that differ only in case and separators. */
extern double dg_name_similarity(const DgName *a, const DgName *b);

/* Does each name have a word with no counterpart in the other, as price_usd and price_eur do? */
extern bool dg_name_replaces_word(const char *old_name, const char *new_name);

/* Fills in the name's hash keys, and returns how many. Similar names very likely share a key. */
extern int dg_name_keys(const DgName *name, uint64_t keys[DG_MOST_NAME_KEYS]);

#endif
