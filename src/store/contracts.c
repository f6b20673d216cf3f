/* Reads and writes contracts and their versions. */
#include "postgres.h"

#include "access/heaptoast.h"
#include "access/toast_compression.h"
#include "access/toast_internals.h"
#include "miscadmin.h"
#include "utils/inval.h"

#include "server/compat.h"
#include "server/shape_json.h"
#include "store/access.h"
#include "store/audit.h"
#include "store/contract_names.h"
#include "store/contracts.h"
#include "store/installation.h"
#include "store/query.h"
#include "store/usage.h"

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

/* Open connections then look again for columns to warn of, on standbys too. */
static void
announce_deprecations(const DgContract *contract)
{
	bool has_any = false;
	Oid relation;

	for (int i = 0; i < contract->shape->columns.count; i++)
		has_any |= contract->shape->columns.items[i].deprecation.until != NULL;
	if (has_any && contract->relation.name != NULL &&
		OidIsValid(relation = dg_relation_id_of(contract->relation)))
		CacheInvalidateRelcacheByRelid(relation);
}

/* The server would compress a large shape twice: for the contract's row, and for the version's. */
static DgValue
shape_to_store(const DgShape *shape)
{
	DgValue value = dg_jsonb(dg_shape_to_jsonb(shape));
	Datum compressed = 0;

	if (VARSIZE(DatumGetPointer(value.datum)) > TOAST_TUPLE_THRESHOLD * 3 / 4)
		compressed = toast_compress_datum(value.datum, InvalidCompressionMethod);
	if (compressed != 0)
		value.datum = compressed;
	return value;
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
	announce_deprecations(contract);
}

/* The table says what a contract is bound to by its name alone, and the shape says which kind. */
static void
require_same_kind(const DgContract *contract, const DgShape *shape)
{
	if (contract->relation.name != NULL &&
		contract->relation.is_function != (shape->signature != NULL))
		dg_fail(DG_INVALID,
				"contract \"%s\" cannot be on %s %s, since its shape has %s \"signature\"",
				contract->name, dg_kind_word(contract->relation),
				dg_relation_text(contract->relation), shape->signature ? "a" : "no");
}

DgContract *
dg_contract_create(DgContract draft, DgRevision revision)
{
	DgValue shape = shape_to_store(draft.shape);
	int column_count = draft.shape->columns.count;
	DgContract *contract;
	DgRows rows;

	require_same_kind(&draft, draft.shape);
	dg_require_room_for_contract(draft.org);
	draft.name = dg_reserve_name(draft.org, draft.name, draft.watched);
	rows = dg_query(
		"INSERT INTO driftguard.contract (org, name, schema_name, relation_name, mode, watched, shape)"
		" VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id",
		DG_VALUES(dg_text(draft.org), dg_text(draft.name), dg_text(draft.relation.schema),
				  dg_text(draft.relation.name), dg_text(dg_mode_names[draft.mode]),
				  dg_bool(draft.watched), shape));
	dg_release_name(draft.name);
	dg_count_contract(draft.org);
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
	DgValue stored = shape_to_store(shape);

	require_same_kind(contract, shape);

	/* The guard names an author, and takes in only what the relation has become. */
	if (revision.author == NULL && contract->mode == DG_ENFORCE && contract->relation.name != NULL)
		dg_require_tightening(contract->name, contract->relation,
							  dg_contract_version(contract, contract->version), shape);
	contract->version++;
	contract->shape = shape;
	contract->fingerprint = 0;

	/* The old fingerprint must go even where the trigger that writes the new one is disabled. */
	dg_query("UPDATE driftguard.contract SET version = $2, shape = $3, fingerprint = DEFAULT,"
			 " updated_at = clock_timestamp() WHERE id = $1",
			 DG_VALUES(dg_int8(contract->id), dg_int4(contract->version), stored));
	insert_version(contract, stored, revision);
}

void
dg_contract_save_binding(const DgContract *contract)
{
	const DgContract *old = dg_contract_with_id(contract->id);

	dg_audit(contract->org, "mode", contract->name, dg_mode_names[old->mode],
			 dg_mode_names[contract->mode]);
	dg_audit(contract->org, "binding", contract->name, dg_relation_text(old->relation),
			 dg_relation_text(contract->relation));
	dg_query("UPDATE driftguard.contract SET schema_name = $2, relation_name = $3, mode = $4,"
			 " retired = $5, updated_at = clock_timestamp() WHERE id = $1",
			 DG_VALUES(dg_int8(contract->id), dg_text(contract->relation.schema),
					   dg_text(contract->relation.name), dg_text(dg_mode_names[contract->mode]),
					   dg_bool(contract->retired)));
}

static void
rename_contract(DgContract *contract, const char *wanted, bool may_vary)
{
	const char *name;
	DgRows events;

	if (strcmp(wanted, contract->name) == 0)
		return;
	name = dg_reserve_name(contract->org, wanted, may_vary);
	dg_query("UPDATE driftguard.contract SET name = $2, updated_at = clock_timestamp()"
			 " WHERE id = $1",
			 DG_VALUES(dg_int8(contract->id), dg_text(name)));
	dg_release_name(name);

	/* The guard renames contracts too, and must not wait for an open check or review. */
	events = dg_query(
		"SELECT ctid FROM driftguard.event WHERE org = $1 AND contract = $2 AND contract_id = $3",
		DG_VALUES(dg_text(contract->org), dg_text(contract->name), dg_int8(contract->id)));
	dg_query("UPDATE driftguard.event SET contract = $2 WHERE ctid = ANY ($1)",
			 DG_VALUES(dg_store_lock_free_rows("event", events, events.count), dg_text(name)));
	contract->name = name;
}

void
dg_contract_rename(DgContract *contract, const char *name)
{
	rename_contract(contract, name, false);
}

void
dg_contract_rename_like(DgContract *contract, const char *wanted)
{
	rename_contract(contract, wanted, true);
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

int64
dg_contracts_purge_retired(const char *org, DgValue older_than)
{
	DgRows rows = dg_query("SELECT ctid, id FROM driftguard.contract WHERE org = $1 AND retired"
						   " AND updated_at < clock_timestamp() - $2",
						   DG_VALUES(dg_text(org), older_than));
	int64 count = 0;

	/* One that another transaction holds or has changed is in use. */
	for (int i = 0; i < rows.count; i++)
		if (dg_store_lock_row("contract", (ItemPointer) DatumGetPointer(dg_cell(rows, i, 0).datum),
							  false))
		{
			dg_contract_drop(dg_contract_with_id(DatumGetInt64(dg_cell(rows, i, 1).datum)));
			count++;
		}
	return count;
}
