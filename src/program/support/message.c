/* The program's own messages. */
#include "program/support/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "program/support/terminal.h"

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
	_Exit(DG_EXIT_ERROR);
}

void *
dg_allocated(void *pointer)
{
	if (pointer == NULL)
		dg_fatal("out of memory");
	return pointer;
}
