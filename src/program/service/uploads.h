/* A posted body: finds its files, has the database check each, and makes the reply. */
#ifndef DG_PROGRAM_SERVICE_UPLOADS_H
#define DG_PROGRAM_SERVICE_UPLOADS_H

#include "program/service/replies.h"
#include "program/service/tokens.h"
#include "program/support/spool.h"

/* What the request's headers say. */
typedef struct DgUpload
{
	DgTokenHash token;
	int socket;
	const char *filename; /* of the query string, or NULL */
	const char *content_type;
	const char *content_encoding;
	size_t max_size;
} DgUpload;

/* The most bytes that its body may have. */
extern size_t dg_body_limit(const DgUpload *upload);

/* The refusal of a body that is past that limit, which is recorded as an unreadable file. */
extern DgReply dg_refuse_large_upload(const DgUpload *upload);

extern DgReply dg_take_upload(const DgUpload *upload, DgSpool *spool);

#endif
