/* Calls of the API. */
#include "program/console/call.h"

#include <stdlib.h>
#include <string.h>

#include "program/service/clients.h"
#include "program/service/pool.h"
#include "program/service/tokens.h"

#define BEARER "Bearer "

DgConsoleSettings dg_console;

/* With that prefix, a browser takes the cookie only from this very host, over HTTPS. */
const char *
dg_cookie_name(void)
{
	return dg_console.is_secure ? "__Host-driftguard_login" : "driftguard_login";
}

const char *
dg_secret_of(const DgRequest *request)
{
	const char *authorization = dg_header(request, "Authorization");
	const char *cookie =
		MHD_lookup_connection_value(request->connection, MHD_COOKIE_KIND, dg_cookie_name());

	if (strncasecmp(authorization, BEARER, strlen(BEARER)) == 0)
		return authorization + strlen(BEARER);
	return cookie != NULL ? cookie : "";
}

/* A zero byte stays in the string, and the database refuses it. */
static json_object *
unescaped(const char *text, size_t length)
{
	char *copy = dg_allocated(strndup(text, length));
	json_object *string = json_object_new_string_len(copy, (int) MHD_http_unescape(copy));

	free(copy);
	return dg_allocated(string);
}

static enum MHD_Result
add_to_query(void *query, enum MHD_ValueKind kind, const char *key, const char *value)
{
	if (value != NULL)
		json_object_object_add(query, key, unescaped(value, strlen(value)));
	return MHD_YES;
}

DgCall
dg_read_call(const DgRequest *request, const char *method, const char *path)
{
	DgCall call = {
		.request = request,
		.method = strcmp(method, "HEAD") == 0 ? "GET" : method,
		.secret = dg_secret_of(request),
		.segments = dg_allocated(json_object_new_array()),
		.query = dg_allocated(json_object_new_object()),
		.body = "",
	};
	const char *org;

	do
	{
		size_t length = strcspn(path, "/");

		json_object_array_add(call.segments, unescaped(path, length));
		path += length;
	} while (*path++ == '/');

	MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, add_to_query, call.query);
	if ((org = dg_json_text(call.query, "org")) == NULL || org[0] == '\0')
		org = dg_login.org != NULL ? dg_login.org : "default";
	call.org = dg_sprintf("%s", org);
	json_object_object_del(call.query, "org");
	return call;
}

void
dg_free_call(DgCall *call)
{
	json_object_put(call->segments);
	json_object_put(call->query);
	free(call->org);
}

const char *
dg_segment(const DgCall *call, int position)
{
	return json_object_get_string(json_object_array_get_idx(call->segments, position));
}

json_object *
dg_body_object(const DgCall *call)
{
	json_tokener *parser = dg_allocated(json_tokener_new());
	json_object *body = json_tokener_parse_ex(parser, call->body, (int) call->length);

	json_tokener_free(parser);
	if (json_object_is_type(body, json_type_object))
		return body;
	json_object_put(body);
	return NULL;
}

DgReply
dg_unauthorized_reply(const char *cause)
{
	return dg_failure_reply(401, "unauthorized", cause, 0);
}

/* The database gives the status, a space and the body; or nothing if the secret is not valid. */
static DgReply
reply_to(DgReceipt receipt)
{
	char *body;
	unsigned int status;

	switch (receipt.outcome)
	{
		case DG_TAKEN:
			if ((status = strtoul(receipt.text, &body, 10)) == 0)
				return dg_unauthorized_reply("the token or login is unknown, or has ended");
			return (DgReply){.status = status, .body = dg_sprintf("%s\n", body + 1)};
		case DG_UNKNOWN_FORMAT:
		case DG_MALFORMED_FILE:
			return dg_failure_reply(422, "malformed", receipt.text, 0);
		case DG_ALL_BUSY:
			return dg_unavailable_reply(receipt.text);
		case DG_DATABASE_AWAY:
			return dg_database_away_reply();
		default:
			return dg_failure_reply(500, "internal", "the database could not answer", 0);
	}
}

/* As a sender, one caller cannot take all of the pool. */
DgReply
dg_ask_database(const DgCall *call)
{
	int socket = dg_client_socket(call->request->connection);
	DgSender sender = {.is_gone = dg_client_is_gone, .argument = &socket};
	DgTokenHash hash = dg_hash_token(call->secret);
	DgReceipt receipt;
	DgReply reply;

	if (call->secret[0] == '\0')
		return dg_unauthorized_reply("log in, or send \"Authorization: Bearer TOKEN\"");
	memcpy(sender.id, hash.bytes, sizeof(sender.id));
	receipt = dg_pool_take(&sender, "SELECT driftguard.service_request($1, $2, $3, $4, $5, $6)",
						   DG_PARAMETERS(DG_AS_TEXT(call->secret), DG_AS_TEXT(call->org),
										 DG_AS_TEXT(call->method),
										 DG_AS_TEXT(json_object_to_json_string(call->segments)),
										 DG_AS_TEXT(json_object_to_json_string(call->query)),
										 DG_AS_BYTEA(call->body, call->length)));
	reply = reply_to(receipt);
	free(receipt.text);
	return reply;
}

DgReply
dg_reply_with(DgReply reply, const char *key, json_object *value)
{
	json_object *body = dg_allocated(json_tokener_parse(reply.body));

	json_object_object_add(body, key, value);
	free(reply.body);
	reply.body =
		dg_sprintf("%s\n", json_object_to_json_string_ext(body, JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(body);
	return reply;
}
