"""drift_check() of every table, against other ways to find the same drift."""

from collections.abc import Iterator

from measure import (
    TABLES, Result, connect, database_of_tables, guarded_copy, in_turns, milliseconds, proc_file,
    value,
)

DATABASE = "checks"
SAMPLE = 100

PLANTED = {
    "t7": "DROP COLUMN amount",
    "t42": "ALTER COLUMN quantity TYPE text",
    "t99": "ADD COLUMN extra integer",
    f"t{TABLES}": "RENAME COLUMN note TO remark",
}

DRIFTGUARD = "SELECT contract FROM drift_check() WHERE event_id IS NOT NULL"

# It goes by OID and knows no default, key, label or rename. The hash table fits in work_mem.
STORE_ATTRIBUTES = """
    CREATE TABLE stored_relations AS
    SELECT oid AS relid FROM pg_class WHERE relkind = 'r' AND relname ~ '^t[0-9]+$';
    CREATE TABLE stored_attributes AS
    SELECT attrelid, attname, atttypid, atttypmod, attnotnull
    FROM pg_attribute JOIN stored_relations ON relid = attrelid WHERE attnum > 0
"""
JOIN = """
    SELECT DISTINCT attrelid::regclass::text
    FROM stored_attributes s
    FULL JOIN (SELECT * FROM pg_attribute JOIN stored_relations ON relid = attrelid
               WHERE attnum > 0 AND NOT attisdropped) a USING (attrelid, attname)
    WHERE s.atttypid IS DISTINCT FROM a.atttypid OR s.atttypmod <> a.atttypmod
       OR s.attnotnull <> a.attnotnull
"""

LIVE_COLUMNS = """
    SELECT table_name, column_name, data_type, character_maximum_length, numeric_precision,
           numeric_scale, is_nullable
    FROM information_schema.columns WHERE table_schema = 'public' AND table_name ~ '^t[0-9]+$'
"""
INFORMATION_SCHEMA = f"""
    SELECT DISTINCT table_name
    FROM stored_columns s FULL JOIN ({LIVE_COLUMNS}) c USING (table_name, column_name)
    WHERE s IS DISTINCT FROM c
"""

STORE_SAMPLE = f"""
    CREATE TABLE stored_sample AS
    SELECT relname, attname, format_type(atttypid, atttypmod) AS type
    FROM stored_attributes JOIN pg_class ON oid = attrelid
    WHERE relname IN (SELECT 't' || generate_series(1, {SAMPLE}))
"""
PGTAP = """
    BEGIN;
    SELECT no_plan();
    SELECT relname FROM stored_sample GROUP BY relname
    HAVING columns_are('public', relname, array_agg(attname)) LIKE 'not ok%'
    UNION
    SELECT relname FROM stored_sample
    WHERE col_type_is('public', relname, attname, type, 'type') LIKE 'not ok%'
"""


def prepare() -> None:
    cursor = guarded_copy(DATABASE, database_of_tables(TABLES), TABLES)
    cursor.execute(f"ALTER DATABASE {DATABASE} SET work_mem = '256MB'")
    cursor.execute(f"ALTER DATABASE {DATABASE} SET jit = off")
    cursor.execute("CREATE EXTENSION pgtap")
    cursor.execute(STORE_ATTRIBUTES)
    cursor.execute(f"CREATE TABLE stored_columns AS {LIVE_COLUMNS}")
    cursor.execute(STORE_SAMPLE)
    cursor.execute("SET driftguard.guard = off")
    for table, change in PLANTED.items():
        cursor.execute(f"ALTER TABLE {table} {change}")
    cursor.execute("VACUUM ANALYZE")


def finding_drift(cursor, sql: str, among: int = TABLES) -> float:
    """The query's time. It must name exactly the tables that were changed."""
    elapsed = milliseconds(cursor, sql)
    found = {name for (name,) in cursor}
    assert found == {table for table in PLANTED if int(table[1:]) <= among}, (sql, found)
    return elapsed


def pgtap_on_all_tables(cursor) -> float:
    elapsed = finding_drift(cursor, PGTAP, among=SAMPLE)
    cursor.execute("ROLLBACK")
    return elapsed * TABLES / SAMPLE


def private_megabytes(cursor) -> float:
    return int(proc_file(cursor, "status").split("RssAnon:")[1].split()[0]) / 1024


def measure_memory() -> Iterator[Result]:
    cursor = connect(DATABASE)
    idle = private_megabytes(cursor)
    after = []
    for _ in range(100):
        assert value(cursor, "SELECT count(*) FROM drift_check()") == TABLES
        after.append(private_megabytes(cursor))
    yield Result("backend after 100 checks", "after the first", after[-1], after[0], "MB", 1.05)
    yield Result("backend after 100 checks, above idle", "50 MB", after[-1] - idle, 50, "MB", 1)


def run() -> Iterator[Result]:
    prepare()
    cursor = connect(DATABASE)
    work = f"drift_check() of {TABLES:,} tables"

    def ours() -> float:
        return finding_drift(cursor, DRIFTGUARD)

    figures = in_turns(ours, lambda: finding_drift(cursor, JOIN))
    yield Result(work, "a join to pg_attribute", *figures, "ms", 0.33)
    figures = in_turns(
        lambda: finding_drift(connect(DATABASE), DRIFTGUARD),
        lambda: finding_drift(connect(DATABASE), JOIN),
    )
    yield Result("  in a new connection", "the join in a new connection", *figures, "ms", 1)
    figures = in_turns(ours, lambda: finding_drift(cursor, INFORMATION_SCHEMA), runs=1)
    yield Result(work, "information_schema", *figures, "ms", 1 / 10)
    figures = in_turns(ours, lambda: pgtap_on_all_tables(cursor), runs=3)
    yield Result(work, f"pgTAP, scaled up from {SAMPLE} tables", *figures, "ms", 1 / 300)
    yield from measure_memory()
