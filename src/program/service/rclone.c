/*
 * Runs rclone: with no shell, a private home, and credentials only in its environment, which other
 * users cannot read as they can its arguments.
 */
#include "program/service/rclone.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "program/service/sealing.h"
#include "program/service/settings.h"
#include "program/support/spool.h"
#include "program/support/terminal.h"

#define REMOTE "source:"
#define SETTING "RCLONE_CONFIG_SOURCE_"

#define VERSION_PREFIX "rclone v1."

#define GLOB_CHARACTERS "\\*?[]{}"

#define LONGEST_RUN_SECONDS 3600
#define MAX_LOG_BYTES 65536
#define MAX_ERROR_BYTES 600
#define MAX_OUTPUT_BYTES 8192
#define SHORTEST_SECRET 3 /* a shorter one is part of too many words */
#define OPEN_FOLDERS 8

#define EXIT_NOT_RUN 127

/* No such port can exist, so a request that is sent to this proxy goes nowhere. */
#define NO_SUCH_PORT "99999"
#define NO_WAY_OUT "http://nowhere.invalid:" NO_SUCH_PORT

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

/* The length of the secret that the text starts with, or 0. Servers echo what they were sent. */
static size_t
secret_at(const DgRclone *rclone, const char *text)
{
	json_object_iter credential;
	size_t longest = 0;

	if (strncasecmp(text, "sig=", strlen("sig=")) == 0)
		return strcspn(text, "&\" \n");
	json_object_object_foreachC(json_object_object_get(rclone->sealed, "credentials"), credential)
	{
		const char *secret = json_object_get_string(credential.val);

		if (strlen(secret) > longest && strncmp(text, secret, strlen(secret)) == 0)
			longest = strlen(secret);
	}
	return longest >= SHORTEST_SECRET ? longest : 0;
}

static char *
redact(const DgRclone *rclone, const char *text)
{
	DgBytes line = {0};
	char *printable;

	dg_bytes_puts(&line, "");
	while (*text != '\0' && line.length < MAX_ERROR_BYTES)
	{
		size_t secret = secret_at(rclone, text);

		if (secret > 0)
			dg_bytes_puts(&line, "***");
		else if (!isspace((unsigned char) *text))
			dg_bytes_append(&line, text, 1);
		else if (text[1] != '\0' && !isspace((unsigned char) text[1]))
			dg_bytes_puts(&line, " ");
		text += secret > 0 ? secret : 1;
	}
	printable = dg_escaped(line.data);
	dg_bytes_free(&line);
	return printable;
}

/*
 * The first error has the cause, and the rest its consequences. Without one, the cause comes last:
 * as plain text from older versions, and as a notice from newer ones. The result is from malloc.
 */
static char *
find_cause(const char *log)
{
	char *cause = NULL;
	bool is_error = false;
	json_object *entry;
	struct tm stamp;

	while (!is_error && log[0] == '{' && (entry = json_tokener_parse(log)) != NULL)
	{
		const char *level = dg_json_text(entry, "level");
		const char *message = dg_json_text(entry, "msg");

		free(cause);
		cause = dg_sprintf("%s", message != NULL ? message : "");
		is_error = level != NULL && strcmp(level, "error") == 0;
		json_object_put(entry);
		log += strcspn(log, "\n");
		log += strspn(log, "\n");
	}
	if (cause == NULL || (!is_error && log[0] != '\0'))
	{
		const char *past_stamp = strptime(log, "%Y/%m/%d %T ", &stamp);

		free(cause);
		cause = dg_sprintf("%s", past_stamp != NULL ? past_stamp : log);
	}
	return cause;
}

static char *
describe_failure(const DgRclone *rclone, const DgBytes *log, int status)
{
	char *cause;
	const char *azure_error;
	char *error;

	if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_NOT_RUN)
		return dg_sprintf("cannot run rclone: is it installed, and on the PATH?");
	if (log->length == 0)
		return dg_sprintf("rclone ended with wait status %d", status);
	if (strstr(log->data, "address " NO_SUCH_PORT) != NULL)
		return dg_sprintf("the server redirects to another host, which is not followed");
	if (strstr(log->data, "knownhosts: key mismatch") != NULL)
		return dg_sprintf("key mismatch: the server has changed, or host_key lacks one of the keys "
						  "that ssh-keyscan prints");
	cause = find_cause(log->data);

	/* Azure's library opens with a place in its source. */
	azure_error = strstr(cause, "RESPONSE ERROR");
	error = redact(rclone, azure_error != NULL ? azure_error : cause);
	free(cause);
	if (rclone->remote.advice == NULL)
		return error;
	cause = error;
	error = dg_sprintf("%s: %s", rclone->remote.advice, cause);
	free(cause);
	return error;
}

/* Other threads may hold locks, so nothing here may take one. */
static _Noreturn void
become_rclone(const DgRclone *rclone, const char **words, const int streams[3], pid_t parent)
{
	sigset_t none;

	/* Its own group keeps a terminal's Ctrl-C from being taken for a failed poll. */
	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	for (int i = 0; i < 3; i++)
		dup2(streams[i], i);
	closefrom(3);
	if (getppid() == parent)
		execvpe(words[0], (char **) words, rclone->environment.items);
	_exit(EXIT_NOT_RUN);
}

/* Reads until rclone closes its log. Returns why it must be ended sooner, or NULL. */
static const char *
read_log(const DgRclone *rclone, int descriptor, DgBytes *log)
{
	double deadline = dg_now() + LONGEST_RUN_SECONDS;
	struct pollfd source = {.fd = descriptor, .events = POLLIN};

	while (dg_now() < deadline)
	{
		char block[BUFSIZ];
		ssize_t length;

		if (dg_stopping || (rclone->goes_on != NULL && !rclone->goes_on(rclone->argument)))
			return "the poll was cut off";
		if (poll(&source, 1, 1000) <= 0)
			continue;
		if ((length = read(descriptor, block, sizeof(block))) <= 0)
			return NULL;
		if (log->length < MAX_LOG_BYTES)
			dg_bytes_append(log, block, length);
	}
	return "rclone did not finish within an hour";
}

/* With no output of its own (-1), that joins the log. */
static char *
run(const DgRclone *rclone, const char **words, const char *input, int output)
{
	int source = memfd_create("input", MFD_CLOEXEC);
	int ends[2] = {-1, -1};
	pid_t parent = getpid();
	pid_t child = -1;
	DgBytes log = {0};
	const char *cut_short;
	int status = 0;
	char *error;

	if (source >= 0 && pwrite(source, input, strlen(input), 0) == (ssize_t) strlen(input) &&
		pipe2(ends, O_CLOEXEC) == 0 && (child = fork()) == 0)
		become_rclone(rclone, words, (int[]){source, output >= 0 ? output : ends[1], ends[1]},
					  parent);
	error = child < 0 ? dg_sprintf("cannot start rclone: %s", strerror(errno)) : NULL;
	close(source);
	close(ends[1]);
	if (child > 0)
	{
		if ((cut_short = read_log(rclone, ends[0], &log)) != NULL)
			kill(child, SIGKILL);
		waitpid(child, &status, 0);
		if (cut_short != NULL)
			error = dg_sprintf("%s", cut_short);
		else if (status != 0)
			error = describe_failure(rclone, &log, status);
	}
	close(ends[0]);
	dg_bytes_free(&log);
	return error;
}

/* Keeps the first line of the output. */
static char *
run_for_line(const DgRclone *rclone, const char **words, const char *input,
			 char line[MAX_OUTPUT_BYTES])
{
	int output = memfd_create("output", MFD_CLOEXEC);
	char *error;

	memset(line, 0, MAX_OUTPUT_BYTES);
	if (output < 0)
		return dg_sprintf("cannot start rclone: %s", strerror(errno));
	if ((error = run(rclone, words, input, output)) == NULL &&
		pread(output, line, MAX_OUTPUT_BYTES - 1, 0) > 0)
		line[strcspn(line, "\n")] = '\0';
	close(output);
	return error;
}

static char *
add_password(DgRclone *rclone, const char *name, const char *password)
{
	char obscured[MAX_OUTPUT_BYTES];
	char *error = run_for_line(rclone, WORDS("obscure", "-"), password, obscured);

	if (error == NULL)
		add_variable(rclone, dg_sprintf(SETTING "%s=%s", name, obscured));
	return error;
}

/* Asked at each poll, so that an upgrade needs no restart. An unknown version counts as recent. */
static char *
adapt_to_version(DgRclone *rclone, const DgKind *kind)
{
	char line[MAX_OUTPUT_BYTES];
	char *error = run_for_line(rclone, WORDS("version"), "", line);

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
	const DgKind *kind = dg_find_kind(dg_field(row, 0, "kind"));
	char *home;
	char *error;

	if (kind == NULL)
		return dg_sprintf("this version of the program does not know its kind");
	if ((rclone->sealed = dg_unseal(row, "connection", &error)) == NULL ||
		(error = dg_make_remote(kind, json_object_object_get(rclone->sealed, "options"),
								json_object_object_get(rclone->sealed, "credentials"),
								&rclone->remote)) != NULL ||
		(error = dg_check_allowed(&rclone->remote.address)) != NULL)
		return error;

	home = dg_sprintf("%s/driftguard-poll.XXXXXX", dg_temporary_folder());
	if (mkdtemp(home) == NULL)
	{
		free(home);
		return dg_sprintf("cannot make a temporary folder: %s", strerror(errno));
	}
	rclone->home = home;
	rclone->downloads = dg_sprintf("%s/downloads", home);
	return make_environment(rclone, kind);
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
			error = run(rclone, words, "", fileno(*listing));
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
	error =
		run(rclone,
			WORDS("copy", "--files-from-raw=-", "--s3-no-head-object", "--azureblob-no-head-object",
				  limit, is_bucket ? "--no-traverse" : "--no-traverse=false", source,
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
	error = run(rclone, WORDS("copyto", limit, source, target), "", -1);
	free(limit);
	free(source);
	return error;
}

bool
dg_rclone_says_archived(const char *error)
{
	/* The codes of S3 and of Azure, and rclone's own words for each. */
	static const char *const signs[] = {"InvalidObjectState", "BlobArchived", "restore first",
										"in archive tier"};

	for (int i = 0; error != NULL && i < DG_LENGTH_OF(signs); i++)
		if (strstr(error, signs[i]) != NULL)
			return true;
	return false;
}
