/* Reads, locks and writes contracts and their versions. See the header for the locks. */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/lmgr.h"

#include "server/compat.h"
#include "server/shape_json.h"
#include "store/contracts.h"
#include "store/installation.h"
#include "store/query.h"
#include "store/service.h"
#include "store/usage.h"

/* Well inside what a btree entry holds. */
#define MAX_NAME_BYTES 512

const char *const dg_mode_names[] = {
	[DG_OFF] = "off", [DG_TRACK] = "track", [DG_WARN] = "warn", [DG_ENFORCE] = "enforce"};

DgMode
dg_mode_named(const char *name)
{
	for (DgMode mode = DG_OFF; mode <= DG_ENFORCE; mode++)
		if (strcmp(name, dg_mode_names[mode]) == 0)
			return mode;
	dg_fail(DG_INVALID, "mode must be enforce, warn, track or off, not \"%s\"", name);
}

DgShape *
dg_contract_shape(DgContract *contract)
{
	if (contract->shape == NULL)
		contract->shape = dg_shape_from_stored(contract->stored_shape);
	return contract->shape;
}

DgShape *
dg_contract_version(const DgContract *contract, int version)
{
	DgRows rows =
		dg_query("SELECT shape FROM driftguard.version WHERE contract_id = $1 AND version = $2",
				 DG_VALUES(dg_int8(contract->id), dg_int4(version)));

	if (rows.count == 0)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("contract \"%s\" has no version %d", contract->name, version));
	return dg_shape_from_stored(dg_cell(rows, 0, 0).datum);
}

static DgRelation *
find_latest(DgRelationName name)
{
	DgCatalog *catalog = dg_catalog_open();
	DgRelation *relation = dg_catalog_find(catalog, name);

	dg_catalog_close(catalog);
	return relation;
}

/* RangeVarGetRelid would demand USAGE on the schema, which an editor of contracts may lack. */
DgRelation *
dg_lock_relation(DgRelationName name)
{
	Oid locked = InvalidOid;
	DgRelation *relation;

	while ((relation = find_latest(name)) != NULL && relation->oid != locked)
	{
		if (OidIsValid(locked))
			UnlockRelationOid(locked, AccessShareLock);
		locked = relation->oid;
		LockRelationOid(locked, AccessShareLock);
	}
	return relation;
}

DgContract *
dg_contract_lock_row(int64 id)
{
	DgContract *contract;

	while ((contract = dg_contract_with_id(id)) != NULL &&
		   !dg_store_lock_row("contract", &contract->row, true))
		CHECK_FOR_INTERRUPTS();
	return contract;
}

DgContract *
dg_contract_lock(const DgContract *contract)
{
	DgContract *locked;

	PreventCommandIfReadOnly("a change to a contract");
	if (contract->relation.name != NULL)
		(void) dg_lock_relation(contract->relation);
	locked = dg_contract_lock_row(contract->id);
	if (locked == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("contract \"%s\" does not exist", contract->name));

	/* It may have been bound to another relation while we waited. */
	if (locked->relation.name != NULL)
		(void) dg_lock_relation(locked->relation);
	return locked;
}

static void
require_free_name(const char *org, const char *name)
{
	if (name[0] == '\0')
		dg_fail(DG_INVALID, "a contract's name must not be empty");
	if (strlen(name) > MAX_NAME_BYTES)
		dg_fail(DG_PAST_LIMIT, "a contract's name must not be longer than %d bytes",
				MAX_NAME_BYTES);
	if (dg_contract_named(org, name) != NULL)
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_OBJECT),
				errmsg("contract \"%s\" already exists", name),
				errhint("Choose another name, or update that contract with drift_accept()."));
}

static void
insert_version(const DgContract *contract, DgValue shape, DgRevision revision)
{
	const char *author = revision.author ? revision.author : GetUserNameFromId(GetUserId(), false);

	dg_query("INSERT INTO driftguard.version"
			 " (contract_id, version, shape, reason, summary, note, created_by)"
			 " VALUES ($1, $2, $3, $4, $5, $6, $7)",
			 DG_VALUES(dg_int8(contract->id), dg_int4(contract->version), shape,
					   dg_text(revision.reason), dg_text(revision.summary), dg_text(revision.note),
					   dg_text(author)));
}

/* A name taken by a transaction that was still open is reported as any taken name is. */
static void
explain_name_conflict(MemoryContext memory, const char *name)
{
	if (geterrcode() != ERRCODE_UNIQUE_VIOLATION)
		PG_RE_THROW();
	MemoryContextSwitchTo(memory);
	FlushErrorState();
	ereport(ERROR, errcode(ERRCODE_DUPLICATE_OBJECT),
			errmsg("contract \"%s\" already exists", name));
}

static DgRows
query_naming(const char *name, const char *sql, const DgValue *arguments, int count)
{
	MemoryContext memory = CurrentMemoryContext;
	DgRows rows;

	PG_TRY();
	{
		rows = dg_query(sql, arguments, count);
	}
	PG_CATCH();
	{
		explain_name_conflict(memory, name);
	}
	PG_END_TRY();
	return rows;
}

DgContract *
dg_contract_create(DgContract draft, DgRevision revision)
{
	DgValue shape = dg_jsonb(dg_shape_to_jsonb(draft.shape));
	int column_count = draft.shape->columns.count;
	DgContract *contract;
	DgRows rows;

	require_free_name(draft.org, draft.name);
	dg_require_room_for_contract(draft.org);
	rows = query_naming(
		draft.name,
		"INSERT INTO driftguard.contract (org, name, schema_name, relation_name, mode, watched, shape)"
		" VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id",
		DG_VALUES(dg_text(draft.org), dg_text(draft.name), dg_text(draft.relation.schema),
				  dg_text(draft.relation.name), dg_text(dg_mode_names[draft.mode]),
				  dg_bool(draft.watched), shape));
	contract = dg_contract_with_id(DatumGetInt64(dg_cell(rows, 0, 0).datum));
	contract->shape = draft.shape;
	if (revision.summary == NULL)
		revision.summary = psprintf("%d column%s", column_count, column_count == 1 ? "" : "s");
	insert_version(contract, shape, revision);
	dg_note_contract_written();
	return contract;
}

void
dg_contract_add_version(DgContract *contract, DgShape *shape, DgRevision revision)
{
	DgValue stored = dg_jsonb(dg_shape_to_jsonb(shape));

	contract->version++;
	contract->shape = shape;
	contract->fingerprint = 0;
	dg_query("UPDATE driftguard.contract SET version = $2, shape = $3,"
			 " updated_at = clock_timestamp() WHERE id = $1",
			 DG_VALUES(dg_int8(contract->id), dg_int4(contract->version), stored));
	insert_version(contract, stored, revision);
}

void
dg_contract_save_binding(const DgContract *contract)
{
	dg_query("UPDATE driftguard.contract SET schema_name = $2, relation_name = $3, mode = $4,"
			 " retired = $5, updated_at = clock_timestamp() WHERE id = $1",
			 DG_VALUES(dg_int8(contract->id), dg_text(contract->relation.schema),
					   dg_text(contract->relation.name), dg_text(dg_mode_names[contract->mode]),
					   dg_bool(contract->retired)));
}

void
dg_contract_rename(DgContract *contract, const char *name)
{
	if (strcmp(name, contract->name) == 0)
		return;
	require_free_name(contract->org, name);
	query_naming(name,
				 "UPDATE driftguard.contract SET name = $2, updated_at = clock_timestamp()"
				 " WHERE id = $1",
				 DG_VALUES(dg_int8(contract->id), dg_text(name)));

	/* The guard renames contracts too, and must not wait for an open check or review. */
	dg_query(
		"UPDATE driftguard.event SET contract = $3 WHERE id IN ("
		" SELECT id FROM driftguard.event WHERE org = $4 AND contract = $2 AND contract_id = $1"
		" FOR NO KEY UPDATE SKIP LOCKED)",
		DG_VALUES(dg_int8(contract->id), dg_text(contract->name), dg_text(name),
				  dg_text(contract->org)));
	contract->name = name;
}

void
dg_contract_describe(const DgContract *contract, DgValue tags, DgValue vendor, DgValue description)
{
	if (tags.is_null && vendor.is_null && description.is_null)
		return;
	dg_query("UPDATE driftguard.contract SET tags = coalesce($2, tags),"
			 " vendor = nullif(coalesce($3, vendor), ''),"
			 " description = nullif(coalesce($4, description), ''),"
			 " updated_at = clock_timestamp() WHERE id = $1",
			 DG_VALUES(dg_int8(contract->id), tags, vendor, description));
}

void
dg_contract_drop(const DgContract *contract)
{
	dg_drop_attachments(contract);
	dg_query(
		"WITH history AS (DELETE FROM driftguard.version WHERE contract_id = $1),"
		" gone AS (DELETE FROM driftguard.contract WHERE id = $1 RETURNING id, org, created_at)"
		" INSERT INTO driftguard.past_contract (id, org, created_at) TABLE gone",
		DG_VALUES(dg_int8(contract->id)));
}
