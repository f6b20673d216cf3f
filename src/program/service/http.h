/* A request's way from its headers to its reply, for the webhook and the console alike. */
#ifndef DG_PROGRAM_SERVICE_HTTP_H
#define DG_PROGRAM_SERVICE_HTTP_H

#include <microhttpd.h>

#include "program/service/replies.h"
#include "program/support/spool.h"

typedef struct DgRequest
{
	struct MHD_Connection *connection;
	const char *method;
	const char *path;
	size_t body_limit; /* set by screen() */
	DgSpool body;
	void *state; /* the site's own */
} DgRequest;

typedef struct DgHeader
{
	const char *name;
	const char *value;
} DgHeader;

/* What one listener serves. */
typedef struct DgSite
{
	/* What can be said from the headers. No reply means that the body is wanted. */
	DgReply (*screen)(DgRequest *request);
	DgReply (*refuse_large_body)(DgRequest *request);
	DgReply (*respond)(DgRequest *request);
	void (*end)(DgRequest *request); /* may be NULL */

	const DgHeader *headers; /* of every reply, up to {0}; may be NULL */
	bool keeps_escapes;		 /* in the path and the query, so that %2F is not a slash */
} DgSite;

/* "" if there is no such header. */
extern const char *dg_header(const DgRequest *request, const char *name);

/* libmicrohttpd's callbacks, for a thread per connection. Their argument is the site. */
extern enum MHD_Result dg_handle_request(void *site, struct MHD_Connection *connection,
										 const char *path, const char *method, const char *version,
										 const char *bytes, size_t *length, void **state);
extern void dg_end_request(void *site, struct MHD_Connection *connection, void **state,
						   enum MHD_RequestTerminationCode code);

#endif
