/*
 * HTTP requests. A path holds a token, so none is ever logged.
 *
 * libmicrohttpd calls once with the headers, then with each piece of the body, then once more. It
 * takes a reply only in the first and the last call.
 */
#include "program/service/requests.h"

#include <stdlib.h>
#include <string.h>

#include "program/service/clients.h"
#include "program/service/pool.h"
#include "program/service/settings.h"
#include "program/service/uploads.h"

#define WEBHOOK_PATH "/api/webhook/"
#define SLOWEST_BYTES_PER_SECOND 4096

typedef struct Request
{
	const DgWebhookSettings *settings;
	struct MHD_Connection *connection;
	DgUpload upload;
	DgSpool body;
	size_t received;
	double started_at;
	DgReply reply;
	bool is_admitted;
	bool is_answered;
	bool is_read; /* to the end of its body */
} Request;

static DgReply
too_slow(void)
{
	return dg_failure_reply(408, "too_slow", "the request's body came too slowly", 0);
}

static DgReply
wrong_method(const char *allowed)
{
	DgReply reply = dg_failure_reply(405, "wrong_method", "this path does not take that method", 0);

	reply.allow = allowed;
	return reply;
}

static enum MHD_Result
answer(Request *request)
{
	DgReply reply = request->reply;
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
	DgReply reply = request->reply;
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

static DgReply
check_health(const char *method)
{
	if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
		return wrong_method("GET, HEAD");
	if (!dg_pool_is_reachable())
		return dg_database_away_reply();
	return (DgReply){.status = 200, .body = dg_sprintf("{\"success\": true}\n")};
}

/* What can be said from the headers. No reply means that the body is wanted. */
static DgReply
screen(Request *request, const char *path, const char *method)
{
	int wait_seconds = 0;

	if (dg_stopping)
		return dg_unavailable_reply("the service is stopping");
	if (strcmp(path, "/healthz") == 0)
		return check_health(method);
	if (strncmp(path, WEBHOOK_PATH, strlen(WEBHOOK_PATH)) != 0)
		return dg_failure_reply(404, "unknown_path", "files are posted to " WEBHOOK_PATH "{token}",
								0);
	if (strcmp(method, "POST") != 0)
		return wrong_method("POST");

	request->upload.token = dg_hash_token(path + strlen(WEBHOOK_PATH));
	switch (dg_admit(&request->upload.token, request->settings->per_minute, &wait_seconds))
	{
		case DG_TOKEN_UNKNOWN:
			return dg_unknown_token_reply();
		case DG_TOKEN_UNCHECKED:
			return dg_database_away_reply();
		case DG_TOKEN_TOO_BUSY:
			return dg_failure_reply(429, "rate_limited",
									"this token has made too many requests this minute",
									wait_seconds);
		case DG_TOKEN_TOO_MANY_AT_ONCE:
			return dg_failure_reply(429, "rate_limited",
									"this token has too many requests under way",
									DG_SHORT_WAIT_SECONDS);
		case DG_ADMITTED:
			request->is_admitted = true;
			break;
	}
	if (strtoull(header(request, "Content-Length"), NULL, 10) > dg_body_limit(&request->upload))
		return dg_refuse_large_upload(&request->upload);
	return (DgReply){0};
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
		if (request->received > dg_body_limit(&request->upload))
			request->reply = dg_refuse_large_upload(&request->upload);
		else if (is_late)
			request->reply = too_slow();
		else if (!dg_spool_append(&request->body, bytes, length))
			request->reply = dg_no_room_reply(NULL);
	}
	if (request->reply.status != 0)
		dg_spool_free(&request->body);
	return is_late || request->received > 2 * dg_body_limit(&request->upload) ? MHD_NO : MHD_YES;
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
		request->upload = (DgUpload){
			.socket = dg_client_socket(connection),
			.filename = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "filename"),
			.content_type = header(request, "Content-Type"),
			.content_encoding = header(request, "Content-Encoding"),
			.max_size = request->settings->max_size,
		};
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
		request->reply = dg_take_upload(&request->upload, &request->body);
	dg_spool_free(&request->body);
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
	dg_spool_free(&request->body);
	if (request->is_admitted)
		dg_release_token(&request->upload.token);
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
