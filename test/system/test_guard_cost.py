"""The guard's memory and work stay small however large a migration is."""

import psycopg2
import pytest

from memory import capped_cursor

TABLES = 1000
COLUMNS = ", ".join(f"column_{number} integer" for number in range(20))


def for_each_table(statement, count=TABLES):
    return f"""DO $$ BEGIN FOR n IN 1..{count} LOOP
                   EXECUTE format($s${statement}$s$, n);
               END LOOP; END $$"""


def contract_lookups(db, sql):
    def so_far():
        db.execute("SELECT pg_stat_force_next_flush()")
        return db.value("SELECT pg_stat_get_numscans('driftguard.contract_relation'::regclass)")

    before = so_far()
    db.execute(sql)
    return so_far() - before


def test_the_cap_stops_a_backend_that_outgrows_it(db):
    cursor = capped_cursor(db, megabytes=20)
    cursor.execute("SELECT length(repeat('x', 5000000))")
    with pytest.raises(psycopg2.errors.OutOfMemory):
        cursor.execute("SELECT length(repeat('x', 50000000))")


def test_a_migration_of_many_tracked_tables(db):
    db.execute("SELECT drift_watch('public')")
    capped_cursor(db, megabytes=40).execute(for_each_table(f"CREATE TABLE t%s ({COLUMNS})"))
    migration = for_each_table("ALTER TABLE t%1$s ADD extra text; COMMENT ON TABLE t%1$s IS 'x'")
    capped_cursor(db, megabytes=40).execute(migration)
    assert db.value("SELECT count(*) FROM driftguard.contracts WHERE version = 2") == TABLES


def test_a_label_of_a_long_enum_that_many_tables_use(db):
    labels = ", ".join(f"'label number {number}'" for number in range(200))
    db.execute(f"CREATE TYPE state AS ENUM ({labels}); SELECT drift_watch('public', 'enforce')")
    db.execute(for_each_table("CREATE TABLE t%s (state state)"))
    cursor = capped_cursor(db, megabytes=30)
    cursor.execute("ALTER TYPE state ADD VALUE 'one more'")
    assert db.value("SELECT count(*) FROM driftguard.contracts WHERE version = 2") == TABLES

    with pytest.raises(psycopg2.Error) as refusal:
        cursor.execute("ALTER TYPE state RENAME VALUE 'one more' TO 'another'")
    assert refusal.value.pgcode == "23V01"
    assert refusal.value.diag.message_detail.endswith(f"\nand {TABLES - 20} more")
    assert len(refusal.value.pgerror) < 2000
    assert "driftguard.accept = 'public.*'" in refusal.value.diag.message_hint


def test_a_long_accept_list(db):
    db.execute("SELECT drift_watch('public', 'enforce')")
    db.execute(for_each_table("CREATE TABLE t%s (a integer, b integer)"))
    cursor = capped_cursor(db, megabytes=30)
    cursor.execute("SET driftguard.accept = %s", [", ".join(f"t{n}" for n in range(2001))])
    migration = for_each_table("ALTER TABLE t%s DROP b")
    cursor.execute("SELECT count(*) FROM drift_try(%s)", [migration])
    assert cursor.fetchone() == (0,)
    cursor.execute(migration)
    assert db.value("SELECT count(*) FROM driftguard.versions WHERE reason = 'accept'") == TABLES


def test_many_commands_whose_text_is_recorded(db):
    db.execute("CREATE TABLE t (a integer); SELECT drift_capture('t', mode => 'track')")
    cursor = capped_cursor(db, megabytes=10)
    cursor.execute("BEGIN; SET LOCAL driftguard.record_query_text = on; ALTER TABLE t ADD b date")
    for number in range(3000):
        cursor.execute(f"COMMENT ON TABLE t IS '{number}' -- {'x' * 4000}")
    cursor.execute("COMMIT")
    assert db.value("SELECT statement FROM driftguard.events").startswith("BEGIN; SET LOCAL")


@pytest.mark.parametrize("statement", [
    "GRANT SELECT ON parent TO PUBLIC",
    "CREATE INDEX ON parent (note)",
    "ALTER TABLE parent ADD extra text",
    "ALTER TABLE parent RENAME note TO remark",
    "ALTER TABLE parent ALTER id SET DEFAULT 0",
])
def test_tables_that_refer_to_a_changed_one_are_left_alone(db, statement):
    db.execute("CREATE TABLE parent (id integer PRIMARY KEY, note text)")
    db.execute(for_each_table("CREATE TABLE t%s (id integer REFERENCES parent)", count=50))
    db.execute("SELECT drift_capture_schema('public', 'track')")

    assert 0 < contract_lookups(db, statement) < 5


def test_a_tracked_change_takes_three_queries(db):
    db.execute("CREATE TABLE t (a text); SELECT drift_capture('t', mode => 'track')")
    connection = db.connect()
    cursor = connection.cursor()
    cursor.execute("ALTER TABLE t ADD b text")
    cursor.execute("LOAD 'auto_explain'")
    cursor.execute("""SET auto_explain.log_min_duration = 0; SET auto_explain.log_level = notice;
                      SET auto_explain.log_nested_statements = on""")
    cursor.execute("ALTER TABLE t ADD c text")
    queries = [notice.split("Query Text: ")[1].split()[:3] for notice in connection.notices]
    assert queries == [["INSERT", "INTO", "driftguard.event"],
                       ["UPDATE", "driftguard.contract", "SET"],
                       ["INSERT", "INTO", "driftguard.version"]]


def test_commands_that_cannot_change_a_shape_are_not_judged(db):
    db.execute("CREATE TABLE t (a text); SELECT drift_capture('t')")
    tuning = """ALTER TABLE t ALTER a SET STATISTICS 10, ALTER a SET (n_distinct = 5),
                    ALTER a RESET (n_distinct), ALTER a SET STORAGE main,
                    ALTER a SET COMPRESSION pglz;
                COMMENT ON COLUMN t.a IS 'tuned'"""
    assert contract_lookups(db, tuning) == 0
    assert db.execute("SELECT * FROM drift_diff('t')") == []
