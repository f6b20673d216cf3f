/*
 * Deliveries, through libcurl. Plain webhooks are signed as the Standard Webhooks specification
 * says, so that receivers can use its libraries.
 *
 * A channel's URL is a credential, and no error may repeat more of it than its host.
 */
#include "program/service/deliveries.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "program/service/kinds.h"
#include "program/service/pool.h"
#include "program/service/sealing.h"
#include "program/service/settings.h"
#include "program/service/slack.h"

#define SLACK_PAUSE_SECONDS 1
#define LONGEST_PAUSE_SECONDS 3600
#define ENDLESS_PAUSE_SECONDS INT_MAX
#define NEW_SECRET_BYTES 32
#define SHORTEST_SECRET_BYTES 24
#define LONGEST_SECRET_BYTES 64
#define MAX_REASON_BYTES 40

typedef struct Attempt
{
	char *error;
	long pause_seconds;	 /* before the channel's next message */
	bool blames_message; /* the channel may well take others */
	bool is_gone;
} Attempt;

static const char *const slack_credentials[] = {"url", NULL};
static const char *const webhook_credentials[] = {"url", "secret", NULL};

static bool
is_slack(const char *kind)
{
	return strcmp(kind, "slack") == 0;
}

/* NULL if the secret is malformed. */
static char *
signature_of(const char *secret, const char *text)
{
	if (strncmp(secret, DG_SECRET_PREFIX, strlen(DG_SECRET_PREFIX)) != 0)
		return NULL;
	return dg_sign(secret + strlen(DG_SECRET_PREFIX), text);
}

static char *
check_credentials(const char *kind, const json_object *credentials)
{
	char *error = dg_check_names(
		"credential", is_slack(kind) ? slack_credentials : webhook_credentials, credentials);
	DgAddress address;
	CURLU *url;
	char *signature;

	if (error != NULL)
		return error;
	if ((url = dg_parse_url(dg_json_text(credentials, "url"), &address)) == NULL)
		return dg_sprintf("url must be an http or https URL");
	curl_url_cleanup(url);
	if (is_slack(kind))
		return NULL;
	if ((signature = signature_of(dg_json_text(credentials, "secret"), "")) == NULL)
		return dg_sprintf("secret must be \"" DG_SECRET_PREFIX "\" followed by Base64");
	free(signature);
	return NULL;
}

bool
dg_add_missing_secret(const char *kind, json_object *credentials)
{
	unsigned char bytes[NEW_SECRET_BYTES];
	char *encoded;
	char *secret;

	if (is_slack(kind) || dg_json_text(credentials, "secret") != NULL)
		return false;
	dg_random_bytes(bytes, sizeof(bytes));
	encoded = dg_base64(bytes, sizeof(bytes), false);
	secret = dg_sprintf(DG_SECRET_PREFIX "%s", encoded);
	json_object_object_add(credentials, "secret", json_object_new_string(secret));
	free(secret);
	free(encoded);
	return true;
}

/* A stored secret of another length goes on working, so this is only for a new channel. */
char *
dg_check_channel(const char *kind, const json_object *credentials)
{
	char *error = check_credentials(kind, credentials);
	DgBytes secret = {0};

	if (error != NULL || is_slack(kind))
		return error;
	dg_from_base64(dg_json_text(credentials, "secret") + strlen(DG_SECRET_PREFIX), &secret);
	if (secret.length < SHORTEST_SECRET_BYTES || secret.length > LONGEST_SECRET_BYTES)
		error = dg_sprintf("secret must be the Base64 of %d to %d bytes, not of %zu",
						   SHORTEST_SECRET_BYTES, LONGEST_SECRET_BYTES, secret.length);
	dg_bytes_free(&secret);
	return error;
}

/* Frees the header. */
static void
add_header(struct curl_slist **headers, char *header)
{
	*headers = dg_allocated(curl_slist_append(*headers, header));
	free(header);
}

static void
add_signature(struct curl_slist **headers, const char *secret, const char *id, const char *body)
{
	long long now = time(NULL);
	char *text = dg_sprintf("msg_%s.%lld.%s", id, now, body);
	char *signature = signature_of(secret, text);

	add_header(headers, dg_sprintf("webhook-id: msg_%s", id));
	add_header(headers, dg_sprintf("webhook-timestamp: %lld", now));
	add_header(headers, dg_sprintf("webhook-signature: v1,%s", signature));
	free(signature);
	free(text);
}

static size_t
keep_start(char *bytes, size_t size, size_t count, void *reply)
{
	if (((DgBytes *) reply)->length <= MAX_REASON_BYTES)
		dg_bytes_append(reply, bytes, size * count);
	return size * count;
}

/* Slack's reasons are words such as channel_is_archived. A longer reply could echo the URL. */
static char *
describe_refusal(long status, const DgBytes *reply)
{
	if (status / 100 == 3)
		return dg_sprintf("HTTP %ld: redirects are not followed", status);
	if (reply->length > 0 && reply->length <= MAX_REASON_BYTES &&
		dg_consists_of(reply->data, "abcdefghijklmnopqrstuvwxyz_"))
		return dg_sprintf("HTTP %ld: %s", status, reply->data);
	return dg_sprintf("HTTP %ld", status);
}

/* libcurl reads neither variable itself. An empty one counts as unset, as it does for rclone. */
static void
trust_authorities(CURL *curl, CURLoption option, const char *variable)
{
	const char *path = getenv(variable);

	if (path != NULL && path[0] != '\0')
		curl_easy_setopt(curl, option, path);
}

static Attempt
post(CURLU *url, const DgAddress *address, struct curl_slist *headers, const char *body)
{
	CURL *curl = dg_allocated(curl_easy_init());
	DgBytes reply = {0};
	Attempt attempt = {0};
	curl_off_t retry_after = 0;
	long status = 0;
	CURLcode code;

	curl_easy_setopt(curl, CURLOPT_CURLU, url);
	curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
	curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
	curl_easy_setopt(curl, CURLOPT_USERAGENT, "driftguard/" DG_VERSION);
	curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long) dg_settings.timeout);
	curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(curl, CURLOPT_SSLVERSION, (long) CURL_SSLVERSION_TLSv1_2);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_start);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply);
	trust_authorities(curl, CURLOPT_CAINFO, "SSL_CERT_FILE");
	trust_authorities(curl, CURLOPT_CAPATH, "SSL_CERT_DIR");
	code = curl_easy_perform(curl);
	curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
	curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after);

	if (status == 0)
		attempt.error =
			dg_sprintf("%s:%d: %s", address->host, address->port, curl_easy_strerror(code));
	else if (status / 100 != 2)
		attempt.error = describe_refusal(status, &reply);
	if (attempt.error != NULL && retry_after > 0)
		attempt.pause_seconds =
			retry_after < LONGEST_PAUSE_SECONDS ? retry_after : LONGEST_PAUSE_SECONDS;
	attempt.blames_message = status == 400 || status == 413 || status == 422;
	attempt.is_gone = status == 410;
	dg_bytes_free(&reply);
	curl_easy_cleanup(curl);
	return attempt;
}

/* A message about an event or a connection gains its address in the console. */
static char *
body_of(const char *kind, const char *message)
{
	json_object *parsed = json_tokener_parse(message);
	const char *event = dg_json_text(parsed, "event_id");
	const char *name = event != NULL ? event : dg_json_text(parsed, "connection");
	char *body;

	if (dg_settings.console_url != NULL && name != NULL)
	{
		char *escaped = dg_allocated(curl_easy_escape(NULL, name, 0));
		char *org = dg_allocated(curl_easy_escape(NULL, dg_json_text(parsed, "org"), 0));
		char *url = dg_sprintf("%s/#/%s/%s?org=%s", dg_settings.console_url,
							   event != NULL ? "events" : "connections", escaped, org);

		json_object_object_add(parsed, "url", json_object_new_string(url));
		message = json_object_to_json_string_ext(parsed, JSON_C_TO_STRING_NOSLASHESCAPE);
		free(url);
		curl_free(org);
		curl_free(escaped);
	}
	body = is_slack(kind) ? dg_slack_payload(parsed) : dg_sprintf("%s", message);
	json_object_put(parsed);
	return body;
}

static Attempt
send_with(const json_object *credentials, const char *kind, const char *id, const char *message)
{
	DgAddress address;
	CURLU *url = dg_parse_url(dg_json_text(credentials, "url"), &address);
	char *body = body_of(kind, message);
	Attempt attempt = {.error = dg_check_allowed(&address)};
	struct curl_slist *headers = NULL;

	add_header(&headers, dg_sprintf("Content-Type: application/json"));
	add_header(&headers, dg_sprintf("Expect:"));
	if (!is_slack(kind))
		add_signature(&headers, dg_json_text(credentials, "secret"), id, body);
	if (attempt.error == NULL)
		attempt = post(url, &address, headers, body);
	if (is_slack(kind) && attempt.pause_seconds == 0)
		attempt.pause_seconds = SLACK_PAUSE_SECONDS;

	/* The specification says to stop. Slack's 410 is an archived channel, which can come back. */
	if (!is_slack(kind) && attempt.is_gone)
	{
		free(attempt.error);
		attempt.error = dg_sprintf("HTTP 410: the receiver is gone, and gets nothing more until "
								   "\"driftguard channel add --replace\"");
		attempt.pause_seconds = ENDLESS_PAUSE_SECONDS;
	}

	curl_slist_free_all(headers);
	free(body);
	curl_url_cleanup(url);
	return attempt;
}

static Attempt
send_message(const PGresult *row, const char *id, const char *message)
{
	const char *kind = dg_field(row, 0, "kind");
	Attempt attempt = {0};
	json_object *sealed = dg_unseal(row, "channel", &attempt.error);
	const json_object *credentials = json_object_object_get(sealed, "credentials");

	if (sealed != NULL && (attempt.error = check_credentials(kind, credentials)) == NULL)
		attempt = send_with(credentials, kind, id, message);
	json_object_put(sealed);
	return attempt;
}

void
dg_deliver(const PGresult *claim)
{
	Attempt attempt =
		send_message(claim, dg_field(claim, 0, "public_id"), dg_field(claim, 0, "message"));
	char *pause = dg_sprintf("%ld", attempt.pause_seconds);

	if (attempt.error != NULL)
		dg_log("channel \"%s\" of %s: %s", dg_field(claim, 0, "name"), dg_field(claim, 0, "org"),
			   attempt.error);

	/* If this fails, the lease runs out and the message is sent again. */
	dg_pool_execute("SELECT driftguard.service_finish_message($1, $2, $3, $4, $5)",
					DG_PARAMETERS(DG_AS_TEXT(dg_field(claim, 0, "id")),
								  DG_AS_TEXT(dg_field(claim, 0, "holder")),
								  DG_AS_TEXT(attempt.error), DG_AS_TEXT(pause),
								  DG_AS_TEXT(attempt.blames_message ? "true" : "false")));
	free(pause);
	free(attempt.error);
}

char *
dg_deliver_test(const PGresult *row)
{
	json_object *message = dg_allocated(json_object_new_object());
	unsigned long long number;
	char *id;
	char *error;

	dg_random_bytes(&number, sizeof(number));
	id = dg_sprintf("test_%llx", number);
	json_object_object_add(message, "type", json_object_new_string("test"));
	json_object_object_add(message, "org", json_object_new_string(dg_field(row, 0, "org")));
	error = send_message(row, id, json_object_to_json_string(message)).error;
	json_object_put(message);
	free(id);
	return error;
}
