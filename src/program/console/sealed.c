/* Connections and channels. Nothing is told or contacted until the database has let the caller in.
 */
#include "program/console/sealed.h"

#include <stdlib.h>
#include <string.h>

#include "program/service/deliveries.h"
#include "program/service/kinds.h"
#include "program/service/polls.h"
#include "program/service/pool.h"
#include "program/service/sealing.h"

/* Takes the error. */
static DgReply
failure(unsigned int status, const char *code, char *error)
{
	DgReply reply = dg_failure_reply(status, code, error, 0);

	free(error);
	return reply;
}

static json_object *
describe_names(const char *const *names)
{
	json_object *list = dg_allocated(json_object_new_array());

	for (; *names != NULL; names++)
	{
		json_object *item = dg_allocated(json_object_new_object());
		size_t length = strcspn(*names, "?");

		json_object_object_add(item, "name", json_object_new_string_len(*names, (int) length));
		json_object_object_add(item, "required", json_object_new_boolean((*names)[length] != '?'));
		json_object_array_add(list, item);
	}
	return list;
}

DgReply
dg_list_connection_kinds(const DgCall *call)
{
	DgReply reply = dg_ask_database(call);
	json_object *kinds;
	const DgKind *kind;

	if (reply.status != 200)
		return reply;
	kinds = dg_allocated(json_object_new_array());
	for (int i = 0; (kind = dg_kind_at(i)) != NULL; i++)
	{
		json_object *item = dg_allocated(json_object_new_object());

		json_object_object_add(item, "kind", json_object_new_string(kind->name));
		json_object_object_add(item, "is_database",
							   json_object_new_boolean(dg_is_database_kind(kind->name)));
		json_object_object_add(item, "options", describe_names(kind->options));
		json_object_object_add(item, "credentials", describe_names(kind->credentials));
		json_object_array_add(kinds, item);
	}
	return dg_reply_with(reply, "items", kinds);
}

static bool
has(const json_object *body, const char *key, json_type type)
{
	return json_object_is_type(json_object_object_get(body, key), type);
}

static char *
check_form(const json_object *body)
{
	if (has(body, "name", json_type_string) && has(body, "kind", json_type_string) &&
		has(body, "credentials", json_type_object))
		return NULL;
	return dg_sprintf("the body must have a name, a kind and an object of credentials");
}

static char *
check_connection(const json_object *body)
{
	char *error = check_form(body);
	const DgKind *kind;
	DgRemote remote;

	if (error != NULL)
		return error;
	if ((kind = dg_find_kind(dg_json_text(body, "kind"))) == NULL)
		return dg_sprintf("there is no such kind; connection-kinds lists them");
	if (!has(body, "options", json_type_object))
		return dg_sprintf("the body must have an object of options");
	error = dg_make_remote(kind, json_object_object_get(body, "options"),
						   json_object_object_get(body, "credentials"), &remote);
	dg_free_remote(&remote);
	return error;
}

/* Sent with no body, the call changes nothing, and tells whether the caller may hear of the error.
 */
static DgReply
refuse_form(const DgCall *call, char *error)
{
	DgCall empty = *call;
	DgReply reply;

	empty.length = 0;
	reply = dg_ask_database(&empty);
	if (reply.status != 422)
	{
		free(error);
		return reply;
	}
	free(reply.body);
	return failure(422, "invalid", error);
}

/* The database gets the body with "sealed" in place of "credentials". */
static DgReply
store_sealed(const DgCall *call, const char *purpose, json_object *body)
{
	DgCall sealed_call = *call;
	DgKeys keys;
	char *error = dg_read_keys(&keys);
	char *sealed;

	if (error != NULL)
		return refuse_form(call, error);
	sealed = dg_seal_in(&keys, call->org, purpose, dg_json_text(body, "name"),
						dg_json_text(body, "kind"), json_object_object_get(body, "options"),
						json_object_object_get(body, "credentials"));
	json_object_object_del(body, "credentials");
	json_object_object_add(body, "sealed", json_object_new_string(sealed));
	free(sealed);
	sealed_call.body = json_object_to_json_string_length(body, 0, &sealed_call.length);
	return dg_ask_database(&sealed_call);
}

DgReply
dg_add_connection(const DgCall *call)
{
	json_object *body = dg_body_object(call);
	char *error = check_connection(body);
	DgReply reply;

	if (error == NULL && dg_is_database_kind(dg_json_text(body, "kind")) &&
		!json_object_object_get_ex(body, "contract", NULL))
		json_object_object_add(body, "contract", NULL);
	reply = error ? refuse_form(call, error) : store_sealed(call, "connection", body);
	json_object_put(body);
	return reply;
}

DgReply
dg_add_channel(const DgCall *call)
{
	json_object *body = dg_body_object(call);
	json_object *credentials = json_object_object_get(body, "credentials");
	const char *kind = dg_json_text(body, "kind");
	char *error = check_form(body);
	json_object *secret = NULL;
	DgReply reply;

	if (error == NULL && dg_add_missing_secret(kind, credentials))
		secret = json_object_get(json_object_object_get(credentials, "secret"));
	if (error == NULL)
		error = dg_check_channel(kind, credentials);
	reply = error ? refuse_form(call, error) : store_sealed(call, "channel", body);
	if (reply.status == 200 && secret != NULL)
		reply = dg_reply_with(reply, "secret", json_object_get(secret));
	json_object_put(secret);
	json_object_put(body);
	return reply;
}

/* The test returns an error, or adds what it found to the reply. */
static DgReply
test_sealed(const DgCall *call, const char *purpose, char *(*test)(const PGresult *, DgReply *) )
{
	DgReply reply = dg_ask_database(call);
	const char *name = dg_segment(call, 1);
	DgReply refusal = {0};
	PGresult *row;
	char *error;

	if (reply.status != 200)
		return reply;
	row = dg_pool_query(
		"SELECT * FROM driftguard.service_sealed() WHERE purpose = $1 AND name = $2 AND org = $3",
		DG_PARAMETERS(DG_AS_TEXT(purpose), DG_AS_TEXT(name), DG_AS_TEXT(call->org)));
	if (row == NULL)
		refusal = dg_database_away_reply();
	else if (PQntuples(row) == 0)
		refusal = failure(404, "not_found", dg_sprintf("%s \"%s\" does not exist", purpose, name));
	else if ((error = test(row, &reply)) != NULL)
		refusal = failure(502, "test_failed", error);
	PQclear(row);
	if (refusal.status == 0)
		return reply;
	free(reply.body);
	return refusal;
}

static char *
try_connection(const PGresult *row, DgReply *reply)
{
	DgPollResult result = dg_try_connection(row);

	*reply = dg_reply_with(*reply, "listed", json_object_new_int64(result.listed));
	*reply = dg_reply_with(*reply, "matched", json_object_new_int64(result.matched));
	return result.error;
}

static char *
send_test_message(const PGresult *row, DgReply *reply)
{
	return dg_deliver_test(row);
}

DgReply
dg_test_connection(const DgCall *call)
{
	return test_sealed(call, "connection", try_connection);
}

DgReply
dg_test_channel(const DgCall *call)
{
	return test_sealed(call, "channel", send_test_message);
}
