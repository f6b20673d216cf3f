"""What the view driftguard.uses shows, and to whom."""

import io

import psycopg2
import pytest

from observing import run_as, uses

ALL = {"id", "a", "b", "dead"}


def reads(*columns):
    return {(column, "read") for column in columns}


@pytest.mark.parametrize("sql, expected", [
    ("SELECT a FROM t WHERE id = 1", reads("a", "id")),
    ("SELECT count(*) FROM t", reads(None)),
    ("SELECT ctid FROM t", reads(None)),
    ("SELECT * FROM t", reads(*ALL)),
    ("SELECT to_jsonb(t) FROM t", reads(*ALL)),
    ("SELECT a FROM t FOR UPDATE", reads("a")),
    ("WITH unused AS (SELECT b FROM t) SELECT 1", reads("b")),
    ("SELECT 1 WHERE false AND EXISTS (SELECT b FROM t)", reads("b")),
    ("CREATE TABLE u AS WITH unused AS (SELECT b FROM t) SELECT 1", reads("b")),
    ("INSERT INTO t (id) VALUES (1) RETURNING a", {("id", "insert"), ("a", "read")}),
    ("UPDATE t SET a = b", {("a", "update"), ("b", "read")}),
    ("DELETE FROM t", {(None, "update")}),
    ("TRUNCATE t", {(None, "update")}),
    ("DO $$ BEGIN PERFORM b FROM t; END $$", reads("b")),
    ("ANALYZE t; CREATE INDEX ON t (a); ALTER TABLE t ADD c int", set()),
])
def test_statement(observed, sql, expected):
    run_as(observed, sql)
    assert uses(observed, "t") == expected


def test_copy(observed):
    cursor = observed.connect().cursor()
    cursor.copy_expert("COPY t (id) FROM STDIN", io.StringIO("1\n"))
    cursor.copy_expert("COPY t (a) TO STDOUT", io.StringIO())
    assert uses(observed) == {("id", "insert"), ("a", "read")}


def test_a_row_has_the_caller_and_both_times(observed):
    observed.execute("CREATE FUNCTION f() RETURNS int SECURITY DEFINER RETURN (SELECT a FROM t)")
    assert uses(observed) == set()
    cursor = observed.connect().cursor()
    cursor.execute("SET ROLE reporting; SET application_name = metabase; PREPARE p AS SELECT f()")
    cursor.execute("EXECUTE p; SELECT pg_sleep(0.01)")
    between = observed.value("SELECT clock_timestamp()")
    cursor.execute("EXECUTE p")
    [(*names, first, last)] = uses(observed, columns="*")
    assert names == ["public.t", "a", "read", "reporting", "metabase"]
    assert first < between < last


def test_a_view_uses_its_tables(observed):
    observed.execute("CREATE VIEW v AS SELECT id, a FROM t")
    run_as(observed, "SELECT a FROM v", "reader")
    assert uses(observed, columns="relation, path, application") == {
        ("public.v", "a", "reader"), ("public.t", "a", "reader"), ("public.t", "id", "reader")}


def test_a_partition_counts_for_its_parent(observed):
    observed.execute("""
        CREATE TABLE p (k int, x int) PARTITION BY LIST (k);
        CREATE TABLE p1 (x int, k int);
        ALTER TABLE p ATTACH PARTITION p1 DEFAULT
    """)
    run_as(observed, "SELECT x FROM p1")
    assert uses(observed, "p") == uses(observed, "p1") == reads("x")


def test_parallel_workers_observe(observed):
    observed.execute("""
        CREATE TABLE big AS SELECT n FROM generate_series(1, 1000) n;
        CREATE FUNCTION peek(int) RETURNS int LANGUAGE plpgsql PARALLEL SAFE
            AS 'BEGIN RETURN (SELECT max(b) FROM t); END';
        GRANT SELECT ON big TO reporting;
        SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0;
        SET parallel_leader_participation = off; SET application_name = wide; SET ROLE reporting
    """)
    plan = observed.value("EXPLAIN (ANALYZE, FORMAT JSON) SELECT count(peek(n)) FROM big")
    assert plan[0]["Plan"]["Plans"][0]["Workers Launched"] > 0
    observed.execute("RESET ROLE")
    assert uses(observed, "t", "path, role, application") == {("b", "reporting", "wide")}


def test_what_is_not_a_use(observed):
    observed.execute("SELECT drift_capture('t')")
    observed.execute("""SELECT drift_alter_column('t', 'a', '{"tests": ["unique"]}')""")
    observed.execute("SELECT drift_test('t'), drift_check(), drift_try('UPDATE t SET a = b')")
    observed.execute("CREATE TEMP TABLE scratch (x int); TABLE scratch; TABLE driftguard.events")
    observed.run("pg_dump")
    for sql in "SELECT a FROM t", "SELECT (SELECT a FROM t)", "TRUNCATE t":
        with pytest.raises(psycopg2.errors.InsufficientPrivilege):
            run_as(observed, sql, role="other")
    assert observed.value("SELECT count(*) FROM driftguard.all_uses()") == 0

    observed.execute("SET driftguard.ignore_applications = 'flyway, pgAdmin 4'")
    for application in "pgAdmin 4", "flyway", "fly":
        observed.execute("SET application_name = %s; SELECT a FROM t", [application])
    assert uses(observed, columns="application") == {("fly",)}


def test_our_own_parallel_workers_do_not_count(observed):
    observed.execute("""
        CREATE TABLE big AS SELECT n FROM generate_series(1, 1000) n;
        SELECT drift_capture('big'), drift_alter_column('big', 'n', '{"tests": ["not_null"]}');
        SELECT set_config(name, 'on', false) FROM pg_settings
        WHERE name IN ('force_parallel_mode', 'debug_parallel_query')
    """)
    observed.execute("SELECT drift_test('big'), drift_try('SELECT sum(n) FROM big')")
    observed.execute("SELECT drift_try('RESET ALL; SELECT sum(n) FROM big')")
    assert uses(observed) == set()


def test_a_failed_dry_run_does_not_stop_observing(observed):
    with pytest.raises(psycopg2.errors.DivisionByZero):
        observed.execute("SELECT drift_try('SELECT 1 / 0')")
    observed.execute("SELECT a FROM t")
    assert uses(observed) == reads("a")


def test_uses_follow_renames(observed):
    reader = observed.connect().cursor()
    reader.execute("SELECT a, b FROM t")
    observed.execute("BEGIN; ALTER TABLE t RENAME b TO never; ROLLBACK")
    observed.execute("ALTER TABLE t RENAME a TO x")
    assert uses(observed, "t") == reads("x", "b")
    observed.execute("""
        CREATE SCHEMA s;
        ALTER TABLE t RENAME TO u; ALTER TABLE u RENAME b TO y; ALTER TABLE u SET SCHEMA s
    """)
    observed.execute("BEGIN; ALTER SCHEMA s RENAME TO r; PREPARE TRANSACTION 'rename'")
    observed.execute("COMMIT PREPARED 'rename'")
    reader.execute("SELECT id FROM r.u")
    assert uses(observed, columns="relation, path") == {("r.u", "x"), ("r.u", "y"), ("r.u", "id")}


@pytest.mark.parametrize("steps", [
    ["ALTER TABLE t RENAME TO old; ALTER TABLE new RENAME TO t; DROP TABLE old"],
    ["ALTER TABLE t RENAME TO old", "ALTER TABLE new RENAME TO t"],
    ["DROP TABLE t", "ALTER TABLE new RENAME TO t"],
])
def test_uses_outlast_a_swap(observed, steps):
    observed.execute("CREATE TABLE new (b int, a int); SELECT a FROM t")
    for step in steps:
        observed.execute(step)
    assert uses(observed, "t") == reads("a")


def test_surplus_applications_merge_into_one_row(observed):
    since = observed.value("SELECT drift_observed_since()")
    for number in range(300):
        observed.execute(f"SET application_name = 'worker {number}'; SELECT a FROM t")
    names = [name for name, in observed.execute("SELECT application FROM driftguard.uses")]
    assert sorted(names) == ["(others)"] + [f"worker {number}" for number in range(8)]
    assert observed.value("SELECT drift_observed_since()") == since


def test_who_sees_which_uses(observed):
    observed.execute("""
        CREATE TABLE readable (x int); CREATE TABLE secret (x int);
        CREATE TABLE foreign_org (x int); GRANT SELECT ON readable TO viewer;
        SELECT drift_capture('t'), drift_grant('viewer', 'viewer'), drift_org_create('b');
        SET driftguard.org = b; SELECT drift_capture('foreign_org'); RESET driftguard.org;
        SELECT FROM t, readable, secret, foreign_org
    """)
    observed.execute("SET ROLE viewer")
    assert uses(observed, columns="relation") == {("public.t",), ("public.readable",)}
    assert [row[0] for row in observed.execute("SELECT * FROM drift_impact('secret')")] == [
        "unknown"]
    observed.execute("SET ROLE reporting")
    assert uses(observed) == set()


def test_capturing_a_consumer(observed):
    observed.execute("CREATE TABLE log (line text); GRANT ALL ON log TO reporting")
    run_as(observed, "SELECT a FROM t; INSERT INTO log VALUES ('x')", "metabase", "reporting")
    run_as(observed, "SELECT b FROM t", "excel", "reporting")
    capture = "SELECT drift_capture_uses('reporting', 'metabase', 'enforce')"
    assert observed.execute(capture) == [("reporting/metabase:log",), ("reporting/metabase:t",)]

    observed.execute("ALTER TABLE t DROP b, ADD c int")
    for ddl in "ALTER TABLE t DROP a", "TRUNCATE log; ALTER TABLE log ADD level int NOT NULL":
        with pytest.raises(psycopg2.Error, match="Contract violation: .reporting/metabase"):
            observed.execute(ddl)

    run_as(observed, "SELECT c FROM t", "metabase", "reporting")
    observed.execute(capture)
    assert observed.execute("""
        SELECT version, jsonb_path_query_array(shape, '$.columns[*].name')
        FROM driftguard.contracts ORDER BY name
    """) == [(1, ["line"]), (2, ["a", "c"])]
