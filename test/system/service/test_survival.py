"""Killed programs, restarted databases, and several programs at once."""

import http.client
import itertools
import signal
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from cluster import wait_for
from serving import CLEAN, with_new_column


@contextmanager
def load(service) -> Iterator[dict[int, int]]:
    """Partners post new drift to the newest server. Gives each acknowledged number's event."""
    acknowledged: dict[int, int] = {}
    numbers = itertools.count()
    done = threading.Event()

    def keep_posting() -> None:
        while not done.wait(0.02):
            number = next(numbers)
            try:
                reply = service.servers[-1].post(service.token, with_new_column(number))
            except (OSError, http.client.HTTPException):
                continue
            if reply.status == 200:
                acknowledged[number] = reply.body["event_id"]
            else:
                assert reply.refusal == (503, "unavailable")

    with ThreadPoolExecutor(3) as pool:
        partners = [pool.submit(keep_posting) for _ in range(3)]
        try:
            yield acknowledged
        finally:
            done.set()
        for partner in partners:
            partner.result()


def wait_for_more(acknowledged: dict[int, int]) -> None:
    goal = len(acknowledged) + 30
    wait_for(lambda: len(acknowledged) >= goal, "more acknowledged files")


def assert_nothing_lost(service, receiver, acknowledged: dict[int, int]) -> None:
    service.wait_until_delivered()
    added = "SELECT id, report #>> '{added,0,path}' FROM driftguard.events"
    events = dict(service.db.execute(added))
    assert {n: events.get(event) for n, event in acknowledged.items()} == {
        n: f"extra_{n}" for n in acknowledged
    }
    assert {each.message["event_id"] for each in receiver.accepted("/hook")} == set(events)


@pytest.mark.one_version
def test_killing_serve_under_load(service, receiver):
    service.add_channel("hook", "webhook", receiver.url("/hook"))
    service.serve("--rate", "100000")
    with load(service) as acknowledged:
        for _ in range(3):
            wait_for_more(acknowledged)
            service.servers[-1].kill()
            service.serve("--rate", "100000")
        wait_for_more(acknowledged)
    assert_nothing_lost(service, receiver, acknowledged)


def test_restarting_the_database_under_load(own_service, receiver):
    service = own_service
    service.add_channel("hook", "webhook", receiver.url("/hook"))
    server = service.serve("--rate", "100000")
    with load(service) as acknowledged:
        for mode in ["fast", "immediate"]:
            wait_for_more(acknowledged)
            service.db.cluster.stop(mode)
            for reply in [server.request("GET", "/healthz"), server.post(service.token, CLEAN)]:
                assert (reply.refusal, reply.headers["Retry-After"]) == ((503, "unavailable"), "5")
            service.db.cluster.start()
        wait_for_more(acknowledged)
    assert server.request("GET", "/healthz").status == 200
    assert_nothing_lost(service, receiver, acknowledged)


@pytest.mark.one_version
def test_a_killed_programs_work_is_taken_up_at_once(service, receiver, ftp, hung_server):
    service.add_channel("held", "webhook", receiver.url("/held"))
    hung = {"host": "127.0.0.1", "port": hung_server.getsockname()[1]}
    service.add_connection("in", "ftp", hung, ftp.credentials)
    first = service.serve("--timeout", "3600")
    first.post(service.token, with_new_column(1))
    wait_for(lambda: receiver.seen, "the first attempt")
    with hung_server.accept()[0] as first_poll:
        second = service.serve("--timeout", "3600")
        time.sleep(1.5)  # More than a tick of the second, in which it must leave both alone.
        assert len(receiver.seen) == 1
        first.kill()
        assert first_poll.recv(1) == b""

    with hung_server.accept()[0]:
        wait_for(lambda: len(receiver.seen) == 2, "the second attempt")
        assert len({each.headers["webhook-id"] for each in receiver.seen}) == 1

        # SIGTERM waits for a delivery.
        second.process.terminate()
        wait_for(lambda: "stopping" in second.log, "the signal")
        receiver.release.set()
        assert second.process.wait(timeout=60) == 0
    assert service.db.value("SELECT queued FROM driftguard.channels") == 0


@pytest.mark.one_version
def test_an_open_transaction_does_not_keep_the_sessions_from_others(service, receiver):
    service.add_channel("held", "webhook", receiver.url("/held"))
    server = service.serve("--pool-size", "1")
    server.post(service.token, with_new_column(1))
    wait_for(lambda: receiver.seen, "the delivery")
    with closing(service.db.connect()) as editor:
        editor.cursor().execute("BEGIN; SELECT drift_channel_alter('held', 'major')")
        receiver.release.set()
        wait_for(lambda: "lock timeout" in server.log, "the end of the wait")
        assert server.post(service.token, CLEAN).status == 200
    assert service.db.value("SELECT queued FROM driftguard.channels") == 1


def test_two_programs_share_the_work(service, receiver, ftp):
    service.db.execute(
        f"ALTER DATABASE {service.db.name} SET default_transaction_isolation = serializable"
    )
    for name in "abc":
        service.add_channel(name, "webhook", receiver.url(f"/{name}"))
    for n in range(6):
        ftp.put({f"{n}/{i}.json": with_new_column(10 * n + i) for i in range(10)})
        settings = {**ftp.settings, "prefix": f"{n}/"}
        service.add_connection(f"in {n}", "ftp", settings, ftp.credentials)
    pause = "SELECT drift_connection_alter(name, paused => %s) FROM driftguard.connections"
    service.db.execute(pause, [True])
    servers = [service.serve("--max-polls", "1") for _ in range(2)]

    # The server is held still until each program has a poll, or a quick one could take all six.
    ftp.process.send_signal(signal.SIGSTOP)
    service.db.execute(pause, [False])
    leases = "SELECT count(leased_by) FROM driftguard.connection"
    wait_for(lambda: service.db.value(leases) == 2, "a poll in each program")
    ftp.process.send_signal(signal.SIGCONT)
    for n in range(60, 80):
        assert servers[n % 2].post(service.token, with_new_column(n)).status == 200
    wait_for(lambda: len(service.files()) == 60, "the polls")
    service.wait_until_delivered()
    for server in servers:
        server.stop()

    assert service.db.execute("SELECT count(*), sum(seen) FROM driftguard.events") == [(80, 80)]
    deliveries = Counter((each.path, each.message["event_id"]) for each in receiver.seen)
    assert (len(deliveries), set(deliveries.values())) == (240, {1})
    assert (ftp.folder / "log").read_text().count(" RETR ") == 60
    assert all("10 new files" in server.log for server in servers)
