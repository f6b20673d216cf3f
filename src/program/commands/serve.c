/* driftguard serve: webhooks, polls and notifications, until a signal ends them. */
#include <errno.h>
#include <netdb.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "program/commands/commands.h"
#include "program/service/clients.h"
#include "program/service/dispatcher.h"
#include "program/service/pool.h"
#include "program/service/requests.h"
#include "program/service/sealing.h"
#include "program/service/settings.h"
#include "program/support/file.h"

#define THREAD_STACK_BYTES DG_MEGABYTE
#define DRAIN_MICROSECONDS 20000

static const char *listen_at = "127.0.0.1:8080";
static const char *certificate_file;
static const char *tls_key_file;
static const char *max_size = "64";
static const char *rate = "600";
static const char *pool_size = "8";
static const char *max_polls = "16";

static const DgOption options[] = {
	{"listen", 0, "HOST:PORT", "where to take requests (127.0.0.1:8080)", .value = &listen_at},
	{"tls-cert", 0, "FILE", "serve HTTPS with this PEM certificate chain",
	 .value = &certificate_file},
	{"tls-key", 0, "FILE", "the certificate's private key", .value = &tls_key_file},
	{"max-size", 0, "MB", "the largest file that may be posted (64)", .value = &max_size},
	{"rate", 0, "N", "requests a minute for each token (600)", .value = &rate},
	DG_KEY_OPTION,
	DG_NETWORK_OPTIONS,
	DG_FILE_SIZE_OPTION,
	{"max-polls", 0, "N", "connections polled at once (16)", .value = &max_polls},
	{"pool-size", 0, "N", "database sessions for files (8)", .value = &pool_size},
	{0},
};

static DgWebhookSettings webhooks;

static void
require_service_role(DgDatabase *database)
{
	PGresult *superuser = dg_run_query(
		database, "SELECT WHERE current_setting('is_superuser')::boolean", DG_NO_PARAMETERS);

	if (PQntuples(superuser) > 0)
		dg_fatal("serve does not run as a superuser; connect as an ordinary role, "
				 "named by drift_set_service_role()");
	PQclear(superuser);
	dg_execute(database, "SELECT driftguard.service_check_role()", DG_NO_PARAMETERS);
}

static struct addrinfo *
resolve_listen_option(void)
{
	const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
	const char *colon = strrchr(listen_at, ':');
	bool has_brackets = listen_at[0] == '[';
	struct addrinfo *address;
	char *host;
	int error;

	if (colon == NULL || colon - listen_at <= 2 * has_brackets)
		dg_fatal("--listen must be HOST:PORT, such as 127.0.0.1:8080 or [::]:8080");
	(void) dg_option_number("the port of --listen", colon + 1, 0, UINT16_MAX);
	host =
		dg_sprintf("%.*s", (int) (colon - listen_at) - 2 * has_brackets, listen_at + has_brackets);
	if ((error = getaddrinfo(host, colon + 1, &hints, &address)) != 0)
		dg_fatal("cannot listen on %s: %s", listen_at, gai_strerror(error));
	free(host);
	return address;
}

/* Not left to libmicrohttpd, which tells why it failed only in a log that would also show paths. */
static int
open_listener(char port[NI_MAXSERV])
{
	struct addrinfo *address = resolve_listen_option();
	int listener = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (listener < 0 ||
		setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
		bind(listener, address->ai_addr, address->ai_addrlen) != 0 ||
		listen(listener, SOMAXCONN) != 0 ||
		getsockname(listener, address->ai_addr, &address->ai_addrlen) != 0 ||
		getnameinfo(address->ai_addr, address->ai_addrlen, NULL, 0, port, NI_MAXSERV,
					NI_NUMERICSERV) != 0)
		dg_fatal("cannot listen on %s: %s", listen_at, strerror(errno));
	freeaddrinfo(address);
	return listener;
}

static struct MHD_Daemon *
start_http(void)
{
	char port[NI_MAXSERV];
	int listener = open_listener(port);
	static struct MHD_OptionItem tls[3] = {{MHD_OPTION_END, 0, NULL}};
	struct MHD_Daemon *daemon;

	if (webhooks.uses_tls)
	{
		tls[0] = (struct MHD_OptionItem){MHD_OPTION_HTTPS_MEM_CERT, 0,
										 dg_read_text_file(certificate_file).data};
		tls[1] = (struct MHD_OptionItem){MHD_OPTION_HTTPS_MEM_KEY, 0,
										 dg_read_text_file(tls_key_file).data};
	}
	/* clang-format off */
	daemon = MHD_start_daemon(
		MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC |
			(webhooks.uses_tls ? MHD_USE_TLS : 0),
		0, NULL, NULL, dg_handle_request, &webhooks,
		MHD_OPTION_LISTEN_SOCKET, listener,
		MHD_OPTION_NOTIFY_COMPLETED, dg_end_request, &webhooks,
		MHD_OPTION_NOTIFY_CONNECTION, dg_track_client, NULL,
		MHD_OPTION_CONNECTION_LIMIT, (unsigned int) DG_MAX_CLIENTS,
		MHD_OPTION_CONNECTION_TIMEOUT, (unsigned int) dg_settings.timeout,
		MHD_OPTION_THREAD_STACK_SIZE, THREAD_STACK_BYTES,
		MHD_OPTION_ARRAY, tls,
		MHD_OPTION_END);
	/* clang-format on */
	if (daemon == NULL)
		dg_fatal(webhooks.uses_tls ? "cannot serve HTTPS: --tls-cert and --tls-key must be a PEM "
									 "certificate and its key, without a passphrase"
								   : "cannot start the HTTP server");
	dg_log("listening on %s://%.*s:%s", webhooks.uses_tls ? "https" : "http",
		   (int) (strrchr(listen_at, ':') - listen_at), listen_at, port);
	return daemon;
}

/* Requests under way get until the timeout. Any that is cut off was not acknowledged. */
static void
stop_http(struct MHD_Daemon *daemon)
{
	double deadline = dg_now() + dg_settings.timeout;
	int listener = MHD_quiesce_daemon(daemon);

	shutdown(listener, SHUT_RDWR);
	while (dg_has_busy_clients() && dg_now() < deadline)
		usleep(DRAIN_MICROSECONDS);
	MHD_stop_daemon(daemon);
	close(listener);
}

/* Each client may need a socket and a file. */
static void
allow_many_files(void)
{
	struct rlimit files;

	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
}

static void
read_webhook_settings(void)
{
	if ((certificate_file == NULL) != (tls_key_file == NULL))
		dg_fatal("--tls-cert and --tls-key go together");
	webhooks = (DgWebhookSettings){
		.max_size = DG_MEGABYTE * dg_option_number("--max-size", max_size, 1, DG_LARGEST_MEGABYTES),
		.per_minute = dg_option_number("--rate", rate, 1, 1000000000),
		.uses_tls = certificate_file != NULL,
	};
}

static int
run_serve(DgArguments arguments)
{
	int sessions = dg_option_number("--pool-size", pool_size, 1, 1000);
	int polls = dg_option_number("--max-polls", max_polls, 0, 1000);
	DgDatabase *database;
	struct MHD_Daemon *daemon;
	sigset_t endings;

	if (arguments.count > 0)
		dg_fatal("serve takes only options");
	read_webhook_settings();
	dg_load_settings();
	if (dg_has_keys())
		(void) dg_require_keys();
	setenv("PGCONNECT_TIMEOUT", dg_settings.timeout_option, false);
	database = dg_connect();
	require_service_role(database);
	allow_many_files();

	/* Blocked before any thread starts, so that only this one gets them. */
	sigemptyset(&endings);
	sigaddset(&endings, SIGTERM);
	sigaddset(&endings, SIGINT);
	pthread_sigmask(SIG_BLOCK, &endings, NULL);

	dg_pool_open(database, sessions);
	daemon = start_http();
	if (dg_has_keys())
		dg_start_dispatcher(database, polls);
	else
		dg_log("without --key-file, this process neither polls nor sends notifications");
	while (sigtimedwait(&endings, NULL, &(struct timespec){.tv_sec = 1}) < 0)
		dg_drop_slow_clients();

	/* A second signal ends the program at once. */
	pthread_sigmask(SIG_UNBLOCK, &endings, NULL);
	dg_stopping = true;
	dg_log("stopping");
	stop_http(daemon);
	if (dg_has_keys())
		dg_stop_dispatcher();
	dg_pool_close();
	dg_disconnect(database);
	return DG_EXIT_OK;
}

const DgCommand dg_serve_command = {
	.name = "serve",
	.summary = "take webhooks, poll connections and send notifications",
	.usage = "serve [OPTION]...",
	.description =
		"Runs until SIGTERM, as the role that drift_set_service_role() has named. All state is\n"
		"in the database, so it can be killed at any moment, and several can run side by side.\n"
		"\n"
		"It contacts only the hosts of --allow-host. Without that option, and for the value\n"
		"\"default\", those are Amazon S3, Azure Blob Storage, Google Cloud Storage and Slack.",
	.options = options,
	.examples = "driftguard serve -d shop -U driftguard_service --key-file /etc/driftguard/keys\n"
				"driftguard serve --allow-host default --allow-host sftp.example.com:22",
	.run = run_serve,
};
