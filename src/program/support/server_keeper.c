/*
 * Runs initdb and then postgres in a temporary folder, and removes both.
 *
 * It is a process of its own so that it can clean up after a program that was killed. It gives up
 * root first, so nothing in the folder is ever written or removed by root.
 */
#include "program/support/server_keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "program/support/bytes.h"

#define REPORT_DESCRIPTOR 3
#define OPEN_FOLDERS 8

/* Both run in the folder, which only its owner can enter. That is what guards the socket. */
static const char *const initdb[] = {
	"initdb",	   "--pgdata=.", "--username=postgres", "--auth=trust", "--encoding=UTF8",
	"--no-locale", "--no-sync",	 "--wal-segsize=1",		NULL,
};
static const char *const postgres[] = {
	"postgres",
	"-D.",
	"--listen_addresses=",
	"--unix_socket_directories=.",
	"--port=5432",
	"--fsync=off",
	"--autovacuum=off",
	"--jit=off",
	"--work_mem=256MB",
	"--dynamic_shared_memory_type=mmap",
	"--log_min_messages=fatal",
	"--log_line_prefix=",
	NULL,
};

static _Noreturn void
give_up(const char *action)
{
	dprintf(STDERR_FILENO, "cannot %s: %s\n", action, strerror(errno));
	_exit(EXIT_FAILURE);
}

/* A copy of the program's output or of a connection would keep that open. */
static void
leave_the_program(DgKeeperPlan plan)
{
	int report = fcntl(plan.report, F_DUPFD, REPORT_DESCRIPTOR + 1);
	int nothing;

	dup2(plan.log, STDERR_FILENO);
	nothing = open("/dev/null", O_RDWR);
	dup2(nothing, STDIN_FILENO);
	dup2(nothing, STDOUT_FILENO);
	dup3(report, REPORT_DESCRIPTOR, O_CLOEXEC);
	closefrom(REPORT_DESCRIPTOR + 1);

	/* What kills the program's whole group must leave this process to clean up. */
	setsid();
}

static void
give_up_root(void)
{
	const struct passwd *nobody;

	if (geteuid() != 0)
		return;
	errno = ENOENT;
	if ((nobody = getpwnam("nobody")) == NULL || setgroups(0, NULL) != 0 ||
		setgid(nobody->pw_gid) != 0 || setuid(nobody->pw_uid) != 0)
		give_up("become the user nobody");
}

/* Root's TMPDIR is often closed to nobody. */
static char *
make_folder(void)
{
	const char *parents[] = {getenv("TMPDIR"), "/tmp"};

	for (size_t i = 0; i < sizeof(parents) / sizeof(parents[0]); i++)
	{
		char *folder;

		if (parents[i] == NULL || parents[i][0] != '/')
			continue;
		folder = dg_sprintf("%s/driftguard-server.XXXXXX", parents[i]);
		if (mkdtemp(folder) != NULL)
			return folder;
		free(folder);
	}
	give_up("make a folder in /tmp");
}

/* The user's environment can hold passwords, and settings that are meant for other servers. */
static _Noreturn void
become(const char *bindir, const char *folder, const char *const *words)
{
	const char *libraries = getenv("LD_LIBRARY_PATH");
	char *environment[] = {
		"TZ=UTC", /* or initdb would read every time zone, to find the system's */
		libraries != NULL ? dg_sprintf("LD_LIBRARY_PATH=%s", libraries) : NULL,
		NULL,
	};
	char *path = dg_sprintf("%s/%s", bindir, words[0]);
	char **arguments;
	size_t count = 1;
	sigset_t none;

	/* PostgreSQL finds its installation by its first argument. */
	while (words[count - 1] != NULL)
		count++;
	arguments = memcpy(dg_allocated(malloc(count * sizeof(char *))), words, count * sizeof(char *));
	arguments[0] = path;

	prctl(PR_SET_PDEATHSIG, SIGQUIT);

	/* SIGQUIT may come before there is a handler for it. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){0});
	signal(SIGQUIT, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (chdir(folder) == 0)
		execve(path, arguments, environment);
	give_up(dg_sprintf("run %s", path));
}

/* True if it ran to its end and succeeded. After SIGQUIT, both programs free their shared memory.
 */
static bool
run(const char *bindir, const char *folder, const char *const *words)
{
	pid_t child = fork();
	bool is_stopped = false;
	sigset_t awaited;
	int status = 0;

	if (child == 0)
		become(bindir, folder, words);
	if (child < 0)
		perror("cannot start a process");
	sigemptyset(&awaited);
	sigaddset(&awaited, SIGCHLD);
	sigaddset(&awaited, SIGTERM);
	while (child > 0 && waitpid(child, &status, WNOHANG) == 0)
		if (sigwaitinfo(&awaited, NULL) == SIGTERM)
		{
			is_stopped = true;
			kill(child, SIGQUIT);
		}
	return child > 0 && !is_stopped && status == 0;
}

static int
remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void) remove(path);
	return 0;
}

void
dg_keep_server(DgKeeperPlan plan)
{
	char *folder;

	leave_the_program(plan);
	give_up_root();

	/* Only now, since a change of user clears it. */
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (getppid() != plan.parent)
		_exit(EXIT_FAILURE);

	folder = make_folder();
	if (run(plan.bindir, folder, initdb) && write(REPORT_DESCRIPTOR, folder, strlen(folder)) > 0)
		(void) run(plan.bindir, folder, postgres);
	nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
	_exit(EXIT_SUCCESS);
}
