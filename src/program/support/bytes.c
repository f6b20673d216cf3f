/* A growing string. */
#include "program/support/bytes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void
dg_bytes_append(DgBytes *buffer, const void *bytes, size_t length)
{
	size_t needed = buffer->length + length + 1;

	if (buffer->data == NULL || needed > buffer->capacity)
	{
		buffer->capacity += needed;
		buffer->data = dg_allocated(realloc(buffer->data, buffer->capacity));
	}
	if (length > 0)
		memcpy(buffer->data + buffer->length, bytes, length);
	buffer->length += length;
	buffer->data[buffer->length] = '\0';
}

void
dg_bytes_puts(DgBytes *buffer, const char *text)
{
	dg_bytes_append(buffer, text, strlen(text));
}

void
dg_bytes_vprintf(DgBytes *buffer, const char *format, va_list arguments)
{
	char *text;
	int length = vasprintf(&text, format, arguments);

	if (length < 0)
		dg_fatal("out of memory");
	dg_bytes_append(buffer, text, length);
	free(text);
}

void
dg_bytes_printf(DgBytes *buffer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	dg_bytes_vprintf(buffer, format, arguments);
	va_end(arguments);
}

void
dg_bytes_free(DgBytes *buffer)
{
	free(buffer->data);
	*buffer = (DgBytes){0};
}

char *
dg_sprintf(const char *format, ...)
{
	DgBytes buffer = {0};
	va_list arguments;

	va_start(arguments, format);
	dg_bytes_vprintf(&buffer, format, arguments);
	va_end(arguments);
	return buffer.data;
}

char *
dg_replaced(const char *text, const char *part, const char *replacement)
{
	DgBytes buffer = {0};

	for (const char *found; (found = strstr(text, part)) != NULL; text = found + strlen(part))
	{
		dg_bytes_append(&buffer, text, found - text);
		dg_bytes_puts(&buffer, replacement);
	}
	dg_bytes_puts(&buffer, text);
	return buffer.data;
}
