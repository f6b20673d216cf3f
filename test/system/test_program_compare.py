"""driftguard compare: two files or two databases."""

import pytest

from program import changes, driftguard, error_of, results, write

SCHEMA = """
CREATE SCHEMA sales;
CREATE TYPE sales.state AS ENUM ('new', 'paid');
CREATE TABLE sales.orders (id serial PRIMARY KEY, amount numeric CHECK (amount > 0), s sales.state);
CREATE VIEW totals AS SELECT sum(amount) FROM sales.orders;
CREATE TABLE log (day date) PARTITION BY RANGE (day);
"""


@pytest.fixture
def staging(cluster, db):
    other = cluster.create_database(f"{db.name}_staging")
    db.execute(SCHEMA)
    other.execute(SCHEMA)
    yield other
    cluster.drop_database(other.name)


def test_files(db, tmp_path):
    old = write(tmp_path / "old.json", '{"id": 1, "buyer": {"first_name": "A"}}')
    new = write(tmp_path / "day=today.json", '{"id": 1, "buyer": {"firstName": "A"}, "paid": true}')

    driftguard(db, "compare", old, old, "--fail-on", "any")
    [result] = results(db, "compare", old, new, code=1)
    assert (result["name"], result["file"]) == (str(old), str(new))
    assert changes(result) == [("column_added", "paid"), ("column_renamed", "buyer.first_name")]
    driftguard(db, "compare", old, new, "--rules", '{"treat_renames_as_breaking": false}')
    assert "no_such_rule" in error_of(db, "compare", old, new, "--rules", '{"no_such_rule": true}')
    assert "dbname=NAME" in error_of(db, "compare", old, "staging")
    assert db.execute("TABLE driftguard.events") == []


def test_databases(db, staging):
    sides = ["compare", f"dbname={db.name}", f"postgresql:///{staging.name}"]
    staging.execute(f"""
        CREATE TABLE log_rest PARTITION OF log DEFAULT;
        ALTER DATABASE {staging.name} SET search_path = sales;
    """)
    assert driftguard(db, *sides).stdout.endswith("3 checked, 0 with drift, 0 failed\n")

    staging.execute("""
        DROP VIEW totals;
        CREATE TABLE notes ();
        ALTER TYPE sales.state ADD VALUE 'lost';
        ALTER TABLE sales.orders DROP CONSTRAINT orders_pkey;
    """)
    assert {r["name"]: (r["failed"], changes(r)) for r in results(db, *sides, code=1)} == {
        "public.log": (False, []),
        "public.notes": (False, [("relation_added", "public.notes")]),
        "public.totals": (True, [("relation_missing", "public.totals")]),
        "sales.orders": (True, [("constraint_dropped", "id"), ("label_added", "s")]),
    }
    assert [r["name"] for r in results(db, *sides, "-n", "sales", code=1)] == ["sales.orders"]
    assert 'schema "sale"' in error_of(db, *sides, "-n", "sales", "-n", "sale")


def test_databases_as_a_role_with_no_rights(db, staging):
    db.execute("CREATE ROLE compare_guest LOGIN")
    staging.execute("ALTER TABLE sales.orders DROP s")
    sides = [f"dbname={db.name}", f"dbname={staging.name}"]
    assert "column 's' is missing" in driftguard(
        db, "compare", *sides, "-U", "compare_guest", code=1
    ).stdout


@pytest.mark.one_version
def test_a_database_that_cannot_be_read(db, staging):
    first = f"dbname={db.name}"
    assert "hunter2" not in error_of(db, "compare", first, "dbname=absent password=hunter2")
    for mistyped in ["password=my hunter2", "postgresql://ann:%hunter2@/x", "pg://ann:hunter2@/x"]:
        message = error_of(db, "compare", first, mistyped)
        assert "is malformed" in message and "hunter2" not in message


def test_exclude_and_include(db, staging):
    sides = ["compare", f"dbname={db.name}", f"dbname={staging.name}"]
    db.execute("CREATE INDEX by_day ON log (day); CREATE TABLE log_bak ()")
    staging.execute("GRANT SELECT ON totals TO PUBLIC")
    driftguard(db, *sides, code=1)
    sides += ["--exclude", "*_bak", "--exclude", "orders"]
    assert driftguard(db, *sides).stdout.endswith("2 checked, 0 with drift, 0 failed\n")
    log, totals = results(db, *sides, "--include", "indexes,grants", code=1)
    assert [change["code"] for change in log["changes"]] == ["object_removed"]
    assert [change["message"][-7:] for change in totals["changes"]] == [" is new"]
    assert 'not "index"' in error_of(db, *sides, "--include", "index")


@pytest.mark.parametrize("lacking", [["second"], ["first", "second"]], ids="-".join)
def test_databases_without_the_extension(db, staging, lacking):
    sides = ["compare", f"dbname={db.name}", f"dbname={staging.name}"]
    staging.execute("DROP VIEW totals; ALTER TABLE sales.orders ALTER amount TYPE bigint")
    expected = results(db, *sides, code=1)
    for side in lacking:
        {"first": db, "second": staging}[side].execute("DROP EXTENSION driftguard")
    assert results(db, *sides, code=1) == expected


def test_bad_rules_are_named(db, tmp_path):
    path = write(tmp_path / "a.json", '{"a": 1}')
    for rules in ["allow_widening", '{"allow_wide": true}']:
        assert error_of(db, "compare", path, path, "--rules", rules).startswith("--rules: ")
