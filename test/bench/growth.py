"""How capturing grows with the tables, checking with the documents, and the inbox with events."""

import json
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone

from measure import (
    TABLES, Result, connect, database_of_tables, guarded_copy, in_turns, milliseconds, value,
)

EVENTS = 1_000_000
DOCUMENTS = 5_000

# Copies of one real event. Half are pending, with every severity and score. The last was seen
# yesterday, and the others a second apart before it.
MULTIPLY_EVENT = """
    INSERT INTO driftguard.event (digest, org, contract_id, contract, version, origin, blocked,
                                  status, score, result, severity, violated, summary, report,
                                  created_at, last_seen_at, last_seen_on)
    SELECT sha256(int8send(n)), org, contract_id, contract, version, origin, blocked,
           CASE n %% 2 WHEN 0 THEN 'pending' ELSE 'ignored' END, n %% 101, result,
           (ARRAY['trivial', 'minor', 'major'])[n %% 3 + 1], violated, summary, report, at, at,
           at AT TIME ZONE 'UTC'
    FROM driftguard.event, generate_series(2, %(events)s) n,
         LATERAL (SELECT now() - make_interval(days => 1, secs => %(events)s - n)) seen (at)
"""
EVENT_INDEXES = """
    SELECT string_agg(indexrelid::regclass::text, ','), string_agg(pg_get_indexdef(indexrelid), ';')
    FROM pg_index WHERE indrelid = 'driftguard.event'::regclass AND NOT indisprimary
"""


def capturing(tables: int, quota: int | None = None):
    database = f"capture_{tables}"
    guarded_copy(database, database_of_tables(tables), contracts=0).execute(
        "SELECT drift_set_quota(%s)", [quota]
    )

    def once() -> float:
        cursor = connect(database)
        cursor.execute("VACUUM driftguard.contract, driftguard.version")
        elapsed = milliseconds(cursor, "BEGIN; SELECT drift_capture_schema('public')")
        assert cursor.rowcount == tables
        cursor.execute("ROLLBACK")
        return elapsed

    return once


def checking(documents: int):
    """Every document has the same drift, and counts against a quota."""
    cursor = guarded_copy(f"checks_{documents}", database_of_tables(1), contracts=0)
    cursor.execute("SELECT drift_define('feed', drift_infer('id=1', 'kv'))")
    cursor.execute("SELECT drift_set_quota(documents => %s)", [documents])

    def once() -> float:
        cursor.execute("VACUUM")
        elapsed = milliseconds(
            cursor,
            f"BEGIN; SELECT count(event_id) FROM generate_series(1, {documents}) n,"
            " drift_check('feed', drift_infer('key=' || n, 'kv', n || '.env'))",
        )
        assert cursor.fetchone() == (documents,)
        cursor.execute("ROLLBACK")
        return elapsed

    return once


def reading_inbox(events: int):
    cursor = guarded_copy(f"inbox_{events}", database_of_tables(1), contracts=1)
    cursor.execute("ALTER TABLE t1 ADD COLUMN extra integer")

    # Building the indexes afterwards is several times as quick.
    cursor.execute(EVENT_INDEXES)
    names, definitions = cursor.fetchone()
    cursor.execute(f"DROP INDEX {names}")
    cursor.execute(MULTIPLY_EVENT, {"events": events})
    cursor.execute(f"SET maintenance_work_mem = '256MB'; {definitions}")
    cursor.execute("VACUUM ANALYZE")

    def once() -> float:
        elapsed = milliseconds(cursor, "SELECT * FROM driftguard.inbox LIMIT 50")
        assert [row[2:4] for row in cursor] == [("major", 100)] * 50
        return elapsed

    return once


def asking_api(events: int, query: dict[str, str], expected: list[tuple[str, int]]):
    """The console's request for the inbox, in the database that reading_inbox() has filled."""
    cursor = connect(f"inbox_{events}")
    token = value(cursor, "SELECT drift_token_create(%s)", "_".join(query))
    request = cursor.mogrify(
        "SELECT driftguard.service_request(%s, 'default', 'GET', '[\"events\"]', %s, '')",
        [token, json.dumps(query)],
    ).decode()

    def once() -> float:
        elapsed = milliseconds(cursor, request)
        page = json.loads(cursor.fetchone()[0].removeprefix("200 "))
        assert [(e["severity"], e["score"]) for e in page["items"]] == expected
        return elapsed

    return once


def run() -> Iterator[Result]:
    many, few = in_turns(capturing(TABLES), capturing(TABLES // 10), runs=3)
    work = f"drift_capture_schema, {TABLES:,} tables"
    yield Result(work, f"10 times {TABLES // 10:,} tables", many, 10 * few, "ms", 1.2)
    many, few = in_turns(capturing(TABLES, TABLES), capturing(TABLES // 10, TABLES), runs=3)
    work = f"the same under a quota, {TABLES:,} tables"
    yield Result(work, f"10 times {TABLES // 10:,} tables", many, 10 * few, "ms", 1.2)
    many, few = in_turns(checking(DOCUMENTS), checking(DOCUMENTS // 10))
    work = f"drift_check, {DOCUMENTS:,} documents at once"
    yield Result(work, f"10 times {DOCUMENTS // 10:,} documents", many, 10 * few, "ms", 1.2)
    figures = in_turns(reading_inbox(EVENTS), reading_inbox(EVENTS // 10), runs=101)
    work = f"the inbox's first page, {EVENTS:,} events"
    yield Result(work, f"{EVENTS // 10:,} events", *figures, "ms", 1.2)

    pending = {"status": "pending"}
    recent = {**pending, "since": str(datetime.now(timezone.utc) - timedelta(hours=1))}
    for work, query, expected in [
        (f"the API's first page, {EVENTS:,} events", pending, [("major", 100)] * 50),
        ("  from a date that one event passes", recent, [("trivial", 5)]),
    ]:
        asking = (asking_api(events, query, expected) for events in (EVENTS, EVENTS // 10))
        yield Result(work, f"{EVENTS // 10:,} events", *in_turns(*asking, runs=101), "ms", 1.2)
