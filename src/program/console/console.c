/* What the console's listener answers, and the defences that a browser needs. */
#include "program/console/console.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "program/console/call.h"
#include "program/console/login.h"
#include "program/console/sealed.h"
#include "program/service/settings.h"
#include "program/support/unpack.h"
#include "program/support/web.h"

#define API_PATH "/api/v1/"

/* More is read only from someone whom the database knows. */
#define STRANGERS_BODY_BYTES 65536

static const DgHeader headers[] = {
	{"Content-Security-Policy",
	 "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
	 "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
	 "require-trusted-types-for 'script'"},
	{"X-Content-Type-Options", "nosniff"},
	{"Referrer-Policy", "no-referrer"},
	{"Cross-Origin-Opener-Policy", "same-origin"},
	{"Cross-Origin-Resource-Policy", "same-origin"},
	{"Cache-Control", "no-store"},
	{0},
};

static const struct
{
	const char *pattern;
	const char *type;
} file_types[] = {
	{"console/index.html", "text/html; charset=utf-8"},
	{"*.js", "text/javascript; charset=utf-8"},
	{"*.css", "text/css; charset=utf-8"},
	{"*.svg", "image/svg+xml"},
};

static char *description;

void
dg_prepare_console(DgDatabase *database)
{
	PGresult *result;

	if (!database->is_updated)
		dg_fatal("--console needs a newer extension; run \"ALTER EXTENSION driftguard UPDATE\"");
	result = dg_run_query(database, "SELECT driftguard.api_description()", DG_NO_PARAMETERS);
	description = dg_sprintf("%s\n", PQgetvalue(result, 0, 0));
	dg_console.database_name = dg_sprintf("%s", PQdb(database->connection));
	PQclear(result);
}

static DgReply
describe_api(const DgCall *call)
{
	return (DgReply){.status = 200, .body = dg_sprintf("%s", description)};
}

static DgReply
give_monitor_address(const DgCall *call)
{
	DgReply reply = dg_ask_database(call);
	json_object *body;
	char *url;

	if (reply.status != 200)
		return reply;
	body = json_tokener_parse(reply.body);
	url = dg_sprintf("%s/api/webhook/%s", dg_console.webhook_url, dg_json_text(body, "token"));
	reply = dg_reply_with(reply, "url", json_object_new_string(url));
	json_object_put(body);
	free(url);
	return reply;
}

/* Of the request's query, it takes only the organisation. */
static DgReply
get(const DgRequest *request, const char *path)
{
	DgCall call = dg_read_call(request, "GET", path);
	DgReply reply;

	json_object_put(call.query);
	call.query = dg_allocated(json_object_new_object());
	reply = dg_ask_database(&call);
	dg_free_call(&call);
	return reply;
}

static DgReply
take_unpacked(const DgCall *call, const DgUnpacked *unpacked)
{
	const char *source = dg_json_text(call->query, "source");
	DgCall inner = *call;

	if (unpacked->failure == DG_NO_ROOM)
		return dg_no_room_reply(unpacked->error);
	if (unpacked->failure == DG_UNPACKS_TOO_LARGE)
		return dg_failure_reply(413, "too_large", unpacked->error, 0);
	if (unpacked->failure != DG_UNPACKED)
		return dg_failure_reply(422, "malformed", unpacked->error, 0);
	if (unpacked->count > 1)
		return dg_failure_reply(422, "invalid", "the archive holds several files; send each alone",
								0);
	if (source != NULL && strcmp(source, unpacked->files[0].name) != 0)
		json_object_object_add(inner.query, "source",
							   json_object_new_string(unpacked->files[0].name));
	inner.body = unpacked->files[0].bytes;
	inner.length = unpacked->files[0].length;
	return dg_ask_database(&inner);
}

/* Nothing is unpacked for a stranger. */
static DgReply
take_file(const DgCall *call)
{
	DgReply reply = get(call->request, "me");
	DgNamedFile file = {(char *) dg_json_text(call->query, "source"), call->body, call->length};
	DgUnpacked unpacked;

	if (reply.status != 200)
		return reply;
	free(reply.body);
	unpacked = dg_unpack(file, dg_console.max_size);
	reply = take_unpacked(call, &unpacked);
	dg_unpacked_free(&unpacked);
	return reply;
}

/* The routes in which the program has a part. The database alone answers the others. */
static const struct
{
	const char *method;
	const char *pattern;
	DgReply (*answer)(const DgCall *call);
} routes[] = {
	{"GET", "openapi.json", describe_api},
	{"POST", "login", dg_log_in},
	{"DELETE", "login", dg_log_out},
	{"POST", "shapes", take_file},
	{"POST", "contracts/*/files", take_file},
	{"POST", "monitors", give_monitor_address},
	{"POST", "monitors/*/rotate", give_monitor_address},
	{"GET", "connection-kinds", dg_list_connection_kinds},
	{"POST", "connections", dg_add_connection},
	{"POST", "connections/*/test", dg_test_connection},
	{"POST", "channels", dg_add_channel},
	{"POST", "channels/*/test", dg_test_channel},
};

static DgReply
answer_call(DgRequest *request, const char *path)
{
	DgCall call = dg_read_call(request, request->method, path);
	DgReply (*answer)(const DgCall *) = dg_ask_database;
	DgReply reply;

	for (int i = 0; i < DG_LENGTH_OF(routes); i++)
		if (strcmp(routes[i].method, call.method) == 0 &&
			fnmatch(routes[i].pattern, path, FNM_PATHNAME) == 0)
			answer = routes[i].answer;
	call.length = request->body.length;
	call.body = dg_spool_contents(&request->body);
	reply = call.body != NULL ? answer(&call) : dg_no_room_reply(NULL);
	dg_free_call(&call);
	return reply;
}

static DgReply
give_metrics(const DgRequest *request)
{
	DgReply reply = get(request, "metrics");
	json_object *body;

	if (reply.status != 200)
		return reply;
	body = json_tokener_parse(reply.body);
	free(reply.body);
	reply.body = dg_sprintf("%s", dg_json_text(body, "text"));
	reply.content_type = "text/plain; version=0.0.4; charset=utf-8";
	json_object_put(body);
	return reply;
}

static DgReply
give_file(const char *path)
{
	const char *text = dg_web_text(path);

	for (int i = 0; text != NULL && i < DG_LENGTH_OF(file_types); i++)
		if (fnmatch(file_types[i].pattern, path, 0) == 0)
			return (DgReply){
				.status = 200,
				.body = dg_sprintf("%s", text),
				.content_type = file_types[i].type,
			};
	return dg_failure_reply(404, "unknown_path", "the console is at /, and its API at " API_PATH,
							0);
}

static bool
only_reads(const DgRequest *request)
{
	return strcmp(request->method, "GET") == 0 || strcmp(request->method, "HEAD") == 0;
}

static DgReply
respond(DgRequest *request)
{
	const char *path = request->path;

	if (strncmp(path, API_PATH, strlen(API_PATH)) == 0)
		return answer_call(request, path + strlen(API_PATH));
	if (!only_reads(request))
		return dg_wrong_method_reply("GET, HEAD");
	if (strcmp(path, "/metrics") == 0)
		return give_metrics(request);
	return give_file(strcmp(path, "/") == 0 ? "console/index.html" : path + (path[0] == '/'));
}

/*
 * SameSite lets a cookie through from another port or subdomain. But a page of another origin can
 * send none of these headers without the leave of CORS, which is never given.
 */
static bool
could_be_forged(const DgRequest *request)
{
	if (only_reads(request) || dg_header(request, "X-Requested-With")[0] != '\0' ||
		strncasecmp(dg_header(request, "Authorization"), "Bearer ", strlen("Bearer ")) == 0)
		return false;
	if (strcmp(request->path, API_PATH "login") == 0 && strcmp(request->method, "POST") == 0)
		return fnmatch("application/json*", dg_header(request, "Content-Type"), FNM_CASEFOLD) != 0;
	return dg_secret_of(request)[0] != '\0';
}

static DgReply
screen(DgRequest *request)
{
	DgReply identity;

	if (could_be_forged(request))
		return dg_failure_reply(403, "cross_site",
								"a write without a token needs the header X-Requested-With", 0);
	request->body_limit = STRANGERS_BODY_BYTES;
	if (strtoull(dg_header(request, "Content-Length"), NULL, 10) <= STRANGERS_BODY_BYTES &&
		(dg_header(request, "Transfer-Encoding")[0] == '\0' || dg_secret_of(request)[0] == '\0'))
		return (DgReply){0};

	if ((identity = get(request, "me")).status != 200)
		return identity;
	free(identity.body);
	request->body_limit = dg_console.max_size;
	return (DgReply){0};
}

static DgReply
refuse_large_body(DgRequest *request)
{
	char cause[64];

	snprintf(cause, sizeof(cause), "the body is larger than %g MB",
			 (double) request->body_limit / DG_MEGABYTE);
	return dg_failure_reply(413, "too_large", cause, 0);
}

const DgSite dg_console_site = {
	.screen = screen,
	.refuse_large_body = refuse_large_body,
	.respond = respond,
	.headers = headers,
	.keeps_escapes = true,
};
