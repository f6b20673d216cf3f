"""The rule allow_unused, and what a refusal says about who would be hurt."""

import re

import psycopg2
import pytest

from observing import RULE, let_the_period_pass, refusal, run_as


def test_unused_changes_become_versions(observed):
    observed.execute("CREATE TABLE gone (x int); SELECT a, b, dead FROM t")
    observed.execute("SELECT drift_capture('t', rules => %s), drift_capture('gone', rules => %s)",
                     [RULE, RULE])
    let_the_period_pass()
    assert observed.execute("SELECT code, violates FROM drift_try('ALTER TABLE t DROP dead')") == [
        ("column_removed", False)]
    for ddl in "DROP dead", "RENAME a TO x", "ALTER b TYPE text":
        observed.execute(f"ALTER TABLE t {ddl}")
    observed.execute("DROP TABLE gone")

    assert observed.execute("SELECT reason FROM driftguard.versions WHERE version > 1") == [
        ("unused",)] * 3
    events = observed.execute("SELECT summary, blocked, status FROM driftguard.events ORDER BY id")
    assert events == [
        (summary, False, "resolved") for summary in [
            "column removed: dead", "column renamed: a to x", "type changed: b",
            "relation missing: public.gone"]]
    assert observed.execute("SELECT contract, severity FROM drift_check()") == [("t", "none")]
    assert "primary key" in refusal(observed, "ALTER TABLE t DROP CONSTRAINT t_pkey")


def test_a_use_within_the_period_keeps_the_column(observed):
    observed.execute("""
        CREATE TYPE place AS (city text, zip text); ALTER TABLE t ADD address place;
        CREATE TABLE p (k int, x int) PARTITION BY LIST (k); CREATE TABLE p1 PARTITION OF p DEFAULT;
        SELECT drift_capture(name, rules => '{"allow_unused": "1 hour"}')
        FROM unnest('{t,p1}'::regclass[]) name
    """)
    run_as(observed, "SELECT a, address FROM t; SELECT x FROM p")
    for ddl in ["ALTER TABLE t DROP a", "DROP TABLE t", "ALTER TYPE place DROP ATTRIBUTE zip",
                "ALTER TABLE p DROP x", "DROP TABLE p1"]:
        assert "because it was used in the last 1 hour" in refusal(observed, ddl)
    assert re.search("because this (database was created|server began)",
                     refusal(observed, "ALTER TABLE t DROP dead"))


TRIGGER = """
    CREATE FUNCTION f_{0}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {1}; RETURN NEW; END $$;
    CREATE TRIGGER g BEFORE UPDATE ON {0} FOR EACH ROW EXECUTE FUNCTION f_{0}()
"""

# Each is made on a table of its own name, and may need the column "dead" if it has a message.
DEPENDANTS = {
    "viewed": ("CREATE VIEW v1 AS SELECT dead FROM viewed", "view public.v1"),
    "as_row": ("CREATE VIEW v2 AS SELECT a, to_jsonb(as_row) FROM as_row", "view public.v2"),
    "beside_view": ("CREATE VIEW v3 AS SELECT a FROM beside_view", None),
    "by_field": (TRIGGER.format("by_field", "NEW.a := NEW.Dead"), "trigger g on public.by_field"),
    "by_row": (TRIGGER.format("by_row", "PERFORM to_json(NEW)"), "trigger g on public.by_row"),
    "stamped": (TRIGGER.format("stamped", "NEW.a := OLD.a + 1"), None),
    "policed": ("CREATE POLICY o ON policed USING (dead > 0)", "policy"),
    "published": ("CREATE PUBLICATION p1 FOR TABLE published", "publication p1"),
    "in_part": ("CREATE PUBLICATION p2 FOR TABLE in_part (a)", None),
    "referenced": ("CREATE TABLE r (x int REFERENCES referenced (dead))", "foreign key"),
    "in_function": ("CREATE FUNCTION h() RETURNS int RETURN (SELECT dead FROM in_function)",
                    "routine"),
    "shared": ("SELECT drift_capture('shared', 'finance', 'warn', columns => '{dead}')",
               'contract "finance"'),
    "half_shared": ("SELECT drift_capture('half_shared', 'sales', columns => '{a}')", None),
    "indexed": ("CREATE INDEX ON indexed (dead); ALTER TABLE indexed ADD CHECK (dead > 0)", None),
}


def test_what_may_still_need_a_column(observed):
    for table, (sql, _) in DEPENDANTS.items():
        observed.execute(f"CREATE TABLE {table} (a int, dead int UNIQUE); {sql}")
        observed.execute("SELECT drift_capture(%s, rules => %s)", [table, RULE])
    let_the_period_pass()
    for table, (_, needed_by) in DEPENDANTS.items():
        ddl = f"ALTER TABLE {table} DROP dead CASCADE"
        if needed_by:
            assert re.search(f"because .*{needed_by}.* may need it", refusal(observed, ddl)), table
        else:
            observed.execute(ddl)


@pytest.mark.parametrize("sql, needed_by", [
    ("CREATE VIEW v AS SELECT x FROM p", "view public.v"),
    ("CREATE VIEW v AS SELECT x FROM p2", "view public.v"),
    ("CREATE POLICY o ON p USING (x > 0)", "a dropped policy"),
    ("SELECT drift_capture('p', 'whole', 'warn')", 'contract "whole"'),
])
def test_a_partitions_column_may_be_needed_through_its_parent(observed, sql, needed_by):
    observed.execute(f"""
        CREATE TABLE p (k int, x int, dead int) PARTITION BY LIST (k);
        CREATE TABLE p1 PARTITION OF p DEFAULT; CREATE TABLE p2 PARTITION OF p FOR VALUES IN (2);
        SELECT drift_capture('p1', rules => '{RULE}'); {sql}
    """)
    let_the_period_pass()
    assert f"because {needed_by}" in refusal(observed, "ALTER TABLE p DROP x CASCADE")


def test_a_subscription_needs_the_columns_that_it_writes(observed, new_cluster):
    publisher = new_cluster({"wal_level": "logical"}).database()
    publisher.execute("CREATE TABLE t (id int, dead int); CREATE PUBLICATION feed FOR TABLE t")
    observed.execute("CREATE SUBSCRIPTION s CONNECTION %s PUBLICATION feed"
                     " WITH (enabled = false, slot_name = NONE, create_slot = false)",
                     [publisher.connect().dsn])
    try:
        observed.execute("SELECT drift_capture('t', rules => %s)", [RULE])
        let_the_period_pass()
        assert "because subscription s may need it" in refusal(observed, "ALTER TABLE t DROP dead")
    finally:
        observed.execute("DROP SUBSCRIPTION s")


def test_a_refusal_names_who_is_hurt_to_those_who_may_know(observed):
    observed.execute("SELECT drift_capture('t'); ALTER TABLE t OWNER TO other")
    run_as(observed, "SELECT a FROM t", "metabase", "reporting")
    hurt = r"read by reporting \(metabase\), (just now|\d+ seconds? ago)"
    drop = "ALTER TABLE t DROP a"

    assert re.fullmatch(rf"\[t\] column 'a' is missing; {hurt}", refusal(observed, drop))
    assert re.search(hurt, observed.value("SELECT message FROM drift_try(%s)", [drop]))
    assert re.fullmatch(
        hurt, observed.value("SELECT report #>> '{removed,0,used_by}' FROM driftguard.events"))
    observed.execute("SET ROLE other")
    assert refusal(observed, drop) == "[t] column 'a' is missing"

    observed.execute(f"RESET ROLE; SET LOCAL driftguard.accept = t; {drop}")
    assert observed.value("SELECT count(*) FROM driftguard.inbox") == 0


def test_impact_lists_uses_with_the_rest(observed):
    observed.execute("SELECT drift_capture('t'); CREATE VIEW v AS SELECT a FROM t")
    run_as(observed, "SELECT a FROM t; UPDATE t SET b = 1", "metabase", "reporting")
    impact = "SELECT kind, name, detail, last_used_at IS NOT NULL FROM drift_impact('t', %s)"
    assert observed.execute(impact, ["a"]) == [
        ("contract", "t", "in mode enforce", False),
        ("use", "reporting", "read by reporting (metabase)", True),
        ("view", "public.v", "depends on it", False),
    ]
    assert observed.execute(impact, ["dead"]) == [("contract", "t", "in mode enforce", False)]
    assert len([row for row in observed.execute(impact, [None]) if row[0] == "use"]) == 2


def test_a_deprecated_column_warns_once_a_connection(observed):
    connection = observed.connect()
    cursor = connection.cursor()
    cursor.execute("SELECT a, b FROM t")
    observed.execute("SELECT drift_capture('t'), drift_deprecate('t', 'a', '2999-01-01Z', 'b')")
    for sql in "SELECT b FROM t", "SELECT a FROM t", "UPDATE t SET a = 1", "ANALYZE t", "TABLE t":
        cursor.execute(sql)
    [warning] = connection.notices
    assert warning.startswith('WARNING:  column "a" of relation public.t is deprecated')
    assert "2999-01-01" in warning and 'Use "b"' in warning
    assert len(run_as(observed, "TABLE t")) == 1
    assert run_as(observed, "TABLE t", "pg_dump") == []


@pytest.mark.parametrize("sql", ["LOCK driftguard.contract", "REINDEX TABLE driftguard.contract"])
def test_a_locked_store_does_not_hold_up_a_query(observed, sql):
    observed.execute(f"BEGIN; {sql}")
    try:
        run_as(observed, "SET statement_timeout = '20s'; TABLE t")
    except psycopg2.errors.QueryCanceled:
        pytest.fail("the query waited for the store")
