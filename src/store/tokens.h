/* API tokens and the console's logins. Each stands for the role that made it. */
#ifndef DG_TOKENS_H
#define DG_TOKENS_H

#include "server/value.h"

typedef struct DgBearer
{
	Oid role; /* InvalidOid if the secret stands for nobody */
	bool is_login;
} DgBearer;

/* These return the secret, for the current user. expires is an interval, or null for never. */
extern char *dg_token_create(const char *name, DgValue expires);
extern char *dg_login_create(DgValue expires);

extern void dg_token_revoke(Oid role, const char *name);

/* Whom the secret stands for now. The role must still be one that could connect. */
extern DgBearer dg_bearer_of(const char *secret);

/* Differs in a restored, copied or upgraded database, and is the same on a physical standby. */
extern char *dg_store_id(void);

#endif
