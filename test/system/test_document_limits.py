"""Documents and declared shapes that are small, and could cost a great deal to read or compare."""

import json

import psycopg2
import pytest

from memory import capped_cursor

SIZE = 40_000
COMPARE = "SELECT drift_compare(%s, %s) ->> 'violated'"


@pytest.fixture
def capped(db):
    """Runs a query in a backend that may grow by 100 MB, and returns its value."""
    cursor = capped_cursor(db, megabytes=100)

    def value(sql: str, parameters: list[str]):
        cursor.execute(sql, parameters)
        return cursor.fetchone()[0]

    return value


def shape(*columns: dict[str, object], **more: object) -> str:
    return json.dumps({"columns": columns, **more})


def named(count: int) -> list[dict[str, object]]:
    return [{"name": f"c{number}"} for number in range(count)]


@pytest.mark.parametrize("section", ["", "[section]\n"])
def test_a_key_of_many_dots_is_compared(capped, section):
    old, new = (
        json.dumps(capped("SELECT drift_infer(%s, 'kv')", [f"{section}{'a.' * SIZE}b={v}"]))
        for v in ("1", "text")
    )
    assert capped(COMPARE, [old, old]) == "false"
    assert capped(COMPARE, [old, new]) == "true"


@pytest.mark.parametrize(
    ("declared", "limit"),
    [
        pytest.param(shape({"name": "a." * SIZE + "b"}), "so many steps", id="dots"),
        pytest.param(shape({"name": "a" + "[]" * SIZE}), "so many steps", id="brackets"),
        pytest.param(
            shape({"name": "x" * SIZE, "fields": named(SIZE)}), "paths of its fields", id="fields"
        ),
        pytest.param(shape({"name": "a", "type": "x" + "[]" * SIZE}), "type's name", id="type"),
        pytest.param(
            shape({"name": "a", "format_version": "1," * SIZE}), "format_version", id="versions"
        ),
        pytest.param(shape({"name": "a", "base_types": ["x"] * SIZE}), "base types", id="domains"),
        pytest.param(
            shape(*named(1), constraints=[{"kind": "unique", "columns": ["c0"]}] * SIZE),
            "5000 constraints",
            id="constraints",
        ),
        pytest.param(
            shape(*named(1), constraints=[{"kind": "unique", "columns": ["c0"] * SIZE}]),
            "columns in a constraint",
            id="key",
        ),
    ],
)
def test_a_declared_shape_past_a_limit_is_refused(capped, declared, limit):
    with pytest.raises(psycopg2.errors.ProgramLimitExceeded, match=limit):
        capped(COMPARE, [declared, shape({"name": "a"}, origin="json")])


def test_namespaces_count_only_while_they_are_in_scope(capped):
    def paths(xml: str) -> list[str]:
        return [c["name"] for c in capped("SELECT drift_infer(%s)", [xml])["columns"]]

    def declarations(count: int) -> str:
        return " ".join(f'xmlns:p{number}="u"' for number in range(count))

    siblings = "".join(f'<a xmlns:p{number % 9999}="u"/>' for number in range(SIZE))
    assert paths(f"<o>{siblings}</o>") == ["o", "o.a"]
    assert paths(f"<o {declarations(300)}><a {declarations(200)}/></o>") == ["o", "o.a"]
    with pytest.raises(psycopg2.errors.ProgramLimitExceeded, match="500 namespace declarations"):
        paths(f"<o {declarations(300)}><a {declarations(201)}/></o>")


@pytest.mark.parametrize("item", ['<a xmlns:p{}="u"/>', '<a xmlns="u{}"/>', "<a/><?p{}?>"])
def test_distinct_xml_names_have_a_limit_that_can_be_raised(capped, item):
    xml = "<o>" + "".join(item.format(number) for number in range(SIZE)) + "</o>"
    count = "SELECT jsonb_array_length(drift_infer(%s) -> 'columns')"
    with pytest.raises(psycopg2.errors.ProgramLimitExceeded, match=r"prefixes.*\(10000\)"):
        capped(count, [xml])
    assert capped(f"SET driftguard.max_paths = 500000; {count}", [xml]) == 2
