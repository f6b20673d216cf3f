/*
 * The operator's keys, and the credentials sealed under them.
 *
 * A token holds {"purpose", "org", "name", "kind", "options", "credentials"}. All but the last must
 * match the row that it is stored in, so that a changed row cannot send credentials elsewhere.
 *
 * Here and in the rest of this folder, a function that can fail gives a message from malloc.
 */
#ifndef DG_PROGRAM_SERVICE_SEALING_H
#define DG_PROGRAM_SERVICE_SEALING_H

#include "program/service/crypto.h"
#include "program/service/kinds.h"
#include "program/support/database.h"
#include "program/support/json.h"

#define DG_MAX_KEYS 32

/* The first key encrypts, and any of them decrypts. */
typedef struct DgKeys
{
	DgFernetKey items[DG_MAX_KEYS];
	int count;
} DgKeys;

extern bool dg_has_keys(void);

/* Reads them afresh, so that a rotation needs no restart. Returns an error, or NULL. */
extern char *dg_read_keys(DgKeys *keys);

/* The same, but failure is fatal. */
extern DgKeys dg_require_keys(void);

/* Sets the error and returns NULL if no key opens the token. */
extern char *dg_decrypt(const DgKeys *keys, const char *token, char **error);

/* The token for a connection or channel of an organisation. */
extern char *dg_seal_in(const DgKeys *keys, const char *org, const char *purpose, const char *name,
						const char *kind, json_object *options, json_object *credentials);

/* The same in the current organisation. Failure is fatal. */
extern char *dg_seal(DgDatabase *database, const char *purpose, const char *name, const char *kind,
					 json_object *options, json_object *credentials);

/* What the token in a result's only row holds, or NULL with the error set. */
extern json_object *dg_unseal(const PGresult *row, const char *purpose, char **error);

/* Unseals a connection, if its host is allowed. Free both results, even after an error. */
extern char *dg_unseal_remote(const PGresult *row, json_object **sealed, DgRemote *remote);

/* The row of a connection or channel of the current organisation. Failure is fatal. */
extern PGresult *dg_find_sealed(DgDatabase *database, const char *purpose, const char *name);

#endif
