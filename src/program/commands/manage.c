/* Actions, credentials and tables for the commands that set the service up. */
#include "program/commands/manage.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "program/service/settings.h"
#include "program/support/file.h"
#include "program/support/terminal.h"

#define BLANKS " \t\r"

int
dg_run_action(const char *command, const DgAction *actions, DgArguments arguments)
{
	for (; arguments.count > 0 && actions->name != NULL; actions++)
	{
		DgArguments operands = {arguments.items + 1, arguments.count - 1};

		if (strcmp(actions->name, arguments.items[0]) != 0)
			continue;
		if (operands.count < actions->fewest || operands.count > actions->most)
			dg_fatal("usage: driftguard %s %s %s", command, actions->name, actions->operands);
		dg_load_settings();
		return actions->run(operands);
	}
	dg_fatal("%s action; see \"driftguard %s --help\"", arguments.count > 0 ? "unknown" : "no",
			 command);
}

static char *
trim(char *text)
{
	size_t length;

	text += strspn(text, BLANKS);
	for (length = strlen(text); length > 0 && strchr(BLANKS, text[length - 1]) != NULL;)
		text[--length] = '\0';
	return text;
}

static char *
unquote(char *text)
{
	size_t length = strlen(text);

	if (length < 2 || (text[0] != '"' && text[0] != '\'') || text[length - 1] != text[0])
		return text;
	text[length - 1] = '\0';
	return text + 1;
}

/* A line's text may be a secret, so a mistake is reported by its number. */
static void
read_line(json_object *credentials, char *line, int number)
{
	const char *name = "url";
	char *value = line;

	if (line[0] == '\0' || line[0] == '#')
		return;
	if (strncmp(line, "http://", strlen("http://")) != 0 &&
		strncmp(line, "https://", strlen("https://")) != 0)
		name = trim(strsep(&value, "="));
	if (value == NULL)
		dg_fatal("line %d of the credentials is not of the form name=value", number);
	if (json_object_object_get_ex(credentials, name, NULL))
		dg_fatal("line %d of the credentials repeats a name", number);
	json_object_object_add(credentials, name, json_object_new_string(unquote(trim(value))));
}

static json_object *
parse_credentials(char *text)
{
	json_object *credentials;

	if (text[strspn(text, BLANKS "\n")] == '{')
	{
		if ((credentials = json_tokener_parse(text)) == NULL)
			dg_fatal("the credentials are not valid JSON");
		return credentials;
	}
	credentials = dg_allocated(json_object_new_object());
	for (int number = 1; text != NULL; number++)
		read_line(credentials, trim(strsep(&text, "\n")), number);
	return credentials;
}

static json_object *
ask_for_credentials(const char *const *names)
{
	json_object *credentials = dg_allocated(json_object_new_object());

	for (; *names != NULL; names++)
	{
		char *name = dg_sprintf("%.*s", (int) strcspn(*names, "?"), *names);
		char *prompt = dg_sprintf("%s%s: ", name, strchr(*names, '?') ? " (optional)" : "");

		/* That one has several lines, and an option of its own. */
		const char *typed = strcmp(name, "private_key") != 0 ? getpass(prompt) : NULL;

		if (typed != NULL && typed[0] != '\0')
			json_object_object_add(credentials, name, json_object_new_string(typed));
		free(prompt);
		free(name);
	}
	return credentials;
}

json_object *
dg_read_credentials(const char *path, const char *const *names)
{
	DgBytes text;
	json_object *credentials;

	if (path == NULL && isatty(STDIN_FILENO))
		return ask_for_credentials(names);
	text = dg_read_text_file(path != NULL ? path : "-");
	dg_bytes_puts(&text, "");
	credentials = parse_credentials(text.data);
	dg_bytes_free(&text);
	return credentials;
}

/* Row -1 is the heading. */
static const char *
cell(const PGresult *table, int row, int column)
{
	return row < 0 ? PQfname(table, column) : PQgetvalue(table, row, column);
}

static int
width_of(const char *text)
{
	int width = 0;

	for (; *text != '\0'; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

void
dg_print_table(const PGresult *table)
{
	int *widths = dg_allocated(calloc(PQnfields(table), sizeof(int)));

	for (int row = -1; row < PQntuples(table); row++)
		for (int column = 0; column < PQnfields(table); column++)
			if (width_of(cell(table, row, column)) > widths[column])
				widths[column] = width_of(cell(table, row, column));
	for (int row = -1; row < PQntuples(table); row++)
	{
		int padding = 0;

		for (int column = 0; column < PQnfields(table); column++)
		{
			const char *text = cell(table, row, column);

			if (text[0] != '\0')
			{
				dg_print(row < 0 ? DG_BOLD : DG_PLAIN, "%*s%s", padding, "", text);
				padding = 0;
			}
			padding += widths[column] - width_of(text) + 2;
		}
		dg_print(DG_PLAIN, "\n");
	}
	free(widths);
}

int
dg_print_view(const char *sql)
{
	DgDatabase *database = dg_connect();
	PGresult *result =
		dg_run_query(database, "SELECT driftguard.visible_org('viewer')", DG_NO_PARAMETERS);

	if (PQgetisnull(result, 0, 0))
		dg_fatal("role \"%s\" is not a member of this organisation", PQuser(database->connection));
	PQclear(result);
	result = dg_run_query(database, sql, DG_NO_PARAMETERS);
	dg_print_table(result);
	PQclear(result);
	dg_disconnect(database);
	return DG_EXIT_OK;
}

int
dg_drop_named(const char *what, const char *sql, const char *name)
{
	DgDatabase *database = dg_connect();

	dg_execute(database, sql, DG_PARAMETERS(DG_AS_TEXT(name)));
	dg_print(DG_PLAIN, "Dropped %s %s\n", what, name);
	dg_disconnect(database);
	return DG_EXIT_OK;
}
