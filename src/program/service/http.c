/*
 * HTTP requests. A path can hold a token, so none is ever logged.
 *
 * libmicrohttpd calls once with the headers, then with each piece of the body, then once more. It
 * takes a reply only in the first and the last call.
 */
#include "program/service/http.h"

#include <stdlib.h>
#include <string.h>

#include "program/service/clients.h"
#include "program/service/settings.h"

#define SLOWEST_BYTES_PER_SECOND 4096

typedef struct Exchange
{
	const DgSite *site;
	DgRequest request;
	size_t received;
	double started_at;
	DgReply reply;
	bool is_answered;
	bool is_read; /* to the end of its body */
} Exchange;

const char *
dg_header(const DgRequest *request, const char *name)
{
	const char *value = MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);

	return value != NULL ? value : "";
}

static DgReply
too_slow(void)
{
	return dg_failure_reply(408, "too_slow", "the request's body came too slowly", 0);
}

static enum MHD_Result
answer(Exchange *exchange)
{
	DgReply reply = exchange->reply;
	struct MHD_Response *response = dg_allocated(
		MHD_create_response_from_buffer(strlen(reply.body), reply.body, MHD_RESPMEM_MUST_COPY));
	char seconds[16];
	const DgHeader headers[] = {
		{"Content-Type", reply.content_type != NULL ? reply.content_type : "application/json"},
		{"Retry-After", reply.retry_after > 0 ? seconds : NULL},
		{"Allow", reply.allow},
		{"Set-Cookie", reply.cookie},
		{"WWW-Authenticate", reply.status == MHD_HTTP_UNAUTHORIZED ? "Bearer" : NULL},
	};
	enum MHD_Result result;

	snprintf(seconds, sizeof(seconds), "%d", reply.retry_after);
	for (int i = 0; i < DG_LENGTH_OF(headers); i++)
		if (headers[i].value != NULL)
			MHD_add_response_header(response, headers[i].name, headers[i].value);
	for (const DgHeader *header = exchange->site->headers; header && header->name; header++)
		MHD_add_response_header(response, header->name, header->value);
	result = MHD_queue_response(exchange->request.connection, reply.status, response);
	MHD_destroy_response(response);
	exchange->is_answered = true;
	return result;
}

/* For a body that may never end. Under TLS the connection can only be closed. */
static void
answer_out_of_turn(struct MHD_Connection *connection, DgReply reply)
{
	char *text = dg_sprintf("HTTP/1.1 %u %s\r\nConnection: close\r\n"
							"Content-Type: application/json\r\nContent-Length: %zu\r\n\r\n%s",
							reply.status, MHD_get_reason_phrase_for(reply.status),
							strlen(reply.body), reply.body);

	if (MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION) == NULL)
		send(dg_client_socket(connection), text, strlen(text), MSG_NOSIGNAL);
	free(text);
}

static DgReply
screen(const DgSite *site, DgRequest *request)
{
	DgReply reply;

	if (dg_stopping)
		return dg_unavailable_reply("the service is stopping");
	reply = site->screen(request);
	if (reply.status == 0 &&
		strtoull(dg_header(request, "Content-Length"), NULL, 10) > request->body_limit)
		return site->refuse_large_body(request);
	return reply;
}

/* A refused body is read on for a while, so that its end can be answered in turn. */
static enum MHD_Result
receive(Exchange *exchange, const char *bytes, size_t length)
{
	DgRequest *request = &exchange->request;
	double allowed_seconds;
	bool is_late;

	exchange->received += length;
	allowed_seconds = dg_settings.timeout + (double) exchange->received / SLOWEST_BYTES_PER_SECOND;
	is_late = dg_now() > exchange->started_at + allowed_seconds;
	if (exchange->reply.status == 0)
	{
		if (exchange->received > request->body_limit)
			exchange->reply = exchange->site->refuse_large_body(request);
		else if (is_late)
			exchange->reply = too_slow();
		else if (!dg_spool_append(&request->body, bytes, length))
			exchange->reply = dg_no_room_reply(NULL);
	}
	if (exchange->reply.status != 0)
		dg_spool_free(&request->body);
	return is_late || exchange->received > 2 * request->body_limit ? MHD_NO : MHD_YES;
}

enum MHD_Result
dg_handle_request(void *site, struct MHD_Connection *connection, const char *path,
				  const char *method, const char *version, const char *bytes, size_t *length,
				  void **state)
{
	Exchange *exchange = *state;
	size_t arrived = *length;

	if (exchange == NULL)
	{
		*state = exchange = dg_allocated(malloc(sizeof(*exchange)));
		*exchange = (Exchange){
			.site = site,
			.request = {.connection = connection, .method = method, .path = path},
		};
		dg_set_client_busy(connection, true);
		exchange->reply = screen(site, &exchange->request);
		exchange->started_at = dg_now();
		return exchange->reply.status != 0 ? answer(exchange) : MHD_YES;
	}
	*length = 0;
	if (arrived > 0)
		return receive(exchange, bytes, arrived);

	/* The time spent in the database must not count as the client's silence. */
	exchange->is_read = true;
	MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, 0U);
	if (exchange->reply.status == 0)
		exchange->reply = exchange->site->respond(&exchange->request);
	dg_spool_free(&exchange->request.body);
	MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT,
							  (unsigned int) dg_settings.timeout);
	return answer(exchange);
}

void
dg_end_request(void *site, struct MHD_Connection *connection, void **state,
			   enum MHD_RequestTerminationCode code)
{
	Exchange *exchange = *state;

	if (exchange == NULL)
		return;
	dg_spool_free(&exchange->request.body);
	if (exchange->site->end != NULL)
		exchange->site->end(&exchange->request);
	if (exchange->reply.status == 0 && code == MHD_REQUEST_TERMINATED_TIMEOUT_REACHED)
		exchange->reply = too_slow();
	if (exchange->reply.status != 0 && !exchange->is_answered)
		answer_out_of_turn(connection, exchange->reply);
	dg_set_client_busy(connection, false);
	if (exchange->reply.status != 0 && !exchange->is_read)
		dg_linger(connection);
	free(exchange->reply.body);
	free(exchange->reply.cookie);
	free(exchange);
	*state = NULL;
}
