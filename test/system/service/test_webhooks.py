"""POST /api/webhook/{token}: each reply and each limit."""

import http.client
import select
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest

from cluster import run, wait_for
from serving import CLEAN, DRIFTING, ROLE, Reply, create_role

MB = 1024 * 1024
FORM = "multipart/form-data; boundary=cut"


def form(*parts: tuple[bytes, bytes]) -> bytes:
    start = b"--cut\r\nContent-Disposition: form-data; "
    return b"".join(start + b"%s\r\n\r\n%s\r\n" % part for part in parts) + b"--cut--\r\n"


def padded(size: int) -> bytes:
    return CLEAN.ljust(size)


def test_clean_and_drifting_files(service):
    server = service.serve()
    clean = server.post(service.token, CLEAN)
    assert (clean.status, clean.body["has_drift"], clean.body["event_id"]) == (200, False, None)
    assert service.db.execute("SELECT id FROM driftguard.events") == []

    drifting = server.post(f"{service.token}?filename=may%20orders.json", DRIFTING)
    assert (drifting.status, drifting.body) == (200, {
        "success": True, "has_drift": True, "event_id": 1, "result": "warning", "score": 70,
        "severity": "major", "violated": True, "alert_queued": False,
        "drift_summary": {"additions": 0, "removals": 1, "changes": 1, "renames": 0},
    })
    assert server.post(service.token, DRIFTING).body["event_id"] == 1
    assert service.db.execute("SELECT origin, actor, source, seen FROM driftguard.events") == [
        ("monitor", "feed", "may orders.json", 2)
    ]
    assert server.request("GET", "/healthz")[:2] == (200, {"success": True})


@pytest.mark.one_version
def test_multipart_as_clients_send_it(service, tmp_path):
    server = service.serve()
    (tmp_path / "né.csv").write_bytes(b"id\r\n" + b"1\r\n" * 100000)
    run("curl", "--fail", "-F", "note=hi", "-F", "file=@né.csv",
        f"http://127.0.0.1:{server.port}/api/webhook/{service.token}", cwd=tmp_path)
    for disposition in [
        b"name=file; filename=dotnet.csv; filename*=utf-8''dotnet.csv",
        b'filename="a;name=\\"b\\".csv"; name="file"',
        b'name="file"; filename="latin\xe9.csv"',
    ]:
        body = b"a preamble\r\n" + form((disposition, b"id\n1\n"))
        reply = server.post(service.token, body, Content_Type='multipart/form-data; boundary="cut"')
        assert reply.status == 200
    assert service.db.execute("SELECT source FROM driftguard.sightings ORDER BY seen_at") == [
        ("né.csv",), ("dotnet.csv",), ('a;name="b".csv',), ("latin\\xe9.csv",)
    ]

    file = (b'name="file"', CLEAN)
    for body, content_type, cause in [
        (form((b'name="other"; filename="file"', CLEAN)), FORM, 'no field "file"'),
        (form(file, file), FORM, "one file in each request"),
        (form(file)[:-9], FORM, "ends before its closing boundary"),
        (form((b'name="file"', b"")), FORM, "document is empty"),
        (CLEAN, FORM, "lacks the boundary"),
        (form(file), "multipart/form-data", "names no boundary"),
    ]:
        reply = server.post(service.token, body, Content_Type=content_type)
        assert reply.refusal == (422, "malformed") and cause in reply.body["error"]


def test_refusals(service):
    server, token = service.serve(), service.token
    assert server.post("0" * 64, CLEAN).refusal == (404, "unknown_token")
    assert server.request("POST", "/", CLEAN).refusal == (404, "unknown_path")
    wrong = server.request("GET", f"/api/webhook/{token}")
    assert (wrong.refusal, wrong.headers["Allow"]) == ((405, "wrong_method"), "POST")
    assert server.post(token, b"%PDF-1.7").refusal == (415, "unknown_format")
    assert server.post(token, CLEAN, Content_Encoding="gzip").refusal == (415, "unknown_format")
    for body in [b'{"id": ', b"", b"[" * 1000, b'{"\xff\x00": 1}']:
        assert server.post(token, body).refusal == (422, "malformed")
    assert service.db.value("SELECT sum(seen) FROM driftguard.events") == 6

    # Only the type tells that one column is a CSV file.
    assert server.post(token, b"id\n1\n").status == 415
    assert server.post(token, b"id\n1\n", Content_Type="text/csv; charset=utf-8").status == 200

    service.db.execute("SELECT drift_monitor_pause('feed')")
    assert server.post(token, CLEAN).refusal == (404, "unknown_token")
    service.db.execute("SELECT drift_monitor_resume('feed')")
    assert server.post(token, CLEAN).status == 200
    new_token = service.db.value("SELECT drift_monitor_rotate('feed')")
    assert (server.post(token, CLEAN).status, server.post(new_token, CLEAN).status) == (404, 200)

    service.db.execute("SELECT drift_set_quota(documents => 3)")
    over = server.post(new_token, CLEAN)
    assert (over.refusal, over.headers["Retry-After"]) == ((429, "over_quota"), "3600")


@pytest.mark.one_version
def test_each_token_has_its_requests_a_minute(service):
    assert "for each token (600)" in service.run("serve", "--help").stdout
    server = service.serve("--rate", "20")
    other = service.db.value("SELECT drift_monitor_create('feed')")
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: server.post(service.token, CLEAN), range(25)))
    refused = [reply for reply in replies if reply.status != 200]
    assert [reply.refusal for reply in refused] == [(429, "rate_limited")] * 5
    assert 1 <= int(refused[0].headers["Retry-After"]) <= 60
    assert server.post(other, CLEAN).status == 200
    assert service.db.value("SELECT sum(documents) FROM driftguard.usage") == 21


@pytest.mark.one_version
def test_size_limit(service):
    server, token = service.serve("--max-size", "1"), service.token
    for size, status in [(MB, 200), (MB + 1, 413)]:
        assert server.post(token, padded(size)).status == status
        assert server.post(token, iter([padded(size)])).status == status
        body = form((b'name="file"', padded(size)))
        assert server.post(token, body, Content_Type=FORM).status == status

    # A client that sends everything before it reads still gets its reply.
    assert server.post(token, padded(20 * MB)).refusal == (413, "too_large")
    assert server.post("unknown", padded(20 * MB)).status == 404
    with server.begin_post(token, "Transfer-Encoding: chunked") as endless:
        while not select.select([endless], [], [], 0)[0]:
            endless.sendall(b"10000\r\n" + b" " * 0x10000 + b"\r\n")
        assert Reply.read(endless).refusal == (413, "too_large")


@pytest.mark.one_version
def test_uploads_under_way_take_no_memory(service):
    server = service.serve()
    with server.begin_post(service.token, f"Content-Length: {64 * MB + 1}") as announced:
        assert Reply.read(announced).body["error"] == "the file is larger than 64 MB"

    before = server.peak_megabytes
    with ExitStack() as clients:
        for _ in range(8):
            client = server.begin_post(service.token, f"Content-Length: {64 * MB}")
            clients.enter_context(client).sendall(padded(32 * MB))
        assert server.post(service.token, CLEAN).status == 200
        assert server.peak_megabytes - before < 16
        assert list(service.temporary.iterdir()) == []
        client.sendall(b" " * 32 * MB)
        assert Reply.read(client).status == 200


@pytest.mark.one_version
def test_no_room_for_a_large_body(service):
    server = service.serve()
    service.temporary.rmdir()
    reply = server.post(service.token, padded(MB))
    assert (reply.refusal, reply.headers["Retry-After"]) == ((503, "unavailable"), "5")
    assert "cannot keep a request's body" in server.log
    assert server.post(service.token, CLEAN).status == 200


@pytest.mark.one_version
def test_slow_and_malformed_requests(service):
    server, token = service.serve("--timeout", "2"), service.token
    with ExitStack() as stack:
        stalled = stack.enter_context(server.begin_post(token, "Content-Length: 1000"))
        dripping = stack.enter_context(server.begin_post(token, "Content-Length: 100000"))
        headless = stack.enter_context(server.connect())
        headless.sendall(b"POST / HTTP/1.1\r\nX-Slow: ")
        slow = {dripping, headless}
        while slow := slow - set(select.select(slow, [], [], 0.2)[0]):
            assert server.post(token, CLEAN).status == 200
            for client in slow:
                with suppress(ConnectionError):
                    client.sendall(b"x")
        assert Reply.read(stalled).refusal == Reply.read(dripping).refusal == (408, "too_slow")
        with suppress(ConnectionError):
            assert headless.recv(1) == b""

    for header, body, status in [
        ("Content-Length: many", b"", b"400"),
        ("Transfer-Encoding: chunked", b"zz\r\n", b"400"),
        ("X-Long: " + "x" * 40000, b"", b"431"),
    ]:
        with server.begin_post(token, header) as client:
            client.sendall(body)
            assert client.recv(100).split()[1] == status
    assert server.post(token, CLEAN).status == 200


@pytest.mark.one_version
def test_idle_connections_make_room(service):
    server = service.serve()
    with ExitStack() as stack:
        idle = [stack.enter_context(server.connect()) for _ in range(600)]
        assert server.post(service.token, CLEAN).status == 200
        idle[0].settimeout(20)
        assert idle[0].recv(1) == b""


@pytest.mark.one_version
def test_tls(service, certificate):
    server = service.serve("--tls-cert", certificate, "--tls-key", certificate, "--max-size", "1")
    trust = ssl.create_default_context(cafile=certificate)
    for body, status in [(CLEAN, 200), (padded(8 * MB), 413), (iter([padded(MB + 1)]), 413)]:
        client = http.client.HTTPSConnection("127.0.0.1", server.port, context=trust)
        client.request("POST", f"/api/webhook/{service.token}", body)
        assert Reply.of(client.getresponse()).status == status
        client.close()

    for version, is_accepted in [("tls1", False), ("tls1_1", False), ("tls1_2", True),
                                 ("tls1_3", True)]:
        shaken = run("openssl", "s_client", "-connect", f"127.0.0.1:{server.port}", f"-{version}",
                     "-cipher", "ALL:@SECLEVEL=0", input="", check=False)
        assert "CONNECTED" in shaken.stdout
        assert ("Cipher is (NONE)" not in shaken.stdout) == is_accepted, version


@pytest.mark.one_version
def test_sigterm_finishes_a_request(service):
    server = service.serve()
    headers = (f"Content-Length: {len(DRIFTING)}", "Expect: 100-continue")
    with server.begin_post(service.token, *headers) as client:
        assert client.recv(100).startswith(b"HTTP/1.1 100")
        server.process.terminate()
        wait_for(lambda: "stopping" in server.log, "the signal")
        client.sendall(DRIFTING)
        assert Reply.read(client).body["event_id"] == 1
    assert server.process.wait(timeout=60) == 0


@pytest.mark.one_version
def test_mistakes_at_the_start(service):
    create_role(service.db, "a_stranger")
    serve = ("serve", "--listen", "127.0.0.1:0", "--allow-host", "127.0.0.1", "-U")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for options, message in [
            (["postgres"], "serve does not run as a superuser"),
            (["a_stranger"], 'role "a_stranger" is not the service role'),
            ([ROLE, "--listen", f"127.0.0.1:{taken.getsockname()[1]}"], "Address already in use"),
            ([ROLE, "--listen", "8080"], "--listen must be HOST:PORT"),
            ([ROLE, "--rate", "0"], "--rate must be a number"),
            ([ROLE, "--key-file", service.folder / "absent"], "cannot read the key file"),
            ([ROLE, "--tls-cert", service.key_file], "go together"),
            ([ROLE, "--tls-cert", service.key_file, "--tls-key", service.key_file], "be a PEM"),
        ]:
            assert message in service.error_of(*serve, *options)
