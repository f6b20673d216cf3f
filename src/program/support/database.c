/* Connections and statements. */
#include "program/support/database.h"

#include <ctype.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "program/support/bytes.h"
#include "program/support/terminal.h"

#define SCHEMA_MARK "@extschema@"
#define CONNECTION_FAILURE "08006"
#define PINNED_PATH "pg_catalog, pg_temp"
#define BYTEA_OID 17

DgLogin dg_login;

/* libpq and the server break and indent their messages. */
static void
append_as_one_line(DgBytes *line, const char *text)
{
	while (*text != '\0')
	{
		size_t length = strcspn(text, "\n");

		dg_bytes_append(line, text, length);
		for (text += length; isspace((unsigned char) *text);)
			text++;
		if (*text == '\0' || line->length == 0)
			continue;
		if (strchr(".,:;?", line->data[line->length - 1]) == NULL)
			dg_bytes_puts(line, isupper((unsigned char) *text) ? "." : ";");
		dg_bytes_puts(line, " ");
	}
}

/* The fallback serves when there is no result, or no message in it. */
static char *
describe(const PGresult *result, const char *fallback)
{
	static const int additions[] = {PG_DIAG_MESSAGE_DETAIL, PG_DIAG_MESSAGE_HINT};
	const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
	DgBytes line = {0};

	dg_bytes_puts(&line, "");
	append_as_one_line(&line, message != NULL ? message : fallback);
	for (size_t i = 0; i < sizeof(additions) / sizeof(additions[0]); i++)
	{
		const char *addition = PQresultErrorField(result, additions[i]);

		if (addition == NULL)
			continue;
		dg_bytes_puts(&line, line.length > 0 && line.data[line.length - 1] == '.' ? " " : ". ");
		append_as_one_line(&line, addition);
	}
	return line.data;
}

/* Takes the message, which is from malloc. */
static void
set_error(DgDatabase *database, const char *sqlstate, char *message)
{
	free(database->error);
	database->error = message;
	database->error_position = 0;
	snprintf(database->sqlstate, sizeof(database->sqlstate), "%s", sqlstate);
}

static void
set_error_from(DgDatabase *database, const PGresult *result)
{
	const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);

	if (sqlstate == NULL || PQstatus(database->connection) != CONNECTION_OK)
		sqlstate = CONNECTION_FAILURE;
	set_error(database, sqlstate, describe(result, PQerrorMessage(database->connection)));
}

static int
error_position_in(const PGresult *result, const char *sql)
{
	const char *query = PQresultErrorField(result, PG_DIAG_INTERNAL_QUERY);
	const char *position = PQresultErrorField(result, PG_DIAG_INTERNAL_POSITION);

	if (sql == NULL || query == NULL || position == NULL || strcmp(query, sql) != 0)
		return 0;
	return strtol(position, NULL, 10);
}

static void
log_notice(void *database, const PGresult *notice)
{
	const char *subject = ((const DgDatabase *) database)->notice_subject;
	char *line = describe(notice, "");

	dg_log("%s%s%s", subject != NULL ? subject : "", subject != NULL ? ": " : "", line);
	free(line);
}

static void
close_connection(DgDatabase *database)
{
	PQfinish(database->connection);
	database->connection = NULL;
}

static PGresult *
run(DgDatabase *database, const char *sql, DgParameters parameters)
{
	char *statement = dg_replaced(sql, SCHEMA_MARK, database->schema ? database->schema : "");
	const char *values[parameters.count + 1];
	Oid types[parameters.count + 1];
	int lengths[parameters.count + 1];
	int formats[parameters.count + 1];
	PGresult *result;

	for (int i = 0; i < parameters.count; i++)
	{
		values[i] = parameters.items[i].data;
		types[i] = parameters.items[i].is_binary ? BYTEA_OID : 0;
		lengths[i] = parameters.items[i].length;
		formats[i] = parameters.items[i].is_binary;
	}
	result = PQexecParams(database->connection, statement, parameters.count, types, values, lengths,
						  formats, 0);
	free(statement);
	if (PQstatus(database->connection) == CONNECTION_OK)
		database->in_transaction = PQtransactionStatus(database->connection) != PQTRANS_IDLE;
	if (PQresultStatus(result) == PGRES_TUPLES_OK || PQresultStatus(result) == PGRES_COMMAND_OK)
		return result;
	set_error_from(database, result);
	if (parameters.count > 0 && !parameters.items[0].is_binary)
		database->error_position = error_position_in(result, parameters.items[0].data);
	PQclear(result);
	return NULL;
}

static bool
apply_setting(DgDatabase *database, const char *name, const char *value)
{
	PGresult *result = run(database, "SELECT pg_catalog.set_config($1, $2, false)",
						   DG_PARAMETERS(DG_AS_TEXT(name), DG_AS_TEXT(value)));

	PQclear(result);
	return result != NULL;
}

static bool
find_extension(DgDatabase *database)
{
	PGresult *result =
		run(database,
			"SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'driftguard'",
			DG_NO_PARAMETERS);

	if (result == NULL)
		return false;
	free(database->schema);
	database->schema = PQntuples(result) > 0 ? dg_sprintf("%s", PQgetvalue(result, 0, 0)) : NULL;
	PQclear(result);
	if (database->schema != NULL || !database->needs_extension)
		return true;
	set_error(database, CONNECTION_FAILURE,
			  dg_sprintf("database \"%s\" does not have the extension; "
						 "run \"CREATE EXTENSION driftguard\" there",
						 PQdb(database->connection)));
	return false;
}

/* A connection that failed is kept, since it knows whether a password was missing. */
static bool
open_connection(DgDatabase *database)
{
	/* A connection string in dbname overrides what comes before it. */
	const char *keywords[] = {
		"host",
		"port",
		"user",
		"password",
		"dbname",
		"fallback_application_name",
		"client_encoding",
		NULL,
	};
	const char *values[] = {
		dg_login.host,	  dg_login.port, dg_login.user, database->password,
		database->dbname, "driftguard",	 "UTF8",		NULL,
	};

	close_connection(database);
	database->connection = dg_allocated(PQconnectdbParams(keywords, values, true));
	if (PQstatus(database->connection) != CONNECTION_OK)
	{
		set_error_from(database, NULL);
		return false;
	}
	PQsetNoticeReceiver(database->connection, log_notice, database);
	if (!apply_setting(database, "search_path", PINNED_PATH) ||
		(dg_login.org != NULL && !apply_setting(database, "driftguard.org", dg_login.org)) ||
		!find_extension(database))
	{
		close_connection(database);
		return false;
	}
	database->connections++;
	return true;
}

static void
ask_for_password(DgDatabase *database)
{
	char *typed;

	dg_progress_end();
	typed = getpass("Password: ");
	if (typed == NULL)
		return;
	database->password = dg_sprintf("%s", typed);
	explicit_bzero(typed, strlen(typed));
}

DgDatabase *
dg_connect_to(const char *dbname, bool needs_extension)
{
	DgDatabase *database = dg_allocated(calloc(1, sizeof(*database)));

	database->dbname = dbname;
	database->needs_extension = needs_extension;
	if (dg_login.always_prompts)
		ask_for_password(database);
	if (open_connection(database))
		return database;

	/* Standard input may be a document, so only a person at a terminal is asked. */
	if (PQconnectionNeedsPassword(database->connection) && !dg_login.never_prompts &&
		database->password == NULL && isatty(STDERR_FILENO))
	{
		ask_for_password(database);
		if (open_connection(database))
			return database;
	}
	dg_fatal("%s", database->error);
}

DgDatabase *
dg_connect(void)
{
	return dg_connect_to(dg_login.dbname, true);
}

DgDatabase *
dg_database_copy(const DgDatabase *database)
{
	DgDatabase *copy = dg_allocated(calloc(1, sizeof(*copy)));

	copy->dbname = database->dbname;
	copy->needs_extension = database->needs_extension;
	if (database->password != NULL)
		copy->password = dg_sprintf("%s", database->password);
	return copy;
}

void
dg_disconnect(DgDatabase *database)
{
	close_connection(database);
	free(database->error);
	free(database->password);
	free(database->schema);
	free(database);
}

bool
dg_has_extension(const DgDatabase *database)
{
	return database->schema != NULL;
}

/* libpq learns that the server has closed an idle connection only by reading from it. */
static bool
is_alive(PGconn *connection)
{
	struct pollfd socket = {.fd = PQsocket(connection), .events = POLLIN};

	while (PQstatus(connection) == CONNECTION_OK && poll(&socket, 1, 0) > 0)
		if (!PQconsumeInput(connection))
			return false;
	return PQstatus(connection) == CONNECTION_OK;
}

bool
dg_ensure_connection(DgDatabase *database)
{
	if (is_alive(database->connection))
		return true;
	if (!database->in_transaction)
		return open_connection(database);
	set_error(database, CONNECTION_FAILURE, dg_sprintf("the connection to the database was lost"));
	return false;
}

PGresult *
dg_try_query(DgDatabase *database, const char *sql, DgParameters parameters)
{
	return dg_ensure_connection(database) ? run(database, sql, parameters) : NULL;
}

bool
dg_try_execute(DgDatabase *database, const char *sql, DgParameters parameters)
{
	PGresult *result = dg_try_query(database, sql, parameters);

	PQclear(result);
	return result != NULL;
}

PGresult *
dg_run_query(DgDatabase *database, const char *sql, DgParameters parameters)
{
	PGresult *result = dg_try_query(database, sql, parameters);

	if (result == NULL)
		dg_fatal("%s", database->error);
	return result;
}

void
dg_execute(DgDatabase *database, const char *sql, DgParameters parameters)
{
	PQclear(dg_run_query(database, sql, parameters));
}

void
dg_use_own_search_path(DgDatabase *database)
{
	dg_execute(database, "RESET search_path", DG_NO_PARAMETERS);
}

void
dg_pin_search_path(DgDatabase *database)
{
	dg_execute(database, "SET search_path = " PINNED_PATH, DG_NO_PARAMETERS);
}

const char *
dg_field(const PGresult *result, int row, const char *column)
{
	int number = PQfnumber(result, column);

	return PQgetisnull(result, row, number) ? NULL : PQgetvalue(result, row, number);
}
