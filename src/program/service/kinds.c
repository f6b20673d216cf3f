/*
 * The kinds of connection.
 *
 * Members choose the values, and never the names, of rclone's and libpq's settings: others would
 * let them read this machine's files or run commands. Credentials are always given, or rclone would
 * look for this machine's own.
 */
#include "program/service/kinds.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "program/service/crypto.h"
#include "program/support/command.h"

#define SAS_VERSION "2019-12-12"
#define SAS_SECONDS (7 * 24 * 3600)
#define OLDEST_SOUND_RCLONE 163
#define DATABASE_KIND "postgres"
#define BLANKS " \t\r"

static const char *
text_or(const json_object *object, const char *key, const char *fallback)
{
	const char *text = dg_json_text(object, key);

	return text != NULL ? text : fallback;
}

static void
set(json_object *settings, const char *name, const char *value)
{
	if (value != NULL)
		json_object_object_add(settings, name, json_object_new_string(value));
}

static char *
check_word(const char *name, const char *value)
{
	if (dg_consists_of(value, DG_LETTERS_AND_DIGITS ".-_$") && value[0] != '.')
		return NULL;
	return dg_sprintf("%s must be a plain name, not \"%s\"", name, value);
}

bool
dg_goes_up(const char *path)
{
	return strncmp(path, "../", strlen("../")) == 0 || strstr(path, "/../") != NULL;
}

static char *
enter_bucket(DgRemote *remote, const json_object *options, const char *option)
{
	size_t slashes = strspn(remote->folder, "/");

	memmove(remote->folder, remote->folder + slashes, strlen(remote->folder + slashes) + 1);
	remote->bucket = dg_json_text(options, option);
	if (dg_goes_up(remote->folder))
		return dg_sprintf("a bucket's prefix must not go through \"..\"");
	return check_word(option, remote->bucket);
}

/* Sets the address, and appends the endpoint in a form that every parser reads alike. */
static char *
read_endpoint(DgRemote *remote, const char *text, DgBytes *endpoint)
{
	CURLU *url = strpbrk(text, "@?#\\") == NULL ? dg_parse_url(text, &remote->address) : NULL;
	char *normal;

	if (url == NULL ||
		curl_url_get(url, CURLUPART_URL, &normal, CURLU_NO_DEFAULT_PORT) != CURLUE_OK)
	{
		curl_url_cleanup(url);
		return dg_sprintf("endpoint must be an http or https URL, without a user or a query");
	}
	dg_bytes_append(endpoint, normal, strlen(normal) - (normal[strlen(normal) - 1] == '/'));
	curl_free(normal);
	curl_url_cleanup(url);
	return NULL;
}

static char *
configure_s3_api(DgRemote *remote, const json_object *options, const json_object *credentials,
				 const char *provider, const char *default_endpoint)
{
	const char *region = text_or(options, "region", "us-east-1");
	DgBytes endpoint = {0};
	char *error;

	if ((error = check_word("region", region)) != NULL ||
		(error = enter_bucket(remote, options, "bucket_name")) != NULL ||
		(error = read_endpoint(remote, text_or(options, "endpoint", default_endpoint),
							   &endpoint)) != NULL)
		return error;
	set(remote->config, "TYPE", "s3");
	set(remote->config, "PROVIDER", provider);
	set(remote->config, "ENDPOINT", endpoint.data);
	set(remote->config, "REGION", region);
	set(remote->config, "ENV_AUTH", "false");
	set(remote->config, "ACCESS_KEY_ID", dg_json_text(credentials, "access_key_id"));
	set(remote->config, "SECRET_ACCESS_KEY", dg_json_text(credentials, "secret_access_key"));
	set(remote->config, "SESSION_TOKEN", dg_json_text(credentials, "session_token"));
	dg_bytes_free(&endpoint);
	return NULL;
}

static char *
configure_s3(DgRemote *remote, const json_object *options, const json_object *credentials)
{
	bool is_amazon = dg_json_text(options, "endpoint") == NULL;
	char *amazon =
		dg_sprintf("https://s3.%s.amazonaws.com", text_or(options, "region", "us-east-1"));
	char *error =
		configure_s3_api(remote, options, credentials, is_amazon ? "AWS" : "Other", amazon);

	/* Left to itself, rclone finds a bucket that is in another region. */
	if (is_amazon)
	{
		json_object_object_del(remote->config, "ENDPOINT");
		remote->domain = "amazonaws.com";
	}
	free(amazon);
	return error;
}

static char *
configure_minio(DgRemote *remote, const json_object *options, const json_object *credentials)
{
	return configure_s3_api(remote, options, credentials, "Minio", "");
}

static char *
configure_gcs(DgRemote *remote, const json_object *options, const json_object *credentials)
{
	return configure_s3_api(remote, options, credentials, "GCS", "https://storage.googleapis.com");
}

/*
 * Google alters the header Accept-Encoding, which rclone signs unless it knows the provider. An
 * older one is still run, since the endpoint may be another server's.
 */
static void
adapt_gcs(DgRemote *remote, int version)
{
	if (version >= OLDEST_SOUND_RCLONE)
		return;
	set(remote->config, "PROVIDER", "Other");
	remote->advice =
		dg_sprintf("Google Cloud Storage needs rclone 1.63 or later, and this is %d.%d",
				   version / 100, version % 100);
}

/* A service SAS that lists and reads one container. False if the key is not Base64. */
static bool
append_sas(DgBytes *url, const char *account, const char *container, const char *key)
{
	time_t end = time(NULL) + SAS_SECONDS;
	struct tm parts;
	char expiry[sizeof("2000-01-01T00:00:00Z")];
	char *terms;
	char *signature;
	char *escaped;

	strftime(expiry, sizeof(expiry), "%FT%TZ", gmtime_r(&end, &parts));
	terms = dg_sprintf("rl\n\n%s\n/blob/%s/%s\n\n\n\n" SAS_VERSION "\nc\n\n\n\n\n\n", expiry,
					   account, container);
	signature = dg_sign(key, terms);
	free(terms);
	if (signature == NULL)
		return false;
	escaped = dg_allocated(curl_easy_escape(NULL, signature, 0));
	dg_bytes_printf(url, "sv=" SAS_VERSION "&sr=c&sp=rl&se=%s&sig=%s", expiry, escaped);
	curl_free(escaped);
	free(signature);
	return true;
}

/* Always by SAS URL, the one form in which every rclone takes any endpoint. */
static char *
configure_azure(DgRemote *remote, const json_object *options, const json_object *credentials)
{
	const char *account = dg_json_text(options, "account_name");
	const char *container = dg_json_text(options, "container");
	const char *key = dg_json_text(credentials, "account_key");
	const char *sas = dg_json_text(credentials, "sas_token");
	char *azure;
	DgBytes url = {0};
	char *error;

	if ((key == NULL) == (sas == NULL))
		return dg_sprintf("give one of the credentials account_key and sas_token");
	if ((error = check_word("account_name", account)) != NULL ||
		(error = enter_bucket(remote, options, "container")) != NULL)
		return error;
	azure = dg_sprintf("https://%s.blob.core.windows.net", account);
	error = read_endpoint(remote, text_or(options, "endpoint", azure), &url);
	free(azure);
	if (error != NULL)
		return error;

	dg_bytes_printf(&url, "/%s?", container);
	if (sas != NULL)
		dg_bytes_puts(&url, strchr(sas, '?') != NULL ? strchr(sas, '?') + 1 : sas);
	else if (!append_sas(&url, account, container, key))
		error = dg_sprintf("account_key is not Base64");
	set(remote->config, "TYPE", "azureblob");
	set(remote->config, "SAS_URL", url.data);

	/* As for S3, since each page must come within the timeout. */
	set(remote->config, "LIST_CHUNK", "1000");

	/* By default, rclone alters some characters of a name, and then cannot find the blob. */
	set(remote->config, "ENCODING", "Slash,Dot");
	dg_bytes_free(&url);
	return error;
}

static char *
configure_server(DgRemote *remote, const json_object *options, const json_object *credentials,
				 const char *type, const char *default_port)
{
	const char *host = dg_json_text(options, "host");
	const char *port = text_or(options, "port", default_port);

	if (!dg_make_address(host, port, &remote->address))
		return dg_sprintf("host must be a name or an address, and port a number up to 65535");
	set(remote->config, "TYPE", type);
	set(remote->config, "HOST", host);
	set(remote->config, "PORT", port);
	set(remote->config, "USER", dg_json_text(credentials, "username"));
	set(remote->passwords, "PASS", dg_json_text(credentials, "password"));
	return NULL;
}

/* Takes each key from a line of ssh-keyscan's or of a .pub file. */
static void
add_host_key(DgRemote *remote, char *line)
{
	const char *host = remote->address.host;
	const char *type = NULL;
	char *rest;

	for (char *word = strtok_r(line, BLANKS, &rest); word != NULL && word[0] != '#';
		 type = word, word = strtok_r(NULL, BLANKS, &rest))
		if (type != NULL && strncmp(word, "AAAA", strlen("AAAA")) == 0)
			dg_bytes_printf(&remote->known_hosts,
							host[0] == '[' ? "%s:%d %s %s\n" : "[%s]:%d %s %s\n", host,
							remote->address.port, type, word);
}

/* rclone reads the key as the inside of a quoted string. */
static void
set_private_key(DgRemote *remote, const char *key)
{
	DgBytes line = {0};

	for (; *key != '\0'; key++)
		if (*key == '\n')
			dg_bytes_puts(&line, "\\n");
		else if (*key != '\r')
			dg_bytes_append(&line, key, 1);
	set(remote->config, "KEY_PEM", line.data);
	dg_bytes_free(&line);
}

static char *
configure_sftp(DgRemote *remote, const json_object *options, const json_object *credentials)
{
	const char *key = dg_json_text(credentials, "private_key");
	char *error = configure_server(remote, options, credentials, "sftp", "22");
	char *lines;

	if (error != NULL)
		return error;
	if (key == NULL && dg_json_text(credentials, "password") == NULL)
		return dg_sprintf("give the credential password, or --ssh-key");
	if (key != NULL && strstr(key, "PRIVATE KEY-----") == NULL)
		return dg_sprintf("the SSH key is not a private key in OpenSSH's or PEM form");
	if (key != NULL)
		set_private_key(remote, key);
	set(remote->passwords, "KEY_FILE_PASS", dg_json_text(credentials, "passphrase"));

	/* Otherwise it runs commands on the server, to find a shell and to get checksums. */
	set(remote->config, "SHELL_TYPE", "none");
	set(remote->config, "DISABLE_HASHCHECK", "true");

	lines = dg_sprintf("%s", text_or(options, "host_key", ""));
	for (char *rest = lines; rest != NULL;)
		add_host_key(remote, strsep(&rest, "\n"));
	free(lines);
	if (remote->known_hosts.length == 0)
		return dg_sprintf(
			"host_key must hold the server's public keys, as \"ssh-keyscan -p %d %s\" "
			"prints them",
			remote->address.port, remote->address.host);
	return NULL;
}

static char *
configure_ftp(DgRemote *remote, const json_object *options, const json_object *credentials)
{
	const char *tls = text_or(options, "tls", "none");
	bool is_implicit = strcmp(tls, "implicit") == 0;

	if (is_implicit)
		set(remote->config, "TLS", "true");
	else if (strcmp(tls, "explicit") == 0)
		set(remote->config, "EXPLICIT_TLS", "true");
	else if (strcmp(tls, "none") != 0)
		return dg_sprintf("tls must be none, explicit or implicit, not \"%s\"", tls);
	return configure_server(remote, options, credentials, "ftp", is_implicit ? "990" : "21");
}

/* Under TLS 1.3, vsftpd refuses the data connections of an older rclone. */
static void
adapt_ftp(DgRemote *remote, int version)
{
	remote->avoids_tls13 = version < OLDEST_SOUND_RCLONE;
}

/* An address has no character that would make libpq read it as a socket or as a list of hosts. */
static char *
configure_postgres(DgRemote *remote, const json_object *options, const json_object *credentials)
{
	static const char *const modes[] = {"disable",	 "prefer",		"require",
										"verify-ca", "verify-full", NULL};
	const char *host = dg_json_text(options, "host");
	const char *port = text_or(options, "port", "5432");
	const char *certificate = dg_json_text(options, "ca_certificate");
	const char *mode = text_or(options, "sslmode", certificate != NULL ? "verify-full" : "prefer");
	char *bare_host;

	if (!dg_make_address(host, port, &remote->address))
		return dg_sprintf("host must be a name or an address, and port a number up to 65535");
	if (!dg_is_listed(modes, mode))
		return dg_sprintf(
			"sslmode must be disable, prefer, require, verify-ca or verify-full, not \"%s\"", mode);
	if ((certificate != NULL) != (strncmp(mode, "verify", strlen("verify")) == 0))
		return dg_sprintf(
			"sslmode verify-ca and verify-full need ca_certificate, and no other takes it");
	if (certificate != NULL && strstr(certificate, "-----BEGIN CERTIFICATE-----") == NULL)
		return dg_sprintf(
			"ca_certificate must be the text of a certificate in PEM form, not a file's name");
	if (certificate != NULL && strstr(certificate, "PRIVATE KEY-----") != NULL)
		return dg_sprintf("ca_certificate holds a private key, and every viewer can read it");

	bare_host = host[0] == '[' ? dg_sprintf("%.*s", (int) strlen(host) - 2, host + 1)
							   : dg_sprintf("%s", host);
	set(remote->config, "host", bare_host);
	set(remote->config, "port", port);
	set(remote->config, "dbname", dg_json_text(options, "dbname"));
	set(remote->config, "sslmode", mode);
	set(remote->config, "user", dg_json_text(credentials, "username"));
	set(remote->config, "password", dg_json_text(credentials, "password"));
	free(bare_host);
	return NULL;
}

/* clang-format off */
static const DgKind kinds[] = {
	{"s3", {"bucket_name", "prefix?", "region?", "endpoint?"},
	 {"access_key_id", "secret_access_key", "session_token?"}, configure_s3, NULL},
	{"minio", {"bucket_name", "endpoint", "prefix?", "region?"},
	 {"access_key_id", "secret_access_key", "session_token?"}, configure_minio, NULL},
	{"gcs", {"bucket_name", "prefix?", "endpoint?"},
	 {"access_key_id", "secret_access_key"}, configure_gcs, adapt_gcs},
	{"azure", {"account_name", "container", "prefix?", "endpoint?"},
	 {"account_key?", "sas_token?"}, configure_azure, NULL},
	{"sftp", {"host", "host_key?", "port?", "prefix?"},
	 {"username", "password?", "private_key?", "passphrase?"}, configure_sftp, NULL},
	{"ftp", {"host", "port?", "prefix?", "tls?"},
	 {"username", "password"}, configure_ftp, adapt_ftp},
	{DATABASE_KIND, {"host", "dbname", "port?", "sslmode?", "ca_certificate?", "schema?", "exclude?",
					 "include?", "mode?", "rules?"},
	 {"username", "password?"}, configure_postgres, NULL},
};
/* clang-format on */

bool
dg_is_database_kind(const char *name)
{
	return strcmp(name, DATABASE_KIND) == 0;
}

const DgKind *
dg_kind_at(int position)
{
	return position < DG_LENGTH_OF(kinds) ? &kinds[position] : NULL;
}

const DgKind *
dg_find_kind(const char *name)
{
	for (int i = 0; i < DG_LENGTH_OF(kinds); i++)
		if (strcmp(kinds[i].name, name) == 0)
			return &kinds[i];
	return NULL;
}

bool
dg_is_listed(const char *const *names, const char *name)
{
	for (; *names != NULL; names++)
		if (strcspn(*names, "?") == strlen(name) && strncmp(*names, name, strlen(name)) == 0)
			return true;
	return false;
}

/* It does not repeat the unknown name, which may be a secret on a line of its own. */
static char *
refuse_name(const char *what, const char *const *names)
{
	DgBytes message = {0};

	dg_bytes_printf(&message, "unknown %s; this kind takes", what);
	for (int i = 0; names[i] != NULL; i++)
		dg_bytes_printf(&message, "%s %.*s", i > 0 ? "," : "", (int) strcspn(names[i], "?"),
						names[i]);
	return message.data;
}

char *
dg_check_names(const char *what, const char *const *names, const json_object *object)
{
	json_object_iter member;

	json_object_object_foreachC(object, member)
	{
		if (!dg_is_listed(names, member.key))
			return refuse_name(what, names);
		if (member.val == NULL || json_object_get_string(member.val)[0] == '\0')
			return dg_sprintf("%s %s is empty", what, member.key);
	}
	for (; *names != NULL; names++)
		if (strchr(*names, '?') == NULL && dg_json_text(object, *names) == NULL)
			return dg_sprintf("%s %s is missing", what, *names);
	return NULL;
}

char *
dg_make_remote(const DgKind *kind, const json_object *options, const json_object *credentials,
			   DgRemote *remote)
{
	const char *prefix = text_or(options, "prefix", "");
	const char *slash = strrchr(prefix, '/');
	const char *stem = slash != NULL ? slash + 1 : prefix;
	char *error;

	*remote = (DgRemote){
		.config = dg_allocated(json_object_new_object()),
		.passwords = dg_allocated(json_object_new_object()),
		.folder = dg_sprintf("%.*s", (int) (stem - prefix), prefix),
		.stem = stem,
	};
	if ((error = dg_check_names("option", kind->options, options)) != NULL ||
		(error = dg_check_names("credential", kind->credentials, credentials)) != NULL)
		return error;
	if (strcmp(stem, ".") == 0 || strcmp(stem, "..") == 0)
		return dg_sprintf("prefix must end in \"/\" to name a folder");
	return kind->configure(remote, options, credentials);
}

void
dg_free_remote(DgRemote *remote)
{
	json_object_put(remote->config);
	json_object_put(remote->passwords);
	free(remote->folder);
	free(remote->advice);
	dg_bytes_free(&remote->known_hosts);
}
