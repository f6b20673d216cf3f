/* Migration files as people save them. */
#include "program/commands/migration.h"

#include <stdlib.h>
#include <string.h>

#include "program/commands/statements.h"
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

static const Mark *
mark_at(const char *token)
{
	if (strncmp(token, "--", 2) != 0)
		return NULL;
	token += strspn(token, MARK_PADDING);
	for (const Mark *mark = marks; mark < marks + DG_LENGTH_OF(marks); mark++)
		if (dg_starts_with_word(token, mark->text))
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

		end = dg_skip_token(at);
		if (mark != NULL)
			is_down = mark->starts_down;
		if (is_down || dg_is_idle_command(at))
			dg_blank_out(at, end);
	}
}

/* Is the statement this word alone, but for the optional WORK or TRANSACTION? */
static bool
is_bare(DgStatement statement, const char *word)
{
	char *at = statement.start;

	if (!dg_starts_with_word(at, word))
		return false;
	for (at = dg_skip_token(at); at < statement.end; at = dg_skip_token(at))
		if (dg_is_word_character(*at) && !dg_starts_with_word(at, "work") &&
			!dg_starts_with_word(at, "transaction"))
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
	DgStatement statement = {sql, sql};
	DgStatement begin = {0};
	DgStatement commit = {0};
	DgStatement last = {0};
	int begins = 0;

	for (; dg_next_statement(&statement); last = statement)
	{
		if (dg_starts_with_word(statement.start, "begin") ||
			dg_starts_with_word(statement.start, "start"))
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
		dg_blank_out(begin.start, begin.end);
		dg_blank_out(commit.start, commit.end);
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
		has_statements |= dg_next_statement(&(DgStatement){file.data, file.data});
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
