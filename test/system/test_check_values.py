"""The rule check_values and null_found, held against COPY on random files."""

import io
import random
import re

import psycopg2
import pytest

NUMBERS = ["0", "-1", " 7 ", "007", "+5", "32767", "32768", "2147483648", "1.5", "99.99", "999.9",
           "1e2", "1e400", "NaN", "1,000", "(5)", "9223372036854775808", "\\N"]
TEXTS = ["a", "abc", "abcd", "abc  ", " abc", "ééé", "éééé", 'a"b', "a,b", "a\nb", " ", "\\N"]
TIMES = ["2026-01-31", "2026-02-30", "01/31/2026", "31/01/2026", "2026-01-31 10:00:00+01",
         "2026-01-31T24:30:00", "infinity", "10:00", "1 day"]
UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
VALUES = {
    **dict.fromkeys(["smallint", "integer", "bigint", "numeric(4, 2)", "real", "small"], NUMBERS),
    **dict.fromkeys(["text", "varchar(3)", "char(3)"], TEXTS),
    **dict.fromkeys(["date", "timestamptz", "time", "interval"], TIMES),
    "boolean": ["t", "TRUE", "yes", "0", "2", "maybe"],
    "uuid": [UUID, UUID.replace("-", ""), f" {UUID}", UUID[1:]],
    "mood": ["up", "down", "UP", " up"],
    "mood[]": ["{up,down}", "{}", "{NULL}", "{sideways}", "up"],
    "smallint[]": ["{1,2}", "{{1},{2}}", "{1,{2}}", "{40000}"],
    "varchar(3)[]": ["{abc}", "{abcd}"],
    "jsonb": ['{"a": 1}', "1", "{a}", '"\\u0000"'],
    "bytea": ["\\x00", "\\x0", "abc"],
    "bit(2)": ["01", "011", "2"],
    "inet": ["192.0.2.1", "192.0.2.256"],
}
SETUP = "CREATE TYPE mood AS ENUM ('up', 'down'); CREATE DOMAIN small AS numeric(2)"
FINDINGS = """
    SELECT item ->> 'code', item ->> 'actual'
    FROM drift_check_file_report(%s, %s, 'a.csv'), driftguard.report_items(report) item
    WHERE item ->> 'code' IN ('value_does_not_fit', 'null_found', 'unreadable')
"""


def random_field(rng: random.Random, type_name: str) -> str:
    value = rng.choice([*VALUES[type_name], ""])
    if rng.random() < 0.3 or re.search('[",\n]', value):
        return '"' + value.replace('"', '""') + '"'
    return value


def copy_error(connection, table: str, text: str) -> psycopg2.Error | None:
    try:
        with connection.cursor() as cursor:
            cursor.copy_expert(f"COPY {table} FROM STDIN (FORMAT csv, HEADER)", io.StringIO(text))
    except (psycopg2.DataError, psycopg2.errors.NotNullViolation) as error:
        return error
    return None


def test_a_file_has_a_finding_exactly_when_copy_refuses_it(db):
    rng = random.Random(14)
    db.execute(SETUP)
    loader = db.connect()
    outcomes = []
    for number, type_name in enumerate(VALUES):
        table = f"t{number}"
        other = rng.choice(list(VALUES))
        db.execute(f"CREATE TABLE {table} (a {type_name}, id integer, b {other} NOT NULL)")
        db.execute("SELECT drift_capture(%s, rules => '{\"check_values\": true}')", [table])
        for _ in range(60):
            rows = [
                f"{random_field(rng, type_name)},1,{random_field(rng, other)}\n"
                for _ in range(rng.choice([1, 1, 2]))
            ]
            text = "a,id,b\n" + "".join(rows)
            findings = db.execute(FINDINGS, [table, text.encode()])
            error = copy_error(loader, table, text)
            outcomes.append(error is None)
            assert bool(findings) == (error is not None), (type_name, other, text, findings, error)

            # COPY stops at the first bad row, and counts a row of several lines by its last.
            if isinstance(error, psycopg2.DataError) and text.count("\n") == len(rows) + 1:
                line = re.search(r"COPY \w+, (line \d+)", error.diag.context)[1]
                assert ("value_does_not_fit", line) in findings, (text, findings, error)
    assert 0.1 < sum(outcomes) / len(outcomes) < 0.9


@pytest.mark.parametrize("line", [2, 4097, 4098, 20_000])
def test_a_bad_value_is_found_in_any_batch(db, line):
    db.execute("CREATE TABLE t (n smallint)")
    db.execute("SELECT drift_capture('t', rules => '{\"check_values\": true}')")
    text = "n\r\n" + "1\r\n" * (line - 2) + "40000\r\n" + "1\r\n" * 10
    assert db.execute(FINDINGS, ["t", text.encode()]) == [("value_does_not_fit", f"line {line}")]
