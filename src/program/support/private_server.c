/* Starts the keeper of a private server, connects to that server, and stops the keeper at exit. */
#include "program/support/private_server.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "program/support/bytes.h"
#include "program/support/command.h"
#include "program/support/server_keeper.h"

#define PING_MILLISECONDS 5
#define LONGEST_START_SECONDS 120
#define MAX_LOG_BYTES 600
#define WAY_OUT "use -d to name a database that has this version of the extension"

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};

static volatile pid_t keeper;
static int report;
static int log_file;

static bool
has_server(const char *bindir)
{
	char *initdb = dg_sprintf("%s/initdb", bindir);
	bool is_there = access(initdb, X_OK) == 0;

	free(initdb);
	return is_there;
}

/* The program's own folder, unless it was installed apart from the server that it was built for. */
static const char *
server_folder(void)
{
	static char own[PATH_MAX];

	if (realpath("/proc/self/exe", own) == NULL)
		return DG_SERVER_BINDIR;
	*strrchr(own, '/') = '\0';
	return has_server(own) ? own : DG_SERVER_BINDIR;
}

bool
dg_can_start_private_server(void)
{
	return has_server(server_folder());
}

/* It waits, so that nothing is left once the program has exited. */
static void
stop_keeper(void)
{
	pid_t process = keeper;

	if (process > 0 && kill(process, SIGTERM) == 0)
		(void) waitpid(process, NULL, 0);
	keeper = 0;
}

static void
stop_and_die(int number)
{
	stop_keeper();
	(void) signal(number, SIG_DFL);
	(void) raise(number);
}

static void
stop_keeper_at_any_exit(void)
{
	(void) atexit(stop_keeper);
	(void) at_quick_exit(stop_keeper);
	for (int i = 0; i < DG_LENGTH_OF(fatal_signals); i++)
		if (signal(fatal_signals[i], stop_and_die) == SIG_IGN)
			(void) signal(fatal_signals[i], SIG_IGN);
}

void
dg_start_private_server(void)
{
	DgKeeperPlan plan = {.bindir = server_folder(), .parent = getpid()};
	sigset_t all;
	sigset_t usual;
	int ends[2];

	if (!has_server(plan.bindir))
		dg_fatal("no database can do the comparing, and %s has no server to start; " WAY_OUT,
				 plan.bindir);
	if (pipe2(ends, O_CLOEXEC) != 0 || (log_file = memfd_create("log", MFD_CLOEXEC)) < 0)
		dg_fatal("cannot start a private server: %s", strerror(errno));
	report = ends[0];
	plan.report = ends[1];
	plan.log = log_file;

	/* If our parent left SIGCHLD ignored, nobody could wait for a child. */
	(void) signal(SIGCHLD, SIG_DFL);
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &usual);
	if ((keeper = fork()) == 0)
		dg_keep_server(plan);
	if (keeper < 0)
		dg_fatal("cannot start a private server: %s", strerror(errno));
	stop_keeper_at_any_exit();
	sigprocmask(SIG_SETMASK, &usual, NULL);
	close(plan.report);
}

static _Noreturn void
report_failure(void)
{
	char log[MAX_LOG_BYTES + 1] = "";

	stop_keeper();
	if (pread(log_file, log, MAX_LOG_BYTES, 0) <= 0)
		dg_fatal("the private server did not start; " WAY_OUT);
	dg_fatal("the private server did not start: %s" WAY_OUT, dg_replaced(log, "\n", "; "));
}

/* Returns a connection string. It goes through a descriptor, since a socket's path must be short.
 */
static char *
wait_until_ready(void)
{
	struct pollfd keeper_ends = {.fd = report, .events = POLLIN};
	char path[PATH_MAX] = "";
	double deadline;
	char *login;
	int folder;

	if (read(report, path, sizeof(path) - 1) <= 0 || (folder = open(path, O_PATH | O_CLOEXEC)) < 0)
		report_failure();
	login = dg_sprintf("host=/proc/self/fd/%d hostaddr='' " DG_PRIVATE_LOGIN, folder);
	deadline = dg_now() + LONGEST_START_SECONDS;
	while (PQping(login) != PQPING_OK)
		if (poll(&keeper_ends, 1, PING_MILLISECONDS) > 0 || dg_now() > deadline)
			report_failure();
	return login;
}

DgDatabase *
dg_connect_to_private_server(void)
{
	static char *no_variables[] = {NULL};
	char **users_variables = environ;
	DgLogin users_login = dg_login;
	DgDatabase *database;

	dg_progress("Starting a private server");

	/* The PG* variables and the options are about other servers, and libpq cannot ignore them. */
	environ = no_variables;
	dg_login = (DgLogin){.never_prompts = true};
	database = dg_connect_to(wait_until_ready(), false);
	if (!dg_try_execute(database, "CREATE EXTENSION driftguard SCHEMA public", DG_NO_PARAMETERS))
		dg_fatal("the private server, from %s: %s", server_folder(), database->error);

	/* A new connection finds the extension. */
	dg_close_connection(database);
	if (!dg_ensure_connection(database))
		dg_fatal("the private server: %s", database->error);
	environ = users_variables;
	dg_login = users_login;
	return database;
}
