/* The program's own messages, on standard error, and its exit codes. */
#ifndef DG_PROGRAM_MESSAGE_H
#define DG_PROGRAM_MESSAGE_H

#include <stdbool.h>

#define DG_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

enum
{
	DG_EXIT_OK = 0,
	DG_EXIT_DRIFT = 1,
	DG_EXIT_ERROR = 2
};

/* Writes "driftguard: ..." as one line, with control characters escaped. Any thread may call it. */
extern void dg_log(const char *format, ...) DG_PRINTF(1);

/* The same as an error, after which the program exits with DG_EXIT_ERROR. */
extern _Noreturn void dg_fatal(const char *format, ...) DG_PRINTF(1);

/* Returns the result of an allocation, or exits if it is NULL. */
extern void *dg_allocated(void *pointer) __attribute__((returns_nonnull));

/* Says what is being done, on a line of standard error that is erased later. Only on a terminal. */
extern void dg_progress(const char *format, ...) DG_PRINTF(1);
extern void dg_progress_end(void);

/* Is it a terminal that understands escape sequences? */
extern bool dg_is_terminal(int descriptor);

#endif
