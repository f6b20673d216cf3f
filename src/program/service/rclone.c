/*
 * What rclone is asked to do, and in which environment. It gets a private home, and credentials
 * only in variables, which other users cannot read as they can its arguments.
 */
#include "program/service/rclone.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>

#include "program/service/sealing.h"
#include "program/service/settings.h"
#include "program/support/spool.h"

#define REMOTE "source:"
#define SETTING "RCLONE_CONFIG_SOURCE_"

#define VERSION_PREFIX "rclone v1."

#define GLOB_CHARACTERS "\\*?[]{}"

#define OPEN_FOLDERS 8

#define NO_WAY_OUT "http://nowhere.invalid:" DG_NO_SUCH_PORT

#define WORDS(...) ((const char *[]){"rclone", __VA_ARGS__, NULL})

static const char *const inherited[] = {"SSL_CERT_FILE", "SSL_CERT_DIR"};
static const char *const proxy_variables[] = {"HTTPS_PROXY", "https_proxy", "HTTP_PROXY",
											  "http_proxy"};

static const char *const fixed_settings[] = {
	"RCLONE_CONFIG=/dev/null",
	"RCLONE_USE_JSON_LOG=true",
	"RCLONE_RETRIES=1",
	"RCLONE_LOW_LEVEL_RETRIES=1",
	"RCLONE_USE_SERVER_MODTIME=true",
	"RCLONE_MULTI_THREAD_STREAMS=0",
	/* Under SSE-KMS an object's ETag looks like an MD5 and is none. The size is still compared. */
	"RCLONE_IGNORE_CHECKSUM=true",
	/* An object stored with Content-Encoding: gzip must arrive as it is, at its listed size. */
	"RCLONE_NO_GZIP_ENCODING=true",
	/* rclone's own encoding of names, so that a fetched file is named as it was listed. */
	"RCLONE_LOCAL_ENCODING=Slash,Ctl,Del,Dot",
};

/* Takes the entry, which is from malloc. The list stays ended by NULL. */
static void
add_variable(DgRclone *rclone, char *entry)
{
	DgArguments *list = &rclone->environment;

	list->items = dg_allocated(realloc(list->items, (list->count + 2) * sizeof(char *)));
	list->items[list->count++] = entry;
	list->items[list->count] = NULL;
}

static bool
inherit(DgRclone *rclone, const char *name)
{
	const char *value = getenv(name);

	if (value == NULL || value[0] == '\0')
		return false;
	add_variable(rclone, dg_sprintf("%s=%s", name, value));
	return true;
}

/*
 * rclone cannot be told not to follow redirects. It can be told to reach every other host through
 * a proxy: the operator's, or else one that does not work. Go exempts loopback addresses.
 */
static void
confine(DgRclone *rclone)
{
	const DgRemote *remote = &rclone->remote;
	bool has_proxy = false;

	for (int i = 0; i < DG_LENGTH_OF(proxy_variables); i++)
		has_proxy |= inherit(rclone, proxy_variables[i]);
	if (has_proxy)
	{
		inherit(rclone, "NO_PROXY");
		inherit(rclone, "no_proxy");
		return;
	}
	add_variable(rclone, dg_sprintf("HTTPS_PROXY=" NO_WAY_OUT));
	add_variable(rclone, dg_sprintf("HTTP_PROXY=" NO_WAY_OUT));
	add_variable(rclone, dg_sprintf("NO_PROXY=%s:%d",
									remote->domain != NULL ? remote->domain : remote->address.host,
									remote->address.port));
}

static char *
add_password(DgRclone *rclone, const char *name, const char *password)
{
	char obscured[DG_RCLONE_LINE_BYTES];
	char *error = dg_rclone_run_for_line(rclone, WORDS("obscure", "-"), password, obscured);

	if (error == NULL)
		add_variable(rclone, dg_sprintf(SETTING "%s=%s", name, obscured));
	return error;
}

/* Asked at each poll, so that an upgrade needs no restart. An unknown version counts as recent. */
static char *
adapt_to_version(DgRclone *rclone, const DgKind *kind)
{
	char line[DG_RCLONE_LINE_BYTES];
	char *error = dg_rclone_run_for_line(rclone, WORDS("version"), "", line);

	if (error == NULL && strncmp(line, VERSION_PREFIX, strlen(VERSION_PREFIX)) == 0)
		kind->adapt(&rclone->remote, 100 + (int) strtol(line + strlen(VERSION_PREFIX), NULL, 10));
	return error;
}

static char *
add_known_hosts(DgRclone *rclone)
{
	char *path = dg_sprintf("%s/known_hosts", rclone->home);
	FILE *file = fopen(path, "we");
	bool written = file != NULL && fputs(rclone->remote.known_hosts.data, file) >= 0;

	written = file != NULL && fclose(file) == 0 && written;
	add_variable(rclone, dg_sprintf(SETTING "KNOWN_HOSTS_FILE=%s", path));
	free(path);
	return written ? NULL : dg_sprintf("cannot write a temporary file: %s", strerror(errno));
}

static char *
make_environment(DgRclone *rclone, const DgKind *kind)
{
	/* File servers often allow a user only a few sessions. */
	int at_once = rclone->remote.bucket != NULL ? 8 : 2;
	json_object_iter setting;
	char *error = NULL;

	for (int i = 0; i < DG_LENGTH_OF(fixed_settings); i++)
		add_variable(rclone, dg_sprintf("%s", fixed_settings[i]));
	for (int i = 0; i < DG_LENGTH_OF(inherited); i++)
		inherit(rclone, inherited[i]);
	confine(rclone);
	add_variable(rclone, dg_sprintf("HOME=%s", rclone->home));
	add_variable(rclone, dg_sprintf("RCLONE_CONTIMEOUT=%ds", dg_settings.timeout));
	add_variable(rclone, dg_sprintf("RCLONE_TIMEOUT=%ds", dg_settings.timeout));
	add_variable(rclone, dg_sprintf("RCLONE_CHECKERS=%d", at_once));
	add_variable(rclone, dg_sprintf("RCLONE_TRANSFERS=%d", at_once));
	if (kind->adapt != NULL && (error = adapt_to_version(rclone, kind)) != NULL)
		return error;

	json_object_object_foreachC(rclone->remote.config, setting)
	{
		add_variable(rclone,
					 dg_sprintf(SETTING "%s=%s", setting.key, json_object_get_string(setting.val)));
	}
	json_object_object_foreachC(rclone->remote.passwords, setting)
	{
		if ((error = add_password(rclone, setting.key, json_object_get_string(setting.val))) !=
			NULL)
			return error;
	}

	/* Last, where allow_tls13() finds it. */
	if (rclone->remote.avoids_tls13)
		add_variable(rclone, dg_sprintf(SETTING "DISABLE_TLS13=true"));
	return rclone->remote.known_hosts.length > 0 ? add_known_hosts(rclone) : NULL;
}

char *
dg_rclone_open(DgRclone *rclone, const PGresult *row)
{
	char *error = dg_unseal_remote(row, &rclone->sealed, &rclone->remote);
	char *home;

	if (error != NULL)
		return error;
	home = dg_sprintf("%s/driftguard-poll.XXXXXX", dg_temporary_folder());
	if (mkdtemp(home) == NULL)
	{
		free(home);
		return dg_sprintf("cannot make a temporary folder: %s", strerror(errno));
	}
	rclone->home = home;
	rclone->downloads = dg_sprintf("%s/downloads", home);
	return make_environment(rclone, dg_find_kind(dg_field(row, 0, "kind")));
}

static int
remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	remove(path);
	return 0;
}

static void
remove_folder(const char *path)
{
	nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

void
dg_rclone_close(DgRclone *rclone)
{
	if (rclone->home != NULL)
		remove_folder(rclone->home);
	for (int i = 0; i < rclone->environment.count; i++)
		free(rclone->environment.items[i]);
	free(rclone->environment.items);
	free(rclone->home);
	free(rclone->downloads);
	dg_free_remote(&rclone->remote);
	json_object_put(rclone->sealed);
}

/* A file or folder as rclone names it, from malloc. */
static char *
location(const DgRclone *rclone, const char *name)
{
	if (rclone->remote.bucket == NULL)
		return dg_sprintf(REMOTE "%s", name);
	return dg_sprintf(REMOTE "%s/%s", rclone->remote.bucket, name);
}

/*
 * rclone lists only whole folders, but enters no subfolder that a filter rules out. Without one, it
 * lists a bucket in fewer requests, so there is none (NULL) for a whole folder.
 */
static char *
stem_filter(const char *stem)
{
	DgBytes filter = {0};

	if (stem[0] == '\0')
		return NULL;
	dg_bytes_puts(&filter, "--include=/");
	for (; *stem != '\0'; stem++)
		dg_bytes_printf(&filter, "%s%c", strchr(GLOB_CHARACTERS, *stem) ? "\\" : "", *stem);
	dg_bytes_puts(&filter, "**");
	return filter.data;
}

/* True if the server may have refused the older version of TLS, which is then no longer asked for.
 */
static bool
allow_tls13(DgRclone *rclone, const char *error)
{
	DgArguments *list = &rclone->environment;

	if (error == NULL || !rclone->remote.avoids_tls13 || strstr(error, "remote error: tls") == NULL)
		return false;
	rclone->remote.avoids_tls13 = false;
	free(list->items[--list->count]);
	list->items[list->count] = NULL;
	return true;
}

char *
dg_rclone_list(DgRclone *rclone, FILE **listing)
{
	char *path = dg_sprintf("%s/listing", rclone->home);
	char *source = location(rclone, rclone->remote.folder);
	char *filter = stem_filter(rclone->remote.stem);
	const char **words =
		WORDS("lsjson", "--recursive", "--files-only", "--no-mimetype", source, filter);
	char *error = NULL;

	do
	{
		free(error);
		if (*listing != NULL)
			fclose(*listing);
		if ((*listing = fopen(path, "w+e")) == NULL)
			error = dg_sprintf("cannot write a temporary file: %s", strerror(errno));
		else
			error = dg_rclone_run(rclone, words, "", fileno(*listing));
	} while (allow_tls13(rclone, error));
	if (*listing != NULL)
		rewind(*listing);
	free(filter);
	free(source);
	free(path);
	return error;
}

/* Files can grow once they are listed, and must not fill the disk. */
static char *
transfer_limit(size_t bytes)
{
	return dg_sprintf("--max-transfer=%zuB", bytes + dg_settings.max_file_size);
}

/*
 * Left to look a bucket's keys up first, rclone fetches none if one is refused, and 1.60 hangs if
 * many are. Told not to, it takes an Azure folder for a file, so keys are fetched from the top.
 */
char *
dg_rclone_fetch(DgRclone *rclone, const char *paths, size_t bytes)
{
	bool is_bucket = rclone->remote.bucket != NULL;
	char *source = location(rclone, is_bucket ? "" : rclone->remote.folder);
	char *limit = transfer_limit(bytes);
	char *error;

	remove_folder(rclone->downloads);
	error = dg_rclone_run(rclone,
						  WORDS("copy", "--files-from-raw=-", "--s3-no-head-object",
								"--azureblob-no-head-object", limit,
								is_bucket ? "--no-traverse" : "--no-traverse=false", source,
								rclone->downloads),
						  paths, -1);
	free(limit);
	free(source);
	return error;
}

const char *
dg_rclone_batch_path(const DgRclone *rclone, const char *name)
{
	const char *path = name + (rclone->remote.bucket != NULL ? 0 : strlen(rclone->remote.folder));

	/* rclone would write it outside the downloads, or read it as two. */
	return dg_goes_up(path) || strchr(path, '\n') != NULL ? NULL : path;
}

char *
dg_rclone_fetch_to(DgRclone *rclone, const char *name, size_t bytes, const char *target)
{
	char *source = location(rclone, name);
	char *limit = transfer_limit(bytes);
	char *error;

	remove_folder(target);
	error = dg_rclone_run(rclone, WORDS("copyto", limit, source, target), "", -1);
	free(limit);
	free(source);
	return error;
}
