/* driftguard serve: webhooks, polls, notifications and the console, until a signal ends them. */
#include <signal.h>
#include <string.h>
#include <sys/resource.h>

#include "program/commands/commands.h"
#include "program/console/call.h"
#include "program/console/console.h"
#include "program/service/clients.h"
#include "program/service/dispatcher.h"
#include "program/service/hosts.h"
#include "program/service/listener.h"
#include "program/service/pool.h"
#include "program/service/requests.h"
#include "program/service/sealing.h"
#include "program/service/settings.h"

#define LONGEST_LOGIN_MINUTES (30 * 24 * 60)

static DgListener listener = {
	.option = "--listen",
	.address = "127.0.0.1:8080",
	.greeting = "listening on",
	.site = &dg_webhook_site,
};
static DgListener console = {
	.option = "--console",
	.greeting = "the console is at",
	.site = &dg_console_site,
};

static const char *max_size = "64";
static const char *rate = "600";
static const char *login_minutes = "720";
static const char *pool_size = "8";
static const char *max_polls = "16";

static const DgOption options[] = {
	{"listen", 0, "HOST:PORT", "where to take requests (127.0.0.1:8080)",
	 .value = &listener.address},
	{"console", 0, "HOST:PORT", "serve the console, the API and /metrics there",
	 .value = &console.address},
	{"console-url", 0, "URL", "where people reach the console, for links",
	 .value = &dg_settings.console_url},
	{"listen-url", 0, "URL", "where partners reach --listen, for monitors' addresses",
	 .value = &dg_console.webhook_url},
	{"login-minutes", 0, "N", "how long a login to the console lasts (720)",
	 .value = &login_minutes},
	{"tls-cert", 0, "FILE", "serve HTTPS with this PEM certificate chain",
	 .value = &listener.certificate_file},
	{"tls-key", 0, "FILE", "the certificate's private key", .value = &listener.key_file},
	{"max-size", 0, "MB", "the largest file that may be posted (64)", .value = &max_size},
	{"rate", 0, "N", "requests a minute for each token (600)", .value = &rate},
	DG_KEY_OPTION,
	DG_NETWORK_OPTIONS,
	DG_FILE_SIZE_OPTION,
	{"max-polls", 0, "N", "connections polled at once (16)", .value = &max_polls},
	{"pool-size", 0, "N", "database sessions for requests (8)", .value = &pool_size},
	{0},
};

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
	database->is_service = true;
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
	if ((listener.certificate_file == NULL) != (listener.key_file == NULL))
		dg_fatal("--tls-cert and --tls-key go together");
	dg_webhooks = (DgWebhookSettings){
		.max_size = DG_MEGABYTE * dg_option_number("--max-size", max_size, 1, DG_LARGEST_MEGABYTES),
		.per_minute = dg_option_number("--rate", rate, 1, 1000000000),
	};
}

/* Without the slash at its end, since paths are added to it. */
static const char *
base_url(const char *option, const char *text)
{
	DgAddress address;
	CURLU *url;

	if (text == NULL)
		return NULL;
	if (strpbrk(text, "@?#<>|") != NULL || (url = dg_parse_url(text, &address)) == NULL)
		dg_fatal("%s must be an http or https URL, without a user or a query", option);
	curl_url_cleanup(url);
	return dg_sprintf("%.*s", (int) strlen(text) - (text[strlen(text) - 1] == '/'), text);
}

static void
read_console_settings(void)
{
	const char *url = dg_settings.console_url = base_url("--console-url", dg_settings.console_url);

	console.certificate_file = listener.certificate_file;
	console.key_file = listener.key_file;
	dg_console.webhook_url = base_url("--listen-url", dg_console.webhook_url);
	dg_console.max_size = dg_webhooks.max_size;
	dg_console.login_minutes =
		dg_option_number("--login-minutes", login_minutes, 1, LONGEST_LOGIN_MINUTES);
	dg_console.is_secure = console.certificate_file != NULL ||
						   (url != NULL && strncasecmp(url, "https:", strlen("https:")) == 0);
}

static void
start_console(void)
{
	if (dg_console.webhook_url == NULL)
		dg_console.webhook_url = listener.url;
	dg_start_listener(&console);

	/* An address that stands for every interface is of no use in a link. */
	if (dg_settings.console_url == NULL && strstr(console.url, "//0.0.0.0:") == NULL &&
		strstr(console.url, "//[::]:") == NULL)
		dg_settings.console_url = console.url;
}

static int
run_serve(DgArguments arguments)
{
	int sessions = dg_option_number("--pool-size", pool_size, 1, 1000);
	int polls = dg_option_number("--max-polls", max_polls, 0, 1000);
	DgDatabase *database;
	sigset_t endings;

	if (arguments.count > 0)
		dg_fatal("serve takes only options");
	read_webhook_settings();
	dg_load_settings();
	read_console_settings();
	if (dg_has_keys())
		(void) dg_require_keys();
	dg_login.limit.seconds = dg_settings.database_timeout;
	database = dg_connect();
	require_service_role(database);
	if (console.address != NULL)
		dg_prepare_console(database);
	allow_many_files();

	/* Blocked before any thread starts, so that only this one gets them. */
	sigemptyset(&endings);
	sigaddset(&endings, SIGTERM);
	sigaddset(&endings, SIGINT);
	pthread_sigmask(SIG_BLOCK, &endings, NULL);

	dg_pool_open(database, sessions);
	dg_start_listener(&listener);
	if (console.address != NULL)
		start_console();
	dg_start_dispatcher(database, polls);
	if (!dg_has_keys())
		dg_log("without --key-file, this process neither polls nor sends notifications");
	while (sigtimedwait(&endings, NULL, &(struct timespec){.tv_sec = 1}) < 0)
		dg_drop_slow_clients();

	/* A second signal ends the program at once. */
	pthread_sigmask(SIG_UNBLOCK, &endings, NULL);
	dg_stopping = true;
	dg_log("stopping");
	dg_stop_listener(&listener);
	if (console.address != NULL)
		dg_stop_listener(&console);
	dg_stop_dispatcher();
	dg_pool_close();
	dg_disconnect(database);
	return DG_EXIT_OK;
}

const DgCommand dg_serve_command = {
	.name = "serve",
	.summary = "take webhooks, poll, notify, and serve the console",
	.usage = "serve [OPTION]...",
	.description =
		"Runs until SIGTERM, as the role that drift_set_service_role() has named. All state is\n"
		"in the database, so it can be killed at any moment, and several can run side by side.\n"
		"\n"
		"It contacts only the hosts of --allow-host. Without that option, and for the value\n"
		"\"default\", those are Amazon S3, Azure Blob Storage, Google Cloud Storage and Slack.",
	.options = options,
	.examples = "driftguard serve -d shop -U driftguard_service --key-file /etc/driftguard/keys\n"
				"driftguard serve -d shop -U driftguard_service --console 127.0.0.1:8081\n"
				"driftguard serve --allow-host default --allow-host sftp.example.com:22",
	.run = run_serve,
};
