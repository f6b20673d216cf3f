/* The statements of a migration that cannot run in a transaction. */
#include "program/commands/concurrently.h"

#include <stdlib.h>
#include <string.h>

#include "program/commands/statements.h"
#include "program/support/message.h"

/* The limit is drift_try()'s for a rewrite. relpages would be out of date after a bulk load. */
#define IS_LARGE_SQL                                                                               \
	"SELECT WHERE pg_catalog.pg_relation_size(pg_catalog.to_regclass($1::pg_catalog.text))"        \
	" OPERATOR(pg_catalog.>) 10485760"

static char *
next_word(char *at)
{
	return dg_skip_space(dg_skip_token(at));
}

/* The place after the word if it stands here, and else the same place. */
static char *
skip_word(char *at, const char *word)
{
	return dg_starts_with_word(at, word) ? next_word(at) : at;
}

/* The table of "... ON [ONLY] [schema.]table", as it is written. The caller frees it. */
static char *
table_of(DgStatement statement)
{
	char *start = statement.start;
	char *end;

	while (start < statement.end && !dg_starts_with_word(start, "on"))
		start = next_word(start);
	start = skip_word(skip_word(start, "on"), "only");
	for (end = start; *end == '"' || *end == '.' || dg_is_word_character(*end);)
		end = dg_skip_token(end);
	return dg_allocated(strndup(start, end - start));
}

/* A name that the server cannot read is not large: running the statement will say what is wrong. */
static bool
is_large(DgDatabase *database, const char *table)
{
	PGresult *rows = dg_try_query(database, IS_LARGE_SQL, DG_PARAMETERS(DG_AS_TEXT(table)));
	bool found = rows != NULL && PQntuples(rows) > 0;

	PQclear(rows);
	return found;
}

static bool
is_named_later(DgStatement statement, char *concurrently)
{
	char *name = next_word(concurrently);
	char *bare;
	bool found = false;

	if (dg_starts_with_word(name, "if"))
		name = skip_word(skip_word(next_word(name), "not"), "exists");
	if (*name == '\0' || dg_starts_with_word(name, "on"))
		return false;
	bare = dg_allocated(
		strndup(name + (*name == '"'), (size_t) (dg_skip_token(name) - name) - (*name == '"')));
	bare[strcspn(bare, "\"")] = '\0';
	for (char *at = statement.end; *at != '\0' && !found; at = dg_skip_token(at))
		found = dg_starts_with_word(at + (*at == '"'), bare);
	free(bare);
	return found;
}

/* As the server counts: in characters, from 1. */
static int
position_of(const DgMigration *migration, const char *place)
{
	int position = 1;

	for (const char *at = migration->sql; at < place; at++)
		position += (*at & 0xc0) != 0x80;
	return position;
}

/* An index that is not unique, and that nothing goes on to use, can break no contract. */
static void
spare_large_table(const DgMigration *migration, DgDatabase *database, DgStatement statement,
				  char *concurrently)
{
	char *table = table_of(statement);

	if (is_large(database, table))
	{
		if (dg_starts_with_word(next_word(statement.start), "unique") ||
			is_named_later(statement, concurrently))
			dg_fatal(
				"%s: the migration would block writes to table %s, which is larger than 10 MB, "
				"while it builds an index. Pass --allow-rewrite to go on.",
				dg_migration_place(migration, position_of(migration, statement.start)), table);
		dg_blank_out(statement.start, statement.end);
	}
	free(table);
}

void
dg_fit_into_transaction(DgMigration *migration, DgDatabase *database, bool indexes_large_tables)
{
	for (DgStatement statement = {migration->sql, migration->sql}; dg_next_statement(&statement);)
	{
		char *first = statement.start;
		char *object = skip_word(next_word(first), "unique");
		char *option = skip_word(object, "index");

		if (dg_starts_with_word(first, "vacuum") || dg_starts_with_word(first, "reindex"))
			dg_blank_out(first, statement.end);
		else if (option != object && dg_starts_with_word(option, "concurrently"))
		{
			char *end = dg_skip_token(option);

			if (dg_starts_with_word(first, "create") && !indexes_large_tables)
				spare_large_table(migration, database, statement, option);
			dg_blank_out(option, end);
		}
	}
}
