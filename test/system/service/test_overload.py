"""Slow files, clients that hang up, and a database that goes silent."""

import socket
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from cluster import wait_for
from middlemen import Relay
from serving import CLEAN, DRIFTING, ROLE, Reply, Server, Service, with_new_column

# It stands in for a file that takes long to read.
SLOW_DRIFT = """
CREATE FUNCTION slow_down() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN PERFORM pg_sleep(3600); RETURN NEW; END';
CREATE TRIGGER slow_down BEFORE INSERT ON driftguard.event FOR EACH ROW EXECUTE FUNCTION slow_down()
"""


def slow_files(service: Service) -> int:
    return service.db.value(
        "SELECT count(*) FROM pg_stat_activity"
        " WHERE wait_event = 'PgSleep' AND datname = current_database()"
    )


def send(server: Server, token: str, body: bytes) -> socket.socket:
    client = server.begin_post(token, f"Content-Length: {len(body)}")
    client.sendall(body)
    return client


def new_token(service: Service) -> str:
    return service.db.value("SELECT drift_monitor_create('feed')")


@pytest.fixture
def relay(service: Service) -> Iterator[Relay]:
    with closing(Relay(service.db)) as made:
        yield made


def test_slow_files_leave_room_and_end_with_their_clients(service):
    tokens = [service.token, *(new_token(service) for _ in range(3))]
    service.db.execute(SLOW_DRIFT)
    server = service.serve("--timeout", "3600")
    numbers = iter(range(100))
    with ExitStack() as clients:
        for token, total in zip(tokens, [4, 6, 7, 8]):
            assert server.post(token, CLEAN).status == 200
            for _ in range(9):
                clients.enter_context(send(server, token, with_new_column(next(numbers))))
            wait_for(lambda: slow_files(service) == total, "the token's share")
            assert server.request("GET", "/healthz").status == 200
        assert server.post("unknown", CLEAN).status == 404
    wait_for(lambda: slow_files(service) == 0, "the statements to end")
    assert server.post(service.token, CLEAN).status == 200
    assert service.db.execute("SELECT id FROM driftguard.events") == []


@pytest.mark.one_version
def test_slow_polls_leave_room_and_end_on_sigterm(service, ftp):
    service.db.execute(SLOW_DRIFT)
    for number in range(3):
        ftp.put({f"{number}/a.json": with_new_column(number)})
        settings = {**ftp.settings, "prefix": f"{number}/"}
        service.add_connection(f"in {number}", "ftp", settings, ftp.credentials)
    server = service.serve("--timeout", "3600", "--pool-size", "2")
    wait_for(lambda: (ftp.folder / "log").read_text().count(" RETR ") == 3, "the fetches")
    wait_for(lambda: slow_files(service), "a slow file")
    assert server.post(service.token, CLEAN).status == 200
    assert slow_files(service) == 1
    server.stop()
    wait_for(lambda: slow_files(service) == 0, "the statement to end")
    assert service.db.value("SELECT sum(failures) FROM driftguard.connections") == 0


@pytest.mark.one_version
def test_one_token_cannot_take_every_place(service):
    other = new_token(service)
    server = service.serve("--timeout", "3600")
    with ExitStack() as clients:
        for _ in range(128):
            client = server.begin_post(service.token, "Content-Length: 9", "Expect: 100-continue")
            assert clients.enter_context(client).recv(100).startswith(b"HTTP/1.1 100")
        assert server.post(service.token, CLEAN).refusal == (429, "rate_limited")
        assert server.post(other, CLEAN).status == 200
    wait_for(lambda: server.post(service.token, CLEAN).status == 200, "the places to come free")


@pytest.mark.one_version
def test_a_statement_that_outlasts_its_time_or_the_program_is_ended(service):
    service.db.execute(SLOW_DRIFT)
    server = service.serve("--timeout", "1")
    assert server.post(service.token, DRIFTING).refusal == (503, "unavailable")
    assert "no answer within 5 seconds" in server.log
    wait_for(lambda: slow_files(service) == 0, "the first statement to end")

    # This one would be given more than a minute.
    with send(server, service.token, DRIFTING.ljust(20 * 2**20)):
        wait_for(lambda: slow_files(service), "the second statement")
        server.stop()
    wait_for(lambda: slow_files(service) == 0, "the second statement to end")


@pytest.mark.one_version
def test_a_silent_database_hangs_no_request(service, relay):
    other = new_token(service)
    server = service.serve(*relay.options, "--timeout", "1")
    assert server.post(service.token, CLEAN).status == 200
    relay.is_open.clear()
    with ThreadPoolExecutor() as pool:
        start = pool.submit(service.error_of, "serve", "-U", ROLE, "--listen", "127.0.0.1:0",
                            "--allow-host", "127.0.0.1", "--timeout", "1", *relay.options)
        replies = [
            pool.submit(server.request, "GET", "/healthz"),
            pool.submit(server.post, service.token, CLEAN),
            pool.submit(server.post, other, CLEAN),
        ]
        assert [reply.result().refusal for reply in replies] == [(503, "unavailable")] * 3
        assert "timeout" in start.result()
    relay.is_open.set()
    wait_for(lambda: server.post(other, CLEAN).status == 200, "the recovery")


@pytest.mark.one_version
def test_a_silent_database_hangs_neither_healthz_nor_sigterm(service, relay, receiver):
    service.add_channel("held", "webhook", receiver.url("/held"))
    server = service.serve(*relay.options, "--timeout", "3600")
    server.post(service.token, DRIFTING)
    wait_for(lambda: receiver.seen, "the delivery")
    relay.is_open.clear()

    # More than the sockets hold, so that the program is stuck in sending it.
    with send(server, service.token, CLEAN.ljust(32 * 2**20)):
        receiver.release.set()
        assert server.request("GET", "/healthz").refusal == (503, "unavailable")
    server.stop()


@pytest.mark.one_version
def test_a_client_may_end_its_sending_before_the_reply(service):
    server = service.serve()

    def is_answered() -> bool:
        with send(server, service.token, CLEAN) as client:
            client.shutdown(socket.SHUT_WR)
            return Reply.read(client).status == 200

    wait_for(is_answered, "a file that is checked within a second")
