/* Base64, HMAC and Fernet tokens, on libcrypto. Every string returned is from malloc. */
#ifndef DG_PROGRAM_SERVICE_CRYPTO_H
#define DG_PROGRAM_SERVICE_CRYPTO_H

#include <stdbool.h>

#include "program/support/bytes.h"

typedef struct DgFernetKey
{
	unsigned char signing[16];
	unsigned char encryption[16];
} DgFernetKey;

extern void dg_random_bytes(void *bytes, size_t length);

extern char *dg_base64(const void *bytes, size_t length, bool url_safe);

/* Appends what padded text in either alphabet stands for. False if it is not Base64. */
extern bool dg_from_base64(const char *text, DgBytes *bytes);

/* The HMAC-SHA256 of the text, in Base64. NULL if the key is not Base64. */
extern char *dg_sign(const char *base64_key, const char *text);

extern char *dg_fernet_encrypt(const DgFernetKey *key, const char *text);

/* NULL unless the token was made with this key, and is intact. */
extern char *dg_fernet_decrypt(const DgFernetKey *key, const char *token);

#endif
