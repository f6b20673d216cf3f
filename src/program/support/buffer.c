/* A growing string. */
#include "program/support/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void
dg_buffer_append(DgBuffer *buffer, const void *bytes, size_t length)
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
dg_buffer_puts(DgBuffer *buffer, const char *text)
{
	dg_buffer_append(buffer, text, strlen(text));
}

void
dg_buffer_vprintf(DgBuffer *buffer, const char *format, va_list arguments)
{
	char *text;
	int length = vasprintf(&text, format, arguments);

	if (length < 0)
		dg_fatal("out of memory");
	dg_buffer_append(buffer, text, length);
	free(text);
}

void
dg_buffer_printf(DgBuffer *buffer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	dg_buffer_vprintf(buffer, format, arguments);
	va_end(arguments);
}

void
dg_buffer_free(DgBuffer *buffer)
{
	free(buffer->data);
	*buffer = (DgBuffer){0};
}

char *
dg_sprintf(const char *format, ...)
{
	DgBuffer buffer = {0};
	va_list arguments;

	va_start(arguments, format);
	dg_buffer_vprintf(&buffer, format, arguments);
	va_end(arguments);
	return buffer.data;
}

char *
dg_replaced(const char *text, const char *part, const char *replacement)
{
	DgBuffer buffer = {0};

	for (const char *found; (found = strstr(text, part)) != NULL; text = found + strlen(part))
	{
		dg_buffer_append(&buffer, text, found - text);
		dg_buffer_puts(&buffer, replacement);
	}
	dg_buffer_puts(&buffer, text);
	return buffer.data;
}
