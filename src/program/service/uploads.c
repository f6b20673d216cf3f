/*
 * Posted files. A body is opened in this order: its Content-Encoding, its multipart field, and then
 * the file's own packing. Whatever is refused for what it holds is also recorded, so that someone
 * hears of it.
 */
#include "program/service/uploads.h"

#include <stdlib.h>
#include <string.h>

#include "program/service/clients.h"
#include "program/service/multipart.h"
#include "program/service/pool.h"
#include "program/service/settings.h"
#include "program/support/json.h"
#include "program/support/terminal.h"
#include "program/support/unpack.h"

#define MULTIPART "multipart/form-data"
#define MULTIPART_ALLOWANCE 65536
#define QUOTA_WAIT_SECONDS 3600

#define INGEST_SQL                                                                                 \
	"SELECT @extschema@.drift_ingest($1, $2, $3, charset => $4, error => $5, raise => false)"
#define FIRST_RELEASE_INGEST_SQL "SELECT @extschema@.drift_ingest($1, $2, $3)"
#define FIRST_RELEASE_PARAMETERS 3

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

static bool
is_multipart(const DgUpload *upload)
{
	return strncasecmp(upload->content_type, MULTIPART, strlen(MULTIPART)) == 0;
}

size_t
dg_body_limit(const DgUpload *upload)
{
	return upload->max_size + (is_multipart(upload) ? MULTIPART_ALLOWANCE : 0);
}

/* From malloc, or NULL. */
static char *
name_of(const DgUpload *upload, const char *field_name)
{
	size_t type_length = strcspn(upload->content_type, "; ");

	if (upload->filename != NULL && upload->filename[0] != '\0')
		return dg_escaped(upload->filename);
	if (field_name != NULL && field_name[0] != '\0')
		return dg_escaped(field_name);
	for (int i = 0; i < DG_LENGTH_OF(default_names); i++)
	{
		size_t length = strlen(default_names[i].type_ending);

		if (length < type_length && strncasecmp(upload->content_type + type_length - length,
												default_names[i].type_ending, length) == 0)
			return dg_sprintf("%s", default_names[i].name);
	}
	return NULL;
}

/* With an error, it records that in place of a file. */
static DgReceipt
ingest(const DgUpload *upload, DgNamedFile file, const char *charset, const char *error)
{
	int socket = upload->socket;
	DgSender sender = {.is_gone = dg_client_is_gone, .argument = &socket};
	DgParameters parameters =
		DG_PARAMETERS(DG_AS_BYTEA(upload->token.bytes, sizeof(upload->token.bytes)),
					  DG_AS_BYTEA(file.bytes, file.length), DG_AS_TEXT(file.name),
					  DG_AS_TEXT(charset), DG_AS_TEXT(error));
	DgRelease release = dg_pool_release();

	memcpy(sender.id, upload->token.bytes, sizeof(sender.id));
	if (release == DG_UPDATED)
		return dg_pool_take(&sender, INGEST_SQL, parameters);
	if (release == DG_RELEASE_UNKNOWN || error != NULL)
		return (DgReceipt){DG_DATABASE_AWAY, NULL};
	parameters.count = FIRST_RELEASE_PARAMETERS;
	return dg_pool_take(&sender, FIRST_RELEASE_INGEST_SQL, parameters);
}

/* The file is refused whether or not that could be recorded. */
static DgReply
refuse(const DgUpload *upload, const char *field_name, unsigned int status, const char *code,
	   const char *cause)
{
	DgNamedFile file = {.name = name_of(upload, field_name)};

	free(ingest(upload, file, NULL, cause).text);
	free(file.name);
	return dg_failure_reply(status, code, cause, 0);
}

static DgReply
refuse_as_large(const DgUpload *upload, const char *field_name)
{
	char cause[64];

	snprintf(cause, sizeof(cause), "the file is larger than %zu MB",
			 upload->max_size / DG_MEGABYTE);
	return refuse(upload, field_name, 413, "too_large", cause);
}

DgReply
dg_refuse_large_upload(const DgUpload *upload)
{
	return refuse_as_large(upload, NULL);
}

static DgReply
refuse_packing(const DgUpload *upload, const char *field_name, const DgUnpacked *unpacked)
{
	if (unpacked->failure == DG_NO_ROOM)
		return dg_no_room_reply(unpacked->error);
	if (unpacked->failure == DG_UNPACKS_TOO_LARGE)
		return refuse(upload, field_name, 413, "too_large", unpacked->error);
	return refuse(upload, field_name, 422, "malformed", unpacked->error);
}

static DgReply
reply_to(const DgUpload *upload, DgOutcome outcome, const char *text)
{
	switch (outcome)
	{
		case DG_TAKEN:
			return (DgReply){.status = 200, .body = dg_sprintf("%s\n", text)};
		case DG_NO_MONITOR:
			dg_forget_token(&upload->token);
			return dg_unknown_token_reply();
		case DG_UNKNOWN_FORMAT:
			return dg_failure_reply(415, "unknown_format", text, 0);
		case DG_MALFORMED_FILE:
			return dg_failure_reply(422, "malformed", text, 0);
		case DG_OVER_QUOTA:
			return dg_failure_reply(429, "over_quota", text, QUOTA_WAIT_SECONDS);
		case DG_ALL_BUSY:
			return dg_unavailable_reply(text);
		case DG_DATABASE_AWAY:
			return dg_database_away_reply();
		case DG_FAILED:
			break;
	}
	return dg_failure_reply(500, "internal", "the database could not check the file", 0);
}

/* For an unreadable file the database returns its error, since raising it would lose the event. */
static DgReply
take_file(const DgUpload *upload, DgNamedFile file, const char *charset)
{
	DgReceipt receipt = ingest(upload, file, charset, NULL);
	json_object *result = receipt.outcome == DG_TAKEN ? json_tokener_parse(receipt.text) : NULL;
	const char *sqlstate = dg_json_text(result, "sqlstate");
	DgReply reply = sqlstate != NULL
						? reply_to(upload, dg_outcome_of(sqlstate), dg_json_text(result, "error"))
						: reply_to(upload, receipt.outcome, receipt.text);

	json_object_put(result);
	free(receipt.text);
	return reply;
}

/* Unreadable is worse than violated, which is worse than any score. */
static bool
is_worse(const json_object *reply, const json_object *other)
{
	static const char *const keys[] = {"violated", "score", "has_drift"};

	if (dg_json_number(reply, "success") != dg_json_number(other, "success"))
		return !dg_json_number(reply, "success");
	for (int i = 0; i < DG_LENGTH_OF(keys); i++)
		if (dg_json_number(reply, keys[i]) != dg_json_number(other, keys[i]))
			return dg_json_number(reply, keys[i]) > dg_json_number(other, keys[i]);
	return false;
}

/* The reply is the worst member's, with all of theirs in "files". */
static DgReply
take_members(const DgUpload *upload, const DgUnpacked *unpacked, const char *charset)
{
	json_object *members = dg_allocated(json_object_new_array());
	json_object *worst = NULL;
	DgReply whole = {0};
	double started_at = dg_now();
	int socket = upload->socket;

	for (int i = 0; i < unpacked->count; i++)
	{
		DgReply reply = dg_client_is_gone(&socket, dg_now() - started_at)
							? dg_unavailable_reply("the client has hung up")
							: take_file(upload, unpacked->files[i], charset);
		json_object *member;

		/* Such a failure is not the member's, so the others would meet it too. */
		if (reply.status != 200 && reply.status != 415 && reply.status != 422)
		{
			json_object_put(members);
			json_object_put(worst);
			return reply;
		}
		member = dg_allocated(json_tokener_parse(reply.body));
		if (worst == NULL || is_worse(member, worst))
		{
			json_object_put(worst);
			worst = dg_allocated(json_tokener_parse(reply.body));
			whole.status = reply.status;
		}
		json_object_object_add(member, "name", json_object_new_string(unpacked->files[i].name));
		json_object_array_add(members, member);
		free(reply.body);
	}
	json_object_object_add(worst, "files", members);
	whole.body =
		dg_sprintf("%s\n", json_object_to_json_string_ext(worst, JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(worst);
	return whole;
}

static DgReply
take_field(const DgUpload *upload, const DgField *field)
{
	DgNamedFile file = {name_of(upload, field->filename), field->bytes, field->length};
	DgUnpacked unpacked;
	char *charset = field->charset != NULL ? dg_escaped(field->charset) : NULL;
	DgReply reply;

	/* A sender may both name the file a.csv.gz and say so in the header. */
	if (strcasestr(upload->content_encoding, "gzip") != NULL)
		dg_drop_gzip_suffix(file.name);
	unpacked = dg_unpack(file, upload->max_size);
	if (unpacked.failure != DG_UNPACKED)
		reply = refuse_packing(upload, field->filename, &unpacked);
	else if (unpacked.is_archive)
		reply = take_members(upload, &unpacked, charset);
	else
		reply = take_file(upload, unpacked.files[0], charset);
	dg_unpacked_free(&unpacked);
	free(charset);
	free(file.name);
	return reply;
}

static DgReply
take_decoded(const DgUpload *upload, DgNamedFile body)
{
	DgField field = {body.bytes, body.length, NULL,
					 dg_header_parameter(upload->content_type, "charset")};
	const char *flaw =
		is_multipart(upload) ? dg_find_file_field(upload->content_type, &field) : NULL;
	DgReply reply;

	if (flaw != NULL)
		reply = refuse(upload, field.filename, 422, "malformed", flaw);
	else if (field.length > upload->max_size)
		reply = refuse_as_large(upload, field.filename);
	else
		reply = take_field(upload, &field);
	free(field.filename);
	free(field.charset);
	return reply;
}

DgReply
dg_take_upload(const DgUpload *upload, DgSpool *spool)
{
	const char *encoding = upload->content_encoding;
	DgNamedFile body = {NULL, dg_spool_contents(spool), spool->length};
	DgUnpacked decoded;
	DgReply reply;

	if (body.bytes == NULL)
		return dg_no_room_reply(NULL);
	if (encoding[0] == '\0' || strcasecmp(encoding, "identity") == 0)
		return take_decoded(upload, body);
	if (strcasecmp(encoding, "gzip") != 0 && strcasecmp(encoding, "x-gzip") != 0)
		return refuse(upload, NULL, 415, "unknown_format",
					  "Content-Encoding must be gzip, or absent");
	if (!dg_is_gzip(body))
		return refuse(upload, NULL, 415, "unknown_format",
					  "Content-Encoding is gzip, but the body is not");

	decoded = dg_gunzip(body, dg_body_limit(upload));
	reply = decoded.failure == DG_UNPACKED ? take_decoded(upload, decoded.files[0])
										   : refuse_packing(upload, NULL, &decoded);
	dg_unpacked_free(&decoded);
	return reply;
}
