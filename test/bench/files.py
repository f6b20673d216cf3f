"""The shape of a large file, against DuckDB's DESCRIBE of all its rows. Times are elapsed time."""

import csv
import io
import json
import random
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

from measure import Result, connect, create_database, in_turns, milliseconds

SIZE = 90 * 1024 * 1024
DISTINCT_ORDERS = 20_000
RUNS = 5
SETUP = Path(__file__).parents[2] / "scripts" / "setup"

NAMES = ["Ada Lovelace", "Hopper, Grace", "Alan Turing", "Émilie du Châtelet", "Edsger W. Dijkstra"]
CITIES = ["London", "New York", "Zürich", "Rio de Janeiro", "Oslo"]


def orders() -> list[dict]:
    """They vary, so that the processor cannot learn one record's branches."""
    pick = random.Random(1)
    return [
        {
            "id": 10_000 + number,
            "placed": f"{datetime(2026, 1, 1) + timedelta(seconds=pick.randrange(10**7)):%FT%TZ}",
            "paid": pick.random() < 0.7,
            "name": pick.choice(NAMES),
            "email": f"c{pick.randrange(10**5)}@example.org",
            "city": pick.choice(CITIES),
            "quantity": pick.randint(1, 20),
            "price": pick.randrange(100, 50_000) / 100,
            "note": pick.choice([None, None, "Leave it with a neighbour"]),
        }
        for number in range(DISTINCT_ORDERS)
    ]


def as_csv(records: list[dict]) -> tuple[str, str]:
    rows = io.StringIO()
    csv.writer(rows, lineterminator="\n").writerows(record.values() for record in records)
    return ",".join(records[0]) + "\n", rows.getvalue()


def as_json_lines(records: list[dict]) -> tuple[str, str]:
    return "", "".join(
        json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n" for record in records
    )


def inferring(cursor, file: Path, columns: list[str]) -> Callable[[], float]:
    query = f"SELECT drift_infer(pg_read_binary_file('{file}'), source => '{file.name}')"

    def once() -> float:
        elapsed = milliseconds(cursor, query)
        assert [column["name"] for column in cursor.fetchone()[0]["columns"]] == columns
        return elapsed

    return once


def describing(reader: str, file: Path, columns: list[str]) -> Callable[[], float]:
    """DuckDB's own timer leaves out its start. It may use every core."""
    tools = Path(subprocess.check_output([SETUP, "--where"], text=True).strip())
    command = [tools / "duckdb/bin/duckdb", "-no-init", "-csv", "-noheader"]
    script = (
        "SET autoinstall_known_extensions = false;\n.timer on\n"
        f"SELECT column_name FROM (DESCRIBE FROM {reader}('{file}', sample_size = -1));\n"
    )

    def once() -> float:
        *rows, timer = subprocess.check_output(command, input=script, text=True).splitlines()
        assert rows == columns
        return 1000 * float(re.findall(r"real ([\d.]+)", timer)[0])

    return once


def run() -> Iterator[Result]:
    cursor = connect(create_database("files"))
    cursor.execute("CREATE EXTENSION driftguard")
    records = orders()
    columns = list(records[0])

    for label, suffix, spell, reader in [
        ("CSV", ".csv", as_csv, "read_csv"),
        ("JSON Lines", ".jsonl", as_json_lines, "read_json"),
    ]:
        head, body = (text.encode() for text in spell(records))
        with tempfile.NamedTemporaryFile(suffix=suffix) as temporary:
            file = Path(temporary.name)
            file.write_bytes(head + body * round(SIZE / len(body)))
            file.chmod(0o644)
            times = in_turns(
                inferring(cursor, file, columns), describing(reader, file, columns), runs=RUNS
            )
        yield Result(f"the shape of 90 MB of {label}", "DuckDB's DESCRIBE", *times, "ms", 0.33)
