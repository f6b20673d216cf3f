"""Every command through PgBouncer in transaction mode, where the application gets its session."""

import re
from collections.abc import Iterator
from contextlib import closing

import pytest

from cluster import wait_for
from middlemen import PgBouncer
from program import ORDERS, write
from serving import CLEAN, DRIFTING, LOOPBACK, ROLE

# PgBouncer itself sets these for each client, and each transaction starts with its own defaults.
SESSION_STATE = """
    SELECT name || ' = ' || setting FROM pg_settings
    WHERE source = 'session' AND name NOT IN ('application_name', 'client_encoding')
      AND name NOT IN ('transaction_isolation', 'transaction_read_only')
    UNION ALL SELECT 'org ' || org FROM current_setting('driftguard.org', true) org
              WHERE org NOT IN ('', 'default')
    UNION ALL SELECT 'PREPARE ' || name FROM pg_prepared_statements
    UNION ALL SELECT 'LISTEN ' || pg_listening_channels()
    UNION ALL SELECT 'lock ' || objid FROM pg_locks WHERE locktype = 'advisory'
              AND pid = pg_backend_pid()
"""


@pytest.fixture
def pooler(service) -> Iterator[PgBouncer]:
    with closing(PgBouncer(service.db, ["postgres", ROLE])) as made:
        service.env["PGHOST"] = str(made.folder)
        yield made
        service.close()


def assert_no_state(pooler: PgBouncer, what: object) -> None:
    for role in ["postgres", ROLE]:
        assert pooler.execute(role, SESSION_STATE) == [], what
    assert pooler.execute("postgres", "SELECT count(*) FROM orders") == [(0,)], what


def test_no_command_leaves_session_state(service, pooler, ftp, receiver, tmp_path):
    service.db.execute("SELECT drift_org_create('north')")
    service.db.execute("SET LOCAL driftguard.org = north;" + ORDERS)
    ftp.put({"a.json": DRIFTING})
    sample = write(tmp_path / "sample.json", CLEAN.decode())
    broken = write(tmp_path / "broken.json", "{")
    contracts, database = tmp_path / "contracts.json", f"dbname={service.db.name}"
    migration = "SELECT pg_advisory_lock(7); PREPARE p AS SELECT; ALTER TABLE orders ADD n int;"
    login = "".join(f"{name}={value}\n" for name, value in ftp.credentials.items())
    as_service = ["-U", ROLE, *LOOPBACK]
    runs = [
        (["define", "feed", sample], "", 0),
        (["define", "feed", broken], "", 2),
        (["check"], "", 0),
        (["check", "absent"], "", 2),
        (["check", "feed", "--file", sample], "", 0),
        (["check", "--migration", "-"], migration, 0),
        (["check", "--migration", "-"], migration + "SELECT 1 / 0", 2),
        (["compare", sample, sample], "", 0),
        (["compare", database, database], "", 0),
        (["capture", "--from", database, "-o", contracts], "", 0),
        (["check", "--contracts", contracts, "--against", database], "", 0),
        (["check", "--schema", "public"], "", 0),
        (["export", "-o", contracts], "", 0),
        (["compare", contracts, contracts], "", 0),
        (["import", contracts], "", 0),
        (["report"], "", 0),
        (["status"], "", 0),
        (["channel", "add", "hook", "webhook"], receiver.url("/hook"), 0),
        (["channel", "list"], "", 0),
        (["channel", "test", "hook", *as_service], "", 0),
        (["connection", "add", "in", "ftp", "feed", "host=127.0.0.1", f"port={ftp.port}"],
         login, 0),
        (["connection", "list"], "", 0),
        (["connection", "test", "in", *as_service], "", 0),
        (["connection", "poll", "in", *as_service], "", 0),
        (["key", "rotate", "-U", ROLE], "", 0),
        (["uses", "merge", service.db.name, "-U", ROLE], "", 2),  # It is not a standby.
        (["connection", "drop", "in"], "", 0),
        (["channel", "drop", "hook"], "", 0),
    ]
    for arguments, text, code in runs:
        service.run(*arguments, "--org", "north", input=text, code=code)
        assert_no_state(pooler, arguments)
    assert service.db.execute("SELECT org, source FROM driftguard.event WHERE actor = 'in'") == [
        ("north", "a.json")
    ]

    listed = re.findall(r"^  ([a-z]+)   *\S", service.run("--help").stdout, re.M)
    assert set(listed) == {"serve"} | {arguments[0] for arguments, _, _ in runs}


def test_serve_works_and_leaves_no_session_state(service, pooler, ftp, receiver):
    service.db.execute(ORDERS)
    service.add_channel("hook", "webhook", receiver.url("/hook"))
    ftp.put({"a.json": b'{"id": 1}'})
    service.add_connection("in", "ftp", ftp.settings, ftp.credentials)
    server = service.serve()
    assert server.post(service.token, DRIFTING).status == 200
    assert server.post(service.token, b"{").status == 422
    assert server.request("GET", "/healthz").status == 200
    wait_for(lambda: {"monitor", "connection"} == {d.message["origin"] for d in receiver.seen},
             "a notification of each file")
    assert_no_state(pooler, "while it runs")
    server.stop()
    assert_no_state(pooler, "afterwards")
    assert "database:" not in server.log
