/* What the listeners answer. Each body and cookie is from malloc. */
#ifndef DG_PROGRAM_SERVICE_REPLIES_H
#define DG_PROGRAM_SERVICE_REPLIES_H

#define DG_SHORT_WAIT_SECONDS 5

typedef struct DgReply
{
	unsigned int status; /* 0 while there is none */
	char *body;
	int retry_after;
	const char *allow;
	const char *content_type; /* NULL for JSON */
	char *cookie;
} DgReply;

extern DgReply dg_failure_reply(unsigned int status, const char *code, const char *cause,
								int retry_after);
extern DgReply dg_wrong_method_reply(const char *allowed);
extern DgReply dg_unknown_token_reply(void);
extern DgReply dg_unavailable_reply(const char *cause);
extern DgReply dg_database_away_reply(void);

/* Logs the cause, which the client is not told. NULL stands for errno's. */
extern DgReply dg_no_room_reply(const char *cause);

#endif
