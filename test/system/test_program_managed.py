"""capture, and check --against: a database without the extension, and contracts in a file."""

import json

import pytest

from program import changes, driftguard, error_of, results, unguarded, write

SCHEMA = """
CREATE SCHEMA "Sales";
CREATE TYPE "Sales".state AS ENUM ('new', 'paid');
CREATE TABLE customers (id int PRIMARY KEY, name text NOT NULL, fax text);
CREATE TABLE "Sales".orders (id serial PRIMARY KEY, customer int REFERENCES customers,
                             amount numeric CHECK (amount > 0), s "Sales".state);
CREATE INDEX by_state ON "Sales".orders (s);
CREATE VIEW totals AS SELECT sum(amount) FROM "Sales".orders;
CREATE TABLE log (day date) PARTITION BY RANGE (day);
CREATE TABLE log_rest PARTITION OF log DEFAULT;
CREATE TABLE log_bak ();
CREATE FUNCTION price(id int) RETURNS int RETURN 1;
CREATE FUNCTION price(code text) RETURNS int RETURN 1;
"""
DRIFT = """
DROP VIEW totals;
DROP INDEX "Sales".by_state;
DROP FUNCTION price(text);
ALTER TYPE "Sales".state ADD VALUE 'lost';
ALTER TABLE customers DROP fax, ALTER name DROP NOT NULL, ADD city text;
ALTER TABLE log RENAME day TO days;
"""
STATE = """
SELECT pg_current_xact_id()::text::int,
       (SELECT array_agg(last_value ORDER BY sequencename) FROM pg_sequences)
"""


@pytest.fixture
def managed(cluster, db):
    """db has the same schema, and the extension."""
    other = cluster.create_database(f"{db.name}_managed", extension=False)
    db.execute(SCHEMA)
    other.execute(SCHEMA)
    yield other
    cluster.drop_database(other.name)


def test_a_capture_is_what_the_extension_would_export(db, managed, tmp_path):
    db.execute("""
        SELECT drift_capture_schema(oid, include => '{indexes,grants}', exclude => '{*_bak}')
        FROM pg_namespace WHERE nspname IN ('public', 'Sales')
    """)
    path = tmp_path / "contracts.json"
    driftguard(db, "capture", "--from", managed.name, "-o", path, "--exclude", "*_bak",
               "--include", "indexes", "--include", "grants")
    assert path.read_text() == driftguard(db, "export").stdout
    assert "0 new, 0 changed, 4 unchanged" in driftguard(db, "import", path).stdout

    some = json.loads(driftguard(db, "capture", "--from", managed.name, "-n", "Sales").stdout)
    assert [contract["name"] for contract in some["contracts"]] == ['"Sales".orders']
    before = path.read_text()
    assert 'schema "sales"' in error_of(db, "capture", "--from", managed.name, "-n", "sales",
                                        "-o", path)
    assert path.read_text() == before


def test_a_check_finds_what_the_extension_finds(db, managed, tmp_path):
    db.execute("""
        CREATE TABLE gone ();
        SELECT drift_capture('gone', mode => 'track'), drift_capture('totals'),
               drift_capture('log'),
               drift_capture('customers'), drift_capture('customers', 'faxes', columns => '{fax}'),
               drift_alter_column('faxes', 'fax', '{"deprecated": {"until": "2001-01-01"}}'),
               drift_capture('"Sales".orders', 'orders', include => '{indexes}'),
               drift_capture('"Sales".orders', 'plain orders'),
               drift_capture_function('price(int)', 'by id'),
               drift_capture_function('price(text)', 'by code'),
               drift_define('feed', drift_infer('{"id": 1}'::text)),
               drift_alter('orders', tags => '{money}'), drift_alter('totals', tags => '{money}');
    """)
    db.execute("DROP TABLE gone")
    path = tmp_path / "contracts.json"
    driftguard(db, "export", "-o", path)
    against = ["check", "--contracts", path, "--against", f"dbname={managed.name}"]
    assert driftguard(db, *against).stdout == driftguard(db, "check").stdout

    unguarded(db, DRIFT)
    managed.execute(DRIFT)

    def comparable(found):
        return [{**result, "version": None, "changes": sorted(result["changes"], key=str)}
                for result in json.loads(json.dumps(found, sort_keys=True))]

    for options, code, count in [
        ([], 1, 8), (["faxes"], 0, 1), (["--tag", "money"], 1, 2), (["-n", "Sales"], 1, 2),
        (["plain orders", "--fail-on", "any"], 1, 1), (['"Sales".orders'], 1, 2),
    ]:
        found = results(db, *against, *options, code=code)
        assert len(found) == count
        assert comparable(found) == comparable(
            results(db, "check", "--no-record", *options, code=code)
        )
    assert 'is named "order"' in error_of(db, *against, "order")


def test_with_no_extension_anywhere(managed, tmp_path):
    managed.execute("CREATE ROLE managed_guest LOGIN")
    login = f"dbname={managed.name} user=managed_guest password=hunter2"
    captured = driftguard(managed, "capture", "--from", login).stdout
    assert "hunter2" not in captured
    managed.execute("ALTER TABLE customers DROP fax")
    check = ["check", "--contracts", "-", "--against", login]
    found = results(managed, *check, input=captured, code=1)
    assert [(r["name"], changes(r)) for r in found if r["failed"]] == [
        ("customers", [("column_removed", "fax")])
    ]


@pytest.mark.one_version
def test_any_file_that_import_reads(db, managed, tmp_path):
    model = write(tmp_path / "schema.yml", """
models:
  - name: customers
    config: {contract: {enforced: true}}
    columns: [{name: id, data_type: uuid}, {name: name}, {name: fax}]
""")
    against = ["check", "--against", managed.name, "--contracts"]
    [result] = results(db, *against, model, code=1)
    assert changes(result) == [("type_changed", "id")]
    empty = write(tmp_path / "empty.json", '{"driftguard_export": 1, "contracts": []}')
    assert "nothing to check" in driftguard(db, *against, empty, code=2).stderr
    cut = write(tmp_path / "cut.json", '{"driftguard_export": 1, "contracts": [')
    assert error_of(db, *against, cut).startswith(f"{cut}: ")


@pytest.mark.one_version
def test_the_comparer_is_unchanged_and_may_be_a_standby(new_cluster, tmp_path):
    primary = new_cluster({"autovacuum": "off"})
    db = primary.create_database("shop")
    db.execute(SCHEMA + "CREATE ROLE guest LOGIN")
    standby = new_cluster(standby_of=primary)
    old, new = tmp_path / "old.json", tmp_path / "new.json"
    driftguard(db, "capture", "--from", "shop", "-o", old)
    db.execute("DROP VIEW totals")

    for comparer in [primary, standby]:
        [(transaction, sequences)] = db.execute(STATE)
        named = ["-d", f"host={comparer.home} dbname=shop user=guest"]
        driftguard(db, "capture", "--from", "shop", "-o", new, *named)
        driftguard(db, "check", "--contracts", old, "--against", "shop", *named, code=1)
        driftguard(db, "compare", old, new, *named, code=1)
        driftguard(db, "compare", "dbname=shop", "dbname=shop", *named)
        assert db.execute(STATE) == [(transaction + 1, sequences)]


@pytest.mark.one_version
def test_a_named_comparer_that_is_down_is_an_error(managed, tmp_path):
    capture = ["capture", "--from", f"host={managed.cluster.home} dbname={managed.name}"]
    assert str(tmp_path) in error_of(managed, *capture, "-d", f"host={tmp_path}")
    assert str(tmp_path) in error_of(managed, *capture, env={"PGHOST": str(tmp_path)})
    assert '"absent"' in error_of(managed, *capture, env={"PGDATABASE": "absent"})


@pytest.mark.one_version
def test_a_name_that_is_too_long_in_utf8(cluster, db, tmp_path):
    name = "заказы_" * 8
    db.execute("CREATE DATABASE cyrillic ENCODING 'WIN1251' TEMPLATE template0")
    other = cluster.database("cyrillic")
    try:
        other.execute(f"CREATE TABLE {name} (a int, {name} int)")
        captured = driftguard(db, "capture", "--from", other.name).stdout
        check = ["check", "--contracts", "-", "--against", other.name]
        driftguard(db, *check, input=captured)
        other.execute(f"ALTER TABLE {name} DROP a")
        [found] = results(db, *check, input=captured, code=1)
        assert changes(found) == [("column_removed", "a")]
        other.execute(f"CREATE TABLE {name}2 ()")
        assert "same name, public." in error_of(db, "capture", "--from", other.name)
    finally:
        cluster.drop_database(other.name)
