"""Lines that repeat an earlier structure skip the JSON parser. The result must not show it."""

import json
import random

import psycopg2
import pytest

SCALARS = [1, -2.5, 3.0, True, None, "x", 'a"b', "N/A", "2026-01-31", "2026-01-31T10:00:00+01:00"]
DAMAGE = ['"', ",", ":", "{", "}", "[", "]", "\\", "\n", " ", "0", "x", ""]


def skeleton(pick: random.Random, depth: int = 0):
    """An object whose leaves are tuples of the scalars that may stand there."""
    kind = pick.random() if depth else 0
    if kind < 0.2 and depth < 3:
        return {key: skeleton(pick, depth + 1) for key in pick.sample("abcd", pick.randint(0, 3))}
    if kind < 0.4 and depth < 3:
        return [skeleton(pick, depth + 1) for _ in range(pick.randint(0, 2))]
    return tuple(pick.choices(SCALARS[:1] * 9 + SCALARS, k=2))


def filled(pick: random.Random, value):
    if isinstance(value, dict):
        return {key: filled(pick, child) for key, child in value.items()}
    if isinstance(value, list):
        return [filled(pick, child) for child in value]
    return value[pick.random() < 0.1]


def lines_of(pick: random.Random) -> list[str]:
    skeletons = [skeleton(pick) for _ in range(pick.choice([1, 2, 12]))]
    return [
        json.dumps(
            filled(pick, pick.choice(skeletons)), separators=pick.choice([(",", ":")] * 5 + [None])
        )
        for _ in range(30)
    ]


def columns(db, document: str, reading: dict) -> list[dict] | str:
    try:
        shape = db.value("SELECT drift_infer(%s, reading => %s)", [document, json.dumps(reading)])
    except psycopg2.errors.InvalidTextRepresentation as error:
        return error.diag.message_primary
    return [{key: c[key] for key in c if key != "value"} for c in shape["columns"]]


@pytest.mark.parametrize("reading", [{}, {"null_values": ["N/A"], "maps": ["a"]}])
def test_lines_have_the_shape_of_an_array_of_them(db, reading):
    pick = random.Random(1)
    for _ in range(300):
        lines = lines_of(pick)
        document = pick.choice(["\n", "\r\n", "\n\n "]).join(lines) + pick.choice(["", "\n \n"])
        assert columns(db, document, reading) == columns(db, f"[{','.join(lines)}]", reading)


def test_a_damaged_line_gets_the_parsers_verdict(db):
    pick = random.Random(2)
    refused = 0
    for _ in range(1000):
        document = "\n".join(lines_of(pick)) + "\n"
        at = pick.randrange(len(document) // 2, len(document))
        document = document[:at] + pick.choice(DAMAGE) + document[at + pick.randint(0, 1):]

        # Under keep_values, every line goes through the parser.
        verdict = columns(db, document, {})
        assert verdict == columns(db, document, {"keep_values": True}), document
        refused += isinstance(verdict, str)
    assert 300 < refused < 950


def test_lines_that_never_repeat_are_all_read(db):
    document = "".join(f'{{"id":1,"k{number}":true}}\n' for number in range(6000))
    assert len(columns(db, document, {})) == 6001
