/* The replies that say why a request failed. */
#include "program/service/replies.h"

#include <errno.h>
#include <string.h>

#include "program/support/json.h"
#include "program/support/spool.h"

DgReply
dg_failure_reply(unsigned int status, const char *code, const char *cause, int retry_after)
{
	json_object *text = dg_allocated(json_object_new_string(cause));
	char *body = dg_sprintf("{\"success\": false, \"code\": \"%s\", \"error\": %s}\n", code,
							json_object_to_json_string_ext(text, JSON_C_TO_STRING_NOSLASHESCAPE));

	json_object_put(text);
	return (DgReply){.status = status, .body = body, .retry_after = retry_after};
}

DgReply
dg_wrong_method_reply(const char *allowed)
{
	DgReply reply = dg_failure_reply(405, "wrong_method", "this path does not take that method", 0);

	reply.allow = allowed;
	return reply;
}

DgReply
dg_unknown_token_reply(void)
{
	return dg_failure_reply(404, "unknown_token",
							"no monitor has this token, or its monitor is paused", 0);
}

DgReply
dg_unavailable_reply(const char *cause)
{
	return dg_failure_reply(503, "unavailable", cause, DG_SHORT_WAIT_SECONDS);
}

DgReply
dg_database_away_reply(void)
{
	return dg_unavailable_reply("the database is not available");
}

DgReply
dg_no_room_reply(const char *cause)
{
	if (cause != NULL)
		dg_log("%s", cause);
	else
		dg_log("cannot keep a request's body in %s: %s", dg_temporary_folder(), strerror(errno));
	return dg_unavailable_reply("there is no room for the file");
}
