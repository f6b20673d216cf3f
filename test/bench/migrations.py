"""What the guard adds to a migration of many tables, and how that grows."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from measure import (
    TABLES, Result, connect, create_database, database_of_tables, guarded_copy, in_turns,
    proc_file, value,
)

LABELS = ", ".join(f"'label number {number}'" for number in range(200))


def for_each_table(statement: str, count: int) -> str:
    return f"""DO $$ BEGIN FOR n IN 1..{count} LOOP
                   EXECUTE format($s${statement}$s$, n);
               END LOOP; END $$"""


class Work(NamedTuple):
    title: str
    mode: str
    migration: str  # for each table if it has %1$s in it, and else once
    preparation: str = ""
    for_each_table: str = ""
    accepts: bool = False


ADD_COLUMN = Work("ADD COLUMN and COMMENT", "track",
                  "ALTER TABLE t%1$s ADD extra text; COMMENT ON TABLE t%1$s IS 'changed'")
WORKS = [
    ADD_COLUMN,
    Work("a label for an enum", "track", "ALTER TYPE state ADD VALUE 'one more'",
         f"CREATE TYPE state AS ENUM ({LABELS})", "ALTER TABLE t%1$s ADD state state"),
    Work("accepted DROP COLUMN", "enforce", "ALTER TABLE t%1$s DROP note", accepts=True),
]
GRANT = Work("GRANT", "enforce", "GRANT SELECT ON parent TO PUBLIC",
             "CREATE TABLE parent (id bigint PRIMARY KEY)",
             "ALTER TABLE t%1$s ADD FOREIGN KEY (account_id) REFERENCES parent")


def prepare(work: Work, tables: int) -> tuple[str, str]:
    """Two templates: with a contract on each table, and without the extension."""
    plain, guarded = f"migration_{tables}", f"guarded_migration_{tables}"
    cursor = connect(create_database(plain, database_of_tables(tables)))
    if work.preparation:
        cursor.execute(f"{work.preparation}; {for_each_table(work.for_each_table, tables)}")
    cursor.connection.close()
    cursor = guarded_copy(guarded, plain, contracts=0)
    cursor.execute("SELECT count(*) FROM drift_capture_schema('public', %s)", [work.mode])
    cursor.execute("VACUUM ANALYZE")
    cursor.connection.close()
    return guarded, plain


def cpu_milliseconds(cursor) -> float:
    return int(proc_file(cursor, "schedstat").split()[0]) / 1e6


def migrate(work: Work, tables: int, database: str) -> tuple[float, float]:
    """The backend's processor time in ms, and the most that its own memory grew, in MB."""
    cursor = connect(database)
    if work.accepts:
        names = ", ".join(f"t{n}" for n in range(1, tables + 1))
        value(cursor, "SELECT set_config('driftguard.accept', %s, false)", names)
    sql = for_each_table(work.migration, tables) if "%" in work.migration else work.migration

    # The peak of the address space leaves out shared buffers, which are mapped from the start.
    def megabytes(name: str) -> float:
        return int(re.findall(rf"{name}:\s*(\d+)", proc_file(cursor, "status"))[0]) / 1024

    size, start = megabytes("VmSize"), cpu_milliseconds(cursor)
    cursor.execute(sql)
    cost = cpu_milliseconds(cursor) - start, megabytes("VmPeak") - size
    cursor.connection.close()
    return cost


def times(work: Work, tables: int, *templates: str, runs: int) -> list[float]:
    def once(template: str) -> float:
        return migrate(work, tables, create_database("migrated", template))[0]

    return in_turns(*(partial(once, template) for template in templates), runs=runs)


def growth(work: Work) -> Iterator[Result]:
    few = TABLES // 10
    ours, theirs = times(work, few, *prepare(work, few), runs=3)
    guarded, plain = (migrate(work, TABLES, database) for database in prepare(work, TABLES))
    title = f"{work.title}, {TABLES:,} tables"
    yield Result(title, f"10 times the time added to {few:,}", guarded[0] - plain[0],
                 10 * (ours - theirs), "ms", 1.2)
    yield Result(title, "no extension, and 100 MB", guarded[1], plain[1] + 100, "MB", 1)


def run() -> Iterator[Result]:
    figures = times(ADD_COLUMN, 500, *prepare(ADD_COLUMN, 500), runs=9)
    yield Result(f"{ADD_COLUMN.title}, 500 tables", "no extension", *figures, "ms", 4)
    for work in WORKS:
        yield from growth(work)

    many, few = prepare(GRANT, 1000)[0], prepare(GRANT, 10)[0]
    figures = times(GRANT, 0, many, few, runs=5)
    yield Result("GRANT on a table that 1,000 refer to", "10 contracts", *figures, "ms", 1.2)
