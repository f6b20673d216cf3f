/* The command line: options shared by all commands, each command's own, and the help. */
#include "program/support/command.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "program/support/bytes.h"
#include "program/support/database.h"

#define HELP_COLUMN 30

/* getopt_long's code for an option without a letter is its position plus this. */
#define FIRST_LONG_CODE 256

static bool wants_help;
static bool wants_version;

static const DgOption shared_options[] = {
	{"dbname", 'd', "DBNAME", "database name, connection string or URI", .value = &dg_login.dbname},
	{"host", 'h', "HOST", "server host or socket directory", .value = &dg_login.host},
	{"port", 'p', "PORT", "server port", .value = &dg_login.port},
	{"username", 'U', "USER", "database user", .value = &dg_login.user},
	{"no-password", 'w', NULL, "never ask for a password", .flag = &dg_login.never_prompts},
	{"password", 'W', NULL, "ask for a password first", .flag = &dg_login.always_prompts},
	{"org", 0, "NAME", "organisation to work in", .value = &dg_login.org},
	{"help", 0, NULL, "show this help", .flag = &wants_help},
	{"version", 'V', NULL, "show the version", .flag = &wants_version},
	{0},
};

static int
count_options(const DgOption *options)
{
	int count = 0;

	while (options != NULL && options[count].name != NULL)
		count++;
	return count;
}

static void
print_lines(const char *title, const char *prefix, const char *lines)
{
	if (lines == NULL)
		return;
	printf("\n%s", title);
	while (*lines != '\0')
	{
		int length = strcspn(lines, "\n");

		printf("%s%.*s\n", length > 0 ? prefix : "", length, lines);
		lines += length + (lines[length] == '\n');
	}
}

static void
print_options(const char *title, const DgOption *options)
{
	if (options != NULL)
		printf("\n%s\n", title);
	for (int i = 0; i < count_options(options); i++)
	{
		const DgOption *option = &options[i];
		int width = option->letter != 0 ? printf("  -%c, ", option->letter) : printf("      ");

		width += printf("--%s", option->name);
		if (option->argument != NULL)
			width += printf("=%s", option->argument);
		printf("%*s%s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", option->help);
	}
}

static void
print_command_help(const DgCommand *command)
{
	printf("driftguard %s: %s\n", command->name, command->summary);
	print_lines("Usage:\n", "  driftguard ", command->usage);
	print_lines("", "", command->description);
	print_options("Options:", command->options);
	print_options("Options of every command:", shared_options);
	print_lines("Examples:\n", "  ", command->examples);
}

static void
print_program_help(const DgCommand *const *commands)
{
	puts("driftguard: schema contracts for PostgreSQL, from the command line\n\n"
		 "Usage:\n  driftguard COMMAND [OPTION]... [ARGUMENT]...\n\nCommands:");
	for (; *commands != NULL; commands++)
		printf("  %-12s%s\n", (*commands)->name, (*commands)->summary);
	print_options("Options of every command:", shared_options);
	puts("\nIt connects as psql does, so PGHOST, PGDATABASE, ~/.pgpass and the like apply.\n\n"
		 "Examples:\n"
		 "  driftguard check -d shop\n"
		 "  driftguard check -d shop --migration 0042_drop_notes.sql\n"
		 "  driftguard check --help");
}

static void
store_option(const DgOption *option, char *text)
{
	DgArguments *values = option->values;

	if (option->flag != NULL)
		*option->flag = true;
	else if (option->value != NULL)
		*option->value = text;
	else
	{
		values->items = dg_allocated(realloc(values->items, (values->count + 1) * sizeof(char *)));
		values->items[values->count++] = text;
	}
}

static const DgOption *
option_at(const DgOption *own, int position)
{
	int own_count = count_options(own);

	return position < own_count ? &own[position] : &shared_options[position - own_count];
}

static _Noreturn void
refuse_option(const DgCommand *command, bool lacks_value, const char *word)
{
	/* What follows "=" may be a password. */
	char *name = optopt > 0 && strncmp(word, "--", 2) != 0
					 ? dg_sprintf("-%c", optopt)
					 : dg_sprintf("%.*s", (int) strcspn(word, "="), word);

	if (lacks_value)
		dg_fatal("option %s needs a value", name);
	dg_fatal("invalid option %s; see \"driftguard %s%s--help\"", name,
			 command != NULL ? command->name : "", command != NULL ? " " : "");
}

/* Returns the other words. With no command yet, the first of them ends the options. */
static DgArguments
read_options(DgArguments words, const DgCommand *command)
{
	const DgOption *own = command != NULL ? command->options : NULL;
	int count = count_options(own) + count_options(shared_options);
	struct option *table = dg_allocated(calloc(count + 1, sizeof(*table)));
	DgBytes letters = {0};
	int code;

	dg_bytes_puts(&letters, command != NULL ? ":" : "+:");
	for (int i = 0; i < count; i++)
	{
		const DgOption *option = option_at(own, i);

		table[i].name = option->name;
		table[i].has_arg = option->argument != NULL ? required_argument : no_argument;
		table[i].val = option->letter != 0 ? option->letter : FIRST_LONG_CODE + i;
		if (option->letter != 0)
			dg_bytes_printf(&letters, "%c%s", option->letter, option->argument ? ":" : "");
	}

	optind = 0;
	while ((code = getopt_long(words.count, words.items, letters.data, table, NULL)) != -1)
	{
		if (code == '?' && optopt == '?')
			wants_help = true;
		else if (code == '?' || code == ':')
			refuse_option(command, code == ':', words.items[optind - 1]);
		for (int i = 0; i < count; i++)
			if (table[i].val == code)
				store_option(option_at(own, i), optarg);
	}
	dg_bytes_free(&letters);
	free(table);
	return (DgArguments){words.items + optind, words.count - optind};
}

static const DgCommand *
find_command(const DgCommand *const *commands, const char *name)
{
	for (; *commands != NULL; commands++)
		if (strcmp((*commands)->name, name) == 0)
			return *commands;
	dg_fatal("unknown command \"%s\"; see \"driftguard --help\"", name);
}

const DgCommand *
dg_read_command_line(int argc, char **argv, const DgCommand *const *commands,
					 DgArguments *arguments)
{
	DgArguments words = read_options((DgArguments){argv, argc}, NULL);
	const DgCommand *command = NULL;

	if (words.count > 0 && strcmp(words.items[0], "help") == 0)
	{
		wants_help = true;
		words = (DgArguments){words.items + 1, words.count - 1};
	}
	if (words.count > 0)
	{
		command = find_command(commands, words.items[0]);
		*arguments = read_options(words, command);
	}

	if (wants_version)
		puts("driftguard " DG_VERSION);
	else if (wants_help && command != NULL)
		print_command_help(command);
	else if (wants_help)
		print_program_help(commands);
	else if (command != NULL)
		return command;
	else
		dg_fatal("no command given; see \"driftguard --help\"");
	return NULL;
}

int
dg_option_choice(const char *option, const char *value, const char *const *choices)
{
	DgBytes list = {0};

	for (int i = 0; choices[i] != NULL; i++)
		if (strcmp(choices[i], value) == 0)
			return i;
	for (int i = 0; choices[i] != NULL; i++)
		dg_bytes_printf(&list, "%s%s", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
	dg_fatal("%s must be %s, not \"%s\"", option, list.data, value);
}

long
dg_option_number(const char *option, const char *value, long lowest, long highest)
{
	char *end;
	long number;

	errno = 0;
	number = strtol(value, &end, 10);
	if (errno != 0 || end == value || *end != '\0' || number < lowest || number > highest)
		dg_fatal("%s must be a number from %ld to %ld, not \"%s\"", option, lowest, highest, value);
	return number;
}
