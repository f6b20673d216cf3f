/* A growing string. Running out of memory is fatal. */
#ifndef DG_PROGRAM_BUFFER_H
#define DG_PROGRAM_BUFFER_H

#include <stdarg.h>
#include <stddef.h>

#include "program/support/message.h"

/* Starts as {0}. After any append, data is from malloc and has a zero byte past its length. */
typedef struct DgBuffer
{
	char *data;
	size_t length;
	size_t capacity;
} DgBuffer;

extern void dg_buffer_append(DgBuffer *buffer, const void *bytes, size_t length);
extern void dg_buffer_puts(DgBuffer *buffer, const char *text);
extern void dg_buffer_printf(DgBuffer *buffer, const char *format, ...) DG_PRINTF(2);
extern void dg_buffer_vprintf(DgBuffer *buffer, const char *format, va_list arguments)
	__attribute__((format(printf, 2, 0)));

/* Leaves the buffer empty and ready for use. */
extern void dg_buffer_free(DgBuffer *buffer);

/* A formatted string, which the caller frees. */
extern char *dg_sprintf(const char *format, ...) DG_PRINTF(1);

/* The text with every occurrence of a part replaced. The caller frees it. */
extern char *dg_replaced(const char *text, const char *part, const char *replacement);

#endif
