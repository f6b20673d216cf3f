/* Prints what an import changes, contract by contract. */
#include "program/commands/import_plan.h"

#include <string.h>

#include "program/support/command.h"
#include "program/support/database.h"
#include "program/support/json.h"
#include "program/support/terminal.h"

static const char *const actions[] = {"new", "changed", "unchanged", "dropped"};

static bool
has(const PGresult *plan, int row, const char *column, const char *value)
{
	const char *field = dg_field(plan, row, column);

	return field != NULL && strcmp(field, value) == 0;
}

static void
print_heading(const PGresult *plan, int row)
{
	const char *relation = dg_field(plan, row, "relation");
	bool is_watch = has(plan, row, "is_watch", "t");

	dg_print(DG_BOLD, "%s%s", is_watch ? "watch on " : "", dg_field(plan, row, "name"));
	if (has(plan, row, "action", "dropped"))
		dg_print(DG_RED, ": dropped");
	else if (is_watch)
		dg_print(DG_PLAIN, ": mode %s", dg_field(plan, row, "mode"));
	else
		dg_print(DG_PLAIN, ": version %s", dg_field(plan, row, "version"));
	if (relation != NULL)
		dg_print(DG_PLAIN, ", on %s, mode %s", relation, dg_field(plan, row, "mode"));

	/* A contract in the wrong schema would look enforced, and guard nothing. */
	if (has(plan, row, "is_built", "f") && relation != NULL)
		dg_print(DG_YELLOW, " (no such relation yet)");
	putchar('\n');
}

static void
print_details(const PGresult *plan, int row)
{
	const char *details = dg_field(plan, row, "details");
	json_object *lines;

	if (has(plan, row, "action", "new"))
		dg_print(DG_GREEN, "  new\n");
	if (details == NULL)
		return;
	lines = dg_allocated(json_tokener_parse(details));
	for (size_t i = 0; i < json_object_array_length(lines); i++)
		dg_print(DG_PLAIN, "  %s\n", json_object_get_string(json_object_array_get_idx(lines, i)));
	json_object_put(lines);
}

void
dg_print_import_plan(const PGresult *plan)
{
	int counts[DG_LENGTH_OF(actions)] = {0};

	for (int row = 0; row < PQntuples(plan); row++)
	{
		print_heading(plan, row);
		print_details(plan, row);
		for (int i = 0; i < DG_LENGTH_OF(actions); i++)
			counts[i] += has(plan, row, "action", actions[i]);
	}
	for (int i = 0; i < DG_LENGTH_OF(actions); i++)
		dg_print(DG_PLAIN, "%s%d %s", i > 0 ? ", " : "", counts[i], actions[i]);
	putchar('\n');
}
