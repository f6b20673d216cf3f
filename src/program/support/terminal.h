/* Writing for people: colour, progress, and text that cannot steer a terminal. */
#ifndef DG_PROGRAM_TERMINAL_H
#define DG_PROGRAM_TERMINAL_H

#include <stdio.h>

#include "program/support/message.h"

typedef enum DgColour
{
	DG_PLAIN,
	DG_BOLD,
	DG_DIM,
	DG_RED,
	DG_GREEN,
	DG_YELLOW
} DgColour;

/* Writes UTF-8 text, with each control character and each stray byte as an escape such as \x1b. */
extern void dg_print_escaped(FILE *stream, const char *text);

/* The same as a string, which the caller frees. */
extern char *dg_escaped(const char *text);

/*
 * Writes to standard output, escaped as above, except for line ends that close the format. Colour
 * is used only on a terminal, and not with NO_COLOR.
 */
extern void dg_print(DgColour colour, const char *format, ...) DG_PRINTF(2);

/* Says what is being done, on a line of standard error that is erased later. Only on a terminal. */
extern void dg_progress(const char *format, ...) DG_PRINTF(1);
extern void dg_progress_end(void);

#endif
