"""Keys and Fernet tokens, and the places where a secret must never be."""

import base64
import hashlib
import json
import os
from contextlib import closing, suppress
from pathlib import Path

import pytest
from cryptography.fernet import Fernet, InvalidToken

from cluster import wait_for
from receiver import SLACK_PATH
from serving import DRIFTING, LOOPBACK, ROLE, Service

pytestmark = pytest.mark.one_version


def sealed(service) -> str:
    return service.db.value("SELECT sealed FROM driftguard.channel")


def command_lines(pid: int) -> str:
    """The arguments of a process and of its children."""
    children = []
    for thread in os.listdir(f"/proc/{pid}/task"):
        with suppress(OSError):  # The thread has ended.
            children += Path(f"/proc/{pid}/task/{thread}/children").read_text().split()
    return "".join(Path(f"/proc/{each}/cmdline").read_text() for each in [pid, *children])


def test_tokens_open_with_python_and_the_reverse(service, receiver):
    assert service.key_file.stat().st_mode & 0o777 == 0o600
    service.add_channel("team", "slack", receiver.url(SLACK_PATH))
    contents = json.loads(Fernet(service.key_file.read_text()).decrypt(sealed(service), ttl=600))
    assert contents == {
        "purpose": "channel", "org": "default", "name": "team", "kind": "slack", "options": None,
        "credentials": {"url": receiver.url(SLACK_PATH)},
    }

    def store(token: bytes) -> None:
        service.db.execute("SELECT drift_channel_create('team', 'slack', %s, replace => true)",
                           [token.decode()])

    key = Fernet.generate_key()
    service.env = {"DRIFTGUARD_KEY": key.decode()}
    test = ("channel", "test", "team", *LOOPBACK)
    assert "none of the program's keys opens" in service.error_of(*test)
    for padding in range(16):
        store(token := Fernet(key).encrypt(json.dumps(contents).encode() + b" " * padding))
        service.run(*test)
    assert len(receiver.accepted(SLACK_PATH)) == 16

    raw = base64.urlsafe_b64decode(token)
    for damaged in [raw[:-1], raw[:9], raw[:30] + bytes([raw[30] ^ 1]) + raw[31:]]:
        store(base64.urlsafe_b64encode(damaged))
        assert "none of the program's keys opens" in service.error_of(*test)
    for text in [json.dumps({**contents, "name": "another"}), "[]", "text"]:
        store(Fernet(key).encrypt(text.encode()))
        assert "encrypted for another channel" in service.error_of(*test)


def test_changed_options_do_not_get_the_credentials(service, ftp):
    service.add_connection("in", "ftp", ftp.settings, ftp.credentials)
    service.db.execute("""UPDATE driftguard.connection SET options = '{"prefix": "x"}'""")
    assert "encrypted for another connection or other options" in service.poll("in", code=2)


def test_rotation_while_serving(service, ftp, receiver):
    service.add_channel("hook", "webhook", receiver.url("/hook"))
    service.add_connection("in", "ftp", ftp.settings, ftp.credentials)
    service.serve()
    service.key_file.chmod(0o640)
    service.run("key", "new")
    new, old = service.key_file.read_text().split()
    assert service.key_file.stat().st_mode & 0o777 == 0o640

    (service.folder / "only-new").write_text(new)
    early = service.run("key", "rotate", "--key-file", service.folder / "only-new", code=2)
    assert "Encrypted 0 of 2" in early.stdout and 'connection "in" of default' in early.stderr
    assert "Encrypted 2 of 2" in service.run("key", "rotate", "-U", ROLE).stdout
    with pytest.raises(InvalidToken):
        Fernet(old).decrypt(sealed(service))

    service.key_file.write_text(f"\ufeff{new}\r\n")
    ftp.put({"a.json": DRIFTING})
    service.db.execute("SELECT drift_connection_poll('in')")
    wait_for(lambda: receiver.accepted("/hook"), "a poll and a delivery under the new key")


def test_mistakes_with_keys(service):
    service.key_file.write_text("not a key\n")
    assert "key 1 of the key file is not a Fernet key" in service.error_of("key", "new")
    assert service.key_file.read_text() == "not a key\n"
    service.env = {}
    assert service.error_of("key", "rotate").startswith("no key: give --key-file")
    assert len(base64.urlsafe_b64decode(service.run("key", "new").stdout)) == 32
    server = service.serve()
    assert server.post(service.token, DRIFTING).status == 200
    wait_for(lambda: "neither polls nor sends" in server.log, "the notice")


def test_no_secret_in_a_view_a_log_an_argument_or_a_dump(
    own_service, ftp, minio, azurite, receiver, hung_server
):
    service, db = own_service, own_service.db
    hung = {"host": "127.0.0.1", "port": hung_server.getsockname()[1]}
    service.add_connection("hung", "ftp", hung, ftp.credentials)
    secrets = [service.token, service.key_file.read_text().strip(), SLACK_PATH, "/s3cr3t", "sig="]
    for kind, store in {"ftp": ftp, "minio": minio, "azure": azurite}.items():
        store.put({"a.json": DRIFTING})
        service.add_connection(kind, kind, store.settings, store.credentials)
        service.add_connection(f"wrong {kind}", kind, store.settings, store.wrong_credentials)
        secrets += [*store.credentials.values(), *store.wrong_credentials.values()]
    service.add_channel("team", "slack", receiver.url(SLACK_PATH))
    secrets.append(service.add_channel("hook", "webhook", receiver.url("/s3cr3t")))
    receiver.refusals["/s3cr3t"] += [(404, "Cannot POST /s3cr3t", {})] * 20

    server = service.serve("--timeout", "3600")
    with hung_server.accept()[0]:
        for body in [DRIFTING, b"{", b"?"]:
            server.post(service.token, body)
        server.request("GET", f"/api/webhook/{service.token}/x")
        wait_for(lambda: db.value("SELECT count(last_polled_at) FROM driftguard.connections") == 6,
                 "the polls")
        wait_for(lambda: db.value("SELECT count(last_error) FROM driftguard.channels"), "a refusal")
        arguments = command_lines(server.process.pid)
    server.stop()
    assert "rclone" in arguments

    views = db.execute("SELECT viewname FROM pg_views WHERE schemaname = 'driftguard'")
    shown = "".join(str(db.execute(f"SELECT v::text FROM driftguard.{view} v")) for view, in views)
    dump = db.run("pg_dump").stdout
    assert "wrong azure" in shown and "gAAAAA" not in shown and "gAAAAA" in dump
    places = {"views": shown, "dump": dump, "database log": db.cluster.log, "log": server.log,
              "arguments": arguments}
    assert [(place, secret) for place, text in places.items() for secret in secrets
            if secret in text] == []


@pytest.mark.parametrize("settings", [
    {"log_statement": "all"},
    {"log_min_duration_statement": 0, "log_parameter_max_length_on_error": -1},
    {"session_preload_libraries": "auto_explain", "auto_explain.log_min_duration": 0,
     "auto_explain.log_verbose": "on", "auto_explain.log_nested_statements": "on"},
], ids=["statements", "durations", "plans"])
def test_no_file_or_credential_in_the_servers_log(new_cluster, tmp_path, ftp, receiver, settings):
    card = b"4111-1111-private"
    files = {"clean.json": b'{"id": 1, "name": "%s"}' % card, "drift.json": b'{"id": "%s"}' % card,
             "cut.json": b'{"id": "%s' % card, "bare.json": b'{"id": %s}' % card,
             "cut.xml": b"<a>%s</b>" % card, "cut.csv": b'a,b\n"%s' % card}
    ftp.put(files)
    with closing(Service(new_cluster(settings).create_database("shop"), tmp_path)) as service:
        service.add_channel("hook", "webhook", receiver.url("/hook"))
        service.add_connection("in", "ftp", ftp.settings, ftp.credentials)
        start = len(service.db.cluster.log)
        service.poll("in")
        service.run("key", "rotate", "-U", ROLE)
        server = service.serve()
        statuses = [server.post(f"{service.token}?filename={name}", body).status
                    for name, body in files.items()]
        assert statuses == [200, 200, 422, 422, 422, 422]
        wait_for(lambda: receiver.seen, "a delivery")
    log = service.db.cluster.log[start:]
    assert "LOG: " in log
    token_hash = hashlib.sha256(service.token.encode()).hexdigest()
    assert [text for text in ["4111-", card.hex(), token_hash, "gAAAAA"] if text in log] == []
