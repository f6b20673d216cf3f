/* What a command of the program consists of, and the reading of its command line. */
#ifndef DG_PROGRAM_COMMAND_H
#define DG_PROGRAM_COMMAND_H

#include <stdbool.h>

#define DG_LENGTH_OF(array) ((int) (sizeof(array) / sizeof((array)[0])))

typedef struct DgArguments
{
	char **items;
	int count;
} DgArguments;

/* One of flag, value and values says where the option is stored. */
typedef struct DgOption
{
	const char *name;
	char letter;		  /* 0 if it has no short form */
	const char *argument; /* its name in the help; NULL for a flag */
	const char *help;
	bool *flag;
	const char **value;
	DgArguments *values; /* for an option that may be repeated */
} DgOption;

typedef struct DgCommand
{
	const char *name;
	const char *summary;	 /* a line in the list of commands */
	const char *usage;		 /* lines, each of what follows "driftguard" */
	const char *description; /* lines */
	const DgOption *options; /* ends with {0}; may be NULL */
	const char *examples;	 /* lines */

	/* Gets the arguments that are not options, and returns the exit code. */
	int (*run)(DgArguments arguments);
} DgCommand;

/*
 * Stores the options, and returns the command with its other arguments, or NULL after answering
 * --help or --version. A mistake is fatal. The list of commands ends with NULL.
 */
extern const DgCommand *dg_read_command_line(int argc, char **argv,
											 const DgCommand *const *commands,
											 DgArguments *arguments);

/* The position of an option's value in a list that ends with NULL. Any other value is fatal. */
extern int dg_option_choice(const char *option, const char *value, const char *const *choices);

/* An option's value as a whole number. One outside the range is fatal. */
extern long dg_option_number(const char *option, const char *value, long lowest, long highest);

#endif
