/* The relations of other databases. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/memutils.h"

#include "server/shape_json.h"
#include "store/installation.h"
#include "store/locks.h"
#include "store/query.h"
#include "store/remote_relations.h"

/* An option that is a list with commas. */
#define LIST(option)                                                                               \
	"ARRAY(SELECT btrim(item) FROM string_to_table(options ->> '" option "', ',') item"            \
	" WHERE btrim(item) <> '')"
#define LISTS LIST("schema") ", " LIST("exclude") ", " LIST("include")

#define STATE                                                                                      \
	"r.schema_name, r.relation_name, r.contract_id, r.shape, r.relation_id, r.column_numbers"

static DgStrings
strings_in(DgRows rows, int column)
{
	return dg_strings_from_array(DatumGetArrayTypeP(dg_cell(rows, 0, column).datum), "options");
}

DgRemoteWatch
dg_remote_watch(int64 connection_id)
{
	DgRows rows = dg_query("SELECT name, org, coalesce(options ->> 'mode', 'track'),"
						   " coalesce(options ->> 'rules', '{}'), " LISTS
						   " FROM driftguard.connection WHERE id = $1",
						   DG_VALUES(dg_int8(connection_id)));
	DgRemoteWatch remote = {.connection_id = connection_id, .watch.is_standing = true};
	const char *mode;
	DgValue rules;

	if (rows.count == 0)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT), errmsg("the connection was dropped"));
	mode = dg_string(dg_cell(rows, 0, 2));
	if (strcmp(mode, dg_mode_names[DG_TRACK]) != 0 && strcmp(mode, dg_mode_names[DG_WARN]) != 0)
		dg_fail(DG_INVALID, "a connection's mode must be track or warn, not \"%s\"", mode);
	rules = dg_jsonb_from_text(dg_string(dg_cell(rows, 0, 3)));

	remote.connection = dg_string(dg_cell(rows, 0, 0));
	remote.schemas = strings_in(rows, 4);
	remote.watch.org = dg_string(dg_cell(rows, 0, 1));
	remote.watch.mode = dg_mode_named(mode);
	remote.watch.exclude = strings_in(rows, 5);
	remote.watch.include = dg_include_named(strings_in(rows, 6));
	remote.watch.rules = dg_rules_from_jsonb(DatumGetJsonbP(rules.datum));
	if (remote.watch.rules.values[DG_ACCEPT_COMPATIBLE] == DG_UNSTATED)
		remote.watch.rules.values[DG_ACCEPT_COMPATIBLE] = DG_YES;
	return remote;
}

bool
dg_remote_watch_covers(const DgRemoteWatch *remote, DgRelationName name)
{
	return (remote->schemas.count == 0 || dg_strings_contain(remote->schemas, name.schema)) &&
		   !dg_watch_excludes(&remote->watch, name.name);
}

const char *
dg_remote_relation_text(const char *connection, DgRelationName name)
{
	return psprintf("%s:%s", connection, dg_relation_text(name));
}

static DgRelationName
name_in(DgRows rows, int row)
{
	return (DgRelationName){.schema = dg_string(dg_cell(rows, row, 0)),
							.name = dg_string(dg_cell(rows, row, 1))};
}

/* From a row that starts with STATE. */
static DgRemoteRelation
state_in(DgRows rows, const char *connection)
{
	DgRemoteRelation relation = {.name = name_in(rows, 0),
								 .contract_id = DatumGetInt64(dg_cell(rows, 0, 2).datum)};

	relation.text = dg_remote_relation_text(connection, relation.name);
	if (!dg_cell(rows, 0, 3).is_null)
	{
		relation.shape = DatumGetJsonbP(dg_cell(rows, 0, 3).datum);
		relation.id = DatumGetObjectId(dg_cell(rows, 0, 4).datum);
		relation.column_numbers = dg_string(dg_cell(rows, 0, 5));
	}
	return relation;
}

DgRemoteRelation
dg_remote_relation(const DgRemoteWatch *remote, DgRelationName name)
{
	DgRows rows = dg_query(
		"SELECT " STATE " FROM driftguard.remote_relation r"
		" WHERE connection_id = $1 AND schema_name = $2 AND relation_name = $3",
		DG_VALUES(dg_int8(remote->connection_id), dg_text(name.schema), dg_text(name.name)));

	if (rows.count > 0)
		return state_in(rows, remote->connection);
	return (DgRemoteRelation){.name = name,
							  .text = dg_remote_relation_text(remote->connection, name)};
}

List *
dg_remote_relations(const DgRemoteWatch *remote)
{
	DgRows rows =
		dg_query("SELECT schema_name, relation_name, relation_id FROM driftguard.remote_relation"
				 " WHERE connection_id = $1 AND shape IS NOT NULL ORDER BY 1, 2",
				 DG_VALUES(dg_int8(remote->connection_id)));
	DgRemoteRelation *items = palloc(rows.count * sizeof(DgRemoteRelation));
	List *relations = NIL;

	for (int i = 0; i < rows.count; i++)
	{
		items[i] = (DgRemoteRelation){.name = name_in(rows, i),
									  .id = DatumGetObjectId(dg_cell(rows, i, 2).datum)};
		relations = lappend(relations, &items[i]);
	}
	return relations;
}

DgRemoteRelation
dg_remote_relation_of(const DgContract *contract)
{
	DgRows rows;

	if (contract->relation.name != NULL || !contract->watched || !dg_store_is_updated())
		return (DgRemoteRelation){0};
	rows = dg_query("SELECT " STATE ", n.name FROM driftguard.remote_relation r"
					" JOIN driftguard.connection n ON n.id = r.connection_id"
					" WHERE r.contract_id = $1",
					DG_VALUES(dg_int8(contract->id)));
	return rows.count > 0 ? state_in(rows, dg_string(dg_cell(rows, 0, 6))) : (DgRemoteRelation){0};
}

const char *
dg_contract_target(const DgContract *contract)
{
	return contract->relation.name != NULL ? dg_relation_text(contract->relation)
										   : dg_remote_relation_of(contract).text;
}

void
dg_remote_relation_save(const DgRemoteWatch *remote, DgRemoteRelation relation)
{
	dg_query(
		"INSERT INTO driftguard.remote_relation (connection_id, schema_name, relation_name,"
		" contract_id, shape, relation_id, column_numbers) VALUES ($1, $2, $3, $4, $5, $6, $7)"
		" ON CONFLICT (connection_id, schema_name, relation_name) DO UPDATE SET contract_id = $4,"
		" shape = $5, relation_id = $6, column_numbers = $7, changed_at = DEFAULT",
		DG_VALUES(dg_int8(remote->connection_id), dg_text(relation.name.schema),
				  dg_text(relation.name.name), dg_int8(relation.contract_id),
				  dg_jsonb(relation.shape), relation.shape ? dg_oid(relation.id) : dg_null(OIDOID),
				  dg_text(relation.column_numbers)));
}

void
dg_remote_relation_forget(const DgRemoteWatch *remote, DgRelationName name)
{
	dg_query("DELETE FROM driftguard.remote_relation"
			 " WHERE connection_id = $1 AND schema_name = $2 AND relation_name = $3",
			 DG_VALUES(dg_int8(remote->connection_id), dg_text(name.schema), dg_text(name.name)));
}

void
dg_remote_relations_forget(DgValue connection_id)
{
	if (dg_store_is_updated())
		dg_query("DELETE FROM driftguard.remote_relation WHERE connection_id = $1",
				 DG_VALUES(connection_id));
}

static void
change_mode(int64 contract_id, DgMode from, DgMode to)
{
	DgContract *contract = dg_contract_lock_row(contract_id);

	if (contract != NULL && contract->relation.name == NULL && contract->mode == from)
	{
		contract->mode = to;
		dg_contract_save_binding(contract);
	}
}

void
dg_remote_relations_refit(const DgRemoteWatch *remote, DgMode earlier)
{
	DgRows rows = dg_query("SELECT schema_name, relation_name, contract_id"
						   " FROM driftguard.remote_relation WHERE connection_id = $1",
						   DG_VALUES(dg_int8(remote->connection_id)));
	MemoryContext each =
		AllocSetContextCreate(CurrentMemoryContext, "driftguard refit", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(each);

	for (int i = 0; i < rows.count; i++)
	{
		if (!dg_remote_watch_covers(remote, name_in(rows, i)))
			dg_remote_relation_forget(remote, name_in(rows, i));
		else if (earlier != remote->watch.mode)
			change_mode(DatumGetInt64(dg_cell(rows, i, 2).datum), earlier, remote->watch.mode);
		MemoryContextReset(each);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(each);
}
