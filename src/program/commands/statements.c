/* Scans SQL only as far as is needed to find where statements begin and end. */
#include "program/commands/statements.h"

#include <ctype.h>
#include <string.h>

#include "program/support/command.h"

/* psql's commands that change nothing in the database. pg_dump writes the first two. */
static const char *const idle_commands[] = {"\\restrict", "\\unrestrict", "\\echo", "\\timing",
											"\\set ON_ERROR_STOP"};

bool
dg_is_word_character(char character)
{
	return isalnum((unsigned char) character) || character == '_' || (character & 0x80) != 0;
}

bool
dg_starts_with_word(const char *text, const char *word)
{
	return strncasecmp(text, word, strlen(word)) == 0 && !dg_is_word_character(text[strlen(word)]);
}

static char *
skip_block_comment(char *at)
{
	int depth = 0;

	do
	{
		int step = strncmp(at, "/*", 2) == 0 ? 1 : strncmp(at, "*/", 2) == 0 ? -1 : 0;

		depth += step;
		at += step != 0 ? 2 : 1;
	} while (depth > 0 && *at != '\0');
	return at;
}

static char *
skip_quoted(char *at, bool has_escapes)
{
	char quote = *at++;

	for (; *at != '\0'; at++)
	{
		if ((has_escapes && at[0] == '\\' && at[1] != '\0') || (at[0] == quote && at[1] == quote))
			at++;
		else if (*at == quote)
			return at + 1;
	}
	return at;
}

static char *
skip_dollar_quoted(char *at)
{
	size_t tag_length = 1;

	while (dg_is_word_character(at[tag_length]))
		tag_length++;
	if (at[tag_length] != '$' || isdigit((unsigned char) at[1]))
		return at + 1;
	tag_length++;
	for (char *end = at + tag_length; (end = strchr(end, '$')) != NULL; end++)
		if (strncmp(end, at, tag_length) == 0)
			return end + tag_length;
	return at + strlen(at);
}

bool
dg_is_idle_command(const char *token)
{
	/* After a second backslash, the line may go on with SQL. */
	if (*token != '\\' || token[1 + strcspn(token + 1, "\\\r\n")] == '\\')
		return false;
	for (int i = 0; i < DG_LENGTH_OF(idle_commands); i++)
		if (dg_starts_with_word(token, idle_commands[i]))
			return true;
	return false;
}

char *
dg_skip_token(char *at)
{
	if (strncmp(at, "--", 2) == 0 || dg_is_idle_command(at))
		return at + strcspn(at, "\r\n");
	if (strncmp(at, "/*", 2) == 0)
		return skip_block_comment(at);
	if (*at == '\'' || *at == '"')
		return skip_quoted(at, false);
	if (strncasecmp(at, "E'", 2) == 0)
		return skip_quoted(at + 1, true);
	if (*at == '$')
		return skip_dollar_quoted(at);
	if (!dg_is_word_character(*at))
		return at + 1;
	while (dg_is_word_character(*at) || *at == '$')
		at++;
	return at;
}

char *
dg_skip_space(char *at)
{
	while (isspace((unsigned char) *at) || strncmp(at, "--", 2) == 0 || strncmp(at, "/*", 2) == 0)
		at = dg_skip_token(at);
	return at;
}

bool
dg_next_statement(DgStatement *statement)
{
	char *at = dg_skip_space(statement->end);

	while (*at == ';')
		at = dg_skip_space(at + 1);
	statement->start = at;
	while (*at != '\0' && *at != ';')
		at = dg_skip_token(at);
	statement->end = at + (*at == ';');
	return *statement->start != '\0';
}

void
dg_blank_out(char *start, const char *end)
{
	for (; start < end; start++)
		if (*start != '\n')
			*start = ' ';
}
