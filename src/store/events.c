/* Recording drift. */
#include "postgres.h"

#include "access/xact.h"
#include "access/xlog.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "core/compare/report.h"
#include "core/compare/verdict.h"
#include "server/scan.h"
#include "server/shape_json.h"
#include "store/closing.h"
#include "store/events.h"
#include "store/installation.h"
#include "store/notify.h"
#include "store/outbox.h"
#include "store/query.h"
#include "store/remote_relations.h"

/* The parameters of INSERT_EVENT, in order, and then the file to note as a sighting. */
enum
{
	DIGEST,
	ORG,
	CONTRACT_ID,
	CONTRACT,
	VERSION,
	ORIGIN,
	SOURCE,
	TARGET,
	BLOCKED,
	STATUS,
	REPORT,
	SUMMARY,
	SHAPE,
	ACTOR,
	APPLICATION,
	STATEMENT,
	SIGHTED_FILE,
	VALUE_COUNT
};

#define QUEUE_DRIFT DG_QUEUE_MESSAGES("drift")
#define INSERT_EVENT                                                                               \
	"INSERT INTO driftguard.event (digest, org, contract_id, contract, version, origin, source,"   \
	" target, blocked, status, report, summary, shape, actor, application, statement,"             \
	" score, result, severity, violated)"                                                          \
	" VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16,"              \
	" ($11 -> 'score')::integer, $11 ->> 'result', $11 ->> 'severity',"                            \
	" ($11 -> 'violated')::boolean)"
#define INSERT_UNHEARD_EVENT INSERT_EVENT " RETURNING id, NULL::bigint[]"
#define INSERT_AND_QUEUE_EVENT                                                                     \
	"WITH changed AS (" INSERT_EVENT " RETURNING id, event),"                                      \
	" queued AS (" QUEUE_DRIFT                                                                     \
	" RETURNING id) SELECT id, nullif(ARRAY(TABLE queued), '{}') FROM changed"

/* The message names the present file, and goes to the channels of the way by which it came. */
#define REMIND_OF_EVENT                                                                            \
	"WITH changed AS (SELECT jsonb_populate_record(e, jsonb_build_object('source', $2,"            \
	" 'origin', $3, 'actor', $4)) AS event FROM driftguard.event e"                                \
	" WHERE ctid = $1 AND status = 'pending' AND violated) " QUEUE_DRIFT " RETURNING id"

bool
dg_can_record(void)
{
	return !XactReadOnly && !RecoveryInProgress();
}

static void
append_field(StringInfo bytes, const char *text)
{
	appendStringInfoString(bytes, text ? text : "");
	appendStringInfoChar(bytes, '\0');
}

static int
compare_changes(const void *left, const void *right)
{
	const DgChange *a = left;
	const DgChange *b = right;
	int order = strcmp(a->path, b->path);

	return order ? order : strcmp(a->message, b->message);
}

/* Equal for the same drift against the same version, in whatever order its columns came. */
static DgValue
digest_of(const DgDrift *drift)
{
	size_t size = drift->changes.count * sizeof(DgChange);
	DgChange *sorted = memcpy(palloc(size), drift->changes.items, size);
	StringInfoData bytes;

	qsort(sorted, drift->changes.count, sizeof(DgChange), compare_changes);
	initStringInfo(&bytes);
	appendStringInfo(&bytes, INT64_FORMAT " %d %d %d ", drift->contract->id,
					 drift->contract->version, drift->blocked, drift->absorbed);
	for (int i = 0; i < drift->changes.count; i++)
	{
		append_field(&bytes, dg_code_name(sorted[i].code));
		append_field(&bytes, sorted[i].path);
		append_field(&bytes, sorted[i].expected);
		append_field(&bytes, sorted[i].actual);
	}
	return (DgValue){
		BYTEAOID, DirectFunctionCall1(sha256_bytea, dg_bytea(bytes.data, bytes.len).datum), false};
}

static bool
needs_review(const DgDrift *drift)
{
	if (drift->absorbed)
		return false;
	if (!dg_shape_rule(dg_contract_shape(drift->contract), DG_ALLOW_ADDITIONAL_COLUMNS))
		return true;
	for (int i = 0; i < drift->changes.count; i++)
		if (drift->changes.items[i].code != DG_COLUMN_ADDED || drift->changes.items[i].violates)
			return true;
	return false;
}

static DgValue
sighted_file(const DgDrift *drift)
{
	return dg_text(drift->is_incoming ? drift->observed->source : NULL);
}

static void
fill_values(const DgDrift *drift, DgValue digest, DgValue values[VALUE_COUNT])
{
	const DgContract *contract = drift->contract;

	values[DIGEST] = digest;
	values[ORG] = dg_text(contract->org);
	values[CONTRACT_ID] = dg_int8(contract->id);
	values[CONTRACT] = dg_text(contract->name);
	values[VERSION] = dg_int4(contract->version);
	values[ORIGIN] = dg_text(drift->origin);
	values[TARGET] = dg_text(dg_contract_target(contract));
	values[SOURCE] = drift->is_incoming ? sighted_file(drift) : values[TARGET];
	values[BLOCKED] = dg_bool(drift->blocked);
	values[STATUS] = dg_text(needs_review(drift) ? "pending" : "resolved");
	values[REPORT] = dg_jsonb_from_text(dg_report(drift->changes));
	values[SUMMARY] = dg_text(dg_summary(drift->changes));
	values[SHAPE] = dg_jsonb(drift->observed ? dg_shape_to_jsonb(drift->observed) : NULL);
	values[ACTOR] = dg_text(drift->actor);
	values[APPLICATION] = dg_text(application_name[0] ? application_name : NULL);
	values[STATEMENT] = dg_text(drift->statement);
	values[SIGHTED_FILE] = sighted_file(drift);
}

typedef struct OpenEvent
{
	int64 id; /* 0 if there is none */
	ItemPointerData row;
	bool is_ours; /* this transaction wrote the row */
	TimestampTz last_seen_at;
} OpenEvent;

/* The event that this drift belongs to. */
static OpenEvent
find_open_event(DgValue digest)
{
	Oid table = dg_store_relation("event");
	ScanKeyData key;
	DgScan scan;
	HeapTuple row;
	OpenEvent event = {0};

	ScanKeyInit(&key, get_attnum(table, "digest"), BTEqualStrategyNumber, F_BYTEAEQ, digest.datum);
	scan = dg_scan(SnapshotSelf, table, dg_store_relation("event_open_digest"), &key, 1);
	row = dg_scan_next(&scan);
	if (row == NULL)
		return event;
	event.id = DatumGetInt64(dg_scan_column(&scan, row, get_attnum(table, "id")));
	event.row = row->t_self;
	event.is_ours = TransactionIdIsCurrentTransactionId(HeapTupleHeaderGetXmin(row->t_data));
	event.last_seen_at =
		DatumGetTimestampTz(dg_scan_column(&scan, row, get_attnum(table, "last_seen_at")));
	dg_scan_end(&scan);
	return event;
}

/* An attempt is a repeat of one that was refused, and keeps its own actor. It may be NULL. */
static void
add_sighting(int64 event, DgValue file, bool counted, const DgValue *attempt)
{
	if (attempt != NULL && dg_store_is_updated())
		dg_query(
			"INSERT INTO driftguard.sighting (event_id, counted, actor, application, statement)"
			" VALUES ($1, $2, $3, $4, $5)",
			DG_VALUES(dg_int8(event), dg_bool(counted), attempt[ACTOR], attempt[APPLICATION],
					  attempt[STATEMENT]));
	else if (!file.is_null || !counted)
		dg_query("INSERT INTO driftguard.sighting (event_id, source, counted) VALUES ($1, $2, $3)",
				 DG_VALUES(dg_int8(event), file, dg_bool(counted)));
}

/* A feed that stays broken is heard of each day, and a bucket of such files only once. */
static bool
remind(const DgDrift *drift, OpenEvent *event)
{
	TimestampTz midnight = GetCurrentTimestamp() / USECS_PER_DAY * USECS_PER_DAY; /* in UTC */
	DgRows queued;

	if (drift == NULL || !drift->is_incoming || event->last_seen_at >= midnight ||
		!dg_store_is_updated())
		return false;
	queued =
		dg_query(REMIND_OF_EVENT,
				 DG_VALUES((DgValue){TIDOID, PointerGetDatum(&event->row), false},
						   sighted_file(drift), dg_text(drift->origin), dg_text(drift->actor)));
	if (queued.count > 0)
		dg_notify_at_commit();
	return queued.count > 0;
}

/*
 * The id is 0 if the drift is new. The sighting carries the count while another transaction holds
 * the event, or if we have written it: each further update would slow every search for it. drift is
 * NULL in the recorder.
 */
static DgRecorded
record_repeat(const DgDrift *drift, OpenEvent event, DgValue file, const DgValue *attempt)
{
	bool counted;
	bool is_announced;

	if (event.id == 0)
		return (DgRecorded){0};
	counted = !event.is_ours && dg_store_lock_row("event", &event.row, false);
	is_announced = counted && remind(drift, &event);
	if (counted)
		dg_query("UPDATE driftguard.event SET seen = seen + 1, last_seen_at = clock_timestamp()"
				 " WHERE ctid = $1",
				 DG_VALUES((DgValue){TIDOID, PointerGetDatum(&event.row), false}));
	add_sighting(event.id, file, counted, attempt);
	return (DgRecorded){event.id, is_announced};
}

static DgRecorded
record_first(const DgValue values[VALUE_COUNT], bool is_quiet)
{
	const char *sql = dg_has_channels(values[ORG]) ? INSERT_AND_QUEUE_EVENT : INSERT_UNHEARD_EVENT;
	DgRows rows = dg_query(sql, values, SIGHTED_FILE);
	int64 id = DatumGetInt64(dg_cell(rows, 0, 0).datum);
	DgValue messages = dg_cell(rows, 0, 1);

	add_sighting(id, values[SIGHTED_FILE], true, NULL);
	if (is_quiet)
		dg_outbox_hold(messages);
	else
		dg_notify_at_commit();
	return (DgRecorded){id, !messages.is_null};
}

static bool
is_new_by_ddl(const DgDrift *drift)
{
	return strcmp(drift->origin, "ddl") == 0 && !drift->blocked;
}

static bool
is_lost_key(const DgChange *change)
{
	return change->code == DG_NOT_NULL_DROPPED ||
		   (change->code == DG_CONSTRAINT_DROPPED && change->constraint != NULL &&
			change->constraint->kind != DG_CHECK);
}

/* Is it something that a rule lets build tools drop, and that they usually make again soon? */
static bool
is_expected_loss(const DgDrift *drift, const DgChange *change)
{
	const DgShape *shape = dg_contract_shape(drift->contract);
	bool is_table = shape->origin == DG_RELATION && shape->kind != DG_VIEW &&
					shape->kind != DG_MATERIALIZED_VIEW;

	if (drift->blocked || drift->is_incoming || change->newly_violates)
		return false;
	if (change->code == DG_RELATION_MISSING)
		return dg_shape_rule(shape, DG_ALLOW_DROP) ||
			   (dg_shape_rule(shape, DG_ALLOW_REBUILD) && !is_table);

	/* The guard lets a rebuilt table get its keys, and their NOT NULL, in a later transaction. */
	if (is_new_by_ddl(drift) && !drift->breaks && change->violates && is_lost_key(change))
		return dg_shape_rule(shape, DG_ALLOW_REBUILD) || dg_shape_rule(shape, DG_ALLOW_DROP);
	return dg_shape_rule(shape, DG_ALLOW_REBUILD) && change->constraint != NULL &&
		   change->constraint->kind == DG_FOREIGN_KEY;
}

/*
 * The guard reports only what its transaction did. So an open event with the same drift is from an
 * earlier time, whose end nobody saw, and must not swallow this one.
 */
static bool
close_earlier_event(const DgDrift *drift, OpenEvent event)
{
	ListCell *cell;

	/* If we wrote it, a check in this transaction saw the drift before the guard did. */
	if (event.id == 0 || event.is_ours)
		return false;
	foreach(cell, dg_closable_events(drift->contract->id))
		if (((DgClosableEvent *) lfirst(cell))->id == event.id)
		{
			dg_event_close(lfirst(cell));
			return true;
		}
	return false;
}

static DgRecorded
record_part(DgDrift drift, DgChanges changes, bool is_quiet)
{
	DgValue values[VALUE_COUNT];
	DgValue digest;
	OpenEvent open;
	DgRecorded repeat = {0};

	drift.changes = changes;
	digest = digest_of(&drift);
	open = find_open_event(digest);
	if (!is_new_by_ddl(&drift) || !close_earlier_event(&drift, open))
		repeat = record_repeat(&drift, open, sighted_file(&drift), NULL);
	if (repeat.id != 0)
		return repeat;
	fill_values(&drift, digest, values);
	return record_first(values, is_quiet);
}

/* The guard gives expected losses an event of their own, which can close by itself. */
DgRecorded
dg_event_record(const DgDrift *drift)
{
	DgChanges losses = {0};
	DgChanges others = {0};
	bool others_violate = false;

	for (int i = 0; i < drift->changes.count; i++)
	{
		const DgChange *change = &drift->changes.items[i];

		if (is_expected_loss(drift, change))
			DG_APPEND(losses, *change);
		else
		{
			DG_APPEND(others, *change);
			others_violate |= change->violates;
		}
	}
	if (losses.count == 0 || !dg_store_is_updated())
		return record_part(*drift, drift->changes, false);
	if (others.count == 0 || !is_new_by_ddl(drift))
		return record_part(*drift, drift->changes, !others_violate);
	(void) record_part(*drift, losses, true);
	return record_part(*drift, others, false);
}

void
dg_event_pack(const DgDrift *drift, StringInfo bytes)
{
	DgValue values[VALUE_COUNT];

	fill_values(drift, digest_of(drift), values);
	for (int i = 0; i < VALUE_COUNT; i++)
	{
		DgValue value = values[i];
		int16 length;
		bool by_value;
		char *end;

		get_typlenbyval(value.type, &length, &by_value);
		appendBinaryStringInfo(bytes, (char *) &value.type, sizeof(Oid));
		enlargeStringInfo(bytes,
						  (int) datumEstimateSpace(value.datum, value.is_null, by_value, length));
		end = bytes->data + bytes->len;
		datumSerialize(value.datum, value.is_null, by_value, length, &end);
		bytes->len = (int) (end - bytes->data);
	}
}

int64
dg_event_record_packed(char **cursor)
{
	DgValue values[VALUE_COUNT];
	DgRecorded repeat;

	for (int i = 0; i < VALUE_COUNT; i++)
	{
		memcpy(&values[i].type, *cursor, sizeof(Oid));
		*cursor += sizeof(Oid);
		values[i].datum = datumRestore(cursor, &values[i].is_null);
	}
	repeat = record_repeat(NULL, find_open_event(values[DIGEST]), values[SIGHTED_FILE],
						   DatumGetBool(values[BLOCKED].datum) ? values : NULL);
	return repeat.id != 0 ? repeat.id : record_first(values, false).id;
}
