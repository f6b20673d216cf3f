/*
 * Known tokens and their rates. Only a token that the database has confirmed gets an entry, so
 * strangers cannot make the tree grow.
 */
#include "program/service/tokens.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "program/service/clients.h"
#include "program/service/pool.h"
#include "program/service/settings.h"
#include "program/support/message.h"

#define MINUTE 60

/* Clients are never dropped in the middle of a request, so one token must not fill their places. */
#define MAX_AT_ONCE (DG_MAX_CLIENTS / 8)

typedef struct Usage
{
	DgTokenHash token; /* first, so that a hash serves as a key */
	double minute_ends_at;
	long requests;
	int under_way;
} Usage;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;

DgTokenHash
dg_hash_token(const char *token)
{
	DgTokenHash hash;

	SHA256((const unsigned char *) token, strlen(token), hash.bytes);
	return hash;
}

static int
compare_tokens(const void *left, const void *right)
{
	return memcmp(left, right, sizeof(DgTokenHash));
}

static Usage *
find_usage(const DgTokenHash *token)
{
	Usage **node = tfind(token, &tree, compare_tokens);

	return node != NULL ? *node : NULL;
}

static DgAdmission
count_request(const DgTokenHash *token, bool is_confirmed, long per_minute, int *wait_seconds)
{
	DgAdmission admission = DG_TOKEN_UNCHECKED;
	double now = dg_now();
	Usage *usage;

	pthread_mutex_lock(&lock);
	if ((usage = find_usage(token)) == NULL && is_confirmed)
	{
		usage = dg_allocated(calloc(1, sizeof(*usage)));
		usage->token = *token;
		dg_allocated(tsearch(usage, &tree, compare_tokens));
	}
	if (usage != NULL)
	{
		if (now >= usage->minute_ends_at)
			*usage = (Usage){*token, now + MINUTE, 0, usage->under_way};
		*wait_seconds = (int) (usage->minute_ends_at - now) + 1;
		if (usage->under_way >= MAX_AT_ONCE)
			admission = DG_TOKEN_TOO_MANY_AT_ONCE;
		else
			admission = ++usage->requests <= per_minute ? DG_ADMITTED : DG_TOKEN_TOO_BUSY;
		usage->under_way += admission == DG_ADMITTED;
	}
	pthread_mutex_unlock(&lock);
	return admission;
}

DgAdmission
dg_admit(const DgTokenHash *token, long per_minute, int *wait_seconds)
{
	DgAdmission admission = count_request(token, false, per_minute, wait_seconds);
	PGresult *known;

	if (admission != DG_TOKEN_UNCHECKED)
		return admission;
	known = dg_pool_query("SELECT WHERE driftguard.service_knows_token($1)",
						  DG_PARAMETERS(DG_AS_BYTEA(token->bytes, sizeof(token->bytes))));
	if (known != NULL)
		admission = PQntuples(known) > 0 ? count_request(token, true, per_minute, wait_seconds)
										 : DG_TOKEN_UNKNOWN;
	PQclear(known);
	return admission;
}

void
dg_release_token(const DgTokenHash *token)
{
	Usage *usage;

	pthread_mutex_lock(&lock);
	if ((usage = find_usage(token)) != NULL && usage->under_way > 0)
		usage->under_way--;
	pthread_mutex_unlock(&lock);
}

void
dg_forget_token(const DgTokenHash *token)
{
	Usage *usage;

	pthread_mutex_lock(&lock);
	usage = find_usage(token);
	tdelete(token, &tree, compare_tokens);
	free(usage);
	pthread_mutex_unlock(&lock);
}
