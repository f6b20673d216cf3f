/* Chooses the database that does the comparing. */
#include "program/commands/comparer.h"

#include <stdlib.h>
#include <string.h>

#include "program/support/command.h"
#include "program/support/message.h"
#include "program/support/private_server.h"

static bool
is_able(const DgDatabase *database, DgComparerNeeds needs)
{
	return dg_has_extension(database) && (database->is_updated || needs.takes_first_release);
}

static bool
has_setting(const DgDatabase *database, const char *keyword, const char *value)
{
	PQconninfoOption *options = dg_allocated(PQconninfo(database->connection));
	bool has_it = false;

	for (const PQconninfoOption *option = options; option->keyword != NULL; option++)
		has_it |= strcmp(option->keyword, keyword) == 0 && option->val != NULL &&
				  strcmp(option->val, value) == 0;
	PQconninfoFree(options);
	return has_it;
}

/* With PGHOST=h, "dbname=shop" is on h. The variable then names that database, and no other. */
static bool
names_a_database(DgComparerNeeds needs)
{
	const char *settings[][3] = {
		{"host", "PGHOST", dg_login.host}, {"hostaddr", "PGHOSTADDR", NULL},
		{"port", "PGPORT", dg_login.port}, {"dbname", "PGDATABASE", NULL},
		{"service", "PGSERVICE", NULL},
	};

	for (int i = 0; i < DG_LENGTH_OF(settings); i++)
	{
		const char *value = settings[i][2] != NULL ? settings[i][2] : getenv(settings[i][1]);
		bool is_its_own = value != NULL && value[0] != '\0';

		for (int c = 0; is_its_own && c < needs.count; c++)
			is_its_own = !has_setting(needs.compared[c], settings[i][0], value);
		if (is_its_own)
			return true;
	}
	return false;
}

static DgDatabase *
named_database(DgComparerNeeds needs)
{
	DgDatabase *database = dg_connect_to(dg_login.dbname, dg_login.dbname != NULL);

	if (is_able(database, needs))
		return database;
	dg_disconnect(database);
	return NULL;
}

DgDatabase *
dg_choose_comparer(DgComparerNeeds needs)
{
	DgDatabase *chosen = dg_login.dbname != NULL ? named_database(needs) : NULL;

	for (int i = 0; chosen == NULL && i < needs.count; i++)
		if (is_able(needs.compared[i], needs))
			chosen = dg_database_copy(needs.compared[i]);

	/* On a machine without a server, libpq's default is all that is left to try. */
	if (chosen == NULL && dg_login.dbname == NULL &&
		(names_a_database(needs) || (needs.count == 0 && !dg_can_start_private_server())))
		chosen = named_database(needs);
	if (chosen == NULL)
		dg_start_private_server();
	return chosen;
}

DgDatabase *
dg_await_comparer(DgDatabase *chosen)
{
	DgDatabase *database = chosen != NULL ? chosen : dg_connect_to_private_server();

	if (!dg_ensure_connection(database))
		dg_fatal("%s", database->error);
	return database;
}

DgDatabase *
dg_connect_to_comparer(DgComparerNeeds needs)
{
	return dg_await_comparer(dg_choose_comparer(needs));
}
