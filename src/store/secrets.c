/* The secrets of monitors, tokens and logins. */
#include "postgres.h"

#include "utils/builtins.h"

#include "store/secrets.h"

#define SECRET_BYTES 32

char *
dg_new_secret(void)
{
	char bytes[SECRET_BYTES];
	char *secret = palloc0(2 * SECRET_BYTES + 1);

	if (!pg_strong_random(bytes, sizeof(bytes)))
		ereport(ERROR, errcode(ERRCODE_INTERNAL_ERROR), errmsg("could not generate a token"));
	(void) hex_encode(bytes, sizeof(bytes), secret);
	return secret;
}

/* Hashed here and not in a query, whose parameters auto_explain can log. */
DgValue
dg_secret_hash(const char *secret)
{
	DgValue hash = dg_bytea(secret, strlen(secret));

	hash.datum = DirectFunctionCall1(sha256_bytea, hash.datum);
	return hash;
}
