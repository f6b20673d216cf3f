/* Strings, string lists and growing arrays on the host's memory. */
#ifndef DG_TEXT_H
#define DG_TEXT_H

#include "core/support/host.h"

/*
 * Makes room for one more item in an array that holds count items, and returns the array. The
 * capacity is implied by the count, so the array must have grown by this function alone.
 */
extern void *dg_grow(void *items, int count, size_t item_size);

/* Appends to any struct with "items" and "count". */
#define DG_APPEND(list, item)                                                                      \
	do                                                                                             \
	{                                                                                              \
		(list).items = dg_grow((list).items, (list).count, sizeof(*(list).items));                 \
		(list).items[(list).count] = (item);                                                       \
		(list).count++;                                                                            \
	} while (0)

typedef struct DgStrings
{
	const char **items;
	int count;
} DgStrings;

/* The position of the first equal string, or -1. */
extern int dg_strings_index(DgStrings strings, const char *wanted);
extern bool dg_strings_contain(DgStrings strings, const char *wanted);

/* Those of strings that others does not have, in order. */
extern DgStrings dg_strings_without(DgStrings strings, DgStrings others);

/* All of a, and then those of b that are new. */
extern DgStrings dg_strings_union(DgStrings a, DgStrings b);

/* A copy with to.items[i] in place of each from.items[i]. */
extern DgStrings dg_strings_replaced(DgStrings strings, DgStrings from, DgStrings to);

/* As strcmp, item by item. */
extern int dg_strings_compare(DgStrings a, DgStrings b);
extern char *dg_strings_join(DgStrings strings, const char *separator);

/* Starts as {0}. After any append, data is terminated. */
typedef struct DgBuffer
{
	char *data;
	size_t length;
	size_t capacity;
} DgBuffer;

extern void dg_buffer_append(DgBuffer *buffer, const char *bytes, size_t length);
extern void dg_buffer_add(DgBuffer *buffer, const char *text);

/* Appends the text between two quote characters, doubling those in it. */
extern void dg_buffer_quote(DgBuffer *buffer, const char *text, char quote);

extern char *dg_copy(const char *bytes, size_t length);
extern char *dg_format(const char *format, ...) DG_PRINTF(1, 2);

/* Equality in which NULL equals only NULL. */
extern bool dg_same(const char *a, const char *b);

/* A copy with ASCII letters in lower case, whatever the locale. */
extern char *dg_lower(const char *text);

/* The same, and also for the accented Latin, Greek and Cyrillic letters of UTF-8. */
extern const char *dg_without_case(const char *text);

#endif
