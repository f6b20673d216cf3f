/*
 * Migration files as people save them.
 *
 * SQL is scanned only as far as is needed to find where statements begin and end. What is left
 * out is overwritten with spaces, so that lines keep their numbers.
 */
#include "program/commands/migration.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "program/support/file.h"

#define MARK_PADDING "- \t"

/* A comment with which a tool divides a file. */
typedef struct Mark
{
	const char *text;
	bool starts_down;
	bool stands_alone; /* since an ordinary comment could begin with it */
} Mark;

static const Mark marks[] = {
	/* dbmate, goose and sql-migrate */
	{.text = "migrate:up"},
	{.text = "migrate:down", .starts_down = true},
	{.text = "+goose up"},
	{.text = "+goose down", .starts_down = true},
	{.text = "+migrate up"},
	{.text = "+migrate down", .starts_down = true},
	/* node-pg-migrate */
	{.text = "up migration"},
	{.text = "down migration", .starts_down = true, .stands_alone = true},
	/* tern and MyBatis */
	{.text = "create above / drop below", .starts_down = true},
	{.text = "//@undo", .starts_down = true},
};

/* psql's commands that change nothing in the database. pg_dump writes the first two. */
static const char *const idle_commands[] = {"\\restrict", "\\unrestrict", "\\echo", "\\timing",
											"\\set ON_ERROR_STOP"};

typedef struct Statement
{
	char *start;
	char *end; /* past its semicolon */
} Statement;

static bool
is_word_character(char character)
{
	return isalnum((unsigned char) character) || character == '_' || (character & 0x80) != 0;
}

static bool
starts_with_word(const char *text, const char *word)
{
	return strncasecmp(text, word, strlen(word)) == 0 && !is_word_character(text[strlen(word)]);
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

	while (is_word_character(at[tag_length]))
		tag_length++;
	if (at[tag_length] != '$' || isdigit((unsigned char) at[1]))
		return at + 1;
	tag_length++;
	for (char *end = at + tag_length; (end = strchr(end, '$')) != NULL; end++)
		if (strncmp(end, at, tag_length) == 0)
			return end + tag_length;
	return at + strlen(at);
}

static bool
is_idle_command(const char *token)
{
	/* After a second backslash, the line may go on with SQL. */
	if (*token != '\\' || token[1 + strcspn(token + 1, "\\\r\n")] == '\\')
		return false;
	for (int i = 0; i < DG_LENGTH_OF(idle_commands); i++)
		if (starts_with_word(token, idle_commands[i]))
			return true;
	return false;
}

/* Steps over one comment, literal, word or other character. */
static char *
skip_token(char *at)
{
	if (strncmp(at, "--", 2) == 0 || is_idle_command(at))
		return at + strcspn(at, "\r\n");
	if (strncmp(at, "/*", 2) == 0)
		return skip_block_comment(at);
	if (*at == '\'' || *at == '"')
		return skip_quoted(at, false);
	if (strncasecmp(at, "E'", 2) == 0)
		return skip_quoted(at + 1, true);
	if (*at == '$')
		return skip_dollar_quoted(at);
	if (!is_word_character(*at))
		return at + 1;
	while (is_word_character(*at) || *at == '$')
		at++;
	return at;
}

static char *
skip_space(char *at)
{
	while (isspace((unsigned char) *at) || strncmp(at, "--", 2) == 0 || strncmp(at, "/*", 2) == 0)
		at = skip_token(at);
	return at;
}

/* Returns false at the end of the text. */
static bool
next_statement(Statement *statement)
{
	char *at = skip_space(statement->end);

	while (*at == ';')
		at = skip_space(at + 1);
	statement->start = at;
	while (*at != '\0' && *at != ';')
		at = skip_token(at);
	statement->end = at + (*at == ';');
	return *statement->start != '\0';
}

static void
blank_out(char *start, const char *end)
{
	for (; start < end; start++)
		if (*start != '\n')
			*start = ' ';
}

static const Mark *
mark_at(const char *token)
{
	if (strncmp(token, "--", 2) != 0)
		return NULL;
	token += strspn(token, MARK_PADDING);
	for (const Mark *mark = marks; mark < marks + DG_LENGTH_OF(marks); mark++)
		if (starts_with_word(token, mark->text))
		{
			const char *rest = token + strlen(mark->text);
			bool is_alone = strspn(rest, MARK_PADDING) == strcspn(rest, "\r\n");

			return is_alone || !mark->stands_alone ? mark : NULL;
		}
	return NULL;
}

/* Run together with the rest, a "down" section would undo the migration and hide its drift. */
static void
leave_out_what_is_not_sent(char *sql)
{
	bool is_down = false;

	for (char *at = sql, *end; *at != '\0'; at = end)
	{
		const Mark *mark = mark_at(at);

		end = skip_token(at);
		if (mark != NULL)
			is_down = mark->starts_down;
		if (is_down || is_idle_command(at))
			blank_out(at, end);
	}
}

/* Is the statement this word alone, but for the optional WORK or TRANSACTION? */
static bool
is_bare(Statement statement, const char *word)
{
	char *at = statement.start;

	if (!starts_with_word(at, word))
		return false;
	for (at = skip_token(at); at < statement.end; at = skip_token(at))
		if (is_word_character(*at) && !starts_with_word(at, "work") &&
			!starts_with_word(at, "transaction"))
			return false;
	return true;
}

/*
 * Several transactions stay as they are, for drift_try() to refuse: run as one, they could hide a
 * break that the guard would meet at the first commit.
 */
static void
leave_out_transaction(char *sql)
{
	Statement statement = {sql, sql};
	Statement begin = {0};
	Statement commit = {0};
	Statement last = {0};
	int begins = 0;

	for (; next_statement(&statement); last = statement)
	{
		if (starts_with_word(statement.start, "begin") ||
			starts_with_word(statement.start, "start"))
		{
			begin = statement;
			begins++;
		}
		else if (begins > 0 && commit.start == NULL && is_bare(statement, "commit"))
			commit = statement;
	}

	/* Anywhere but last, END may close a function's BEGIN ATOMIC. */
	if (begins == 1 && commit.start == NULL && is_bare(last, "end"))
		commit = last;
	if (begins == 1 && commit.start != NULL)
	{
		blank_out(begin.start, begin.end);
		blank_out(commit.start, commit.end);
	}
}

/*
 * Deals with the statements that cannot run in a transaction, where no verdict depends on how. A
 * unique index can meet a contract, and building it in another way would block writes, so it stays.
 */
static void
fit_into_transaction(char *sql)
{
	for (Statement statement = {sql, sql}; next_statement(&statement);)
	{
		char *first = statement.start;
		char *second = skip_space(skip_token(first));
		char *third = starts_with_word(second, "index") ? skip_space(skip_token(second)) : NULL;
		bool is_concurrent = third != NULL && starts_with_word(third, "concurrently");

		if (starts_with_word(first, "vacuum") || starts_with_word(first, "reindex") ||
			(is_concurrent && starts_with_word(first, "create")))
			blank_out(first, statement.end);
		else if (is_concurrent && starts_with_word(first, "drop"))
			blank_out(third, skip_token(third));
	}
}

DgMigration
dg_migration_read(DgArguments paths)
{
	DgMigration migration = {.paths = paths};
	DgBytes script = {0};
	bool has_statements = false;

	migration.starts = dg_allocated(calloc(paths.count, sizeof(size_t)));
	for (int i = 0; i < paths.count; i++)
	{
		DgBytes file = dg_read_text_file(paths.items[i]);

		leave_out_what_is_not_sent(file.data);
		leave_out_transaction(file.data);
		has_statements |= next_statement(&(Statement){file.data, file.data});
		fit_into_transaction(file.data);
		if (i > 0)
			dg_bytes_puts(&script, "\n;");
		migration.starts[i] = script.length;
		dg_bytes_puts(&script, file.data);
		dg_bytes_free(&file);
	}
	migration.sql = script.data;
	if (!has_statements)
		dg_fatal("%s: there is no statement to check", dg_migration_place(&migration, 0));
	return migration;
}

char *
dg_migration_place(const DgMigration *migration, int position)
{
	DgBytes names = {0};
	int file = 0;
	int line = 1;

	for (int i = 0; position == 0 && i < migration->paths.count; i++)
		dg_bytes_printf(&names, "%s%s", i > 0 ? ", " : "", migration->paths.items[i]);
	if (position == 0)
		return names.data;

	for (size_t at = 0; migration->sql[at] != '\0'; at++)
	{
		bool continues_character = (migration->sql[at] & 0xc0) == 0x80;

		if (file + 1 < migration->paths.count && at == migration->starts[file + 1])
		{
			file++;
			line = 1;
		}
		if (!continues_character && --position == 0)
			break;
		line += migration->sql[at] == '\n';
	}
	return dg_sprintf("%s:%d", migration->paths.items[file], line);
}

void
dg_migration_free(DgMigration *migration)
{
	free(migration->sql);
	free(migration->starts);
}
