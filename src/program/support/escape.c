/* Decides which characters are safe to show. */
#include "program/support/escape.h"

#include <stdbool.h>

static bool
is_printable(unsigned int code)
{
	/* Without controls, spaces of no width, overrides of direction and what XML cannot hold. */
	static const unsigned int ranges[][2] = {{0x20, 0x7e},	   {0xa0, 0x200a},	   {0x200c, 0x2027},
											 {0x202f, 0x205f}, {0x206a, 0xd7ff},   {0xe000, 0xfefe},
											 {0xff00, 0xfffd}, {0x10000, 0x10ffff}};

	for (size_t i = 0; i < sizeof(ranges) / sizeof(ranges[0]); i++)
		if (code >= ranges[i][0] && code <= ranges[i][1])
			return true;
	return false;
}

/* The length of the printable UTF-8 character at the start of the text, or 0 if there is none. */
static int
printable_length(const unsigned char *text)
{
	static const unsigned int lowest_code[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
	int length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : text[0] >= 0xc0 ? 2 : 0;
	unsigned int code = text[0] & (0xff >> length);

	if (length == 0)
		return code < 0x80 && is_printable(code);
	for (int i = 1; i < length; i++)
	{
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	return code >= lowest_code[length] && is_printable(code) ? length : 0;
}

void
dg_print_escaped(FILE *stream, const char *text)
{
	while (*text != '\0')
	{
		int length = printable_length((const unsigned char *) text);

		if (length == 0)
			fprintf(stream, "\\x%02x", (unsigned char) *text++);
		else
			fprintf(stream, "%.*s", length, text);
		text += length;
	}
}
