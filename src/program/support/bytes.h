/* A growing string. Running out of memory is fatal. */
#ifndef DG_PROGRAM_BYTES_H
#define DG_PROGRAM_BYTES_H

#include <stdarg.h>
#include <stddef.h>

#include "program/support/message.h"

/* Starts as {0}. After any append, data is from malloc and has a zero byte past its length. */
typedef struct DgBytes
{
	char *data;
	size_t length;
	size_t capacity;
} DgBytes;

extern void dg_bytes_append(DgBytes *buffer, const void *bytes, size_t length);
extern void dg_bytes_puts(DgBytes *buffer, const char *text);
extern void dg_bytes_printf(DgBytes *buffer, const char *format, ...) DG_PRINTF(2);
extern void dg_bytes_vprintf(DgBytes *buffer, const char *format, va_list arguments)
	__attribute__((format(printf, 2, 0)));

/* Leaves the buffer empty and ready for use. */
extern void dg_bytes_free(DgBytes *buffer);

/* A formatted string, which the caller frees. */
extern char *dg_sprintf(const char *format, ...) DG_PRINTF(1);

/* The text with every occurrence of a part replaced. The caller frees it. */
extern char *dg_replaced(const char *text, const char *part, const char *replacement);

#endif
