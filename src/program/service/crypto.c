/*
 * Base64, HMAC and Fernet.
 *
 * A Fernet token is the URL-safe Base64 of a version byte, a time, an IV, the text in AES-128-CBC,
 * and an HMAC-SHA256 of all that.
 */
#include "program/service/crypto.h"

#include <endian.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define BASE64_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_"

#define VERSION 0x80
#define BLOCK_BYTES 16
#define TIME_OFFSET 1
#define IV_OFFSET (TIME_OFFSET + sizeof(uint64_t))
#define HEADER_BYTES (IV_OFFSET + BLOCK_BYTES)

void
dg_random_bytes(void *bytes, size_t length)
{
	if (RAND_bytes(bytes, length) != 1)
		dg_fatal("cannot get random bytes");
}

static void
translate(char *text, const char *from, const char *to)
{
	for (; (text = strpbrk(text, from)) != NULL; text++)
		*text = to[strchr(from, *text) - from];
}

char *
dg_base64(const void *bytes, size_t length, bool url_safe)
{
	char *text = dg_allocated(malloc((length + 2) / 3 * 4 + 1));

	EVP_EncodeBlock((unsigned char *) text, bytes, length);
	if (url_safe)
		translate(text, "+/", "-_");
	return text;
}

bool
dg_from_base64(const char *text, DgBytes *bytes)
{
	size_t digits = strspn(text, BASE64_CHARACTERS);
	size_t padding = strspn(text + digits, "=");
	size_t length = digits + padding;
	char *standard;
	unsigned char *decoded;

	if (digits == 0 || padding > 2 || length % 4 != 0 || text[length] != '\0')
		return false;
	standard = dg_sprintf("%s", text);
	translate(standard, "-_", "+/");
	decoded = dg_allocated(malloc(length));
	EVP_DecodeBlock(decoded, (unsigned char *) standard, length);
	dg_bytes_append(bytes, decoded, length / 4 * 3 - padding);
	free(decoded);
	free(standard);
	return true;
}

static void
hmac(const void *key, size_t key_length, const void *bytes, size_t length, unsigned char *digest)
{
	if (HMAC(EVP_sha256(), key, key_length, bytes, length, digest, NULL) == NULL)
		dg_fatal("cannot compute an HMAC");
}

char *
dg_sign(const char *base64_key, const char *text)
{
	unsigned char digest[SHA256_DIGEST_LENGTH];
	DgBytes key = {0};

	if (!dg_from_base64(base64_key, &key))
		return NULL;
	hmac(key.data, key.length, text, strlen(text), digest);
	dg_bytes_free(&key);
	return dg_base64(digest, sizeof(digest), false);
}

/* The output needs a block more than the input. Returns its length, or -1. */
static int
run_cipher(const DgFernetKey *key, const unsigned char *iv, bool encrypts, const void *input,
		   size_t length, unsigned char *output)
{
	EVP_CIPHER_CTX *cipher = dg_allocated(EVP_CIPHER_CTX_new());
	int whole_blocks = 0;
	int last_block = 0;
	bool done = EVP_CipherInit_ex(cipher, EVP_aes_128_cbc(), NULL, key->encryption, iv, encrypts) &&
				EVP_CipherUpdate(cipher, output, &whole_blocks, input, length) &&
				EVP_CipherFinal_ex(cipher, output + whole_blocks, &last_block);

	EVP_CIPHER_CTX_free(cipher);
	return done ? whole_blocks + last_block : -1;
}

char *
dg_fernet_encrypt(const DgFernetKey *key, const char *text)
{
	unsigned char *bytes =
		dg_allocated(malloc(HEADER_BYTES + strlen(text) + BLOCK_BYTES + SHA256_DIGEST_LENGTH));
	uint64_t now = htobe64(time(NULL));
	size_t signed_length;
	int encrypted;
	char *token;

	bytes[0] = VERSION;
	memcpy(bytes + TIME_OFFSET, &now, sizeof(now));
	dg_random_bytes(bytes + IV_OFFSET, BLOCK_BYTES);
	encrypted = run_cipher(key, bytes + IV_OFFSET, true, text, strlen(text), bytes + HEADER_BYTES);
	if (encrypted < 0)
		dg_fatal("cannot encrypt");
	signed_length = HEADER_BYTES + encrypted;
	hmac(key->signing, sizeof(key->signing), bytes, signed_length, bytes + signed_length);
	token = dg_base64(bytes, signed_length + SHA256_DIGEST_LENGTH, true);
	free(bytes);
	return token;
}

static bool
is_authentic(const DgFernetKey *key, const unsigned char *bytes, size_t length)
{
	unsigned char digest[SHA256_DIGEST_LENGTH];

	if (length < HEADER_BYTES + BLOCK_BYTES + sizeof(digest) || bytes[0] != VERSION)
		return false;
	hmac(key->signing, sizeof(key->signing), bytes, length - sizeof(digest), digest);
	return CRYPTO_memcmp(digest, bytes + length - sizeof(digest), sizeof(digest)) == 0;
}

char *
dg_fernet_decrypt(const DgFernetKey *key, const char *token)
{
	DgBytes decoded = {0};
	char *text = NULL;

	if (dg_from_base64(token, &decoded) &&
		is_authentic(key, (unsigned char *) decoded.data, decoded.length))
	{
		const unsigned char *bytes = (unsigned char *) decoded.data;
		unsigned char *plain = dg_allocated(malloc(decoded.length));
		int length = run_cipher(key, bytes + IV_OFFSET, false, bytes + HEADER_BYTES,
								decoded.length - HEADER_BYTES - SHA256_DIGEST_LENGTH, plain);

		if (length >= 0)
			text = dg_sprintf("%.*s", length, (char *) plain);
		free(plain);
	}
	dg_bytes_free(&decoded);
	return text;
}
