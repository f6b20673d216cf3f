/* driftguard report: one HTML page that holds its own style, script and data. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "program/commands/commands.h"
#include "program/service/crypto.h"
#include "program/support/assets.h"
#include "program/support/database.h"
#include "program/support/file.h"
#include "program/support/json.h"
#include "program/support/terminal.h"
#include "program/support/web.h"

#define MOST_DAYS 3660
#define MOST_EVENTS 100000

#define ACCESS_SQL                                                                                 \
	"SELECT driftguard.visible_org('viewer') AS visible, current_user AS role,"                    \
	" current_setting('driftguard.org') AS org"

/* What stands in for the view driftguard.attempts, which 0.1.0 lacks. */
#define FIRST_ATTEMPTS_SQL                                                                         \
	"(SELECT id AS event_id, actor, application, created_at AS attempted_at FROM driftguard.events WHERE blocked)"

static const char *output = "-";
static const char *days = "30";
static const char *limit = "1000";

static const DgOption options[] = {
	{"output", 'o', "FILE", "write there, not to standard output", .value = &output},
	{"days", 0, "NUMBER", "how far back to look (30)", .value = &days},
	{"limit", 0, "NUMBER", "the most events to list (1000)", .value = &limit},
	{0},
};

/* The views show nothing to an outsider, which would read as a clean bill of health. */
static void
require_access(DgDatabase *database)
{
	PGresult *access = dg_run_query(database, ACCESS_SQL, DG_NO_PARAMETERS);

	if (dg_field(access, 0, "visible") == NULL)
		dg_fatal("organisation \"%s\" does not exist, or role \"%s\" is not a member of it",
				 dg_field(access, 0, "org"), dg_field(access, 0, "role"));
	PQclear(access);
}

/* Appends the template up to a mark, and returns what follows the mark. */
static const char *
copy_up_to(DgBytes *page, const char *template, const char *mark)
{
	const char *found = strstr(template, mark);

	dg_bytes_append(page, template, found - template);
	return found + strlen(mark);
}

static bool
belongs_to_page(const DgWebFile *file, const char *pattern)
{
	return fnmatch(pattern, file->path, 0) == 0 && fnmatch("console/*", file->path, 0) != 0;
}

/* A module in a data: URL has no folder, so it imports the others by their paths within web/. */
static json_object *
module_url(const DgWebFile *file)
{
	char *own_folder = dg_sprintf("from \"%.*s/", (int) strcspn(file->path, "/"), file->path);
	char *partly = dg_replaced(file->text, "from \"../", "from \"");
	char *text = dg_replaced(partly, "from \"./", own_folder);
	char *encoded = dg_base64(text, strlen(text), false);
	char *url = dg_sprintf("data:text/javascript;base64,%s", encoded);
	json_object *string = json_object_new_string(url);

	free(url);
	free(encoded);
	free(text);
	free(partly);
	free(own_folder);
	return string;
}

static DgBytes
make_page(const char *data)
{
	DgBytes page = {0};
	json_object *modules = dg_allocated(json_object_new_object());
	const char *rest = copy_up_to(&page, dg_web_text("report/index.html"), "@style@");

	for (const DgWebFile *file = dg_web_files; file->path != NULL; file++)
		if (belongs_to_page(file, "*.css"))
			dg_bytes_puts(&page, file->text);
		else if (belongs_to_page(file, "*.js"))
			json_object_object_add(modules, file->path, module_url(file));
	rest = copy_up_to(&page, rest, "@data@");

	/* With no "<" in it, the data cannot end its element. */
	dg_json_append(&page, data, "<");
	rest = copy_up_to(&page, rest, "@modules@");
	dg_bytes_puts(&page, json_object_to_json_string_ext(modules, JSON_C_TO_STRING_NOSLASHESCAPE));
	dg_bytes_puts(&page, rest);
	json_object_put(modules);
	return page;
}

static int
run_report(DgArguments arguments)
{
	DgDatabase *database;
	char *query;
	PGresult *data;
	DgBytes page;

	if (arguments.count > 0)
		dg_fatal("report takes no argument; to name its file, use -o %s", arguments.items[0]);
	(void) dg_option_number("--days", days, 1, MOST_DAYS);
	(void) dg_option_number("--limit", limit, 1, MOST_EVENTS);

	database = dg_connect();
	require_access(database);
	dg_progress("Reading events and contracts");

	/* The query's many small parts would take longer to compile than to run. */
	dg_execute(database, "BEGIN READ ONLY", DG_NO_PARAMETERS);
	dg_execute(database, "SET LOCAL jit = off", DG_NO_PARAMETERS);
	query = dg_replaced(dg_report_sql, "@attempts@",
						database->is_updated ? "driftguard.attempts" : FIRST_ATTEMPTS_SQL);
	data = dg_run_query(database, query, DG_PARAMETERS(DG_AS_TEXT(days), DG_AS_TEXT(limit)));
	dg_execute(database, "COMMIT", DG_NO_PARAMETERS);
	page = make_page(PQgetvalue(data, 0, 0));
	dg_write_file(output, page.data, page.length);

	dg_bytes_free(&page);
	PQclear(data);
	free(query);
	dg_disconnect(database);
	return DG_EXIT_OK;
}

const DgCommand dg_report_command = {
	.name = "report",
	.summary = "write the inbox and the history as one HTML page",
	.usage = "report [-o FILE] [OPTION]...",
	.description =
		"The page has every pending event, the others seen in the last days, drift over time,\n"
		"each contract's versions and the health of connections. It loads nothing, so it\n"
		"can be mailed or kept with a build. It shows what was recorded: run\n"
		"\"driftguard check\" first to look for new drift.",
	.options = options,
	.examples = "driftguard report -d shop -o drift.html\n"
				"driftguard report -d shop --org finance --days 365 -o year.html",
	.run = run_report,
};
