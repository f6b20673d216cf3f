"""The new program's files and polls, before ALTER EXTENSION UPDATE and across it."""

import gzip
from contextlib import closing

from old_store import UPDATE
from packing import zipped
from program import changes, driftguard, results
from serving import CLEAN, DRIFTING, Service
from storage import Ftp


def test_the_service_goes_on_across_the_update(copy_of, tmp_path, request):
    db = copy_of("old_empty")
    ftp = Ftp(tmp_path)
    ftp.start()
    request.addfinalizer(ftp.stop)
    ftp.put({"a.json": DRIFTING, "cut.json": b"{", "old.zip": zipped({"a.json": CLEAN})})
    sample = tmp_path / "a.json.gz"
    sample.write_bytes(gzip.compress(CLEAN))
    unreadable = "SELECT count(*) FROM driftguard.events WHERE report::text LIKE '%unreadable%'"

    with closing(Service(db, tmp_path)) as service:
        service.add_connection("in", "ftp", ftp.settings, ftp.credentials)
        assert service.poll("in") == "in: 3 new files, 1 with drift, 2 unreadable"
        assert "ALTER EXTENSION" in service.files()[2][2]
        service.run("check", "feed", "--file", sample)
        assert "malformed" in service.error_of("check", "feed", "--file", ftp.root / "cut.json")
        assert "ALTER EXTENSION" in service.error_of("define", "x", sample, "--reading", "{}")

        server = service.serve("--max-size", "1", "--max-polls", "0")
        bodies = [CLEAN, gzip.compress(CLEAN), b"{", b"%PDF-1.7", CLEAN.ljust(2**20 + 1)]
        for is_updated in [False, True]:
            if is_updated:
                db.execute(UPDATE)
            statuses = [server.post(service.token, body).status for body in bodies]
            assert statuses == [200, 200, 422, 415, 413]
        assert db.value(unreadable) > 0
        assert "does not exist" not in server.log

        ftp.put({"new.zip": zipped({"a.json": CLEAN})})
        assert service.poll("in") == "in: 1 new file, 0 with drift, 0 unreadable"


def test_a_private_server_stands_in_for_an_extension_that_is_too_old(not_updated, tmp_path):
    old, new = tmp_path / "old.json", tmp_path / "new.json"
    driftguard(not_updated, "export", "-o", old)
    not_updated.execute("SELECT drift_drop('orders')")
    driftguard(not_updated, "export", "-o", new)
    found = results(not_updated, "compare", old, new, "-d", not_updated.name, code=1)
    assert [(r["name"], changes(r)) for r in found if r["changes"]] == [
        ("orders", [("contract_dropped", "")])
    ]
    driftguard(not_updated, "check", "orders", "--contracts", old, "--against", not_updated.name)
    assert results(not_updated, "check", "--schema", "marts")


def test_two_databases_that_are_not_updated_can_still_be_compared(copy_of):
    first, second = copy_of("old_empty"), copy_of("old_empty")
    first.execute("CREATE TABLE t (a int, b int)")
    second.execute("CREATE TABLE t (a int)")
    [found] = results(first, "compare", f"dbname={first.name}", f"dbname={second.name}", code=1)
    assert (found["name"], changes(found)) == ("public.t", [("column_removed", "b")])
