/*
 * What the core needs from the program around it.
 *
 * The server implements these with memory contexts and ereport; the unit tests and fuzzers with
 * malloc and longjmp. Either way the host frees whatever is left when a call ends or fails, so
 * callers use dg_free only to bound the memory of long loops.
 */
#ifndef DG_HOST_H
#define DG_HOST_H

#include <stdbool.h>
#include <stddef.h>

#define DG_LENGTH(array) ((int) (sizeof(array) / sizeof((array)[0])))

/* Spelled with underscores because the server defines printf as a macro. */
#define DG_PRINTF(format_at, arguments_at)                                                         \
	__attribute__((__format__(__printf__, format_at, arguments_at)))

typedef enum DgFailure
{
	DG_INVALID,		 /* a bad shape, rule or argument: 22023 */
	DG_MALFORMED,	 /* a malformed document: 22P02 */
	DG_PAST_LIMIT,	 /* 54000 */
	DG_OUT_OF_MEMORY /* a library's malloc failed: 53200 */
} DgFailure;

/* Zeroed memory. Never returns NULL. */
extern void *dg_alloc(size_t size);

/* As realloc; the added bytes are not zeroed. Never returns NULL. */
extern void *dg_realloc(void *memory, size_t size);
extern void dg_free(void *memory);

extern void dg_fail(DgFailure failure, const char *format, ...) DG_PRINTF(2, 3)
	__attribute__((__noreturn__));

/* Call in every long loop and in every recursion: fails on a cancel or an exhausted stack. */
extern void dg_checkpoint(void);

#endif
