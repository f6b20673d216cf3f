"""driftguard compare of two databases that lack the extension, against dumping both."""

import json
import os
import subprocess
import time
from collections.abc import Iterator

from measure import TABLES, Result, connect, create_database, database_of_tables, in_turns

RUNS = 3
SIDES = ["compared_first", "compared_second"]
PLANTED = {"t7": "DROP COLUMN amount", f"t{TABLES}": "ALTER COLUMN quantity TYPE text"}


def compare() -> float:
    """With no database named, so that it includes starting the throw-away server."""
    environment = {name: value for name, value in os.environ.items() if name != "PGDATABASE"}
    start = time.perf_counter()
    result = subprocess.run(
        ["driftguard", "compare", *(f"dbname={side}" for side in SIDES), "--format", "json"],
        env=environment, capture_output=True, text=True,
    )
    seconds = time.perf_counter() - start
    assert result.returncode == 1, result.stderr
    findings = json.loads(result.stdout)["results"]
    assert len(findings) == TABLES
    assert {f["name"] for f in findings if f["changes"]} == {f"public.{t}" for t in PLANTED}
    return seconds


def dump_both() -> float:
    start = time.perf_counter()
    for side in SIDES:
        subprocess.run(["pg_dump", "--schema-only", side], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def run() -> Iterator[Result]:
    for side in SIDES:
        create_database(side, database_of_tables(TABLES))
    cursor = connect(SIDES[1])
    for table, change in PLANTED.items():
        cursor.execute(f"ALTER TABLE {table} {change}")
    cursor.connection.close()

    ours, theirs = in_turns(compare, dump_both, runs=RUNS)
    yield Result(
        f"compare, two databases of {TABLES:,} tables", "pg_dump --schema-only of both",
        ours, theirs, "s", 0.5,
    )
    for side in SIDES:
        connect("postgres").execute(f"DROP DATABASE {side}")
