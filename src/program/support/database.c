/* Connections and statements. */
#include "program/support/database.h"

#include <ctype.h>
#include <math.h>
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
#define NAME_BYTES 32
#define LONGEST_CONNECT_SECONDS 10

/* $1 is the search_path and $2 the organisation. A null leaves the user's own. */
#define SETTINGS                                                                                   \
	"SELECT CASE WHEN $1::pg_catalog.text IS NOT NULL"                                             \
	" THEN pg_catalog.set_config('search_path', $1, true) END,"                                    \
	" CASE WHEN $2::pg_catalog.text IS NOT NULL"                                                   \
	" THEN pg_catalog.set_config('driftguard.org', $2, true) END"

/*
 * A member's open transaction can hold a leased row, and must not hold the service up for long. The
 * server is to end a statement whose connection we have closed. service_check_role() keeps the
 * transaction's parameters, which are files and credentials, out of the server's log.
 */
#define SERVICE_SETTINGS                                                                           \
	SETTINGS ", pg_catalog.set_config('lock_timeout', '2s', true),"                                \
			 " pg_catalog.set_config('client_connection_check_interval', '250ms', true),"          \
			 " pg_catalog.set_config('DateStyle', 'ISO', true), driftguard.service_check_role()"

/* Leases rely on each statement seeing the latest rows, whatever the database's default. */
#define SERVICE_BEGIN "BEGIN ISOLATION LEVEL READ COMMITTED"

typedef struct Statement
{
	const char *sql;
	DgParameters parameters;
} Statement;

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
	PQclear(database->failure);
	database->failure = NULL;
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

void
dg_close_connection(DgDatabase *database)
{
	PQfinish(database->connection);
	database->connection = NULL;
	while (database->prepared_count > 0)
		free(database->prepared[--database->prepared_count]);
}

static char *
with_schema(const DgDatabase *database, const char *sql)
{
	return dg_replaced(sql, SCHEMA_MARK, database->schema != NULL ? database->schema : "");
}

/* Sets the name that the statement has, or else would get. */
static bool
is_prepared(const DgDatabase *database, const char *sql, char name[NAME_BYTES])
{
	int position = 0;

	while (position < database->prepared_count && strcmp(database->prepared[position], sql) != 0)
		position++;
	snprintf(name, NAME_BYTES, "driftguard_%d", position);
	return position < database->prepared_count;
}

/*
 * Planning its few statements anew would add half to the service's cost for a small file. They are
 * kept only in a session that is ours alone. One that fails here fails again when it is run.
 */
static void
prepare(DgDatabase *database, Statement statement)
{
	char name[NAME_BYTES];
	char *sql;
	PGresult *result;

	if (!database->is_service || database->is_pooled || statement.parameters.count == 0 ||
		database->prepared_count == DG_MOST_PREPARED || is_prepared(database, statement.sql, name))
		return;
	sql = with_schema(database, statement.sql);
	result = PQprepare(database->connection, name, sql, 0, NULL);
	if (PQresultStatus(result) == PGRES_COMMAND_OK)
		database->prepared[database->prepared_count++] = dg_sprintf("%s", statement.sql);
	PQclear(result);
	free(sql);
}

/* A failure to send shows in the results. */
static void
send_statement(DgDatabase *database, const char *sql, DgParameters parameters)
{
	char *statement = with_schema(database, sql);
	char name[NAME_BYTES];
	const char *values[parameters.count + 1];
	Oid types[parameters.count + 1];
	int lengths[parameters.count + 1];
	int formats[parameters.count + 1];

	for (int i = 0; i < parameters.count; i++)
	{
		values[i] = parameters.items[i].data;
		types[i] = parameters.items[i].is_binary ? BYTEA_OID : 0;
		lengths[i] = parameters.items[i].length;
		formats[i] = parameters.items[i].is_binary;
	}
	if (is_prepared(database, sql, name))
		PQsendQueryPrepared(database->connection, name, parameters.count, values, lengths, formats,
							0);
	else
		PQsendQueryParams(database->connection, statement, parameters.count, types, values, lengths,
						  formats, 0);
	free(statement);
}

static bool
has_succeeded(const PGresult *result)
{
	return PQresultStatus(result) == PGRES_TUPLES_OK || PQresultStatus(result) == PGRES_COMMAND_OK;
}

/*
 * Sends the statements in one round trip. Returns the result of the wanted one, or else the first
 * failure, which is NULL if the connection broke.
 */
static PGresult *
exchange(DgDatabase *database, const Statement *statements, int count, int wanted)
{
	PGconn *connection = database->connection;
	PGresult *kept = NULL;
	bool has_failed = false;

	PQenterPipelineMode(connection);
	for (int i = 0; i < count; i++)
		send_statement(database, statements[i].sql, statements[i].parameters);
	PQpipelineSync(connection);
	for (int i = 0; i < count; i++)
	{
		PGresult *result = PQgetResult(connection);

		if (!has_failed && (i == wanted || !has_succeeded(result)))
		{
			has_failed = !has_succeeded(result);
			PQclear(kept);
			kept = result;
		}
		else
			PQclear(result);

		/* A NULL ends each statement's results. */
		PQclear(PQgetResult(connection));
	}
	PQclear(PQgetResult(connection));
	PQexitPipelineMode(connection);
	return kept;
}

static PGresult *
run_in_transaction(DgDatabase *database, Statement statement)
{
	Statement begin = {.sql = database->is_service ? SERVICE_BEGIN : "BEGIN"};
	Statement settings = {
		database->is_service ? SERVICE_SETTINGS : SETTINGS,
		DG_PARAMETERS(DG_AS_TEXT(database->uses_own_search_path ? NULL : PINNED_PATH),
					  DG_AS_TEXT(dg_login.org)),
	};
	PGresult *result;

	if (database->in_transaction)
		return exchange(database, &statement, 1, 0);
	prepare(database, settings);
	prepare(database, statement);
	if (strncmp(statement.sql, "BEGIN", strlen("BEGIN")) == 0)
		result = exchange(database, (Statement[]){statement, settings}, 2, 0);
	else
		result =
			exchange(database, (Statement[]){begin, settings, statement, {.sql = "COMMIT"}}, 4, 2);
	if (PQtransactionStatus(database->connection) == PQTRANS_INERROR)
		PQclear(PQexec(database->connection, "ROLLBACK"));
	return result;
}

static PGresult *
run(DgDatabase *database, const char *sql, DgParameters parameters)
{
	DgWatch watch;
	DgWaitEnd end;
	PGresult *result;

	dg_watch_start(&watch, PQsocket(database->connection), database->limit);
	result = run_in_transaction(database, (Statement){sql, parameters});
	end = dg_watch_stop(&watch);
	if (PQstatus(database->connection) == CONNECTION_OK)
		database->in_transaction = PQtransactionStatus(database->connection) != PQTRANS_IDLE;
	if (has_succeeded(result))
		return result;

	if (end == DG_WAIT_TIMED_OUT)
		set_error(database, CONNECTION_FAILURE,
				  dg_sprintf("no answer within %.0f seconds", database->limit.seconds));
	else if (end == DG_WAIT_ABANDONED)
		set_error(database, DG_ABANDONED_SQLSTATE, dg_sprintf("the statement was given up"));
	else
		set_error_from(database, result);
	if (parameters.count > 0 && !parameters.items[0].is_binary)
		database->error_position = error_position_in(result, parameters.items[0].data);
	database->failure = result;
	return NULL;
}

static bool
find_extension(DgDatabase *database)
{
	bool used_own_search_path = database->uses_own_search_path;
	PGresult *result;

	database->uses_own_search_path = false;
	result = run(database,
				 "SELECT pg_backend_pid(), (SELECT extnamespace::regnamespace FROM pg_extension"
				 " WHERE extname = 'driftguard'), (" DG_IS_UPDATED_SQL ")",
				 DG_NO_PARAMETERS);
	database->uses_own_search_path = used_own_search_path;
	if (result == NULL)
		return false;

	/* A pooler makes up the process ID that it tells a new client. */
	database->is_pooled =
		strtol(PQgetvalue(result, 0, 0), NULL, 10) != PQbackendPID(database->connection);
	database->is_updated = strcmp(PQgetvalue(result, 0, 2), "t") == 0;
	free(database->schema);
	database->schema =
		PQgetisnull(result, 0, 1) ? NULL : dg_sprintf("%s", PQgetvalue(result, 0, 1));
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
	char timeout[16] = "";

	/* A connection string in dbname overrides what comes before it. An empty value is none. */
	const char *settings[][2] = {
		{"host", dg_login.host},
		{"port", dg_login.port},
		{"user", dg_login.user},
		{"password", database->password},
		{"connect_timeout", timeout},
		{"dbname", database->dbname},
		{"dbname", database->persons_database},
		{"user", database->person},
		{"password", database->person != NULL ? database->password : NULL},
		{"fallback_application_name", "driftguard"},
		{"client_encoding", "UTF8"},
		{NULL, NULL},
	};
	const size_t count = sizeof(settings) / sizeof(settings[0]);
	const char *keywords[count];
	const char *values[count];

	for (size_t i = 0; i < count; i++)
	{
		keywords[i] = settings[i][0];
		values[i] = settings[i][1];
	}
	if (database->limit.seconds > 0 && getenv("PGCONNECT_TIMEOUT") == NULL)
		snprintf(timeout, sizeof(timeout), "%.0f",
				 fmin(database->limit.seconds, LONGEST_CONNECT_SECONDS));
	dg_close_connection(database);
	database->is_pooled = true; /* until it is known not to be */
	database->connection = dg_allocated(PQconnectdbParams(keywords, values, true));
	if (PQstatus(database->connection) != CONNECTION_OK)
	{
		set_error_from(database, NULL);
		return false;
	}
	PQsetNoticeReceiver(database->connection, log_notice, database);
	if (!find_extension(database))
	{
		dg_close_connection(database);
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

static bool
is_misread_uri(const PQconninfoOption *options)
{
	bool is_misread = false;

	/* An "@" or a "/" in a password moves a part of it into the host or the port. */
	for (; options->keyword != NULL; options++)
		if (options->val != NULL && options->val[0] != '\0')
			is_misread |=
				(strcmp(options->keyword, "host") == 0 && strchr(options->val + 1, '@')) ||
				(strcmp(options->keyword, "port") == 0 &&
				 options->val[strspn(options->val, "0123456789,")] != '\0');
	return is_misread;
}

/* libpq's messages repeat what it cannot read, and that may be a part of a password. */
static void
require_readable(const char *dbname)
{
	bool is_uri = strstr(dbname, "://") != NULL;
	PQconninfoOption *options;

	if (is_uri ? strchr(dbname, '@') == NULL && strstr(dbname, "password") == NULL
			   : strcasestr(dbname, "password") == NULL || strchr(dbname, '=') == NULL)
		return;
	options = PQconninfoParse(dbname, NULL);
	if (options == NULL || (is_uri && is_misread_uri(options)))
		dg_fatal(
			"a connection string is malformed, and is not shown since it may hold a password; %s",
			is_uri ? "a URI starts with postgresql://, and percent-encodes special characters"
				   : "check its keywords, and put a value that has spaces in single quotes");
	PQconninfoFree(options);
}

DgDatabase *
dg_connect_to(const char *dbname, bool needs_extension)
{
	DgDatabase *database = dg_allocated(calloc(1, sizeof(*database)));

	if (dbname != NULL)
		require_readable(dbname);
	database->dbname = dbname;
	database->limit = dg_login.limit;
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
	copy->limit = database->limit;
	copy->needs_extension = database->needs_extension;
	if (database->password != NULL)
		copy->password = dg_sprintf("%s", database->password);
	return copy;
}

DgDatabase *
dg_database_of_person(const char *name, const char *role, const char *password)
{
	DgDatabase *database = dg_allocated(calloc(1, sizeof(*database)));

	database->dbname = dg_login.dbname;
	database->limit = dg_login.limit;
	database->persons_database = name;
	database->person = role;
	database->password = dg_sprintf("%s", password);
	return database;
}

void
dg_disconnect(DgDatabase *database)
{
	dg_close_connection(database);
	PQclear(database->failure);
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
	database->uses_own_search_path = true;
	if (database->in_transaction)
		dg_execute(database, "SET LOCAL search_path TO DEFAULT", DG_NO_PARAMETERS);
}

void
dg_pin_search_path(DgDatabase *database)
{
	database->uses_own_search_path = false;
	if (database->in_transaction)
		dg_execute(database, "SET LOCAL search_path = " PINNED_PATH, DG_NO_PARAMETERS);
}

const char *
dg_field(const PGresult *result, int row, const char *column)
{
	int number = PQfnumber(result, column);

	return PQgetisnull(result, row, number) ? NULL : PQgetvalue(result, row, number);
}
