/* Starts a process, waits for it, and keeps the start of its log. */
#include "program/service/child.h"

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
#include <unistd.h>

#include "program/service/settings.h"
#include "program/support/terminal.h"

#define MAX_LOG_BYTES 65536
#define MAX_ERROR_BYTES 600
#define SHORTEST_SECRET 3 /* a shorter one is part of too many words */

/* The length of the secret that the text starts with, or 0. */
static size_t
secret_at(const json_object *credentials, const char *text)
{
	json_object_iter credential;
	size_t longest = 0;

	if (strncasecmp(text, "sig=", strlen("sig=")) == 0)
		return strcspn(text, "&\" \n");
	json_object_object_foreachC(credentials, credential)
	{
		const char *secret = json_object_get_string(credential.val);

		if (strlen(secret) > longest && strncmp(text, secret, strlen(secret)) == 0)
			longest = strlen(secret);
	}
	return longest >= SHORTEST_SECRET ? longest : 0;
}

char *
dg_redact(const json_object *credentials, const char *text)
{
	DgBytes line = {0};
	char *printable;

	dg_bytes_puts(&line, "");
	while (*text != '\0' && line.length < MAX_ERROR_BYTES)
	{
		size_t secret = secret_at(credentials, text);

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

/* Other threads may hold locks, so nothing here may take one. */
static _Noreturn void
become(const DgChild *child, const int streams[3], pid_t parent)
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
		execvpe(child->words[0], (char **) child->words, child->environment);
	_exit(DG_EXIT_NOT_RUN);
}

/* Reads until the child closes its log. Returns why it must be ended sooner, or NULL. */
static char *
read_log(DgChild *child, const char *name, int descriptor)
{
	double deadline = dg_now() + child->seconds;
	struct pollfd source = {.fd = descriptor, .events = POLLIN};

	while (dg_now() < deadline)
	{
		char block[BUFSIZ];
		ssize_t length;

		if (dg_stopping || (child->goes_on != NULL && !child->goes_on(child->argument)))
			return dg_sprintf("the poll was cut off");
		if (poll(&source, 1, 1000) <= 0)
			continue;
		if ((length = read(descriptor, block, sizeof(block))) <= 0)
			return NULL;
		if (child->log.length < MAX_LOG_BYTES)
			dg_bytes_append(&child->log, block, length);
	}
	return dg_sprintf("%s did not finish within %.0f seconds", name, child->seconds);
}

char *
dg_run_child(DgChild *child, const char *name)
{
	int source = memfd_create("input", MFD_CLOEXEC);
	size_t length = strlen(child->input);
	int ends[2] = {-1, -1};
	pid_t parent = getpid();
	pid_t process = -1;
	char *error;

	if (source >= 0 && pwrite(source, child->input, length, 0) == (ssize_t) length &&
		pipe2(ends, O_CLOEXEC) == 0 && (process = fork()) == 0)
		become(child, (int[]){source, child->output >= 0 ? child->output : ends[1], ends[1]},
			   parent);
	error = process < 0 ? dg_sprintf("cannot start %s: %s", name, strerror(errno)) : NULL;
	close(source);
	close(ends[1]);
	if (process > 0)
	{
		if ((error = read_log(child, name, ends[0])) != NULL)
			kill(process, SIGKILL);
		waitpid(process, &child->status, 0);
	}
	close(ends[0]);
	return error;
}
