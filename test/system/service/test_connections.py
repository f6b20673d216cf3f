"""Connections of each kind, on real servers. MinIO also stands in for Amazon S3 and Google."""

import os
import shutil

import pytest

from cluster import run, wait_for
from receiver import SLACK_PATH
from serving import CLEAN, DRIFTING, LOOPBACK, ROLE, create_role
from storage import Sftp, make_ssh_key

STORES = {"s3": "minio", "minio": "minio", "gcs": "minio", "azure": "azurite", "sftp": "sftp",
          "ftp": "ftp"}
ODD_NAMES = ["a b+c.json", "données/été 100%.json", "#1 [x] {y} *?.json", "-n; $(x) 'q'.json"]
MANY = 1010


def health(service, name):
    return service.db.execute(
        "SELECT health, failures FROM driftguard.connections WHERE name = %s", [name]
    )[0]


def record_rclone(service, first=""):
    """Returns the file that gets each run's command: "copy" for a batch, "copyto" for one file."""
    runs, script = service.folder / "runs", service.folder / "rclone"
    lines = ["#!/bin/sh", first, f'echo "$1" >>"{runs}"', f'exec "{shutil.which("rclone")}" "$@"']
    script.write_text("\n".join(lines))
    script.chmod(0o755)
    service.env["PATH"] = f"{service.folder}:{os.environ['PATH']}"
    return runs


@pytest.mark.one_version
@pytest.mark.parametrize("kind", STORES)
def test_a_file_is_taken_once_and_again_when_it_changes(service, request, kind):
    store, prefix = request.getfixturevalue(STORES[kind]), f"to {kind}+é"
    files = {"order.json": DRIFTING, "cut.json": b'{"id": ', "empty.json": b"", "notes.txt": b"hi"}
    files.update(dict.fromkeys(ODD_NAMES, CLEAN))
    store.put({f"{prefix}/{name}": contents for name, contents in files.items()})
    store.put({f"{prefix}-not/order.json": DRIFTING})
    settings = {**store.settings, "prefix": f"{prefix}/", "file_pattern": "*.json"}
    service.add_connection("in", kind, settings, store.credentials)

    tested = service.run("connection", "test", "in", *LOOPBACK)
    assert (tested.stdout, service.files()) == ("in: 8 listed, 7 matching *.json\n", [])
    assert service.poll("in") == "in: 7 new files, 1 with drift, 2 unreadable"
    taken = {name.removeprefix(f"{prefix}/"): rest for name, *rest in service.files()}
    assert "malformed JSON" in taken.pop("cut.json")[1]
    assert "document is empty" in taken.pop("empty.json")[1]
    assert taken == {"order.json": [True, None], **dict.fromkeys(ODD_NAMES, [False, None])}
    assert service.poll("in") == "in: 0 new files, 0 with drift, 0 unreadable"

    store.put({f"{prefix}/order.json": DRIFTING + b"\n"})
    assert service.poll("in") == "in: 1 new file, 1 with drift, 0 unreadable"
    assert service.db.execute(
        "SELECT origin, actor, source, seen FROM driftguard.events WHERE score < 100"
    ) == [("connection", "in", f"{prefix}/order.json", 2)]

    service.add_connection("in", kind, settings, store.wrong_credentials, "--replace")
    refusal = service.poll("in", code=2)
    assert any(word in refusal for word in ["403", "Authoriz", "uthenticat"]), refusal
    assert health(service, "in") == ("healthy", 1)
    assert list(service.temporary.iterdir()) == []


@pytest.mark.one_version
@pytest.mark.parametrize("kind", ["s3", "azure", "sftp", "ftp"])
def test_a_prefix_may_end_within_a_name(service, request, kind):
    store, odd = request.getfixturevalue(STORES[kind]), "é (a+b), {{c}} [d]*?$"
    wanted = {
        "orders/2026-": ["orders/2026-01.json", "orders/2026-02/deep/a.json"],
        "inbound": ["inbound/a.json", "inbound_1.json"],
        f"orders/{odd}": [f"orders/{odd}.json", f"orders/{odd}/a.json"],
    }
    others = ["orders/2025-12.json", "orders/old/2026-01.json", "orders/inbound.json",
              "orders/" + odd.replace("*?", "xy"), "locked/a.json"]  # FTP refuses to list this one.
    store.put(dict.fromkeys(sum(wanted.values(), others), CLEAN))
    for prefix, names in wanted.items():
        service.add_connection("in", kind, {**store.settings, "prefix": prefix}, store.credentials)
        service.poll("in")
        assert service.files() == [(name, False, None) for name in names]
        service.run("connection", "drop", "in")


@pytest.mark.one_version
@pytest.mark.parametrize("kind", STORES)
def test_more_than_a_thousand_files(service, request, kind):
    store = request.getfixturevalue(STORES[kind])
    if not getattr(store, "has_many", False):
        store.put({f"many/{i:04}.json": CLEAN if i < MANY - 1 else DRIFTING for i in range(MANY)})
        store.has_many = True

    # The others would only repeat the work of these, so they take just the last ten.
    pattern, first = ("*", 0) if kind in ("s3", "azure", "ftp") else ("1*", 1000)
    settings = {**store.settings, "prefix": "many/", "file_pattern": pattern}
    service.add_connection("in", kind, settings, store.credentials)
    runs = record_rclone(service)
    service.poll("in")
    assert service.files() == [
        (f"many/{i:04}.json", i == MANY - 1, None) for i in range(first, MANY)
    ]
    assert "copy" in runs.read_text().split() and "copyto" not in runs.read_text().split()
    assert service.poll("in") == "in: 0 new files, 0 with drift, 0 unreadable"


@pytest.mark.one_version
def test_keys_that_no_folder_could_hold(service, azurite):
    names = ["x" * 300 + ".json", "a.json", "a.json/b.json", "line\nbreak", " dot.", "back\\slash"]
    azurite.put({f"keys/{name}": DRIFTING for name in names})
    credentials = {"sas_token": "?" + azurite.sas("rl")}
    service.add_connection("in", "azure", {**azurite.settings, "prefix": "/keys/"}, credentials)
    assert service.poll("in") == "in: 6 new files, 6 with drift, 0 unreadable"
    assert service.poll("in") == "in: 0 new files, 0 with drift, 0 unreadable"


def test_a_new_time_the_size_limit_and_the_quota(service, ftp):
    ftp.put({"a.json": CLEAN, "deep/b.json": CLEAN, "large.json": CLEAN.ljust(2**20 + 1)})
    settings = {**ftp.settings, "file_pattern": "*/?.json"}
    service.add_connection("in", "ftp", settings, ftp.credentials)
    assert service.poll("in") == "in: 1 new file, 0 with drift, 0 unreadable"

    service.db.execute("SELECT drift_connection_alter('in', file_pattern => '*')")
    service.db.execute("SELECT drift_set_quota(documents => 1)")
    assert "has used up its quota" in service.poll("in", "--max-file-size", "1", code=2)
    service.db.execute("SELECT drift_set_quota()")
    os.utime(ftp.root / "deep/b.json", (0, 1e9))
    service.poll("in", "--max-file-size", "1")
    assert service.files() == [
        ("a.json", False, None), ("deep/b.json", False, None), ("deep/b.json", False, None),
        ("large.json", True, "the file is larger than 1 MB, the program's --max-file-size"),
    ]


@pytest.mark.one_version
def test_a_file_that_grows_meanwhile_is_left_for_the_next_poll(service, ftp):
    ftp.put({"a.json": DRIFTING})
    service.add_connection("in", "ftp", ftp.settings, ftp.credentials)
    record_rclone(service, f'[ "$1" != copy ] || echo >>"{ftp.root}/a.json"')
    assert service.poll("in").endswith("1 changed meanwhile, and will be tried again")
    assert service.files() == []
    del service.env["PATH"]
    assert service.poll("in") == "in: 1 new file, 1 with drift, 0 unreadable"


@pytest.mark.one_version
def test_files_that_cannot_be_fetched_hold_up_no_other(service, ftp):
    ftp.put({f"locked {i}.json": CLEAN for i in range(5)})
    ftp.put({"open.json": CLEAN})
    service.add_connection("in", "ftp", ftp.settings, ftp.credentials)
    assert "locked 0.json: " in service.poll("in", code=2)
    assert service.files() == [("open.json", False, None)]
    assert health(service, "in") == ("healthy", 1)


@pytest.mark.one_version
def test_keys_that_may_be_listed_but_not_read_hold_up_no_other(service, minio):
    minio.put({f"mixed/locked {i}.json": CLEAN for i in range(40)})
    minio.put({"mixed/open.json": CLEAN})
    settings = {**minio.settings, "prefix": "mixed/"}
    service.add_connection("in", "s3", settings, minio.session_that_cannot_read("*/locked*"))
    assert "403" in service.poll("in", code=2)
    assert service.files() == [("mixed/open.json", False, None)]


@pytest.mark.one_version
def test_a_sas_token_that_cannot_read(service, azurite):
    azurite.put({f"unread/{i}.json": CLEAN for i in range(40)})
    settings = {**azurite.settings, "prefix": "unread/"}
    service.add_connection("in", "azure", settings, {"sas_token": azurite.sas("l")})
    assert "Authoriz" in service.poll("in", code=2)
    assert service.files() == []


@pytest.mark.one_version
def test_sftp_keys(service, sftp, tmp_path):
    sftp.put({"a.json": CLEAN})
    (sftp.root / os.fsdecode(b"latin\xe9.json")).write_bytes(CLEAN)
    scanned = run("ssh-keyscan", "-p", str(sftp.port), "127.0.0.1").stdout
    credentials = {"username": sftp.credentials["username"], "passphrase": Sftp.PASSPHRASE}
    settings = {**sftp.settings, "host_key": scanned}
    service.add_connection("in", "sftp", settings, credentials, "--ssh-key", sftp.user_key)
    service.poll("in")
    assert service.files() == [
        ("a.json", False, None), ("latin\ufffd.json", True, "the file's name is not UTF-8")
    ]

    settings["host_key"] = make_ssh_key(tmp_path / "another")
    service.add_connection("in", "sftp", settings, sftp.credentials, "--replace")
    assert "host_key lacks one of the keys" in service.poll("in", code=2)


@pytest.mark.one_version
def test_ftp_over_tls(service, ftp, certificate):
    ftp.stop()
    ftp.env["CERTIFICATE"] = str(certificate)
    ftp.start()
    ftp.put({"a.json": CLEAN})
    service.add_connection("in", "ftp", {**ftp.settings, "tls": "explicit"}, ftp.credentials)
    assert "certificate" in service.poll("in", code=2)
    service.env["SSL_CERT_FILE"] = str(certificate)
    assert service.poll("in") == "in: 1 new file, 0 with drift, 0 unreadable"


@pytest.mark.parametrize("trouble", ["wrong credentials", "dead server"])
def test_health(service, ftp, receiver, trouble):
    service.add_channel("hook", "webhook", receiver.url("/hook"))
    service.add_channel("team", "slack", receiver.url(SLACK_PATH), "--min-severity", "major")
    is_dead = trouble == "dead server"
    service.add_connection("in", "ftp", ftp.settings,
                           ftp.credentials if is_dead else ftp.wrong_credentials)
    if is_dead:
        ftp.stop()
    service.serve()
    for failures, expected in enumerate(["healthy", *["warning"] * 3, "critical"], 1):
        if failures > 1:
            service.db.execute("SELECT drift_connection_poll('in')")
        wait_for(lambda: health(service, "in") == (expected, failures), expected)
    listed = service.run("connection", "list").stdout
    assert "critical" in listed and ("refused" if is_dead else "530") in listed

    ftp.put({"a.json": DRIFTING})
    if is_dead:
        ftp.start()
        service.db.execute("SELECT drift_connection_poll('in')")
    else:
        service.add_connection("in", "ftp", ftp.settings, ftp.credentials, "--replace")
    wait_for(lambda: health(service, "in") == ("healthy", 0), "the recovery")
    service.wait_until_delivered()
    assert [each.message.get("health", "drift") for each in receiver.accepted("/hook")] == [
        "warning", "critical", "drift", "healthy"
    ]
    assert [each.message["text"] for each in receiver.accepted(SLACK_PATH)] == [
        "Connection critical: in", "Schema drift: feed (major)", "Connection healthy: in"
    ]
    assert service.db.value(
        "SELECT round(extract(epoch FROM next_poll_at - last_polled_at) / 600)"
        " FROM driftguard.connections WHERE last_error IS NULL"
    ) == 6


@pytest.mark.one_version
def test_a_hung_server_delays_no_other(service, ftp, hung_server):
    hung = {"host": "127.0.0.1", "port": hung_server.getsockname()[1]}
    for name in ["hung 1", "hung 2", "hung 3"]:
        service.add_connection(name, "ftp", hung, ftp.credentials)
    server = service.serve("--timeout", "3600", "--pool-size", "1")
    waiting = [hung_server.accept()[0] for _ in range(3)]

    ftp.put({"a.json": DRIFTING})
    service.add_connection("in", "ftp", ftp.settings, ftp.credentials)
    wait_for(service.files, "the other connection")
    assert "being polled by another process" in service.poll("hung 1", code=2)

    # Stopping ends each rclone, and is no failure of the connection.
    server.stop()
    assert [client.recv(1) for client in waiting] == [b""] * 3
    assert health(service, "hung 1") == ("healthy", 0)
    assert list(service.temporary.iterdir()) == []


@pytest.mark.one_version
@pytest.mark.parametrize("kind", ["minio", "sftp", "ftp"])
def test_a_hung_server_fails_its_poll(service, request, hung_server, kind):
    store, port = request.getfixturevalue(STORES[kind]), str(hung_server.getsockname()[1])
    settings = {k: str(v).replace(str(store.port), port) for k, v in store.settings.items()}
    service.add_connection("in", kind, settings, store.credentials)
    assert "timeout" in service.poll("in", "--timeout", "1", code=2)
    assert health(service, "in") == ("healthy", 1)


@pytest.mark.one_version
def test_only_allowed_hosts_are_contacted(service, minio, receiver):
    settings = {**minio.settings, "endpoint": receiver.url()}
    service.add_connection("in", "minio", settings, minio.credentials)
    assert "--allow-host" in service.error_of("connection", "test", "in")
    assert receiver.seen == []

    # In capitals it is the same server, but to rclone another host that is not on loopback.
    elsewhere = f"http://LOCALHOST:{receiver.server_port}/elsewhere"
    receiver.refusals["*"] += [(307, "", {"Location": elsewhere})] * 10
    assert "redirect" in service.poll("in", code=2)
    assert {each.path.split("?")[0] for each in receiver.seen} == {"/drop"}


@pytest.mark.one_version
def test_mistakes(service, hung_server):
    port = hung_server.getsockname()[1]
    keys, login = "access_key_id=a\nsecret_access_key=b", "username=a\npassword=b"
    endpoint, server = f"endpoint=http://127.0.0.1:{port}", f"host=127.0.0.1 port={port}"
    for arguments, text, message in [
        ("local feed", "", "the kind must be s3, minio, azure, gcs, sftp, ftp or postgres"),
        (f"minio feed {endpoint}", keys, "option bucket_name is missing"),
        (f"minio feed {endpoint} bucket_name=a/b", keys, "bucket_name must be a plain name"),
        (f"minio feed {endpoint} bucket_name=a prefix=a/../b", keys, 'must not go through ".."'),
        (f"minio feed {endpoint}?a bucket_name=a", keys, "endpoint must be an http or https URL"),
        (f"minio feed {endpoint} bucket_name=a", "access_key_id=a", "secret_access_key is missing"),
        (f"azure feed {endpoint} account_name=a container=b", "", "account_key and sas_token"),
        (f"azure feed {endpoint} account_name=a container=b", "account_key=?", "is not Base64"),
        (f"sftp feed {server} ssh=ls", login, "unknown option; this kind takes host, host_key"),
        (f"sftp feed {server}", login, f'"ssh-keyscan -p {port} 127.0.0.1"'),
        (f"ftp feed {server} password=b", "", "password is a credential"),
        (f"ftp feed {server}0000", login, "port a number up to 65535"),
        (f"ftp feed {server} prefix=.", login, 'prefix must end in "/" to name a folder'),
        (f"ftp feed {server} tls=yes", login, "tls must be none, explicit or implicit"),
        (f"ftp feed {server} poll_interval_minutes=0", login, "must be a number from 1"),
        (f"ftp feed {server}", '{"username": ', "not valid JSON"),
        (f"ftp absent {server}", login, '"absent" does not exist'),
    ]:
        assert message in service.error_of("connection", "add", "x", *arguments.split(), input=text)
    assert service.db.execute("SELECT name FROM driftguard.connections") == []

    service.run("connection", "add", "x", "ftp", "feed", *server.split(), input=login)
    service.env["PATH"] = str(service.folder)
    assert "cannot run rclone" in service.poll("x", code=2)


def test_levels_and_organisations(service, ftp):
    db = service.db
    create_role(db, "an_editor")
    db.execute("SELECT drift_org_create('north'), drift_grant('an_editor', 'editor', 'north')")
    db.execute("SET LOCAL driftguard.org = north;"
               """SELECT drift_define('feed', drift_infer('{"n": 1}'))""")
    editor = ("-U", "an_editor", "--org", "north")
    ftp.put({"a.json": CLEAN})
    service.add_connection("in", "ftp", ftp.settings, ftp.credentials, *editor)

    assert "permission denied" in service.error_of("connection", "drop", "in", *editor)
    assert "service role" in service.error_of("connection", "poll", "in", *editor, *LOOPBACK)
    assert "does not exist" in service.error_of("connection", "poll", "in", "-U", ROLE, *LOOPBACK)
    assert service.poll("in", "--org", "north") == "in: 1 new file, 1 with drift, 0 unreadable"
    assert "\nin " in service.run("connection", "list", *editor).stdout
    assert service.files() == []
    service.run("connection", "drop", "in", "--org", "north")
    assert db.value("SELECT count(*) FROM driftguard.taken_file") == 0
