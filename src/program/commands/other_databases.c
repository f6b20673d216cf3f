/* Reads the catalogs of the databases that a command is about. */
#include "program/commands/other_databases.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "program/commands/comparer.h"

typedef struct Reading
{
	pthread_t thread;
	DgDatabase *database;
	DgSelection selection;
	char *description;
	char *error;
} Reading;

static void *
read_database(void *argument)
{
	Reading *reading = argument;

	reading->description = dg_describe(reading->database->connection, reading->selection,
									   reading->database->limit, &reading->error);
	return NULL;
}

/* Two databases often have the same name. */
static void
require_success(const Reading *reading)
{
	const PGconn *connection = reading->database->connection;

	if (reading->description == NULL)
		dg_fatal("database \"%s\" on %s: %s", PQdb(connection), PQhost(connection), reading->error);
}

char *
dg_description_of(DgDatabase *database, DgSelection selection)
{
	Reading reading = {.database = database, .selection = selection};

	dg_progress("Reading %s", PQdb(database->connection));
	(void) read_database(&reading);
	require_success(&reading);
	return reading.description;
}

/* It cuts the lists up in place. Free the items. */
static DgArguments
split_at_commas(DgArguments lists)
{
	DgArguments words = {0};

	for (int i = 0; i < lists.count; i++)
		for (char *rest = lists.items[i], *word; (word = strtok_r(rest, ", ", &rest)) != NULL;)
		{
			words.items = dg_allocated(realloc(words.items, (words.count + 1) * sizeof(char *)));
			words.items[words.count++] = word;
		}
	return words;
}

DgDescribed
dg_describe_all(DgArguments connection_strings, DgSelection selection)
{
	int count = connection_strings.count;
	DgDatabase *databases[DG_MOST_OTHER_DATABASES];
	Reading readings[DG_MOST_OTHER_DATABASES];
	DgDescribed described = {0};
	DgDatabase *chosen;

	for (int i = 0; i < count; i++)
		databases[i] = dg_connect_to(connection_strings.items[i], false);
	chosen = dg_choose_comparer((DgComparerNeeds){.compared = databases, .count = count});

	dg_progress("Reading the catalogs");
	selection.include = split_at_commas(selection.include);
	for (int i = 0; i < count; i++)
	{
		readings[i] = (Reading){.database = databases[i], .selection = selection};
		if (pthread_create(&readings[i].thread, NULL, read_database, &readings[i]) != 0)
			dg_fatal("cannot start a thread");
	}
	for (int i = 0; i < count; i++)
	{
		pthread_join(readings[i].thread, NULL);
		require_success(&readings[i]);
		described.descriptions[i] = readings[i].description;
		dg_disconnect(databases[i]);
	}
	free(selection.include.items);
	described.comparer = dg_await_comparer(chosen);
	return described;
}

void
dg_release_described(DgDescribed *described)
{
	for (int i = 0; i < DG_MOST_OTHER_DATABASES; i++)
		free(described->descriptions[i]);
	dg_disconnect(described->comparer);
}

const char *
dg_missing_schema(const json_object *rows, DgArguments schemas)
{
	for (int s = 0; s < schemas.count; s++)
	{
		bool is_found = false;

		for (size_t i = 0; !is_found && i < json_object_array_length(rows); i++)
			is_found = strcmp(dg_json_text(json_object_array_get_idx(rows, i), "schema"),
							  schemas.items[s]) == 0;
		if (!is_found)
			return schemas.items[s];
	}
	return NULL;
}
