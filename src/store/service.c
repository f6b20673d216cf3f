/* What monitors, connections and channels have in common. */
#include "postgres.h"

#include "store/locks.h"
#include "store/service.h"

#define MAX_NAME_BYTES 600
#define FERNET_START "gAAAAA"
#define FERNET_ALPHABET "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_="
#define MAX_SEALED_BYTES 131072

void
dg_require_usable_name(const char *what, const char *name)
{
	if (name[0] == '\0')
		dg_fail(DG_INVALID, "a %s's name must not be empty", what);
	if (strlen(name) > MAX_NAME_BYTES)
		dg_fail(DG_PAST_LIMIT, "a %s's name must not be longer than %d bytes", what,
				MAX_NAME_BYTES);
}

void
dg_require_inserted(DgRows inserted, const char *what, const char *name)
{
	if (inserted.count == 0)
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_OBJECT),
				errmsg("%s \"%s\" already exists", what, name));
}

void
dg_require_found(DgRows found, const char *what, const char *name)
{
	if (found.count == 0)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("%s \"%s\" does not exist", what, name));
}

void
dg_require_sealed(const char *sealed)
{
	if (strncmp(sealed, FERNET_START, strlen(FERNET_START)) != 0 ||
		sealed[strspn(sealed, FERNET_ALPHABET)] != '\0' || strlen(sealed) > MAX_SEALED_BYTES)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"sealed\" is not a Fernet token"),
				errhint("Use the driftguard program, which encrypts credentials."),
				errhidestmt(true));
}

void
dg_hold_contract(int64 id)
{
	if (dg_contract_lock_row(id) == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT), errmsg("the contract was dropped"));
}
