"""What the guard adds to DDL, and to work that has no DDL."""

import re
import subprocess
import tempfile
from collections.abc import Iterator

import psycopg2

from measure import (
    TABLES, Result, connect, create_database, database_of_tables, guarded_copy, in_turns,
)

PLAIN, FEW, ALL = "no_extension", "few_contracts", "all_contracts"
RUNS = 25  # the differences are a few microseconds, and need many runs to show
CHANGED_CATALOGS = "pg_class, pg_attribute, pg_attrdef, pg_type, pg_depend"

# pgbench commits each line by itself. The guard can tell from the command that this one changes
# no shape. For the next, it must read the table and compare it with its contract.
SMALL_ALTER = """
    ALTER TABLE t1 ALTER COLUMN note SET STATISTICS 200;
    ALTER TABLE t1 ALTER COLUMN note SET STATISTICS 100;
"""
JUDGED_ALTER = "ALTER TABLE t1 ALTER COLUMN status SET DEFAULT 'new';"
TEMPORARY_TABLE = """
    CREATE TEMP TABLE scratch (id integer, amount numeric(12, 2), due date);
    DROP TABLE scratch;
"""


def pgbench(database: str, *options: str) -> str:
    command = ["pgbench", "--no-vacuum", *options, database]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def microseconds(database: str, *options: str) -> float:
    """The average time of pgbench's transactions, with one client."""
    return 1e6 / float(re.findall(r"tps = ([\d.]+)", pgbench(database, *options))[0])


def compare_script(script: str, transactions: int, *databases: str) -> list[float]:
    def contender(database: str):
        def once() -> float:
            connect(database).execute(f"VACUUM {CHANGED_CATALOGS}")
            return microseconds(database, f"--file={file.name}", f"--transactions={transactions}")

        return once

    with tempfile.NamedTemporaryFile("w") as file:
        file.write(script)
        file.flush()
        return in_turns(*map(contender, databases), runs=RUNS)


def assert_guarded(database: str) -> None:
    try:
        connect(database).execute("ALTER TABLE t1 DROP COLUMN amount")
    except psycopg2.Error as error:
        assert error.pgcode == "23V01", error
    else:
        raise AssertionError(f"the guard is not at work in {database}")


def measure_pgbench() -> Result:
    for database in PLAIN, ALL:
        pgbench(database, "--initialize", "--quiet")
    connect(ALL).execute(f"ALTER DATABASE {ALL} SET session_preload_libraries = driftguard")
    figures = in_turns(
        *(lambda d=d: microseconds(d, "--transactions=2000") for d in (ALL, PLAIN)), runs=RUNS)
    return Result("pgbench, with the guard loaded", "no extension", *figures, "us", 1.05)


def run() -> Iterator[Result]:
    template = database_of_tables(TABLES)
    create_database(PLAIN, template)
    for database, contracts in (FEW, 10), (ALL, TABLES):
        guarded_copy(database, template, contracts)
        assert_guarded(database)

    plain, many = (time / 2 for time in compare_script(SMALL_ALTER, 3000, PLAIN, ALL))
    yield Result(f"a small ALTER, {TABLES:,} contracts", "no extension", many, plain, "us", 1.3)
    plain, few, many = compare_script(JUDGED_ALTER, 3000, PLAIN, FEW, ALL)
    work = f"a judged ALTER, {TABLES:,} contracts"
    yield Result(work, "no extension", many, plain, "us", 1.5)
    yield Result(work, "10 contracts", many, few, "us", 1.2)
    figures = compare_script(TEMPORARY_TABLE, 1000, ALL, PLAIN)
    yield Result("creating and dropping a temporary table", "no extension", *figures, "us", 1.15)
    yield measure_pgbench()
