/* Writing for people: colour, and text that cannot steer a terminal. */
#ifndef DG_PROGRAM_TERMINAL_H
#define DG_PROGRAM_TERMINAL_H

#include "program/support/escape.h"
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

/* What dg_print_escaped() writes, as a string that the caller frees. It is valid UTF-8. */
extern char *dg_escaped(const char *text);

/*
 * Writes to standard output, escaped as above, except for line ends that close the format. Colour
 * is used only on a terminal, and not with NO_COLOR.
 */
extern void dg_print(DgColour colour, const char *format, ...) DG_PRINTF(2);

#endif
