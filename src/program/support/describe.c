/* Runs queries/describe.sql on another database, within limits of time and size. */
#include "program/support/describe.h"

#include <json.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "program/support/bytes.h"

#define OLDEST_VERSION 13
#define NEWEST_VERSION 18
#define LAST_LINE "\n(end)\n"
#define TORN_LAST_LINE "\n(torn)\n"
#define LOCK_NOT_AVAILABLE "55P03"
#define MAX_MESSAGE 1000

/* The pauses double, and come to about three seconds. */
#define TRIES 8
#define FIRST_PAUSE_MICROSECONDS 25000

/* What DDL that runs meanwhile can cause. An object that is gone can give an internal error. */
static const char *const passing_failures[] = {
	LOCK_NOT_AVAILABLE, "40001", "40P01", "42P01", "42703", "42704", "XX000"};

typedef struct Answer
{
	DgBytes lines;
	char *error;
	bool may_pass;
} Answer;

static void
add_list(json_object *object, const char *key, DgArguments list)
{
	json_object *array = dg_allocated(json_object_new_array());

	for (int i = 0; i < list.count; i++)
		json_object_array_add(array, json_object_new_string(list.items[i]));
	json_object_object_add(object, key, array);
}

/* For PQfreemem. NULL if it is not valid UTF-8. */
static char *
selection_literal(PGconn *connection, DgSelection selection)
{
	json_object *object = dg_allocated(json_object_new_object());
	const char *json;
	char *literal;

	add_list(object, "schemas", selection.schemas);
	add_list(object, "exclude", selection.exclude);
	add_list(object, "include", selection.include);
	add_list(object, "names", selection.names);
	json = json_object_to_json_string(object);
	literal = PQescapeLiteral(connection, json, strlen(json));
	json_object_put(object);
	return literal;
}

/* The number that follows the mark in the line, or 0. */
static long
version_after(const char *mark, const char *line, size_t length)
{
	const char *found = memmem(line, length, mark, strlen(mark));

	return found != NULL ? strtol(found + strlen(mark), NULL, 10) : 0;
}

static char *
statements_for(int version, const char *selection)
{
	DgBytes kept = {0};
	char *statements;

	for (const char *line = dg_describe_sql; *line != '\0';)
	{
		size_t length = strcspn(line, "\n") + 1;
		long before = version_after("-- before ", line, length);

		if (version >= version_after("-- since ", line, length) &&
			(before == 0 || version < before))
			dg_bytes_append(&kept, line, length);
		line += length;
	}
	statements = dg_replaced(kept.data, "$1", selection);
	dg_bytes_free(&kept);
	return statements;
}

static char *
first_line(const char *text)
{
	size_t length = strcspn(text, "\n");

	/* Not in the middle of a character. */
	if (length > MAX_MESSAGE)
		for (length = MAX_MESSAGE; length > 0 && (text[length] & 0xC0) == 0x80;)
			length--;
	return dg_sprintf("%.*s", (int) length, text);
}

static void
note_failure(Answer *answer, PGconn *connection, const PGresult *result)
{
	const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
	const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);

	for (int i = 0; sqlstate != NULL && i < DG_LENGTH_OF(passing_failures); i++)
		answer->may_pass |= strcmp(sqlstate, passing_failures[i]) == 0;
	if (sqlstate != NULL && strcmp(sqlstate, LOCK_NOT_AVAILABLE) == 0)
		answer->error = dg_sprintf("another transaction keeps a relation locked, so its definition "
								   "cannot be read; try again when that has ended");
	else
		answer->error = first_line(message != NULL ? message : PQerrorMessage(connection));
}

/* False if the rest of the answer is not to be waited for. */
static bool
take_result(Answer *answer, PGconn *connection, const PGresult *result)
{
	ExecStatusType status = PQresultStatus(result);

	if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK)
		return true;
	if (answer->error != NULL)
		return false;
	if (status == PGRES_FATAL_ERROR)
		note_failure(answer, connection, result);
	else if (status != PGRES_SINGLE_TUPLE || PQnfields(result) != 1)
		answer->error = dg_sprintf("the server's answer is not a description");
	else if (answer->lines.length + PQgetlength(result, 0, 0) >= DG_MAX_DESCRIPTION)
		answer->error = dg_sprintf("the catalogs come to more than %ld MB; choose fewer schemas",
								   DG_MAX_DESCRIPTION >> 20);
	else
	{
		dg_bytes_puts(&answer->lines, PQgetvalue(result, 0, 0));
		dg_bytes_puts(&answer->lines, "\n");
	}
	return answer->error == NULL || status == PGRES_FATAL_ERROR;
}

static bool
ends_with(const DgBytes *text, const char *end)
{
	return text->length >= strlen(end) && strcmp(text->data + text->length - strlen(end), end) == 0;
}

static Answer
ask(PGconn *connection, const char *statements)
{
	Answer answer = {0};
	PGresult *result;
	bool goes_on = true;

	if (!PQsendQuery(connection, statements) || !PQsetSingleRowMode(connection))
		return (Answer){.error = first_line(PQerrorMessage(connection))};
	while (goes_on && (result = PQgetResult(connection)) != NULL)
	{
		goes_on = take_result(&answer, connection, result);
		PQclear(result);
	}
	if (!goes_on)
		shutdown(PQsocket(connection), SHUT_RDWR);
	if (answer.error != NULL || ends_with(&answer.lines, LAST_LINE))
		return answer;
	answer.may_pass = ends_with(&answer.lines, TORN_LAST_LINE);
	answer.error = answer.may_pass
					   ? dg_sprintf("its definitions kept changing while they were read; try again")
					   : dg_sprintf("the server's answer is not a description");
	return answer;
}

static Answer
ask_patiently(PGconn *connection, const char *statements)
{
	Answer answer = ask(connection, statements);

	for (int i = 0; i < TRIES - 1 && answer.may_pass && PQstatus(connection) == CONNECTION_OK; i++)
	{
		dg_bytes_free(&answer.lines);
		free(answer.error);
		usleep(FIRST_PAUSE_MICROSECONDS << i);
		answer = ask(connection, statements);
	}
	return answer;
}

static Answer
ask_within(PGconn *connection, const char *statements, DgWaitLimit limit)
{
	DgWatch watch;
	DgWaitEnd end;
	Answer answer;

	dg_watch_start(&watch, PQsocket(connection), limit);
	answer = ask_patiently(connection, statements);
	end = dg_watch_stop(&watch);
	if (answer.error == NULL || end == DG_WAIT_FINISHED)
		return answer;
	free(answer.error);
	answer.error = end == DG_WAIT_TIMED_OUT
					   ? dg_sprintf("no answer within %.0f seconds", limit.seconds)
					   : dg_sprintf("the reading was given up");
	return answer;
}

char *
dg_describe(PGconn *connection, DgSelection selection, DgWaitLimit limit, char **error)
{
	int version = PQserverVersion(connection) / 10000;
	char *literal;
	char *statements;
	Answer answer;

	if (version < OLDEST_VERSION || version > NEWEST_VERSION)
	{
		*error = dg_sprintf("it runs PostgreSQL %d, and only %d to %d can be read", version,
							OLDEST_VERSION, NEWEST_VERSION);
		return NULL;
	}
	if ((literal = selection_literal(connection, selection)) == NULL)
	{
		*error = first_line(PQerrorMessage(connection));
		return NULL;
	}
	statements = statements_for(version, literal);
	answer = ask_within(connection, statements, limit);
	PQfreemem(literal);
	free(statements);
	if ((*error = answer.error) != NULL)
		dg_bytes_free(&answer.lines);
	return answer.lines.data;
}
