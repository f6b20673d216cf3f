/* The partners' requests. One that is admitted has a DgUpload as its state. */
#include "program/service/requests.h"

#include <stdlib.h>
#include <string.h>

#include "program/service/clients.h"
#include "program/service/pool.h"
#include "program/service/uploads.h"

#define WEBHOOK_PATH "/api/webhook/"

DgWebhookSettings dg_webhooks;

static DgReply
check_health(const char *method)
{
	if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
		return dg_wrong_method_reply("GET, HEAD");
	if (!dg_pool_is_reachable())
		return dg_database_away_reply();
	return (DgReply){.status = 200, .body = dg_sprintf("{\"success\": true}\n")};
}

static void
admit(DgRequest *request, DgTokenHash token)
{
	DgUpload *upload = dg_allocated(malloc(sizeof(*upload)));

	*upload = (DgUpload){
		.token = token,
		.socket = dg_client_socket(request->connection),
		.filename =
			MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, "filename"),
		.content_type = dg_header(request, "Content-Type"),
		.content_encoding = dg_header(request, "Content-Encoding"),
		.max_size = dg_webhooks.max_size,
	};
	request->state = upload;
	request->body_limit = dg_body_limit(upload);
}

static DgReply
screen(DgRequest *request)
{
	DgTokenHash token;
	int wait_seconds = 0;

	if (strcmp(request->path, "/healthz") == 0)
		return check_health(request->method);
	if (strncmp(request->path, WEBHOOK_PATH, strlen(WEBHOOK_PATH)) != 0)
		return dg_failure_reply(404, "unknown_path", "files are posted to " WEBHOOK_PATH "{token}",
								0);
	if (strcmp(request->method, "POST") != 0)
		return dg_wrong_method_reply("POST");

	token = dg_hash_token(request->path + strlen(WEBHOOK_PATH));
	switch (dg_admit(&token, dg_webhooks.per_minute, &wait_seconds))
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
			admit(request, token);
			break;
	}
	return (DgReply){0};
}

static DgReply
refuse_large_body(DgRequest *request)
{
	return dg_refuse_large_upload(request->state);
}

static DgReply
respond(DgRequest *request)
{
	return dg_take_upload(request->state, &request->body);
}

static void
end(DgRequest *request)
{
	DgUpload *upload = request->state;

	if (upload != NULL)
		dg_release_token(&upload->token);
	free(upload);
}

const DgSite dg_webhook_site = {
	.screen = screen,
	.refuse_large_body = refuse_large_body,
	.respond = respond,
	.end = end,
};
