/* Connections. Their polls are the business of sql/connections.sql. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"

#include "store/connections.h"
#include "store/installation.h"
#include "store/notify.h"
#include "store/remote_relations.h"
#include "store/service.h"

static const char *const kinds[] = {"s3", "minio", "azure", "gcs", "sftp", "ftp", DG_DATABASE_KIND};

/* Every viewer reads options, so a credential must not be taken for one. */
static const char *const option_names[] = {
	"bucket_name",	  "container", "account_name", "prefix",  "endpoint", "region",
	"host",			  "port",	   "host_key",	   "tls",	  "dbname",	  "sslmode",
	"ca_certificate", "schema",	   "exclude",	   "include", "mode",	  "rules"};

static bool
is_among(const char *word, const char *const *words, int count)
{
	for (int i = 0; i < count; i++)
		if (strcmp(word, words[i]) == 0)
			return true;
	return false;
}

static void
require_known_options(DgValue options)
{
	DgRows names;

	if (!JB_ROOT_IS_OBJECT(DatumGetJsonbP(options.datum)))
		dg_fail(DG_INVALID, "argument \"options\" must be a JSON object");
	names = dg_query("SELECT jsonb_object_keys($1)", DG_VALUES(options));
	for (int i = 0; i < names.count; i++)
	{
		const char *name = dg_string(dg_cell(names, i, 0));

		if (!is_among(name, option_names, DG_LENGTH(option_names)))
			dg_fail(DG_INVALID, "unknown connection option \"%s\"", name);
	}
}

static void
require_valid_polling(DgPolling polling)
{
	if (!polling.file_pattern.is_null && dg_string(polling.file_pattern)[0] == '\0')
		dg_fail(DG_INVALID, "file_pattern must not be empty: \"*\" takes every file");
	if (!polling.interval_minutes.is_null && DatumGetInt32(polling.interval_minutes.datum) < 1)
		dg_fail(DG_INVALID, "poll_interval_minutes must be at least 1");
}

/* Returns its mode, if it was to a database. The lock waits for what a poll is writing. */
static DgMode
lock_earlier(const DgConnection *connection)
{
	DgRows rows = dg_query("SELECT id, kind = '" DG_DATABASE_KIND "' FROM driftguard.connection"
						   " WHERE org = $1 AND name = $2 FOR UPDATE",
						   DG_VALUES(dg_text(connection->org), dg_text(connection->name)));

	if (rows.count == 0 || !DatumGetBool(dg_cell(rows, 0, 1).datum))
		return DG_TRACK;
	return dg_remote_watch(DatumGetInt64(dg_cell(rows, 0, 0).datum)).watch.mode;
}

/* Returns its id. */
static DgValue
save(DgConnection connection, bool replace)
{
	DgValue contract = connection.contract ? dg_int8(connection.contract->id) : dg_null(INT8OID);
	DgRows rows =
		dg_query("INSERT INTO driftguard.connection AS n (org, name, contract_id, kind, options,"
				 " sealed, file_pattern, poll_interval_minutes, created_by)"
				 " VALUES ($1, $2, $3, $4, $5, $6, coalesce($7, '*'), coalesce($8, 60), $9)"
				 " ON CONFLICT (org, name) DO UPDATE SET contract_id = $3, kind = $4, options = $5,"
				 " sealed = $6, file_pattern = coalesce($7, n.file_pattern),"
				 " poll_interval_minutes = coalesce($8, n.poll_interval_minutes),"
				 " next_poll_at = DEFAULT WHERE $10 RETURNING id",
				 DG_VALUES(dg_text(connection.org), dg_text(connection.name), contract,
						   dg_text(connection.kind), connection.options, dg_text(connection.sealed),
						   connection.polling.file_pattern, connection.polling.interval_minutes,
						   dg_text(GetUserNameFromId(GetUserId(), false)), dg_bool(replace)));

	dg_require_inserted(rows, "connection", connection.name);
	return dg_cell(rows, 0, 0);
}

static void
save_database(DgConnection connection, bool replace)
{
	DgMode earlier;
	DgRemoteWatch remote;

	dg_require_updated_store("a connection to a database");
	if (connection.contract != NULL || !connection.polling.file_pattern.is_null)
		dg_fail(DG_INVALID, "a connection to a database takes no contract and no file_pattern");
	earlier = lock_earlier(&connection);
	remote = dg_remote_watch(DatumGetInt64(save(connection, replace).datum));
	dg_remote_relations_refit(&remote, earlier);
}

void
dg_connection_create(DgConnection connection, bool replace)
{
	dg_require_sealed(connection.sealed);
	dg_require_usable_name("connection", connection.name);
	if (!is_among(connection.kind, kinds, DG_LENGTH(kinds)))
		dg_fail(DG_INVALID, "kind must be s3, minio, azure, gcs, sftp, ftp or postgres, not \"%s\"",
				connection.kind);
	require_known_options(connection.options);
	require_valid_polling(connection.polling);

	if (strcmp(connection.kind, DG_DATABASE_KIND) == 0)
		save_database(connection, replace);
	else
	{
		dg_hold_contract(connection.contract->id);
		dg_remote_relations_forget(save(connection, replace));
	}
	dg_notify_at_commit();
}

void
dg_connection_alter(const char *org, const char *name, DgPolling polling, DgValue paused)
{
	require_valid_polling(polling);
	dg_require_found(
		dg_query("UPDATE driftguard.connection SET file_pattern = coalesce($3, file_pattern),"
				 " poll_interval_minutes = coalesce($4, poll_interval_minutes),"
				 " next_poll_at = least(next_poll_at, last_polled_at + $4 * interval '1 minute'),"
				 " paused = coalesce($5, paused) WHERE org = $1 AND name = $2",
				 DG_VALUES(dg_text(org), dg_text(name), polling.file_pattern,
						   polling.interval_minutes, paused)),
		"connection", name);
	dg_notify_at_commit();
}

void
dg_connection_make_due(const char *org, const char *name)
{
	DgRows rows = dg_query("UPDATE driftguard.connection SET next_poll_at = DEFAULT"
						   " WHERE org = $1 AND name = $2 RETURNING paused",
						   DG_VALUES(dg_text(org), dg_text(name)));

	dg_require_found(rows, "connection", name);
	if (DatumGetBool(dg_cell(rows, 0, 0).datum))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("connection \"%s\" is paused", name),
				errhint("Resume it with drift_connection_alter()."));
	dg_notify_at_commit();
}

void
dg_connection_forget_files(DgValue id)
{
	dg_query("DELETE FROM driftguard.taken_file WHERE connection_id = $1", DG_VALUES(id));
}

void
dg_connection_drop(const char *org, const char *name)
{
	DgRows gone =
		dg_query("DELETE FROM driftguard.connection WHERE org = $1 AND name = $2 RETURNING id",
				 DG_VALUES(dg_text(org), dg_text(name)));

	dg_require_found(gone, "connection", name);
	dg_connection_forget_files(dg_cell(gone, 0, 0));
	dg_remote_relations_forget(dg_cell(gone, 0, 0));
}
