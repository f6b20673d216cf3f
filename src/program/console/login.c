/*
 * Logins. The password is used for one connection, on which the role makes its own login. So the
 * server checks it by whatever method pg_hba.conf names, and the service role can make none.
 */
#include "program/console/login.h"

#include <netdb.h>
#include <stdlib.h>
#include <string.h>

#include "program/service/pool.h"
#include "program/service/settings.h"
#include "program/service/tokens.h"

static char *
cookie_of(const char *secret, long seconds)
{
	return dg_sprintf("%s=%s; Path=/; Max-Age=%ld; HttpOnly; SameSite=Strict%s", dg_cookie_name(),
					  secret, seconds, dg_console.is_secure ? "; Secure" : "");
}

static void
read_address(const DgRequest *request, char address[NI_MAXHOST])
{
	const struct sockaddr *client =
		MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
			->client_addr;

	address[0] = '\0';
	getnameinfo(client, sizeof(struct sockaddr_in6), address, NI_MAXHOST, NULL, 0, NI_NUMERICHOST);
}

/* A pooler can put every client in under one role, and a role can start with another set. */
static DgReply
make_login(DgDatabase *person, const char *role)
{
	char *period = dg_sprintf("%ld minutes", dg_console.login_minutes);
	PGresult *login = NULL;
	DgReply reply;

	if (dg_try_execute(person, "BEGIN READ WRITE", DG_NO_PARAMETERS) &&
		dg_try_execute(person, "SET LOCAL ROLE NONE", DG_NO_PARAMETERS))
		login = dg_try_query(person,
							 "SELECT driftguard.api_log_in($1) WHERE current_user::text = $2::text",
							 DG_PARAMETERS(DG_AS_TEXT(period), DG_AS_TEXT(role)));
	if (login == NULL || !dg_try_execute(person, "COMMIT", DG_NO_PARAMETERS))
	{
		dg_log_database_error(person);
		reply = dg_unavailable_reply("the database could not store the login");
	}
	else if (PQntuples(login) == 0)
		reply = dg_unauthorized_reply("the server connected this password to another role");
	else
		reply = (DgReply){
			.status = 200,
			.body = dg_sprintf("{\"success\": true}\n"),
			.cookie = cookie_of(PQgetvalue(login, 0, 0), dg_console.login_minutes * 60),
		};
	PQclear(login);
	free(period);
	return reply;
}

/* The server's reason could tell a stranger which roles exist, so it goes only to the log. */
static DgReply
try_password(const char *role, const char *password)
{
	DgDatabase *person = dg_database_of_person(dg_console.database_name, role, password);
	DgReply reply;

	if (!dg_ensure_connection(person))
	{
		dg_log("a login failed: %s", person->error);
		reply = dg_unauthorized_reply("the role or the password is wrong, or the role may not "
									  "connect to this database");
	}
	else if (!PQconnectionUsedPassword(person->connection))
		reply = dg_unauthorized_reply("the server let this role in without checking its password; "
									  "pg_hba.conf must ask the console's connections for one");
	else
		reply = make_login(person, role);
	dg_disconnect(person);
	return reply;
}

static DgReply
attempt(const DgRequest *request, const char *role, const char *password)
{
	DgTokenHash hash = dg_hash_token(role);
	char address[NI_MAXHOST];
	DgParameters attempter =
		DG_PARAMETERS(DG_AS_BYTEA(hash.bytes, sizeof(hash.bytes)), DG_AS_TEXT(address));
	PGresult *admission;
	int wait_seconds;
	DgReply reply;

	read_address(request, address);
	admission = dg_pool_query("SELECT driftguard.service_admit_login($1, $2)", attempter);
	if (admission == NULL)
		return dg_database_away_reply();
	wait_seconds = (int) strtol(PQgetvalue(admission, 0, 0), NULL, 10);
	PQclear(admission);
	if (wait_seconds > 0)
		return dg_failure_reply(429, "rate_limited",
								"too many logins have failed; try again in a few minutes",
								wait_seconds);

	reply = try_password(role, password);
	if (reply.status == 200)
		dg_pool_execute("SELECT driftguard.service_clear_attempts($1, $2)", attempter);
	return reply;
}

/* Given an empty role or password, libpq would use the service's own. */
DgReply
dg_log_in(const DgCall *call)
{
	json_object *body = dg_body_object(call);
	const char *role = dg_json_text(body, "role");
	const char *password = dg_json_text(body, "password");
	DgReply reply;

	if (role == NULL || role[0] == '\0' || password == NULL || password[0] == '\0')
		reply = dg_unauthorized_reply("a login takes a role and its password");
	else
		reply = attempt(call->request, role, password);
	json_object_put(body);
	return reply;
}

DgReply
dg_log_out(const DgCall *call)
{
	DgTokenHash hash = dg_hash_token(call->secret);
	DgReply reply = dg_ask_database(call);

	if (reply.status != 200)
		return reply;
	if (!dg_pool_execute("SELECT driftguard.service_log_out($1)",
						 DG_PARAMETERS(DG_AS_BYTEA(hash.bytes, sizeof(hash.bytes)))))
	{
		free(reply.body);
		return dg_database_away_reply();
	}
	reply.cookie = cookie_of("", 0);
	return reply;
}
