/* driftguard key: making the keys that encrypt credentials, and moving to a new one. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "program/commands/commands.h"
#include "program/commands/manage.h"
#include "program/service/sealing.h"
#include "program/service/settings.h"
#include "program/support/terminal.h"

static const DgOption options[] = {DG_KEY_OPTION, {0}};

static void
append_key(DgBytes *lines, const DgFernetKey *key)
{
	char *text = dg_base64(key, sizeof(*key), true);

	dg_bytes_printf(lines, "%s\n", text);
	free(text);
}

/* Losing a key loses credentials, so the old file stays whole until the new one is on disk. */
static void
replace_file(const char *path, const DgBytes *lines, const struct stat *old)
{
	char *draft = dg_sprintf("%s.XXXXXX", path);
	int file = mkstemp(draft);
	int folder;

	if (file < 0 || write(file, lines->data, lines->length) != (ssize_t) lines->length ||
		(old != NULL &&
		 (fchown(file, old->st_uid, old->st_gid) != 0 || fchmod(file, old->st_mode) != 0)) ||
		fsync(file) != 0 || close(file) != 0 || rename(draft, path) != 0 ||
		(folder = open(dirname(draft), O_RDONLY)) < 0 || fsync(folder) != 0)
	{
		int error = errno;

		if (file >= 0)
			unlink(draft);
		dg_fatal("cannot write %s: %s", path, strerror(error));
	}
	close(folder);
	free(draft);
}

static void
add_to_file(const char *path, DgBytes *lines)
{
	char *existing = realpath(path, NULL);
	struct stat old;
	DgKeys keys = {0};

	if (existing != NULL && stat(existing, &old) != 0)
		dg_fatal("cannot read %s: %s", path, strerror(errno));
	if (existing != NULL && !S_ISREG(old.st_mode))
		dg_fatal("%s is not a file", path);
	if (existing != NULL && old.st_size > 0)
		keys = dg_require_keys();
	if (keys.count == DG_MAX_KEYS)
		dg_fatal("%s already holds %d keys; rotate, and delete the old ones", path, DG_MAX_KEYS);
	for (int i = 0; i < keys.count; i++)
		append_key(lines, &keys.items[i]);
	replace_file(existing != NULL ? existing : path, lines, existing != NULL ? &old : NULL);
	dg_print(DG_PLAIN, "Wrote a new key to %s%s\n", path,
			 keys.count > 0 ? ", above the old. Next: driftguard key rotate" : "");
	free(existing);
}

static int
run_new(DgArguments operands)
{
	DgFernetKey key;
	DgBytes lines = {0};

	dg_random_bytes(&key, sizeof(key));
	append_key(&lines, &key);
	if (dg_settings.key_file != NULL)
		add_to_file(dg_settings.key_file, &lines);
	else
		fputs(lines.data, stdout);
	dg_bytes_free(&lines);
	return DG_EXIT_OK;
}

/* Each is committed alone, since the old key opens whatever an interrupted run leaves. */
static bool
reseal(DgDatabase *database, const DgKeys *keys, const PGresult *rows, int row)
{
	const char *old_token = dg_field(rows, row, "sealed");
	char *error;
	char *text = dg_decrypt(keys, old_token, &error);
	char *new_token;

	if (text == NULL)
	{
		dg_log("%s \"%s\" of %s: %s", dg_field(rows, row, "purpose"), dg_field(rows, row, "name"),
			   dg_field(rows, row, "org"), error);
		free(error);
		return false;
	}
	new_token = dg_fernet_encrypt(&keys->items[0], text);
	dg_execute(database, "SELECT driftguard.service_reseal($1, $2)",
			   DG_PARAMETERS(DG_AS_TEXT(old_token), DG_AS_TEXT(new_token)));
	free(new_token);
	free(text);
	return true;
}

static int
run_rotate(DgArguments operands)
{
	DgKeys keys = dg_require_keys();
	DgDatabase *database = dg_connect();
	PGresult *rows =
		dg_run_query(database, "SELECT * FROM driftguard.service_sealed()", DG_NO_PARAMETERS);
	int total = PQntuples(rows);
	int done = 0;

	database->is_service = true;
	for (int row = 0; row < total; row++)
		done += reseal(database, &keys, rows, row);
	dg_print(DG_PLAIN, "Encrypted %d of %d credentials under the first key\n", done, total);
	PQclear(rows);
	dg_disconnect(database);
	return done == total ? DG_EXIT_OK : DG_EXIT_ERROR;
}

static const DgAction actions[] = {
	{"new", "[--key-file FILE]", 0, 0, run_new},
	{"rotate", "[--key-file FILE]", 0, 0, run_rotate},
	{0},
};

static int
run_key(DgArguments arguments)
{
	return dg_run_action("key", actions, arguments);
}

const DgCommand dg_key_command = {
	.name = "key",
	.summary = "make or rotate the key that encrypts credentials",
	.usage = "key new|rotate [OPTION]...",
	.description =
		"Keys come from --key-file, DRIFTGUARD_KEY_FILE or DRIFTGUARD_KEY. The first encrypts,\n"
		"and any of them decrypts.\n"
		"\n"
		"\"new\" puts a new key first in the key file, or prints one if there is no such option.\n"
		"\"rotate\" encrypts every organisation's credentials again under the first key, and\n"
		"needs the service role.",
	.options = options,
	.examples = "driftguard key new --key-file /etc/driftguard/keys\n"
				"driftguard key rotate --key-file /etc/driftguard/keys -d shop",
	.run = run_key,
};
