"""driftguard compare of two exports: what the new contracts promise less."""

import copy
import gzip
import json

import pytest

from everything import capture_everything
from program import driftguard, error_of, results, write

SET_UP = """
CREATE TYPE state AS ENUM ('new', 'paid');
CREATE TYPE place AS (city text, zip text);
CREATE TABLE orders (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, amount numeric NOT NULL DEFAULT 0
    CHECK (amount >= 0), s state, p place, note text, twice numeric GENERATED ALWAYS AS (amount * 2)
    STORED);
CREATE INDEX ON orders (s);
ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
CREATE FUNCTION total(day date) RETURNS numeric RETURN 1;
CREATE SCHEMA marts;
SELECT drift_capture('orders', rules => '{"protect_writers": true, "allow_unused": "30 days"}',
                     include => '{indexes}'),
       drift_capture_function('total(date)'), drift_watch('marts', 'warn'),
       drift_alter_column('orders', 'note', '{"tests": ["unique"]}'),
       drift_define('feed', drift_infer('[{"id": 1, "tag": "a"}, {"id": 2}]'::text)),
       drift_alter('feed', expect_every => '1 day'),
       drift_define('declared', '{"columns": [{"name": "id", "not_null": true}],
                                  "constraints": [{"kind": "unique", "columns": ["id"]}]}',
                    'later');
"""
GONE = object()

# An edit of the export, as a path and a value, and the start of each line that it must give.
LOSSES = [
    ("contracts/orders", GONE, ["the contract is dropped"]),
    ("contracts/orders/mode", "warn", ["mode changed from enforce to warn"]),
    ("contracts/orders/relation", GONE, ["relation changed from public.orders to none"]),
    ("contracts/orders/shape/columns/note", GONE, ["column 'note' is missing"]),
    ("contracts/orders/shape/columns/note/type", GONE, ["column 'note' no longer promises its ty"]),
    ("contracts/orders/shape/columns/note/type", "int", ["column 'note' type mismatch"]),
    ("contracts/orders/shape/columns/note/required", False, ["column 'note' no longer promises"]),
    ("contracts/orders/shape/columns/note/tests", [], ["column 'note' no longer promises the t"]),
    ("contracts/orders/shape/columns/note/severity", "ignore", ["column 'note' severity changed"]),
    ("contracts/orders/shape/columns/amount/not_null", GONE, ["column 'amount' must be NOT NULL"]),
    ("contracts/orders/shape/columns/amount/default", GONE, ["column 'amount' no longer promises"]),
    ("contracts/orders/shape/columns/id/identity", GONE, ["column 'id' has lost its identity"]),
    ("contracts/orders/shape/columns/twice/generated", GONE, ["column 'twice' generation"]),
    ("contracts/orders/shape/columns/s/labels", GONE, ["column 's' type mismatch"]),
    ("contracts/orders/shape/columns/p/fields/zip/type", GONE, ["column 'p.zip' no longer"]),
    ("contracts/orders/shape/constraints", GONE, ["constraint check", "constraint primary key"]),
    ("contracts/orders/shape/objects", GONE, ["index"]),
    ("contracts/orders/shape/include", GONE, ["include changed from indexes to none"]),
    ("contracts/orders/shape/row_security", GONE, ["row security is no longer enabled"]),
    ("contracts/orders/shape/shape_version", GONE, ["shape_version changed"]),
    ("contracts/orders/shape/rules/protect_writers", GONE, ["rule protect_writers changed"]),
    ("contracts/orders/shape/rules/allow_drop", True, ["rule allow_drop changed from false"]),
    ("contracts/orders/shape/rules/allow_unused", "1 day", ["rule allow_unused changed from 30"]),
    ("contracts/orders/shape/rules/type_match", "family", ["rule type_match changed from exact"]),
    ("contracts/declared/shape/constraints", GONE, ["constraint unique (id) is missing"]),
    ("contracts/declared/shape/columns/id/not_null", GONE, ["column 'id' no longer promises NOT"]),
    ("contracts/total/shape/signature/parameters", [], [""]),
    ("contracts/feed/shape/columns/id/required", False, ["column 'id' is required"]),
    ("contracts/feed/expect_every", "2 days", ["expect_every changed from P1D to 2 days"]),
    ("contracts/feed/expect_every", GONE, ["expect_every changed from P1D to none"]),
    ("watches/marts", GONE, ["the watch is dropped"]),
    ("watches/marts/mode", "track", ["mode changed from warn to track"]),
    ("watches/marts/exclude", ["*"], ["exclude changed from none to *"]),
    ("watches/marts/rules/allow_drop", True, ["rule allow_drop changed"]),
]

NO_LOSSES = [
    ("contracts/orders/name", "sales"),
    ("contracts/orders/description", "What was bought"),
    ("contracts/orders/shape/columns/note/severity", "breaking"),
    ("contracts/orders/shape/rules/allow_unused", "1 year"),
    ("contracts/orders/shape/rules/constrained_columns", True),
    ("contracts/declared/shape/columns/id/type", "bigint"),
    ("contracts/declared/shape/columns", [{"name": "id", "not_null": True}, {"name": "more"}]),
    ("contracts/feed/expect_every", "1 hour"),
    ("watches/marts/mode", "enforce"),
]


def edited(export, path, value):
    """A step into a list is an item's name."""
    export = parent = copy.deepcopy(export)
    *steps, last = path.split("/")

    def key(step):
        if isinstance(parent, dict):
            return step
        return [item.get("name", item.get("schema")) for item in parent].index(step)

    for step in steps:
        parent = parent[key(step)]
    if value is GONE:
        del parent[key(last)]
    else:
        parent[key(last)] = value
    return export


@pytest.fixture
def export(db):
    db.execute(SET_UP)
    return json.loads(db.value("SELECT drift_export()"))


@pytest.fixture
def lost(db, tmp_path):
    def messages(old, new, *options, code):
        files = [write(tmp_path / f"{n}.json", json.dumps(e)) for n, e in enumerate([old, new])]
        found = results(db, "compare", *files, *options, code=code)
        return sorted(change["message"] for result in found for change in result["changes"])

    return messages


def test_each_loss_is_listed_once_and_fails(export, lost):
    for path, value, starts in LOSSES:
        messages = lost(export, edited(export, path, value), code=1)
        assert len(messages) == len(starts), (path, messages)
        assert all(map(str.startswith, messages, starts)), (path, messages)


def test_promising_as_much_or_more_passes(export, lost):
    assert lost(export, export, "--fail-on", "any", code=0) == []
    for path, value in NO_LOSSES:
        assert lost(export, edited(export, path, value), code=0) == [], path
    assert lost(edited(export, "contracts/orders", GONE), export, code=0) == []


def exported(columns, **shape):
    pairs = [column.split(" ", 1) for column in columns.split(", ")]
    shape["columns"] = [{"name": name, "type": type_name} for name, type_name in pairs]
    return {"driftguard_export": 1, "contracts": [{"name": "feed", "shape": shape}]}


def test_a_contract_is_no_sample_that_may_leave_things_unsaid(lost):
    for origin, old, new, message in [
        ("json", "l array, l[] object, l[].sku string", "l array", "'l[]' no longer promises any"),
        ("json", "a string", "a null", "'a' no longer promises its type"),
        (None, "j jsonb, j.a object, j.a.b string", "j jsonb, j.a object", "'j.a.b' no lo"),
        (None, "a bigint", "a any integer", "'a' no longer promises its type"),
        (None, "a any timestamp", "a any date", "'a' no longer promises its type"),
    ]:
        old, new = exported(old, origin=origin), exported(new, origin=origin)
        [found] = lost(old, new, code=1)
        assert message in found
        assert lost(old, old, "--fail-on", "any", code=0) == []
        assert lost(new, old, code=0) == []

    strict = {"origin": "csv", "rules": {"strict_layout": True}}
    assert lost(exported("a string", layout={"delimiter": ";"}, **strict),
                exported("a string", **strict), code=1) == ["layout changed from stated to none"]


def test_what_the_old_contract_allows_is_listed_and_passes(export, lost):
    note = "contracts/orders/shape/columns/note"
    without = edited(export, note, GONE)
    past, future = [edited(export, f"{note}/deprecated", {"until": f"{year}-01-01"})
                    for year in [2001, 2999]]
    assert lost(export, future, code=0) == [
        "column 'note' is deprecated, and may go after 2999-01-01"
    ]
    assert lost(past, without, code=0) == lost(future, without, code=1)
    assert "from 2999-01-01 to 2001-01-01" in lost(future, past, code=1)[0]
    untagged = edited(export, "contracts/feed/shape/columns/tag", GONE)
    assert lost(export, untagged, code=0) == ["column 'tag' is missing"]
    lost(export, untagged, "--fail-on", "any", code=1)


@pytest.mark.one_version
def test_an_export_is_known_however_it_is_written(db, export, tmp_path):
    old = tmp_path / "old.json.gz"
    old.write_bytes(gzip.compress(json.dumps(export, sort_keys=True).encode()))
    weaker = json.dumps(edited(export, "contracts/orders/mode", "off"))
    new = write(tmp_path / "new.json", weaker, "utf-16")
    assert "enforce to off" in driftguard(db, "compare", old, new, code=1).stdout
    assert "enforce to off" in driftguard(db, "compare", old, "-", input=weaker, code=1).stdout


@pytest.mark.one_version
def test_a_bad_file_is_named(db, export, tmp_path):
    good = write(tmp_path / "good.json", json.dumps(export))
    bad = write(tmp_path / "bad.json", json.dumps(edited(export, "contracts/feed/mood", "off")))
    assert error_of(db, "compare", good, bad).startswith(f'{bad}: unknown key "mood"')
    other = write(tmp_path / "other.json", '{"contracts": []}')
    assert error_of(db, "compare", other, good) == (
        f"{good} is an export of contracts, and {other} is not"
    )


def test_no_kind_of_promise_is_lost_by_staying_as_it_is(db, lost):
    capture_everything(db)
    export = json.loads(db.value("SELECT drift_export()"))
    assert lost(export, export, "--fail-on", "any", code=0) == []
    for contract in export["contracts"]:
        for key in ["constraints", "objects"]:
            for position in range(len(contract["shape"].get(key, []))):
                item = contract["shape"][key].pop(position)
                weaker = copy.deepcopy(export)
                contract["shape"][key].insert(position, item)
                assert db.value(
                    "SELECT bool_or((report -> 'violated')::boolean)"
                    " FROM driftguard.compare_contract_files(%s, %s)",
                    [json.dumps(export), json.dumps(weaker)],
                ), item
