/* The operator's keys, and sealed credentials. */
#include "program/service/sealing.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "program/service/settings.h"
#include "program/support/file.h"

#define KEY_VARIABLE "DRIFTGUARD_KEY"
#define KEY_SEPARATORS " \t\r\n,"
#define UTF8_MARK "\xef\xbb\xbf"
#define CURRENT_ORG "coalesce(nullif(current_setting('driftguard.org', true), ''), 'default')"

bool
dg_has_keys(void)
{
	return dg_settings.key_file != NULL || getenv(KEY_VARIABLE) != NULL;
}

static bool
parse_key(const char *text, DgFernetKey *key)
{
	DgBytes bytes = {0};
	bool is_key = dg_from_base64(text, &bytes) && bytes.length == sizeof(*key);

	if (is_key)
		memcpy(key, bytes.data, sizeof(*key));
	dg_bytes_free(&bytes);
	return is_key;
}

static char *
parse_keys(char *text, const char *source, DgKeys *keys)
{
	char *rest;

	if (strncmp(text, UTF8_MARK, strlen(UTF8_MARK)) == 0)
		text += strlen(UTF8_MARK);
	for (char *word = strtok_r(text, KEY_SEPARATORS, &rest); word != NULL;
		 word = strtok_r(NULL, KEY_SEPARATORS, &rest))
	{
		if (keys->count == DG_MAX_KEYS)
			return dg_sprintf("%s holds more than %d keys", source, DG_MAX_KEYS);
		if (!parse_key(word, &keys->items[keys->count++]))
			return dg_sprintf("key %d of %s is not a Fernet key, which is 44 characters of Base64",
							  keys->count, source);
	}
	return keys->count == 0 ? dg_sprintf("%s holds no key", source) : NULL;
}

char *
dg_read_keys(DgKeys *keys)
{
	const char *file = dg_settings.key_file;
	const char *variable = getenv(KEY_VARIABLE);
	DgBytes text = {0};
	char *error;

	keys->count = 0;
	if (file == NULL && variable == NULL)
		return dg_sprintf("no key: give --key-file, or set DRIFTGUARD_KEY_FILE or DRIFTGUARD_KEY; "
						  "\"driftguard key new\" makes one");
	dg_bytes_puts(&text, file == NULL ? variable : "");
	if (file != NULL && !dg_try_read_file(file, DG_MEGABYTE, &text))
		error = dg_sprintf("cannot read the key file: %s", strerror(errno));
	else
		error = parse_keys(text.data, file != NULL ? "the key file" : KEY_VARIABLE, keys);
	dg_bytes_free(&text);
	return error;
}

DgKeys
dg_require_keys(void)
{
	DgKeys keys;
	char *error = dg_read_keys(&keys);

	if (error != NULL)
		dg_fatal("%s", error);
	return keys;
}

char *
dg_decrypt(const DgKeys *keys, const char *token, char **error)
{
	for (int i = 0; i < keys->count; i++)
	{
		char *text = dg_fernet_decrypt(&keys->items[i], token);

		if (text != NULL)
			return text;
	}
	*error = dg_sprintf("none of the program's keys opens its credentials");
	return NULL;
}

char *
dg_seal_in(const DgKeys *keys, const char *org, const char *purpose, const char *name,
		   const char *kind, json_object *options, json_object *credentials)
{
	json_object *contents = dg_allocated(json_object_new_object());
	char *token;

	json_object_object_add(contents, "purpose", json_object_new_string(purpose));
	json_object_object_add(contents, "org", json_object_new_string(org));
	json_object_object_add(contents, "name", json_object_new_string(name));
	json_object_object_add(contents, "kind", json_object_new_string(kind));
	json_object_object_add(contents, "options", json_object_get(options));
	json_object_object_add(contents, "credentials", json_object_get(credentials));
	token = dg_fernet_encrypt(&keys->items[0], json_object_to_json_string(contents));
	json_object_put(contents);
	return token;
}

char *
dg_seal(DgDatabase *database, const char *purpose, const char *name, const char *kind,
		json_object *options, json_object *credentials)
{
	DgKeys keys = dg_require_keys();
	PGresult *org = dg_run_query(database, "SELECT " CURRENT_ORG, DG_NO_PARAMETERS);
	char *token =
		dg_seal_in(&keys, PQgetvalue(org, 0, 0), purpose, name, kind, options, credentials);

	PQclear(org);
	return token;
}

static bool
holds(const json_object *contents, const char *key, const char *expected)
{
	const char *text = dg_json_text(contents, key);

	return text != NULL && strcmp(text, expected) == 0;
}

static bool
belongs_to(const json_object *contents, const PGresult *row, const char *purpose)
{
	const char *stored = dg_field(row, 0, "options");
	json_object *options = stored != NULL ? json_tokener_parse(stored) : NULL;
	bool matches =
		holds(contents, "purpose", purpose) && holds(contents, "org", dg_field(row, 0, "org")) &&
		holds(contents, "name", dg_field(row, 0, "name")) &&
		holds(contents, "kind", dg_field(row, 0, "kind")) &&
		json_object_equal(json_object_object_get(contents, "options"), options) &&
		json_object_is_type(json_object_object_get(contents, "credentials"), json_type_object);

	json_object_put(options);
	return matches;
}

json_object *
dg_unseal(const PGresult *row, const char *purpose, char **error)
{
	DgKeys keys;
	char *text;
	json_object *contents;

	if ((*error = dg_read_keys(&keys)) != NULL ||
		(text = dg_decrypt(&keys, dg_field(row, 0, "sealed"), error)) == NULL)
		return NULL;
	contents = json_tokener_parse(text);
	free(text);
	if (json_object_is_type(contents, json_type_object) && belongs_to(contents, row, purpose))
		return contents;
	json_object_put(contents);
	*error = dg_sprintf("its credentials were encrypted for another %s or other options", purpose);
	return NULL;
}

char *
dg_unseal_remote(const PGresult *row, json_object **sealed, DgRemote *remote)
{
	const DgKind *kind = dg_find_kind(dg_field(row, 0, "kind"));
	char *error;

	if (kind == NULL)
		return dg_sprintf("this version of the program does not know its kind");
	if ((*sealed = dg_unseal(row, "connection", &error)) == NULL ||
		(error = dg_make_remote(kind, json_object_object_get(*sealed, "options"),
								json_object_object_get(*sealed, "credentials"), remote)) != NULL)
		return error;
	return dg_check_allowed(&remote->address);
}

PGresult *
dg_find_sealed(DgDatabase *database, const char *purpose, const char *name)
{
	PGresult *row = dg_run_query(database,
								 "SELECT * FROM driftguard.service_sealed()"
								 " WHERE purpose = $1 AND name = $2 AND org = " CURRENT_ORG,
								 DG_PARAMETERS(DG_AS_TEXT(purpose), DG_AS_TEXT(name)));

	if (PQntuples(row) == 0)
		dg_fatal("%s \"%s\" does not exist", purpose, name);
	return row;
}
