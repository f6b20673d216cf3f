/* Polls of other databases. A description is whole or is not handed over, so nothing seems lost. */
#include "program/service/database_polls.h"

#include <stdlib.h>

#include "program/service/pool.h"
#include "program/service/settings.h"
#include "program/support/json.h"

static const DgSender databases = {.is_gone = dg_ends_on_stop};

/* Frees the reply. False if there is more to take. */
static bool
add_counts(char *reply, DgRelationCounts *counts, long *over_quota)
{
	json_object *outcome = json_tokener_parse(reply);
	bool has_more = dg_json_number(outcome, "has_more");

	counts->added += dg_json_number(outcome, "new");
	counts->changed += dg_json_number(outcome, "changed");
	counts->dropped += dg_json_number(outcome, "dropped");
	counts->busy = dg_json_number(outcome, "busy");
	*over_quota = dg_json_number(outcome, "over_quota");
	json_object_put(outcome);
	free(reply);
	return !has_more;
}

static char *
hand_over(const DgDatabaseReader *reader, const PGresult *claim, DgRelationCounts *counts)
{
	long over_quota = 0;

	while (reader->goes_on(reader->argument))
	{
		DgReceipt receipt = dg_pool_take(
			&databases, "SELECT driftguard.service_take_description($1, $2, $3)",
			DG_PARAMETERS(DG_AS_TEXT(dg_field(claim, 0, "id")),
						  DG_AS_TEXT(dg_field(claim, 0, "holder")), reader->description));

		if (receipt.outcome == DG_ALL_BUSY)
			free(receipt.text);
		else if (receipt.outcome != DG_TAKEN)
			return receipt.text;
		else if (add_counts(receipt.text, counts, &over_quota))
			break;
	}
	if (over_quota == 0)
		return NULL;
	return dg_sprintf("the organisation's quota of contracts leaves no room for %ld relation%s",
					  over_quota, over_quota == 1 ? "" : "s");
}

char *
dg_poll_database(DgDatabaseReader reader, const PGresult *claim, DgRelationCounts *counts)
{
	char *error = dg_read_database(&reader, claim);

	if (error == NULL)
		error = hand_over(&reader, claim, counts);
	dg_close_database_reader(&reader);
	return error;
}

char *
dg_count_relations(const PGresult *row, long *count)
{
	DgDatabaseReader reader = {0};
	char *error = dg_read_database(&reader, row);
	DgReceipt receipt;

	if (error != NULL)
		return error;
	receipt = dg_pool_take(&databases, "SELECT count(*) FROM driftguard.described_shapes($1)",
						   DG_PARAMETERS(reader.description));
	dg_close_database_reader(&reader);
	if (receipt.outcome != DG_TAKEN)
		return receipt.text;
	*count = strtol(receipt.text, NULL, 10);
	free(receipt.text);
	return NULL;
}
