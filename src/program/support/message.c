/* The program's own messages. */
#include "program/support/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "program/support/escape.h"

#define ERASE_LINE "\r\033[K"
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

static bool progress_is_shown;

bool
dg_is_terminal(int descriptor)
{
	const char *kind = getenv("TERM");

	return isatty(descriptor) && (kind == NULL || strcmp(kind, "dumb") != 0);
}

static void __attribute__((format(printf, 2, 0)))
write_line(const char *label, const char *format, va_list arguments)
{
	char *text;

	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	flockfile(stderr);
	dg_progress_end();
	fprintf(stderr, "driftguard: %s", label);
	dg_print_escaped(stderr, text != NULL ? text : "out of memory");
	fputc('\n', stderr);
	funlockfile(stderr);
	free(text);
}

void
dg_log(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	write_line("", format, arguments);
	va_end(arguments);
}

void
dg_fatal(const char *format, ...)
{
	va_list arguments;

	fflush(stdout);
	va_start(arguments, format);
	write_line("error: ", format, arguments);
	va_end(arguments);

	/* Not exit(), whose handlers would tear libraries down under other threads. */
	fflush(stderr);
	quick_exit(DG_EXIT_ERROR);
}

void *
dg_allocated(void *pointer)
{
	if (pointer == NULL)
		dg_fatal("out of memory");
	return pointer;
}

void
dg_progress(const char *format, ...)
{
	char *text;
	va_list arguments;

	if (!dg_is_terminal(STDERR_FILENO))
		return;
	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		dg_fatal("out of memory");
	va_end(arguments);

	/* A line that wrapped could not be erased. */
	fputs(ERASE_LINE WRAP_OFF, stderr);
	dg_print_escaped(stderr, text);
	fputs("..." WRAP_ON, stderr);
	fflush(stderr);
	progress_is_shown = true;
	free(text);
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
