"""Posts a 10 kB JSON file to "driftguard serve", against pgbench inserting the same as jsonb.

A figure is the time per file at full load, so a ratio of 2 is half of pgbench's rate.
"""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from measure import Result, connect, create_database, in_turns, value

DATABASE = "webhook"
ROLE = "webhook_service"
CLIENTS = 4
SECONDS = 2

ORDERS = [
    {
        "id": 10482 + i, "placed": f"2026-01-{i % 28 + 1:02}T10:{i:02}:00Z", "paid": i % 3 > 0,
        "customer": {"name": f"Customer {i * 37}", "email": f"c{i * 37}@example.org"},
        "items": [{"sku": f"A-{i * 7 + n}", "quantity": n + 1, "price": 9.95 + i} for n in (0, 1)],
    }
    for i in range(43)
]
CLEAN = json.dumps({"batch": 1, "orders": ORDERS})
DRIFTING = json.dumps({"batch": "A-1", "orders": ORDERS})


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@contextmanager
def serving() -> Iterator[str]:
    """Gives the server's URL."""
    command = ["driftguard", "serve", "-d", DATABASE, "-U", ROLE, "--listen", "127.0.0.1:0",
               "--allow-host", "127.0.0.1", "--rate", "1000000000"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            line = server.stderr.readline()
            assert "listening on" in line, line
            yield line.split()[-1]
        finally:
            server.terminate()


def posting(url: str, document: str, script: Path) -> float:
    script.write_text(f'wrk.method = "POST"\nwrk.body = [==[{document}]==]\n')
    report = output_of("wrk", "-t1", f"-c{CLIENTS}", f"-d{SECONDS}", "-s", script, url)
    assert "Non-2xx" not in report and "errors" not in report, report
    return 1e6 / float(re.findall(r"Requests/sec: *([\d.]+)", report)[0])


def inserting(cursor, script: Path) -> float:
    cursor.execute("TRUNCATE received")
    script.write_text("INSERT INTO received VALUES (:document)\n")
    report = output_of("pgbench", "-n", "-Mprepared", f"-c{CLIENTS}", f"-T{SECONDS}", "-f", script,
                       "-D", f"document={CLEAN}", DATABASE)
    return 1e6 / float(re.findall(r"tps = ([\d.]+)", report)[0])


def run() -> Iterator[Result]:
    assert 10_000 <= len(CLEAN) < 10_500
    cursor = connect(create_database(DATABASE))
    cursor.execute(f"CREATE EXTENSION driftguard; CREATE ROLE {ROLE} LOGIN")
    cursor.execute("CREATE TABLE received (document jsonb)")
    cursor.execute("SELECT drift_set_service_role(%s)", [ROLE])
    cursor.execute("SELECT drift_define('orders', drift_infer(%s::text))", [CLEAN])
    token = value(cursor, "SELECT drift_monitor_create('orders')")

    with serving() as server, tempfile.NamedTemporaryFile() as file:
        url, script = f"{server}/api/webhook/{token}", Path(file.name)
        clean, drifting, theirs = in_turns(
            lambda: posting(url, CLEAN, script),
            lambda: posting(url, DRIFTING, script),
            lambda: inserting(cursor, script),
            runs=5,
        )
    assert value(cursor, "SELECT array_agg(DISTINCT changes) FROM driftguard.events") == [1]
    against = "pgbench, inserting it as jsonb"
    yield Result(f"a webhook of 10 kB, {CLIENTS} clients", against, clean, theirs, "us", 2)
    yield Result("  with drift", against, drifting, theirs, "us", 2)
