/* Coloured and escaped output. */
#include "program/support/terminal.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "program/support/bytes.h"

static const char *const colour_codes[] = {
	[DG_BOLD] = "1", [DG_DIM] = "2", [DG_RED] = "1;31", [DG_GREEN] = "32", [DG_YELLOW] = "33",
};

static bool
uses_colour(void)
{
	const char *refusal = getenv("NO_COLOR");

	return (refusal == NULL || *refusal == '\0') && dg_is_terminal(STDOUT_FILENO);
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
