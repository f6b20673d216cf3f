/* driftguard channel: where notifications go. */
#include <stdlib.h>
#include <string.h>

#include "program/commands/commands.h"
#include "program/commands/manage.h"
#include "program/service/deliveries.h"
#include "program/service/sealing.h"
#include "program/service/settings.h"
#include "program/support/terminal.h"

static const char *const kinds[] = {"slack", "webhook", NULL};
static const char *const prompted[] = {"url", NULL};

static const char *credentials_file;
static const char *contract;
static const char *monitor;
static const char *min_severity = "trivial";
static bool replaces;

static const DgOption options[] = {
	{"credentials", 0, "FILE", "read the URL there, not from standard input",
	 .value = &credentials_file},
	{"contract", 0, "NAME", "hear only of this contract", .value = &contract},
	{"monitor", 0, "NAME", "hear only of this monitor's files", .value = &monitor},
	{"min-severity", 0, "LEVEL", "trivial (the default), minor or major", .value = &min_severity},
	{"replace", 0, NULL, "replace a channel, keeping its messages", .flag = &replaces},
	DG_KEY_OPTION,
	DG_NETWORK_OPTIONS,
	{0},
};

static int
run_add(DgArguments operands)
{
	const char *name = operands.items[0];
	const char *kind = kinds[dg_option_choice("the kind", operands.items[1], kinds)];
	json_object *credentials;
	bool needs_secret;
	DgDatabase *database;
	char *error;
	char *sealed;

	(void) dg_require_keys();
	credentials = dg_read_credentials(credentials_file, prompted);
	needs_secret = dg_add_missing_secret(kind, credentials);
	if ((error = dg_check_channel(kind, credentials)) != NULL)
		dg_fatal("%s", error);

	database = dg_connect();
	sealed = dg_seal(database, "channel", name, kind, NULL, credentials);
	dg_use_own_search_path(database);
	dg_execute(database,
			   "SELECT @extschema@.drift_channel_create($1::text, $2::text, $3::text, $4::text,"
			   " $5::text, $6::text, $7::boolean)",
			   DG_PARAMETERS(DG_AS_TEXT(name), DG_AS_TEXT(kind), DG_AS_TEXT(sealed),
							 DG_AS_TEXT(contract), DG_AS_TEXT(monitor), DG_AS_TEXT(min_severity),
							 DG_AS_TEXT(replaces ? "true" : "false")));
	dg_print(DG_PLAIN, "Saved channel %s\n", name);
	if (needs_secret)
		dg_print(DG_PLAIN, "Its signing secret, which cannot be shown again: %s\n",
				 dg_json_text(credentials, "secret"));

	free(sealed);
	json_object_put(credentials);
	dg_disconnect(database);
	return DG_EXIT_OK;
}

static int
run_list(DgArguments operands)
{
	return dg_print_view("SELECT name, kind, contract, monitor, min_severity, queued,"
						 " last_error AS error FROM driftguard.channels ORDER BY name");
}

static int
run_test(DgArguments operands)
{
	const char *name = operands.items[0];
	DgDatabase *database = dg_connect();
	PGresult *row = dg_find_sealed(database, "channel", name);
	char *error = dg_deliver_test(row);

	if (error != NULL)
		dg_fatal("channel \"%s\": %s", name, error);
	dg_print(DG_PLAIN, "Sent a test message to %s\n", name);
	PQclear(row);
	dg_disconnect(database);
	return DG_EXIT_OK;
}

static int
run_drop(DgArguments operands)
{
	return dg_drop_named("channel", "SELECT @extschema@.drift_channel_drop($1::text)",
						 operands.items[0]);
}

static const DgAction actions[] = {
	{"add", "NAME slack|webhook (the URL is read from standard input)", 2, 2, run_add},
	{"list", "", 0, 0, run_list},
	{"test", "NAME", 1, 1, run_test},
	{"drop", "NAME", 1, 1, run_drop},
	{0},
};

static int
run_channel(DgArguments arguments)
{
	return dg_run_action("channel", actions, arguments);
}

const DgCommand dg_channel_command = {
	.name = "channel",
	.summary = "manage the Slack channels and webhooks that are notified",
	.usage = "channel add NAME slack|webhook [OPTION]...\n"
			 "channel list [OPTION]...\n"
			 "channel test|drop NAME [OPTION]...",
	.description =
		"\"add\" asks for the URL, or reads it from standard input, and stores it encrypted.\n"
		"For a webhook it prints a new signing secret, unless a line secret=whsec_... gives one.\n"
		"\"test\" sends a message now, and needs the service role.",
	.options = options,
	.examples = "driftguard channel add data-team slack --min-severity major\n"
				"driftguard channel test data-team",
	.run = run_channel,
};
