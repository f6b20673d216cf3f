/* Colour, progress and escaping. */
#include "program/support/terminal.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "program/support/bytes.h"

#define ERASE_LINE "\r\033[K"
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

static const char *const colour_codes[] = {
	[DG_BOLD] = "1", [DG_DIM] = "2", [DG_RED] = "1;31", [DG_GREEN] = "32", [DG_YELLOW] = "33",
};

static bool progress_is_shown;

static bool
is_terminal(int descriptor)
{
	const char *kind = getenv("TERM");

	return isatty(descriptor) && (kind == NULL || strcmp(kind, "dumb") != 0);
}

static bool
uses_colour(void)
{
	const char *refusal = getenv("NO_COLOR");

	return (refusal == NULL || *refusal == '\0') && is_terminal(STDOUT_FILENO);
}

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

char *
dg_escaped(const char *text)
{
	char *escaped;
	size_t length;
	FILE *stream = dg_allocated(open_memstream(&escaped, &length));

	dg_print_escaped(stream, text);
	fclose(stream);
	return dg_allocated(escaped);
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

void
dg_print(DgColour colour, const char *format, ...)
{
	bool is_coloured = colour != DG_PLAIN && uses_colour();
	const char *line_ends = format + strlen(format);
	DgBytes text = {0};
	va_list arguments;

	va_start(arguments, format);
	dg_bytes_vprintf(&text, format, arguments);
	va_end(arguments);
	while (line_ends > format && line_ends[-1] == '\n')
		line_ends--;
	text.data[text.length - strlen(line_ends)] = '\0';

	dg_progress_end();
	if (is_coloured)
		printf("\033[%sm", colour_codes[colour]);
	dg_print_escaped(stdout, text.data);
	printf("%s%s", is_coloured ? "\033[0m" : "", line_ends);
	dg_bytes_free(&text);
}

void
dg_progress(const char *format, ...)
{
	DgBytes text = {0};
	va_list arguments;

	if (!is_terminal(STDERR_FILENO))
		return;
	va_start(arguments, format);
	dg_bytes_vprintf(&text, format, arguments);
	va_end(arguments);

	/* A line that wrapped could not be erased. */
	fputs(ERASE_LINE WRAP_OFF, stderr);
	dg_print_escaped(stderr, text.data);
	fputs("..." WRAP_ON, stderr);
	fflush(stderr);
	progress_is_shown = true;
	dg_bytes_free(&text);
}

void
dg_progress_end(void)
{
	if (!progress_is_shown)
		return;
	fputs(ERASE_LINE, stderr);
	fflush(stderr);
	progress_is_shown = false;
}
