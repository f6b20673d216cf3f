/* Starts rclone with no shell, waits for it, and finds the cause of a failure in its log. */
#include "program/service/rclone_run.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "program/service/settings.h"
#include "program/support/terminal.h"

#define LONGEST_RUN_SECONDS 3600
#define MAX_LOG_BYTES 65536
#define MAX_ERROR_BYTES 600
#define SHORTEST_SECRET 3 /* a shorter one is part of too many words */
#define EXIT_NOT_RUN 127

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
	if (strstr(log->data, "address " DG_NO_SUCH_PORT) != NULL)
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

char *
dg_rclone_run(const DgRclone *rclone, const char **words, const char *input, int output)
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

char *
dg_rclone_run_for_line(const DgRclone *rclone, const char **words, const char *input,
					   char line[DG_RCLONE_LINE_BYTES])
{
	int output = memfd_create("output", MFD_CLOEXEC);
	char *error;

	memset(line, 0, DG_RCLONE_LINE_BYTES);
	if (output < 0)
		return dg_sprintf("cannot start rclone: %s", strerror(errno));
	if ((error = dg_rclone_run(rclone, words, input, output)) == NULL &&
		pread(output, line, DG_RCLONE_LINE_BYTES - 1, 0) > 0)
		line[strcspn(line, "\n")] = '\0';
	close(output);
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
