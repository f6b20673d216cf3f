/*
 * A request of the API, and having the database answer it.
 *
 * The routes, and who may use them, are the extension's: see sql/console/routes.sql. The program
 * passes the caller's secret on, and never learns or decides whom it stands for.
 */
#ifndef DG_PROGRAM_CONSOLE_CALL_H
#define DG_PROGRAM_CONSOLE_CALL_H

#include "program/service/http.h"
#include "program/support/json.h"

/* Set before the listener starts. */
typedef struct DgConsoleSettings
{
	const char *database_name;
	const char *webhook_url; /* without its path */
	size_t max_size;
	long login_minutes;
	bool is_secure; /* browsers reach it over HTTPS */
} DgConsoleSettings;

extern DgConsoleSettings dg_console;

typedef struct DgCall
{
	const DgRequest *request;
	const char *method;
	const char *secret; /* "" if none was sent */
	char *org;
	json_object *segments; /* of the path after /api/v1/ */
	json_object *query;
	const char *body;
	size_t length;
} DgCall;

/* The bearer token, or else the login's cookie, or else "". */
extern const char *dg_secret_of(const DgRequest *request);
extern const char *dg_cookie_name(void);

/* A call with no body. The path is without /api/v1/, and still has its escapes. */
extern DgCall dg_read_call(const DgRequest *request, const char *method, const char *path);
extern void dg_free_call(DgCall *call);

extern const char *dg_segment(const DgCall *call, int position);

/* The body as an object, to be released, or NULL if it is not one. */
extern json_object *dg_body_object(const DgCall *call);

extern DgReply dg_ask_database(const DgCall *call);

extern DgReply dg_unauthorized_reply(const char *cause);

/* Takes the reply, which is an object, and the value. */
extern DgReply dg_reply_with(DgReply reply, const char *key, json_object *value);

#endif
