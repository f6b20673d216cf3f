/* The monitors' tokens that have been seen in use, and how many requests each one makes. */
#ifndef DG_PROGRAM_SERVICE_TOKENS_H
#define DG_PROGRAM_SERVICE_TOKENS_H

#include <openssl/sha.h>

typedef struct DgTokenHash
{
	unsigned char bytes[SHA256_DIGEST_LENGTH];
} DgTokenHash;

typedef enum DgAdmission
{
	DG_ADMITTED,
	DG_TOKEN_UNKNOWN,
	DG_TOKEN_UNCHECKED, /* the database is away */
	DG_TOKEN_TOO_BUSY,
	DG_TOKEN_TOO_MANY_AT_ONCE
} DgAdmission;

extern DgTokenHash dg_hash_token(const char *token);

/* Counts a request. A token that is too busy may come back after the seconds given. */
extern DgAdmission dg_admit(const DgTokenHash *token, long per_minute, int *wait_seconds);

/* Call at the end of each request that was admitted. */
extern void dg_release_token(const DgTokenHash *token);

/* For a token that the database has stopped accepting. */
extern void dg_forget_token(const DgTokenHash *token);

#endif
