"""Connections of the kind postgres, to a second server."""

import itertools
import json
import shutil
import struct
import threading
from contextlib import suppress

import pytest

from browser import Page
from cluster import SERVER_USER, Cluster, run, wait_for
from other_server import CREDENTIALS, OtherServer
from people import PASSWORD
from program import unguarded
from serving import LOOPBACK
from shop import fails

ORDERS = "CREATE TABLE orders (id bigint PRIMARY KEY, customer text NOT NULL, note text)"
NOTHING = "rds: 0 new relations, 0 changed, 0 dropped"

# Each is one transaction, and then one poll.
HISTORY = [
    "CREATE TYPE mood AS ENUM ('ok'); CREATE TYPE place AS (street text, town text);"
    "CREATE TABLE people (id int PRIMARY KEY, mood mood, home place, a text, b text UNIQUE);"
    'CREATE TABLE "Odd.name" (); CREATE VIEW ids AS SELECT id FROM orders;'
    "CREATE TABLE days (day date) PARTITION BY RANGE (day);"
    "CREATE TABLE days_rest PARTITION OF days DEFAULT;"
    "CREATE TABLE tmp_1 (); CREATE TABLE m__dbt_tmp ()",
    "ALTER TABLE orders ADD paid boolean, ADD CHECK (id > 0); ALTER TYPE mood ADD VALUE 'sad'",
    "ALTER TABLE orders DROP note, ADD notes text, ADD total int",
    "ALTER TABLE people RENAME a TO nickname; ALTER TYPE place RENAME ATTRIBUTE town TO zone",
    "ALTER TABLE orders ALTER customer DROP NOT NULL; CREATE INDEX ON orders (paid)",
    "ALTER TABLE orders ALTER customer SET NOT NULL; DROP INDEX orders_paid_idx",
    "DROP VIEW ids",
    "CREATE VIEW ids AS SELECT id, paid FROM orders",
    "DROP TABLE days; CREATE TABLE days (day timestamptz)",
    "ALTER TABLE people RENAME TO persons",
    'DROP TABLE "Odd.name"',
    "RESOLVE",
    'CREATE TABLE "Odd.name" (a int)',
]

STORED = {
    "contracts": "name, mode, version, retired, shape - 'source'",
    "versions": "contract, version, reason, summary, shape - 'source'",
    "events": "contract, version, source, target, status, severity, summary, report, seen, note",
}

database_numbers = itertools.count()


@pytest.fixture(scope="module")
def other_server(installation):
    cluster = Cluster(installation)
    try:
        cluster.init()
        yield OtherServer(cluster)
    finally:
        cluster.remove()


@pytest.fixture
def other(other_server):
    made = other_server.create_database(f"other_{next(database_numbers)}")
    made.execute(ORDERS)
    return made


def add(service, other, *options, credentials=CREDENTIALS, **settings):
    pairs = [f"{name}={value}" for name, value in {**other.settings, **settings}.items()]
    service.run("connection", "add", "rds", "postgres", *pairs, "--replace", *options,
                input=json.dumps(credentials))


def stored(db, org):
    db.execute("SET driftguard.org = %s", [org])
    return {
        view: sorted(
            row.replace("rds:", "") for (row,) in
            db.execute(f"SELECT jsonb_build_array({columns})::text FROM driftguard.{view}")
        )
        for view, columns in STORED.items()
    }


def contracts(db):
    return db.execute(
        "SELECT name, mode, version FROM driftguard.contracts WHERE name <> 'feed' ORDER BY 1"
    )


def events(db):
    return db.execute("SELECT contract, status, summary FROM driftguard.events ORDER BY id")


@pytest.mark.parametrize("mode", ["track", "warn"])
def test_the_same_history_is_stored_as_under_a_watch(service, other, mode):
    db = service.db
    db.execute("SELECT drift_drop('feed'), drift_org_create('local'); SET driftguard.org = local")
    db.execute(ORDERS)
    db.execute("SELECT drift_watch('public', %s, include => '{indexes}', exclude => '{tmp_*,x}')",
               [mode])
    add(service, other, mode=mode, include="indexes", exclude=" tmp_* , x")
    assert service.poll("rds") == "rds: 1 new relation, 0 changed, 0 dropped"

    for step in HISTORY:
        if step == "RESOLVE":
            for org in ("local", "default"):
                db.execute("SET driftguard.org = %s", [org])
                db.execute("SELECT drift_resolve(max(id), update_contract => true)"
                           " FROM driftguard.inbox GROUP BY contract")
        else:
            db.execute(step)
            other.execute(step)
            assert service.poll("rds") != NOTHING
        expected = stored(db, "local")
        assert stored(db, "default") == expected, step
    assert len(expected["events"]) > 10
    assert service.poll("rds") == NOTHING
    assert stored(db, "default") == expected


def test_a_local_table_of_the_same_name_is_another_matter(service, other):
    db = service.db
    add(service, other, mode="warn")
    service.poll("rds")
    db.execute("CREATE TABLE orders (other_id int); SELECT drift_watch('public', 'enforce')")
    other.execute("ALTER TABLE orders DROP note")
    service.poll("rds")
    assert db.execute("SELECT name, relation, remote_relation FROM driftguard.contracts"
                      " WHERE name <> 'feed' ORDER BY 1") == [
        ("orders", "public.orders", None), ("rds:orders", None, "rds:public.orders")]
    assert db.execute("SELECT contract, violated FROM drift_check()") == [("orders", False)]
    assert db.execute("SELECT code, path FROM drift_diff('rds:orders')") == [
        ("column_removed", "note")]
    for call in ("drift_repair('rds:orders')", "drift_alter('rds:orders', mode => 'enforce')"):
        with fails("22023") as refusal:
            db.execute(f"SELECT {call}")
        assert "another database" in str(refusal.value)

    unguarded(db, "ALTER TABLE orders ADD note text")
    assert db.value("SELECT drift_accept('rds:orders')") == 2
    assert events(db) == [("rds:orders", "resolved", "column removed: note")]

    # An export's contract is bound to nothing, until a connection of that name takes it up again.
    export = db.value("SELECT drift_export('rds:orders')")
    service.run("connection", "drop", "rds")
    db.execute("SELECT drift_drop('rds:orders')")
    db.execute("SELECT drift_import(%s)", [export])
    assert db.value("SELECT relation FROM driftguard.contracts WHERE name = 'rds:orders'") is None
    other.execute("ALTER TABLE orders DROP customer")
    add(service, other, mode="warn")
    service.poll("rds")
    assert contracts(db) == [("orders", "enforce", 1), ("rds:orders", "warn", 1)]
    assert events(db)[1:] == [("rds:orders", "pending", "column removed: customer")]


def test_new_settings_and_peoples_choices_drop_nothing(service, other):
    db = service.db
    other.execute("CREATE INDEX ON orders (note); CREATE TABLE a (); CREATE TABLE b ();"
                  "CREATE SCHEMA sales; CREATE TABLE sales.leads ()")
    add(service, other, include="indexes")
    assert service.run("connection", "test", "rds", *LOOPBACK).stdout == "rds: 4 relations\n"
    service.poll("rds")
    db.execute("SELECT drift_drop('rds:a'), drift_alter('rds:b', mode => 'off')")
    other.execute("ALTER TABLE a ADD x int; ALTER TABLE b ADD x int")
    add(service, other, schema="public, none", mode="warn")
    service.poll("rds")
    assert contracts(db) == [
        ("rds:b", "off", 1), ("rds:orders", "warn", 1), ("rds:sales.leads", "track", 1)]
    assert events(db) == []
    assert db.execute("SELECT relation, contract FROM driftguard.remote_relations ORDER BY 1") == [
        ("public.a", None), ("public.b", "rds:b"), ("public.orders", "rds:orders")]


def test_a_full_quota_and_a_held_contract_only_delay(service, other):
    db = service.db
    add(service, other)
    service.poll("rds")
    db.execute("SELECT drift_set_quota(3, NULL)")
    other.execute("CREATE TABLE a (); CREATE TABLE b (); ALTER TABLE orders ADD x int")
    holder = db.connect(autocommit=False)
    holder.cursor().execute("SELECT drift_alter('rds:orders', vendor => 'Acme')")
    said = service.poll("rds", code=2)
    assert "1 new relation, 0 changed, 0 dropped; 1 with a contract in use" in said
    assert "quota of contracts leaves no room for 1 relation" in said
    holder.commit()
    db.execute("SELECT drift_set_quota(4, NULL)")
    assert service.poll("rds") == "rds: 1 new relation, 1 changed, 0 dropped"


@pytest.mark.one_version
def test_serve_tells_of_drift_and_of_health(service, other, receiver):
    db = service.db
    service.add_channel("hook", "webhook", receiver.url("/hook"))
    add(service, other, mode="warn")
    server = service.serve()
    wait_for(lambda: contracts(db), "the first poll")
    other.execute("ALTER TABLE orders DROP note")
    db.execute("SELECT drift_connection_poll('rds')")
    wait_for(lambda: events(db), "the second poll")
    service.wait_until_delivered()
    server.stop()

    add(service, other, credentials={**CREDENTIALS, "password": "not-the-password"})
    for _ in range(2):
        assert 'password authentication failed for user "***"' in service.poll("rds", code=2)
    server = service.serve()
    service.wait_until_delivered()
    drift, health = [delivery.message for delivery in receiver.seen]
    assert [drift[key] for key in ("contract", "origin", "actor", "source", "violated")] == [
        "rds:orders", "connection", "rds", "rds:public.orders", True]
    assert [health[key] for key in ("connection", "health", "contract")] == ["rds", "warning", None]
    assert len(events(db)) == 1


@pytest.mark.one_version
def test_nothing_of_the_programs_own_is_borrowed(service, other, tmp_path):
    password_file = tmp_path / ".pgpass"
    password_file.write_text("*:*:*:*:" + CREDENTIALS["password"].replace("\\", "\\\\"))
    password_file.chmod(0o600)
    (tmp_path / ".pg_service.conf").write_text("[ours]\n")
    service.env.update(HOME=str(tmp_path), PGPASSFILE=str(password_file), PGSERVICE="ours",
                       PGPASSWORD=CREDENTIALS["password"], PGSSLMODE="require")
    add(service, other, credentials={"username": CREDENTIALS["username"]})
    assert "no password supplied" in service.poll("rds", code=2)

    wanted = f"dbname={other.settings['dbname']}"
    add(service, other, dbname=wanted)
    assert f'database "{wanted}" does not exist' in service.poll("rds", code=2)
    add(service, other)
    service.env["PGOPTIONS"] = "-c role=the_service"  # The other server has no such role.
    assert "1 new relation" in service.poll("rds")
    del service.env["PGOPTIONS"]
    assert "not among the program's --allow-host" in service.error_of(
        "connection", "test", "rds", "--allow-host", "127.0.0.1:1")


BAD_SETTINGS = [
    *((f"host={host}", "host must be a name or an address")
      for host in ("/tmp", "@abstract", "127.0.0.1,127.0.0.1", "[]")),
    ("port=1,2", "port a number"),
    ("service=ours", "unknown option"),
    ("sslrootcert=ours.pem", "unknown option"),
    ("sslmode=verify-full", "need ca_certificate"),
    ("ca_certificate=ours.pem", "not a file's name"),
    ("mode=enforce", "must be track or warn"),
    ("include=everything", "everything"),
    ('rules={"nonsense": true}', "nonsense"),
    ("file_pattern=*.csv", "no file_pattern"),
    ("feed", "takes no contract"),
]


@pytest.mark.one_version
def test_a_bad_setting_is_refused_at_once(service):
    for setting, complaint in BAD_SETTINGS:
        assert complaint in service.error_of(
            "connection", "add", "rds", "postgres", "host=127.0.0.1", "dbname=a", setting,
            input="username=a")
    assert service.db.execute("TABLE driftguard.connections") == []


@pytest.mark.one_version
def test_a_certificate_is_verified_by_the_connections_own_authority(
    service, new_cluster, certificate
):
    cluster = new_cluster({"ssl": "on", "ssl_cert_file": "both.pem", "ssl_key_file": "both.pem"},
                          start=False)
    both = cluster.data / "both.pem"
    both.write_text(certificate.read_text())
    both.chmod(0o600)
    if SERVER_USER:
        shutil.chown(both, SERVER_USER.pw_uid)
    other = OtherServer(cluster).create_database("shop")

    add(service, other, ca_certificate=run("openssl", "x509", "-in", certificate).stdout)
    assert service.poll("rds") == NOTHING
    add(service, other, ca_certificate=run(
        "openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=other",
        "-keyout", "/dev/null").stdout)
    assert "certificate verify failed" in service.poll("rds", code=2)


def message(kind, body=b""):
    return kind + struct.pack("!I", len(body) + 4) + body


LOGGED_IN = (message(b"R", bytes(4)) + message(b"S", b"server_version\x0015.1\0")
             + message(b"S", b"client_encoding\0UTF8\0") + message(b"Z", b"I"))
HUGE_ROW = b"D" + struct.pack("!I", 1_500_000_000)


@pytest.mark.one_version
@pytest.mark.parametrize("sent, filler, complaint", [
    (b"", b"", "timeout expired"),
    (LOGGED_IN, b"", "no answer within"),
    (LOGGED_IN + HUGE_ROW, bytes(65536), "cannot allocate memory"),
    (LOGGED_IN, message(b"N", b"SNOTICE\0Mstill here\0\0"), "no answer within"),
], ids=["silent", "silent after login", "huge", "endless"])
def test_a_bad_server_fails_the_poll(service, other, hung_server, sent, filler, complaint):
    def answer():
        with hung_server.accept()[0] as client, suppress(OSError):
            client.recv(1000)
            client.sendall(sent)
            while client.recv(1000) and not filler:
                pass
            while filler:
                client.sendall(filler)

    add(service, other)
    service.poll("rds")
    add(service, other, port=hung_server.getsockname()[1], sslmode="disable")
    threading.Thread(target=answer, daemon=True).start()
    assert complaint in service.poll("rds", "--timeout=2", "--max-file-size=1", code=2)
    assert service.db.value("SELECT failures FROM driftguard.connections") == 1
    assert (contracts(service.db), events(service.db)) == ([("rds:orders", "track", 1)], [])


@pytest.mark.one_version
def test_the_console(console, chromium, other):
    page = Page(chromium, console.url + "/")
    page.log_in("eddy", PASSWORD)
    page.click("Connections")
    page.submit("New connection")
    page.fill(name="rds", kind="postgres", mode="warn", **other.settings, **CREDENTIALS)
    page.submit("Add connection")
    page.submit("Test")
    page.find("#news", "rds works: it has 1 relation.")
    wait_for(lambda: len(contracts(console.db)) == 2, "the first poll")
    other.execute("ALTER TABLE orders DROP note")
    page.submit("Poll now")
    wait_for(lambda: events(console.db)[-1][0] == "rds:orders", "the second poll")

    page.open("connections/rds")
    page.click("public.orders")
    assert "rds:public.orders" in page.texts(".subtitle code")
    page.open(f"events/{console.db.value('SELECT max(id) FROM driftguard.events')}")
    assert "The connection rds found a change in rds:public.orders" in page.texts("main")[0]
    assert page.errors == []
    chromium.delete_all_cookies()
