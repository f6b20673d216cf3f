"""0.1.0's program works against the new extension, and the new program with 0.1.0's store."""

import json

import pytest

from cluster import run, wait_for
from old_store import UPDATE
from receiver import Receiver
from serving import CLEAN, DRIFTING, LOOPBACK, ROLE, Server, create_role

PAIRINGS = ["old program, not updated", "old program, updated", "new program, not updated"]


class Program:
    def __init__(self, installation, db, folder):
        self.path = installation.program("driftguard")
        self.env = {**db.env, "DRIFTGUARD_KEY_FILE": str(folder / "keys")}
        self.folder = folder

    def __call__(self, *arguments, code=0, input=""):
        result = run(self.path, *arguments, env=self.env, cwd=self.folder, input=input, check=False)
        assert result.returncode == code, result.stdout + result.stderr
        return result.stdout

    def changes(self, *arguments, code):
        results = json.loads(self(*arguments, "--format", "json", code=code))["results"]
        return sorted(change["code"] for result in results for change in result["changes"])

    def serve(self):
        command = [self.path, "serve", "-U", ROLE, "--listen", "127.0.0.1:0", *LOOPBACK]
        return Server(command, self.env, self.folder / "serve.log")


def pair(pairing, db, release, installation, folder):
    if not pairing.endswith("not updated"):
        db.execute(UPDATE)
    return Program(release if pairing.startswith("old") else installation, db, folder)


@pytest.mark.parametrize("pairing", PAIRINGS)
def test_commands(pairing, not_updated, release, installation, tmp_path):
    program = pair(pairing, not_updated, release, installation, tmp_path)
    (tmp_path / "clean.json").write_bytes(CLEAN)
    (tmp_path / "drifting.json").write_bytes(DRIFTING)
    (tmp_path / "migration.sql").write_text("ALTER TABLE orders DROP COLUMN note;")

    assert program.changes("check", "orders", code=0) == []
    assert "column_removed" in program.changes("check", "drifted", code=1)
    assert program.changes("check", "--migration", "migration.sql", code=1) == ["column_removed"]
    program("define", "posts", "clean.json")
    drift = program.changes("check", "posts", "--file", "drifting.json", code=1)
    assert "column_removed" in drift
    assert program.changes("compare", "clean.json", "drifting.json", code=1) == drift
    database = f"dbname={not_updated.name}"
    assert program.changes("compare", database, database, "--schema", "marts", code=0) == []

    program("export", "posts", "-o", "posts.json")
    not_updated.execute("SELECT drift_drop('posts')")
    assert "posts" in program("import", "posts.json")
    assert "drifting.json" in program("report")
    assert "alerts" in program("channel", "list")
    assert "drop" in program("connection", "list")


@pytest.mark.parametrize("pairing", [*PAIRINGS, "new program, updated"])
def test_serve_delivers_to_a_channel_that_the_old_program_sealed(
    pairing, copy_of, release, installation, tmp_path, request
):
    db = copy_of("old_empty")
    receiver = Receiver()
    request.addfinalizer(receiver.close)
    create_role(db, ROLE)
    db.execute("SELECT drift_set_service_role(%s)", [ROLE])
    db.execute("SELECT drift_define('feed', drift_infer(%s::text))", [CLEAN.decode()])
    token = db.value("SELECT drift_monitor_create('feed')")
    old_program = Program(release, db, tmp_path)
    old_program("key", "new")
    added = old_program("channel", "add", "hook", "webhook", input=receiver.url("/hook"))

    server = pair(pairing, db, release, installation, tmp_path).serve()
    request.addfinalizer(server.kill)
    assert server.post(token, CLEAN).status == 200
    assert server.post(token, DRIFTING).body["alert_queued"]
    [delivery] = wait_for(lambda: receiver.accepted("/hook"), "the delivery")
    assert delivery.message["contract"] == "feed"
    assert delivery.is_signed_with(added.split()[-1])
    server.stop()
