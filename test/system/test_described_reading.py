"""Reading another database leaves it alone, and nothing that goes on there skews the result."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from cluster import PORT, wait_for
from describing import KINDS, QUERY, create_everything, describe, live_shapes, shapes_in, stranger
from middlemen import PgBouncer
from program import driftguard, error_of

SHOP = """
CREATE SCHEMA lib;
CREATE TYPE lib.state AS ENUM ('new', 'paid');
CREATE FUNCTION lib.half(integer) RETURNS integer IMMUTABLE LANGUAGE sql AS 'SELECT $1 / 2';
CREATE TABLE orders (
    id serial, qty integer CHECK (lib.half(qty) > 0), state lib.state CHECK (state <> 'paid'));
CREATE TABLE notes (line text DEFAULT '' CHECK (line <> 'x'));
CREATE TABLE lib.other (a integer);
"""

WAITING = "SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = %s"


def captured(db, *options, **connection):
    """The shapes by relation, as the program reads them."""
    settings = {"dbname": db.name, "user": "stranger", **connection}
    source = " ".join(f"{key}={value}" for key, value in settings.items())
    export = json.loads(driftguard(db, "capture", "--from", source, *options).stdout)
    for contract in export["contracts"]:
        contract["shape"].pop("rules", None)
    return {contract["relation"]: contract["shape"] for contract in export["contracts"]}


def locking(db, sql):
    """A cursor in an open transaction that has run the SQL."""
    cursor = db.connect(autocommit=False).cursor()
    cursor.execute(sql)
    return cursor


@pytest.mark.parametrize(
    ("ddl", "verdict"),
    [
        ("ALTER TABLE orders RENAME qty TO amount", "torn"),
        ("ALTER TABLE orders RENAME qty TO a; ALTER TABLE orders RENAME a TO qty", "torn"),
        ("SAVEPOINT s; ALTER FUNCTION lib.half RENAME TO halved; RELEASE s", "torn"),
        ("ALTER TYPE lib.state RENAME VALUE 'paid' TO 'settled'", "torn"),
        ("ALTER TYPE lib.state RENAME TO status", "torn"),
        ("ALTER SEQUENCE orders_id_seq RENAME TO numbers", "torn"),
        ("ALTER SCHEMA lib RENAME TO library", "torn"),
        ("DROP TABLE orders", "torn"),
        ("SAVEPOINT s; ALTER TABLE orders RENAME qty TO amount; ROLLBACK TO s", "end"),
        ("TRUNCATE notes; DROP TABLE lib.other; CREATE TABLE new (a integer)", "end"),
    ],
)
def test_ddl_that_commits_during_the_read_is_noticed(db, ddl, verdict):
    db.execute(SHOP)
    orders = db.value("SELECT 'orders'::regclass::oid")
    reader = stranger(db)
    before = describe(reader, schemas=["public"])
    migration = locking(db, f"LOCK orders; {ddl}")
    with ThreadPoolExecutor() as pool:
        reading = pool.submit(describe, reader, QUERY.replace("200ms", "0"), schemas=["public"])
        wait_for(lambda: db.value(WAITING, [orders]), "the reader to wait")
        migration.connection.commit()

    assert reading.result().endswith(f"\n({verdict})\n")
    assert verdict == "torn" or reading.result() == before


@pytest.mark.one_version
def test_a_locked_relation_is_tried_again_and_then_reported(db):
    db.execute(SHOP)
    stranger(db)
    migration = locking(db, "ALTER TABLE orders RENAME qty TO amount; LOCK lib.other")

    assert "keeps a relation locked" in error_of(db, "capture", "--from", f"dbname={db.name}")
    assert list(captured(db, "--exclude", "ord*")) == ["lib.other", "public.notes"]
    timeouts = db.cluster.log.count("lock timeout")
    with ThreadPoolExecutor() as pool:
        reading = pool.submit(captured, db)
        wait_for(lambda: db.cluster.log.count("lock timeout") > timeouts, "a try to fail")
        migration.connection.commit()
    assert reading.result() == live_shapes(db, ["orders", "notes", "lib.other"], [])


def test_the_databases_own_settings_and_objects_change_nothing(db):
    names = create_everything(db)
    expected = live_shapes(db, names, KINDS)
    stranger(db)
    db.execute("""
        CREATE SCHEMA pretend;
        GRANT USAGE ON SCHEMA pretend TO PUBLIC;
        CREATE VIEW pretend.pg_class AS SELECT * FROM pg_class WHERE false;
        CREATE FUNCTION pretend.never(oid, oid) RETURNS boolean RETURN false;
        CREATE OPERATOR pretend.= (LEFTARG = oid, RIGHTARG = oid, FUNCTION = pretend.never);
        CREATE FUNCTION pretend.pg_get_expr(pg_node_tree, integer) RETURNS text RETURN 'forged';
    """)
    for setting in [
        "search_path = pretend, hidden, public, pg_catalog", "quote_all_identifiers = on",
        "standard_conforming_strings = off", "DateStyle = German", "IntervalStyle = iso_8601",
        "TimeZone = 'Asia/Tokyo'", "extra_float_digits = -3", "bytea_output = escape",
        "array_nulls = off", "default_transaction_isolation = serializable",
    ]:
        db.execute(f"ALTER ROLE stranger IN DATABASE {db.name} SET {setting}")

    assert captured(db, "--include", ",".join(KINDS), "--exclude", "pg_class") == expected


@pytest.mark.one_version
def test_a_pooled_session_is_left_as_it_was(db):
    names = create_everything(db)
    stranger(db)
    state = """
        SELECT name || setting FROM pg_settings
        WHERE name <> 'application_name' AND name !~ '^driftguard'
        UNION ALL SELECT name FROM pg_prepared_statements
        UNION ALL SELECT pg_backend_pid()::text ORDER BY 1
    """
    with closing(PgBouncer(db, ["stranger"])) as pooler:
        before = pooler.execute("stranger", state)
        shapes = captured(db, "--include", ",".join(KINDS), host=pooler.folder)

        assert shapes == live_shapes(db, names, KINDS)
        assert db.value("SELECT count(*) FROM pg_locks WHERE relation = 'teams'::regclass") == 0
        assert pooler.execute("stranger", state) == before


@pytest.mark.one_version
def test_a_standby_in_another_encoding_is_read_with_one_message(db, new_cluster):
    sql = """
        CREATE TABLE "café" ("crème" text DEFAULT 'brûlée');
        CREATE TRIGGER t BEFORE UPDATE ON "café" FOR EACH ROW
            EXECUTE FUNCTION suppress_redundant_updates_trigger('é')
    """
    primary = new_cluster(initdb_options=("--encoding=LATIN1",))
    primary.database().execute(sql + "; CREATE ROLE stranger LOGIN")
    standby = new_cluster({"log_statement": "all"}, standby_of=primary)
    db.execute(sql)

    shapes = captured(db, "--include", "triggers", host=standby.home, port=PORT, dbname="postgres")
    assert shapes == live_shapes(db, ['"café"'], ["triggers"])
    assert standby.log.count("LOG:  statement:") == 1


def test_a_description_is_the_same_until_the_definitions_change(db):
    create_everything(db)
    reader = stranger(db)
    before = describe(reader, include=KINDS)
    db.execute("TRUNCATE jobs; CREATE TEMPORARY TABLE passing (a integer); ANALYZE teams")

    assert describe(reader, include=KINDS) == before
    db.execute("ALTER TABLE teams ADD note text")
    assert shapes_in(db, describe(reader, include=KINDS)) != shapes_in(db, before)


@pytest.mark.one_version
def test_an_answer_past_the_limit_is_refused(db):
    db.execute(f"CREATE TABLE wide ({', '.join(f'c{n} integer DEFAULT 1' for n in range(40))})")
    db.execute("""
        ALTER FUNCTION pg_get_expr(pg_node_tree, oid) RENAME TO replaced;
        CREATE FUNCTION pg_catalog.pg_get_expr(pg_node_tree, oid) RETURNS text
            LANGUAGE plpgsql STRICT AS $$BEGIN RETURN repeat(repeat('x', 1000), 7000); END$$
    """)

    assert "more than 256 MB" in error_of(db, "capture", "--from", f"dbname={db.name}")
