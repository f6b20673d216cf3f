/* driftguard connection: buckets, file servers and other databases to poll. */
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "program/commands/commands.h"
#include "program/commands/manage.h"
#include "program/service/kinds.h"
#include "program/service/polls.h"
#include "program/service/pool.h"
#include "program/service/sealing.h"
#include "program/service/settings.h"
#include "program/support/file.h"
#include "program/support/terminal.h"

#define CONTRACT 2 /* its place among the operands of "add" */

static const char *credentials_file;
static const char *ssh_key_file;
static bool replaces;

static const DgOption options[] = {
	{"credentials", 0, "FILE", "read them there, not from standard input",
	 .value = &credentials_file},
	{"ssh-key", 0, "FILE", "the private key to log in to SFTP with", .value = &ssh_key_file},
	{"replace", 0, NULL, "replace a connection, keeping its list of files", .flag = &replaces},
	DG_KEY_OPTION,
	DG_NETWORK_OPTIONS,
	DG_FILE_SIZE_OPTION,
	{0},
};

/* Those that can change without the credentials are stored apart from the rest. */
typedef struct Settings
{
	json_object *options;
	const char *file_pattern;
	const char *poll_interval_minutes;
} Settings;

static Settings
read_settings(const DgKind *kind, DgArguments operands, int first)
{
	Settings settings = {.options = dg_allocated(json_object_new_object())};

	for (int i = first; i < operands.count; i++)
	{
		char *value = operands.items[i];
		const char *name = strsep(&value, "=");

		if (value == NULL)
			dg_fatal("each argument after the %s must be of the form name=value",
					 first > CONTRACT ? "contract" : "kind postgres, which takes no contract,");
		if (dg_is_listed(kind->credentials, name))
			dg_fatal("%s is a credential, and other users can see arguments; "
					 "give it on standard input or with --credentials",
					 name);
		if (strcmp(name, "file_pattern") == 0)
			settings.file_pattern = value;
		else if (strcmp(name, "poll_interval_minutes") == 0)
		{
			(void) dg_option_number(name, value, 1, INT_MAX);
			settings.poll_interval_minutes = value;
		}
		else if (value[0] != '\0')
			json_object_object_add(settings.options, name, json_object_new_string(value));
	}
	return settings;
}

static json_object *
read_credentials(const DgKind *kind, const json_object *chosen)
{
	char *error = dg_check_names("option", kind->options, chosen);
	json_object *credentials;
	DgRemote remote;

	if (error != NULL)
		dg_fatal("%s", error);
	(void) dg_require_keys();
	credentials = dg_read_credentials(credentials_file, kind->credentials);
	if (ssh_key_file != NULL)
	{
		DgBytes key = dg_read_text_file(ssh_key_file);

		dg_bytes_puts(&key, "");
		json_object_object_add(credentials, "private_key", json_object_new_string(key.data));
		dg_bytes_free(&key);
	}
	if ((error = dg_make_remote(kind, chosen, credentials, &remote)) != NULL)
		dg_fatal("%s", error);
	dg_free_remote(&remote);
	return credentials;
}

static int
run_add(DgArguments operands)
{
	const char *name = operands.items[0];
	const DgKind *kind = dg_find_kind(operands.items[1]);
	const char *contract = NULL;
	int first_setting = CONTRACT;
	Settings settings;
	json_object *credentials;
	DgDatabase *database;
	char *sealed;

	if (kind == NULL)
		dg_fatal("the kind must be s3, minio, azure, gcs, sftp, ftp or postgres, not \"%s\"",
				 operands.items[1]);
	if (!dg_is_database_kind(kind->name))
		contract = operands.items[first_setting++];
	settings = read_settings(kind, operands, first_setting);
	credentials = read_credentials(kind, settings.options);

	database = dg_connect();
	sealed = dg_seal(database, "connection", name, kind->name, settings.options, credentials);
	dg_use_own_search_path(database);
	dg_execute(database,
			   "SELECT @extschema@.drift_connection_create($1::text, $2::text, $3::text,"
			   " $4::jsonb, $5::text, $6::text, $7::integer, $8::boolean)",
			   DG_PARAMETERS(DG_AS_TEXT(name), DG_AS_TEXT(kind->name), DG_AS_TEXT(contract),
							 DG_AS_TEXT(json_object_to_json_string(settings.options)),
							 DG_AS_TEXT(sealed), DG_AS_TEXT(settings.file_pattern),
							 DG_AS_TEXT(settings.poll_interval_minutes),
							 DG_AS_TEXT(replaces ? "true" : "false")));
	dg_print(DG_PLAIN, "Saved connection %s\n", name);

	free(sealed);
	json_object_put(credentials);
	json_object_put(settings.options);
	dg_disconnect(database);
	return DG_EXIT_OK;
}

static int
run_list(DgArguments operands)
{
	return dg_print_view(
		"SELECT name, kind, contract, CASE WHEN paused THEN 'paused' ELSE health END AS health,"
		" coalesce(to_char(last_polled_at, 'YYYY-MM-DD HH24:MI'), 'never') AS polled,"
		" last_error AS error FROM driftguard.connections ORDER BY name");
}

static void
stop(int signal_number)
{
	dg_stopping = true;
}

/* So that fetched files are cleared away. */
static void
stop_on_signals(void)
{
	const struct sigaction once = {.sa_handler = stop, .sa_flags = SA_RESETHAND | SA_RESTART};

	sigaction(SIGINT, &once, NULL);
	sigaction(SIGTERM, &once, NULL);
}

static int
run_test(DgArguments operands)
{
	const char *name = operands.items[0];
	DgDatabase *database = dg_connect();
	PGresult *row = dg_find_sealed(database, "connection", name);
	DgPollResult result;

	stop_on_signals();
	dg_pool_open(database, 1);
	dg_progress("Testing %s", name);
	result = dg_try_connection(row);
	if (result.error != NULL)
		dg_fatal("connection \"%s\": %s", name, result.error);
	if (result.is_of_database)
		dg_print(DG_PLAIN, "%s: %ld relation%s\n", name, result.listed,
				 result.listed == 1 ? "" : "s");
	else
		dg_print(DG_PLAIN, "%s: %ld listed, %ld matching %s\n", name, result.listed, result.matched,
				 dg_field(row, 0, "file_pattern"));
	PQclear(row);
	dg_pool_close();
	dg_disconnect(database);
	return DG_EXIT_OK;
}

static int
run_poll(DgArguments operands)
{
	const char *name = operands.items[0];
	DgDatabase *database = dg_connect();
	PGresult *row = dg_find_sealed(database, "connection", name);
	PGresult *claim;
	DgPollResult result;
	char *summary;

	(void) dg_require_keys();
	database->is_service = true;
	claim = dg_run_query(
		database, "SELECT * FROM driftguard.service_claim_poll(" DG_POLL_LEASE_SECONDS ", $1)",
		DG_PARAMETERS(DG_AS_TEXT(dg_field(row, 0, "id"))));
	if (PQntuples(claim) == 0)
		dg_fatal("connection \"%s\" is being polled by another process", name);
	stop_on_signals();
	dg_pool_open(database, 1);
	dg_progress("Polling %s", name);
	result = dg_poll(claim);

	summary = dg_poll_summary(&result);
	if (result.error == NULL || dg_poll_has_news(&result))
		dg_print(DG_PLAIN, "%s: %s\n", name, summary);
	if (result.error != NULL || result.was_cut_off)
		dg_fatal("connection \"%s\": %s", name,
				 result.error != NULL ? result.error : "the poll was cut off");
	free(summary);
	PQclear(claim);
	PQclear(row);
	dg_pool_close();
	dg_disconnect(database);
	return DG_EXIT_OK;
}

static int
run_drop(DgArguments operands)
{
	return dg_drop_named("connection", "SELECT @extschema@.drift_connection_drop($1::text)",
						 operands.items[0]);
}

static int
run_reader(DgArguments operands)
{
	dg_print_description();
	return DG_EXIT_OK;
}

static const DgAction actions[] = {
	{"add", "NAME KIND CONTRACT [SETTING=VALUE]...", CONTRACT + 1, INT_MAX, run_add},
	{"list", "", 0, 0, run_list},
	{"test", "NAME", 1, 1, run_test},
	{"poll", "NAME", 1, 1, run_poll},
	{"drop", "NAME", 1, 1, run_drop},
	{DG_READER_ACTION, "", 0, 0, run_reader},
	{0},
};

static int
run_connection(DgArguments arguments)
{
	return dg_run_action("connection", actions, arguments);
}

const DgCommand dg_connection_command = {
	.name = "connection",
	.summary = "manage the buckets, servers and databases that are polled",
	.usage = "connection add NAME KIND CONTRACT [SETTING=VALUE]... [OPTION]...\n"
			 "connection add NAME postgres [SETTING=VALUE]... [OPTION]...\n"
			 "connection list [OPTION]...\n"
			 "connection test|poll|drop NAME [OPTION]...",
	.description =
		"\"add\" asks for credentials, or reads them as name=value lines, and stores them\n"
		"encrypted. \"test\" only lists the files, and \"poll\" checks the new ones now; both\n"
		"need the service role.\n"
		"\n"
		"  Kind   Settings                           Credentials\n"
		"  s3     bucket_name [region] [endpoint]    access_key_id secret_access_key\n"
		"  minio  bucket_name endpoint [region]      access_key_id secret_access_key\n"
		"  gcs    bucket_name [endpoint]             access_key_id secret_access_key\n"
		"  azure  account_name container [endpoint]  account_key or sas_token\n"
		"  sftp   host host_key [port]               username, and password or --ssh-key\n"
		"  ftp    host [port] [tls]                  username password\n"
		"\n"
		"Each also takes prefix, file_pattern and poll_interval_minutes.\n"
		"\n"
		"The kind postgres gives each relation of another database a contract. It takes host,\n"
		"dbname, and [port] [sslmode] [ca_certificate] [schema] [exclude] [include] [mode] [rules]\n"
		"[poll_interval_minutes]. Its credentials are username and [password].",
	.options = options,
	.examples = "driftguard connection add acme s3 orders bucket_name=acme-drop prefix=orders/\n"
				"driftguard connection add rds postgres host=db.example.com dbname=shop mode=warn\n"
				"driftguard connection test acme",
	.run = run_connection,
};
