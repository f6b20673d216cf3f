/* Text that cannot steer a terminal. */
#ifndef DG_PROGRAM_ESCAPE_H
#define DG_PROGRAM_ESCAPE_H

#include <stdio.h>

/* Writes UTF-8 text, with each control character and each stray byte as an escape such as \x1b. */
extern void dg_print_escaped(FILE *stream, const char *text);

#endif
