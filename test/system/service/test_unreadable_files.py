"""Files that cannot be read, or do not come, are heard of. A contract says how to read its own."""

import gzip

import pytest

from cluster import wait_for
from receiver import SLACK_PATH
from serving import CLEAN

FORM = "multipart/form-data; boundary=cut"
LATIN = "id,prénom\n1,Zoë\n".encode("cp1252")


def codes(receiver) -> list[list[str]]:
    return [[change["code"] for change in each.message["changes"]]
            for each in receiver.accepted("/hook") if each.message["type"] == "drift"]


def test_each_refusal_of_a_file_notifies(service, receiver):
    service.add_channel("hook", "webhook", receiver.url("/hook"), "--min-severity", "major")
    server = service.serve("--max-size", "1")
    refused = [
        (b'{"id": ', {}, 422),
        (b"%PDF-1.7", {}, 415),
        (b"PAR1\x15" + bytes(20) + b"PAR1", {}, 415),
        (CLEAN, {"Content_Encoding": "br"}, 415),
        (CLEAN, {"Content_Type": FORM}, 422),
        (CLEAN.ljust(2**20 + 1), {}, 413),
        (iter([CLEAN.ljust(2**20 + 1)]), {}, 413),
    ]
    for body, headers, status in refused:
        reply = server.post(service.token, body, **headers)
        assert (reply.status, sorted(reply.body)) == (status, ["code", "error", "success"])
        [(event, reason)] = service.db.execute(
            "SELECT id, report #>> '{changed,0,actual}' FROM driftguard.events"
            " WHERE status = 'pending'"
        )
        assert reason == reply.body["error"]
        service.db.execute("SELECT drift_resolve(%s)", [event])
    service.wait_until_delivered()
    assert codes(receiver) == [["unreadable"]] * len(refused)


@pytest.mark.one_version
def test_a_bucket_of_unreadable_files_is_heard_of(service, minio, receiver):
    minio.put({f"lake/{n}.parquet": b"PAR1\x15" + bytes(n) + b"PAR1" for n in range(20)})
    service.add_channel("team", "slack", receiver.url(SLACK_PATH), "--min-severity", "major")
    service.add_connection("in", "minio", {**minio.settings, "prefix": "lake/"}, minio.credentials)
    service.serve()
    wait_for(lambda: len(service.files()) == 20, "the poll")
    service.wait_until_delivered()
    [message] = receiver.accepted(SLACK_PATH)
    assert b"Parquet" in message.body and "Source: lake/" in str(message.message)
    assert service.db.execute("SELECT seen, status FROM driftguard.events") == [(20, "pending")]


def test_a_connection_is_not_healthy_while_its_last_file_is_unreadable(service, ftp):
    def health_after(files: dict[str, bytes]) -> tuple[str, str | None]:
        ftp.put(files)
        service.poll("in")
        found = service.db.execute("SELECT health, last_error FROM driftguard.connections")[0]
        status = service.db.value("SELECT status FROM drift_status() WHERE subject = 'connections'")
        assert status == {"healthy": "ok", "warning": "warning"}[found[0]]
        return found

    service.add_connection("in", "ftp", ftp.settings, ftp.credentials)
    health, error = health_after({"a.pdf": b"%PDF-1.7"})
    assert health == "warning" and error.startswith("a.pdf: document is a PDF file")
    assert health_after({"b.json": CLEAN}) == ("healthy", None)
    assert health_after({"c.pdf.gz": gzip.compress(b"%PDF-1.7")})[0] == "warning"
    service.db.execute("SELECT drift_resolve(id) FROM driftguard.inbox")
    assert health_after({}) == ("healthy", None)


def test_a_feed_that_stays_broken_notifies_each_day(service, receiver):
    service.add_channel("hook", "webhook", receiver.url("/hook"))
    server = service.serve()
    for day in ["monday", "tuesday"]:
        for name in [f"{day}-1.json", f"{day}-2.json"]:
            assert server.post(f"{service.token}?filename={name}", b'{"id": ').status == 422
        service.db.execute("UPDATE driftguard.event SET last_seen_at = now() - interval '1 day'")
    service.wait_until_delivered()
    assert [each.message["source"] for each in receiver.accepted("/hook")] == [
        "monday-1.json", "tuesday-1.json"
    ]
    assert service.db.execute("SELECT seen FROM driftguard.events") == [(4,)]


def test_a_charset_and_the_contracts_reading(service, ftp):
    service.db.execute("SELECT drift_define('feed', drift_infer('id,prénom\n1,a\n', 'csv'))")
    server, token = service.serve(), service.token
    assert server.post(token, LATIN, Content_Type="text/csv").refusal == (422, "malformed")
    part = (b'--cut\r\nContent-Disposition: form-data; name=file; filename=a.csv\r\n'
            b"Content-Type: text/csv; charset=ISO-8859-1\r\n\r\n%s\r\n--cut--\r\n" % LATIN)
    for body, content_type in [
        (LATIN, "text/csv; charset=windows-1252"),
        (LATIN, 'text/csv;header=present; Charset="latin1"'),
        (LATIN.decode("cp1252").encode("utf-16-le"), "text/csv; charset=UTF-16LE"),
        (LATIN.decode("cp1252").encode(), "text/csv; charset=binary"),
        (part, FORM + "; charset=utf-8"),
    ]:
        reply = server.post(token, body, Content_Type=content_type)
        assert reply.body.get("has_drift") is False, (content_type, reply)

    service.db.execute("""SELECT drift_alter('feed', reading =>
        '{"format": "csv", "encoding": "WIN1252", "delimiter": "~"}')""")
    tilde = LATIN.replace(b",", b"~")
    assert server.post(token, tilde).body["has_drift"] is False
    ftp.put({"a.dat": tilde})
    server.stop()
    service.add_connection("in", "ftp", ftp.settings, ftp.credentials)
    assert service.poll("in") == "in: 1 new file, 0 with drift, 0 unreadable"


def test_serve_notices_a_late_file_even_without_a_key(service):
    service.db.execute("SELECT drift_alter('feed', expect_every => '1 second')")
    del service.env["DRIFTGUARD_KEY_FILE"]
    server = service.serve()
    overdue = "SELECT status FROM driftguard.events WHERE report::text LIKE '%file_overdue%'"
    assert wait_for(lambda: service.db.execute(overdue), "the event") == [("pending",)]
    assert server.post(service.token, CLEAN).status == 200
    assert service.db.execute(overdue + " ORDER BY id")[0] == ("resolved",)
