/* Strings, string lists and growing arrays on the host's memory. */
#include "core/support/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/support/map.h"

#define FIRST_CAPACITY 4

void *
dg_grow(void *items, int count, size_t item_size)
{
	if (count == 0)
		return dg_alloc(FIRST_CAPACITY * item_size);
	if (count >= FIRST_CAPACITY && (count & (count - 1)) == 0)
		return dg_realloc(items, 2 * (size_t) count * item_size);
	return items;
}

int
dg_strings_index(DgStrings strings, const char *wanted)
{
	for (int i = 0; i < strings.count; i++)
		if (strcmp(strings.items[i], wanted) == 0)
			return i;
	return -1;
}

bool
dg_strings_contain(DgStrings strings, const char *wanted)
{
	return dg_strings_index(strings, wanted) >= 0;
}

DgStrings
dg_strings_without(DgStrings strings, DgStrings others)
{
	DgMap unwanted = {0};
	DgStrings rest = {0};

	for (int i = 0; i < others.count; i++)
		dg_map_put(&unwanted, others.items[i], others.items[i]);
	for (int i = 0; i < strings.count; i++)
		if (dg_map_get(&unwanted, strings.items[i]) == NULL)
			DG_APPEND(rest, strings.items[i]);
	dg_free(unwanted.slots);
	return rest;
}

char *
dg_strings_join(DgStrings strings, const char *separator)
{
	DgBuffer joined = {0};

	dg_buffer_add(&joined, "");
	for (int i = 0; i < strings.count; i++)
	{
		if (i > 0)
			dg_buffer_add(&joined, separator);
		dg_buffer_add(&joined, strings.items[i]);
	}
	return joined.data;
}

void
dg_buffer_append(DgBuffer *buffer, const char *bytes, size_t length)
{
	if (buffer->data == NULL || buffer->length + length >= buffer->capacity)
	{
		buffer->capacity = 2 * (buffer->length + length) + 32;
		buffer->data = dg_realloc(buffer->data, buffer->capacity);
	}
	memcpy(buffer->data + buffer->length, bytes, length);
	buffer->length += length;
	buffer->data[buffer->length] = '\0';
}

void
dg_buffer_add(DgBuffer *buffer, const char *text)
{
	dg_buffer_append(buffer, text, strlen(text));
}

void
dg_buffer_quote(DgBuffer *buffer, const char *text, char quote)
{
	dg_buffer_append(buffer, &quote, 1);
	for (; *text != '\0'; text++)
	{
		if (*text == quote)
			dg_buffer_append(buffer, text, 1);
		dg_buffer_append(buffer, text, 1);
	}
	dg_buffer_append(buffer, &quote, 1);
}

char *
dg_copy(const char *bytes, size_t length)
{
	return memcpy(dg_alloc(length + 1), bytes, length);
}

char *
dg_format(const char *format, ...)
{
	va_list arguments;
	size_t size;
	char *text;

	va_start(arguments, format);
	size = (size_t) vsnprintf(NULL, 0, format, arguments) + 1;
	va_end(arguments);

	text = dg_alloc(size);
	va_start(arguments, format);
	(void) vsnprintf(text, size, format, arguments);
	va_end(arguments);
	return text;
}

bool
dg_same(const char *a, const char *b)
{
	return a == b || (a != NULL && b != NULL && strcmp(a, b) == 0);
}

char *
dg_lower(const char *text)
{
	char *lower = dg_copy(text, strlen(text));

	for (char *c = lower; *c; c++)
		if (*c >= 'A' && *c <= 'Z')
			*c += 'a' - 'A';
	return lower;
}

/* Every step-th code point from first to last is a capital, whose small letter is offset further.
 */
static const struct
{
	int first;
	int last;
	int step;
	int offset;
} capitals[] = {
	{0xC0, 0xD6, 1, 32},   {0xD8, 0xDE, 1, 32},	 {0x100, 0x12E, 2, 1},	{0x132, 0x136, 2, 1},
	{0x139, 0x147, 2, 1},  {0x14A, 0x176, 2, 1}, {0x179, 0x17D, 2, 1},	{0x218, 0x21A, 2, 1},
	{0x391, 0x3A9, 1, 32}, {0x3C2, 0x3C2, 1, 1}, {0x400, 0x40F, 1, 80}, {0x410, 0x42F, 1, 32},
};

static int
small_letter(int code)
{
	for (int i = 0; i < DG_LENGTH(capitals); i++)
		if (code >= capitals[i].first && code <= capitals[i].last &&
			(code - capitals[i].first) % capitals[i].step == 0)
			return code + capitals[i].offset;
	return code;
}

const char *
dg_without_case(const char *text)
{
	char *lower = dg_lower(text);

	for (char *c = lower; *c; c++)
		if ((c[0] & 0xE0) == 0xC0 && (c[1] & 0xC0) == 0x80)
		{
			int code = small_letter((c[0] & 0x1F) << 6 | (c[1] & 0x3F));

			*c++ = (char) (0xC0 | code >> 6);
			*c = (char) (0x80 | (code & 0x3F));
		}
	return lower;
}

DgStrings
dg_strings_union(DgStrings a, DgStrings b)
{
	DgStrings all = {0};

	for (int i = 0; i < a.count; i++)
		DG_APPEND(all, a.items[i]);
	for (int i = 0; i < b.count; i++)
		if (!dg_strings_contain(all, b.items[i]))
			DG_APPEND(all, b.items[i]);
	return all;
}

DgStrings
dg_strings_replaced(DgStrings strings, DgStrings from, DgStrings to)
{
	DgStrings replaced = {0};

	for (int i = 0; i < strings.count; i++)
	{
		int at = dg_strings_index(from, strings.items[i]);

		DG_APPEND(replaced, at < 0 ? strings.items[i] : to.items[at]);
	}
	return replaced;
}

int
dg_strings_compare(DgStrings a, DgStrings b)
{
	int order = 0;

	for (int i = 0; order == 0 && i < a.count && i < b.count; i++)
		order = strcmp(a.items[i], b.items[i]);
	return order ? order : a.count - b.count;
}
