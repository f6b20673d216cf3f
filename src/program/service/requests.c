/*
 * HTTP requests. A path holds a token, so none is ever logged.
 *
 * libmicrohttpd calls once with the headers, then with each piece of the body, then once more. It
 * takes a reply only in the first and the last call.
 */
#include "program/service/requests.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "program/service/body.h"
#include "program/service/clients.h"
#include "program/service/pool.h"
#include "program/service/settings.h"
#include "program/service/tokens.h"
#include "program/support/json.h"
#include "program/support/terminal.h"

#define WEBHOOK_PATH "/api/webhook/"
#define MULTIPART "multipart/form-data"
#define MULTIPART_ALLOWANCE 65536
#define SLOWEST_BYTES_PER_SECOND 4096
#define QUOTA_WAIT_SECONDS 3600
#define AWAY_WAIT_SECONDS 5

typedef struct Reply
{
	unsigned int status; /* 0 while there is none */
	char *body;
	int retry_after;
	const char *allow;
} Reply;

typedef struct Request
{
	const DgWebhookSettings *settings;
	struct MHD_Connection *connection;
	const char *content_type;
	DgTokenHash token;
	DgBody body;
	size_t received;
	double started_at;
	Reply reply;
	bool is_admitted;
	bool is_answered;
	bool is_read; /* to the end of its body */
} Request;

/* A body that has no name gets one from its type, since the extension tells the format. */
static const struct
{
	const char *type_ending;
	const char *name;
} default_names[] = {
	{"json", "webhook.json"},	{"xml", "webhook.xml"},
	{"csv", "webhook.csv"},		{"tab-separated-values", "webhook.tsv"},
	{"edi-x12", "webhook.x12"},
};

static Reply
failure(unsigned int status, const char *code, const char *cause, int retry_after)
{
	json_object *text = dg_allocated(json_object_new_string(cause));
	char *body = dg_sprintf("{\"success\": false, \"code\": \"%s\", \"error\": %s}\n", code,
							json_object_to_json_string_ext(text, JSON_C_TO_STRING_NOSLASHESCAPE));

	json_object_put(text);
	return (Reply){status, body, retry_after, NULL};
}

static Reply
unknown_token(void)
{
	return failure(404, "unknown_token", "no monitor has this token, or its monitor is paused", 0);
}

static Reply
unavailable(const char *cause)
{
	return failure(503, "unavailable", cause, AWAY_WAIT_SECONDS);
}

static Reply
database_away(void)
{
	return unavailable("the database is not available");
}

static Reply
no_room(void)
{
	dg_log("cannot keep a request's body in %s: %s", dg_settings.temporary_folder, strerror(errno));
	return unavailable("there is no room for the file");
}

static Reply
too_slow(void)
{
	return failure(408, "too_slow", "the request's body came too slowly", 0);
}

static Reply
too_large(const Request *request)
{
	char cause[64];

	snprintf(cause, sizeof(cause), "the file is larger than %zu MB",
			 request->settings->max_size / DG_MEGABYTE);
	return failure(413, "too_large", cause, 0);
}

static Reply
wrong_method(const char *allowed)
{
	Reply reply = failure(405, "wrong_method", "this path does not take that method", 0);

	reply.allow = allowed;
	return reply;
}

static enum MHD_Result
answer(Request *request)
{
	Reply reply = request->reply;
	struct MHD_Response *response = dg_allocated(
		MHD_create_response_from_buffer(strlen(reply.body), reply.body, MHD_RESPMEM_MUST_COPY));
	char seconds[16];
	enum MHD_Result result;

	MHD_add_response_header(response, "Content-Type", "application/json");
	snprintf(seconds, sizeof(seconds), "%d", reply.retry_after);
	if (reply.retry_after > 0)
		MHD_add_response_header(response, "Retry-After", seconds);
	if (reply.allow != NULL)
		MHD_add_response_header(response, "Allow", reply.allow);
	result = MHD_queue_response(request->connection, reply.status, response);
	MHD_destroy_response(response);
	request->is_answered = true;
	return result;
}

/* For a body that may never end. Under TLS the connection can only be closed. */
static void
answer_out_of_turn(const Request *request)
{
	Reply reply = request->reply;
	char *text = dg_sprintf("HTTP/1.1 %u %s\r\nConnection: close\r\n"
							"Content-Type: application/json\r\nContent-Length: %zu\r\n\r\n%s",
							reply.status, MHD_get_reason_phrase_for(reply.status),
							strlen(reply.body), reply.body);

	if (!request->settings->uses_tls)
		send(dg_client_socket(request->connection), text, strlen(text), MSG_NOSIGNAL);
	free(text);
}

static const char *
header(const Request *request, const char *name)
{
	const char *value = MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);

	return value != NULL ? value : "";
}

static bool
is_multipart(const Request *request)
{
	return strncasecmp(request->content_type, MULTIPART, strlen(MULTIPART)) == 0;
}

static size_t
body_limit(const Request *request)
{
	return request->settings->max_size + (is_multipart(request) ? MULTIPART_ALLOWANCE : 0);
}

static Reply
check_health(const char *method)
{
	if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
		return wrong_method("GET, HEAD");
	if (!dg_pool_is_reachable())
		return database_away();
	return (Reply){.status = 200, .body = dg_sprintf("{\"success\": true}\n")};
}

/* What can be said from the headers. No reply means that the body is wanted. */
static Reply
screen(Request *request, const char *path, const char *method)
{
	const char *encoding = header(request, "Content-Encoding");
	int wait_seconds = 0;

	if (dg_stopping)
		return unavailable("the service is stopping");
	if (strcmp(path, "/healthz") == 0)
		return check_health(method);
	if (strncmp(path, WEBHOOK_PATH, strlen(WEBHOOK_PATH)) != 0)
		return failure(404, "unknown_path", "files are posted to " WEBHOOK_PATH "{token}", 0);
	if (strcmp(method, "POST") != 0)
		return wrong_method("POST");

	request->token = dg_hash_token(path + strlen(WEBHOOK_PATH));
	switch (dg_admit(&request->token, request->settings->per_minute, &wait_seconds))
	{
		case DG_TOKEN_UNKNOWN:
			return unknown_token();
		case DG_TOKEN_UNCHECKED:
			return database_away();
		case DG_TOKEN_TOO_BUSY:
			return failure(429, "rate_limited", "this token has made too many requests this minute",
						   wait_seconds);
		case DG_TOKEN_TOO_MANY_AT_ONCE:
			return failure(429, "rate_limited", "this token has too many requests under way",
						   AWAY_WAIT_SECONDS);
		case DG_ADMITTED:
			request->is_admitted = true;
			break;
	}
	if (strtoull(header(request, "Content-Length"), NULL, 10) > body_limit(request))
		return too_large(request);
	if (encoding[0] != '\0' && strcasecmp(encoding, "identity") != 0)
		return failure(415, "unknown_format", "the body must not be compressed", 0);
	return (Reply){0};
}

/* A refused body is read on for a while, so that its end can be answered in turn. */
static enum MHD_Result
receive(Request *request, const char *bytes, size_t length)
{
	double allowed_seconds;
	bool is_late;

	request->received += length;
	allowed_seconds = dg_settings.timeout + (double) request->received / SLOWEST_BYTES_PER_SECOND;
	is_late = dg_now() > request->started_at + allowed_seconds;
	if (request->reply.status == 0)
	{
		if (request->received > body_limit(request))
			request->reply = too_large(request);
		else if (is_late)
			request->reply = too_slow();
		else if (!dg_body_append(&request->body, bytes, length))
			request->reply = no_room();
	}
	if (request->reply.status != 0)
		dg_body_free(&request->body);
	return is_late || request->received > 2 * body_limit(request) ? MHD_NO : MHD_YES;
}

static const char *
name_of(const Request *request, const DgUpload *upload)
{
	const char *given =
		MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, "filename");
	size_t type_length = strcspn(request->content_type, "; ");

	if (given != NULL && given[0] != '\0')
		return given;
	if (upload->name != NULL && upload->name[0] != '\0')
		return upload->name;
	for (int i = 0; i < DG_LENGTH_OF(default_names); i++)
	{
		size_t length = strlen(default_names[i].type_ending);

		if (length < type_length && strncasecmp(request->content_type + type_length - length,
												default_names[i].type_ending, length) == 0)
			return default_names[i].name;
	}
	return NULL;
}

static Reply
reply_to(const Request *request, DgReceipt receipt)
{
	switch (receipt.outcome)
	{
		case DG_TAKEN:
			return (Reply){.status = 200, .body = dg_sprintf("%s\n", receipt.text)};
		case DG_NO_MONITOR:
			dg_forget_token(&request->token);
			return unknown_token();
		case DG_UNKNOWN_FORMAT:
			return failure(415, "unknown_format", receipt.text, 0);
		case DG_MALFORMED_FILE:
			return failure(422, "malformed", receipt.text, 0);
		case DG_OVER_QUOTA:
			return failure(429, "over_quota", receipt.text, QUOTA_WAIT_SECONDS);
		case DG_ALL_BUSY:
			return unavailable(receipt.text);
		case DG_DATABASE_AWAY:
			return database_away();
		case DG_FAILED:
			break;
	}
	return failure(500, "internal", "the database could not check the file", 0);
}

static Reply
ingest(const Request *request, const DgUpload *upload)
{
	const char *given = name_of(request, upload);
	char *name = given != NULL ? dg_escaped(given) : NULL;
	int socket = dg_client_socket(request->connection);
	DgSender sender = {.is_gone = dg_client_is_gone, .argument = &socket};
	DgReceipt receipt;
	Reply reply;

	memcpy(sender.id, request->token.bytes, sizeof(sender.id));
	receipt =
		dg_pool_take(&sender, "SELECT @extschema@.drift_ingest($1, $2, $3)",
					 DG_PARAMETERS(DG_AS_BYTEA(request->token.bytes, sizeof(request->token.bytes)),
								   DG_AS_BYTEA(upload->bytes, upload->length), DG_AS_TEXT(name)));
	reply = reply_to(request, receipt);
	free(receipt.text);
	free(name);
	return reply;
}

static Reply
take_body(Request *request)
{
	DgUpload upload;
	const char *flaw;
	Reply reply;

	if (!dg_body_contents(&request->body, &upload))
		reply = no_room();
	else if (is_multipart(request) &&
			 (flaw = dg_find_file_field(request->content_type, &upload)) != NULL)
		reply = failure(422, "malformed", flaw, 0);
	else if (upload.length > request->settings->max_size)
		reply = too_large(request);
	else
		reply = ingest(request, &upload);
	free(upload.name);
	dg_body_free(&request->body);
	return reply;
}

enum MHD_Result
dg_handle_request(void *settings, struct MHD_Connection *connection, const char *path,
				  const char *method, const char *version, const char *bytes, size_t *length,
				  void **state)
{
	Request *request = *state;
	size_t arrived = *length;

	if (request == NULL)
	{
		*state = request = dg_allocated(malloc(sizeof(*request)));
		*request = (Request){.settings = settings, .connection = connection};
		dg_set_client_busy(connection, true);
		request->content_type = header(request, "Content-Type");
		request->reply = screen(request, path, method);
		request->started_at = dg_now();
		return request->reply.status != 0 ? answer(request) : MHD_YES;
	}
	*length = 0;
	if (arrived > 0)
		return receive(request, bytes, arrived);

	/* The time spent in the database must not count as the client's silence. */
	request->is_read = true;
	MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, 0U);
	if (request->reply.status == 0)
		request->reply = take_body(request);
	MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT,
							  (unsigned int) dg_settings.timeout);
	return answer(request);
}

void
dg_end_request(void *settings, struct MHD_Connection *connection, void **state,
			   enum MHD_RequestTerminationCode code)
{
	Request *request = *state;

	if (request == NULL)
		return;
	dg_body_free(&request->body);
	if (request->is_admitted)
		dg_release_token(&request->token);
	if (request->reply.status == 0 && code == MHD_REQUEST_TERMINATED_TIMEOUT_REACHED)
		request->reply = too_slow();
	if (request->reply.status != 0 && !request->is_answered)
		answer_out_of_turn(request);
	dg_set_client_busy(connection, false);
	if (request->reply.status != 0 && !request->is_read)
		dg_linger(connection);
	free(request->reply.body);
	free(request);
	*state = NULL;
}
