"""A table with many checks, each declared in other words than the server prints."""

import json
from collections.abc import Iterator

from measure import Result, connect, create_database, in_turns, milliseconds, proc_file, value

DATABASE = "expressions"
CHECKS = 500


def expression(number: int) -> str:
    return f"status in ('a{number}', 'b{number}') or cost / units between 0 and {number}"


def create_table(name: str, checks: int) -> str:
    """The checks have names, since the server takes minutes to choose thousands."""
    listed = ", ".join(f"CONSTRAINT c{n} CHECK ({expression(n)})" for n in range(checks))
    return f"CREATE TABLE {name} (status varchar(20), cost numeric, units integer, {listed})"


def prepare(database: str, checks: int) -> None:
    cursor = connect(create_database(database))
    cursor.execute("CREATE EXTENSION driftguard")
    cursor.execute(create_table("t", checks))
    shape = {
        "columns": [{"name": name} for name in ("status", "cost", "units")],
        "constraints": [{"kind": "check", "expression": expression(n)} for n in range(checks)],
    }
    cursor.execute("SELECT drift_define('t', %s, 't')", [json.dumps(shape)])


def checking(cursor) -> float:
    elapsed = milliseconds(cursor, "SELECT count(*) FROM drift_diff('t')")
    assert cursor.fetchone() == (0,)
    return elapsed


def creating(cursor) -> float:
    cursor.execute("BEGIN")
    elapsed = milliseconds(cursor, create_table("copy", CHECKS))
    cursor.execute("ROLLBACK")
    return elapsed


def peak_megabytes(cursor) -> float:
    return int(proc_file(cursor, "status").split("VmHWM:")[1].split()[0]) / 1024


def run() -> Iterator[Result]:
    prepare(DATABASE, CHECKS)
    work = f"{CHECKS} declared checks on one table"
    cursor = connect(DATABASE)
    assert value(cursor, "SELECT count(*) FROM driftguard.contracts") == 1
    idle = peak_megabytes(cursor)
    checking(cursor)
    yield Result(f"{work}, peak", "50 MB above idle", peak_megabytes(cursor) - idle, 50, "MB", 1)
    figures = in_turns(lambda: checking(cursor), lambda: creating(cursor))
    yield Result(work, "CREATE TABLE with those checks", *figures, "ms", 3)

    prepare("more_expressions", 10 * CHECKS)
    larger = connect("more_expressions")
    figures = in_turns(lambda: checking(larger), lambda: 10 * checking(cursor), runs=3)
    yield Result(f"{10 * CHECKS:,} declared checks on one table", f"10 times {CHECKS}", *figures,
                 "ms", 1.5)
