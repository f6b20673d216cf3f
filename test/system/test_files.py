"""Files that reach a contract: what needs commits, other sessions or other roles."""

import psycopg2
import pytest

from memory import capped_cursor
from shop import fails

INGEST = "SELECT drift_ingest(sha256(%s), %s, 'a.csv', {})"
EVENTS = "SELECT origin, source, summary FROM driftguard.events ORDER BY id"
LATIN = "id,größe\n1,2\n".encode("latin-1")


@pytest.fixture
def token(db) -> bytes:
    db.execute("SELECT drift_define('feed', drift_infer(E'id,größe\\n1,2\\n'))")
    db.execute("SELECT drift_channel_create('alerts', 'slack', 'gAAAAAa')")
    return db.value("SELECT drift_monitor_create('feed')").encode()


def test_an_unreadable_file_is_recorded_though_the_call_raises(db, token):
    with fails("22P02"):
        db.execute("SELECT drift_ingest(sha256(%s), %s, 'a.csv')", [token, LATIN])
    assert db.execute(EVENTS) == [("monitor", "a.csv", "unreadable")]
    assert db.value("SELECT count(*) FROM driftguard.outbox") == 1


def test_an_unreadable_file_can_be_a_reply(db, token):
    reply = db.value(INGEST.format("raise => false"), [token, LATIN])
    assert (reply["success"], reply["sqlstate"], reply["alert_queued"]) == (False, "22P02", True)
    reply = db.value(INGEST.format("error => 'too large', raise => false"), [token, None])
    assert reply["error"] == "too large"
    assert db.execute(EVENTS) == [("monitor", "a.csv", "unreadable")] * 2
    assert db.value("SELECT last_file_at FROM driftguard.monitors") is not None


def test_a_charset_counts_unless_the_contract_names_an_encoding(db, token):
    def has_drift(document: bytes, charset: str) -> bool:
        return db.value(INGEST.format("%s"), [token, document, charset])["has_drift"]

    assert not has_drift(LATIN, "ISO-8859-1")
    assert not has_drift(LATIN.decode("latin-1").encode(), "binary")
    db.execute("""SELECT drift_alter('feed', reading => '{"encoding": "WIN1252"}')""")
    assert not has_drift(LATIN, "utf-8")


def test_a_connections_unreadable_files_are_events(db, token):
    db.execute("SELECT drift_connection_create('in', 'minio', 'feed', '{}', 'gAAAAAb')")
    take = """SELECT driftguard.service_take_file(id, %s, 1, now(), %s, %s)
              FROM driftguard.connection"""
    assert db.value(take, ["a.csv", LATIN, None]) == "unreadable"
    assert db.value(take, ["b.csv", None, "too large"]) == "unreadable"
    assert db.value(take, ["c.csv", "id,größe\n3,4\n".encode(), None]) == "clean"
    noted = "SELECT name FROM driftguard.files WHERE error IS NOT NULL AND event_id IS NOT NULL"
    assert sorted(db.execute(noted)) == [("a.csv",), ("b.csv",)]
    assert db.value("SELECT count(*) FROM driftguard.outbox") == 2
    assert db.value("SELECT last_file_at FROM driftguard.connections") is not None


def test_a_cancel_is_not_an_unreadable_file(db, token):
    element = "<e " + " ".join(f"a{i}=''" for i in range(9000)) + "/>"
    db.execute("CREATE TABLE slow AS SELECT ('<o>' || repeat(%s, 500))::bytea AS body", [element])
    db.execute("SET statement_timeout = '300ms'")
    with pytest.raises(psycopg2.errors.QueryCanceled):
        db.execute("SELECT drift_check_file('feed', body) FROM slow")


def test_the_service_checks_every_organisations_arrivals(db, token):
    db.execute("SELECT drift_alter('feed', expect_every => '1 microsecond')")
    db.execute("SELECT drift_org_create('other'); SET driftguard.org = other")
    db.execute("SELECT drift_define('theirs', drift_infer('{}'))")
    db.execute("SELECT drift_alter('theirs', expect_every => '1 microsecond')")
    db.execute("SELECT drift_set_service_role('pg_checkpoint'); SET ROLE pg_monitor")
    for call in ("driftguard.service_check_arrivals()", "drift_check_arrivals()"):
        with fails("42501"):
            db.execute(f"SELECT {call}")
    db.execute("SET ROLE pg_checkpoint")
    assert [db.value("SELECT driftguard.service_check_arrivals()") for _ in range(2)] == [2, 2]
    db.execute("RESET ROLE")
    assert db.execute("SELECT contract FROM drift_check_arrivals()") == [("theirs",)]
    assert db.value("SELECT count(*) FROM driftguard.event") == 2


def test_a_viewer_checks_a_file_and_records_nothing(db, token):
    db.execute("SELECT drift_grant('pg_monitor', 'viewer'); SET ROLE pg_monitor")
    rows = db.execute("SELECT violated, event_id FROM drift_check_file('feed', '')")
    assert rows == [(True, None)]
    assert db.value("SELECT last_file_at FROM driftguard.contracts") is None


def test_an_open_check_keeps_no_other_file_waiting(cluster, db, token):
    check = "SELECT severity FROM drift_check_file('feed', E'id,größe\\n1,2\\n')"
    other = cluster.database(db.name)
    db.execute(check)
    other.execute("BEGIN")
    other.execute(check)
    db.execute("SET lock_timeout = '1ms'")
    assert db.value(check) == "none"
    other.execute("COMMIT")


def test_the_shape_of_rows_takes_memory_for_paths_alone(db):
    cursor = capped_cursor(db, megabytes=20)
    cursor.execute(
        "SELECT drift_infer_rows(jsonb_build_object('id', n, E'a\\tb', repeat('x', 200)))"
        " FROM (SELECT generate_series(1, 300000)) rows (n)"
    )
    assert [column["name"] for column in cursor.fetchone()[0]["columns"]] == ["id", "a\tb"]


def test_settings_and_values_reach_a_latin1_database(cluster):
    cluster.database().execute("CREATE DATABASE latin_files TEMPLATE template0 ENCODING 'LATIN1'")
    try:
        db = cluster.database("latin_files")
        db.execute("CREATE EXTENSION driftguard; CREATE TABLE t (é integer NOT NULL, name text)")
        db.execute("""SELECT drift_capture('t', rules => '{"check_values": true}')""")
        reading = '{"header": false, "null_values": ["ø"]}'
        db.execute("SELECT drift_alter('t', reading => %s)", [reading])
        check = "SELECT summary FROM drift_check_file('t', %s)"
        assert db.value(check, ["1,é\n".encode()]) == "no drift"
        assert db.value(check, ["ø,中\n".encode()]) == "null found: é; value does not fit: name"
    finally:
        cluster.drop_database("latin_files")
