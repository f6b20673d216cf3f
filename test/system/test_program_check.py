"""driftguard check: live relations, files and migrations."""

import json
from xml.etree import ElementTree

import pytest

from program import ORDERS, changes, driftguard, error_of, results, unguarded, write


@pytest.fixture
def db(db):
    db.execute(ORDERS + "CREATE TABLE items (sku text); SELECT drift_capture('items')")
    return db


def count_events(db):
    return db.value("SELECT count(*) FROM driftguard.events")


def test_text_and_recording(db):
    assert driftguard(db, "check").stdout.endswith("2 checked, 0 with drift, 0 failed\n")
    unguarded(db, "ALTER TABLE orders DROP amount, ADD paid boolean")

    driftguard(db, "check", "--no-record", code=1)
    assert count_events(db) == 0
    assert driftguard(db, "check", code=1).stdout == (
        "ok     items\n"
        "FAIL   orders (warning, score 45, violated, event 1)\n"
        "       - column 'amount' is missing [violation]\n"
        "       + column 'paid' is not in the contract\n"
        "\n"
        "2 checked, 1 with drift, 1 failed\n"
    )
    assert count_events(db) == 1


def test_contracts_by_name_or_relation(db):
    unguarded(db, "DROP TABLE orders")
    assert [r["name"] for r in results(db, "check", "items", "public.items")] == ["items"]
    assert "absent" in error_of(db, "check", "orders", "absent")
    assert count_events(db) == 0


def test_nothing_to_check_is_an_error(db):
    db.execute("SELECT drift_drop(name) FROM driftguard.contracts")
    assert error_of(db, "check").startswith("nothing to check")


@pytest.mark.one_version
def test_fail_on(db):
    thresholds = ["any", "warning", "violation", "breaking"]
    db.execute("""SELECT drift_alter_column('orders', 'amount', '{"required": false}')""")
    for failing, ddl in enumerate(["ADD paid boolean", "DROP amount", "DROP id", "DROP customer"]):
        unguarded(db, f"ALTER TABLE orders {ddl}")
        for position, threshold in enumerate(thresholds):
            driftguard(db, "check", "--fail-on", threshold, code=int(position <= failing))


def test_json(db):
    unguarded(db, "ALTER TABLE orders ALTER amount TYPE text")
    assert json.loads(driftguard(db, "check", "orders", "--format=json", code=1).stdout) == {
        "fail_on": "violation", "checked": 1, "drifted": 1, "failed": 1,
        "results": [{
            "name": "orders", "version": 1, "result": "warning", "score": 30, "severity": "major",
            "violated": True, "event_id": 1, "failed": True,
            "changes": [{
                "code": "type_changed", "category": "changed", "path": "amount",
                "expected": "numeric(10,2)", "actual": "text", "points": 30, "violates": True,
                "message": "column 'amount' type mismatch: expected 'numeric(10,2)', got 'text'",
            }],
        }],
    }


@pytest.mark.one_version
def test_junit_keeps_names_as_text(db):
    db.execute("""SELECT drift_alter('orders', new_name => '<a b="c">&')""")
    unguarded(db, 'ALTER TABLE orders DROP amount; ALTER TABLE items ADD "]]></x>\x01é" int')
    [suite] = ElementTree.fromstring(driftguard(db, "check", "--format=junit", code=1).stdout)
    cases = {case.get("name"): case for case in suite}
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert cases['<a b="c">&'].findtext("failure") == "- column 'amount' is missing [violation]\n"
    assert cases["items"].find("failure") is None
    assert r"']]></x>\x01é'" in cases["items"].findtext("system-out")


def test_files_against_a_tables_contract(db, tmp_path):
    good = write(tmp_path / "good.csv", "id;customer;amount\r\n1;Zoë;2,50\r\n", "utf-8-sig")
    bad = write(tmp_path / "bad.csv", "id,customer\n1,Zoe\n")
    first, second = results(db, "check", "orders", "-f", good, "-f", bad, code=1)
    assert (first["file"], changes(first)) == (str(good), [])
    assert (second["file"], changes(second)) == (str(bad), [("column_removed", "amount")])
    assert db.execute("SELECT source FROM driftguard.events") == [(str(bad),)]

    driftguard(db, "check", "items", "-f", "-", "--file-format", "csv", input="sku\nA-1\n")


@pytest.mark.one_version
def test_an_unreadable_file_is_named(db, tmp_path):
    drifted = write(tmp_path / "drifted.json", '{"other": 1}')
    cut_off = write(tmp_path / "cut.json", '{"sku": ')
    latin = write(tmp_path / "latin.csv", "sku\nZoë\n", "latin-1")
    for path, events in [(tmp_path / "absent.json", 0), (tmp_path, 0), (cut_off, 2), (latin, 3)]:
        assert f"{path}: " in error_of(db, "check", "items", "-f", drifted, "-f", path)
        assert count_events(db) == events
    assert "option --encoding" in error_of(db, "check", "items", "-f", latin)
    assert "option --file-format" in error_of(db, "check", "items", "-f", "-", input="hello")
    driftguard(db, "check", "items", "-f", latin, "--encoding", "latin1")


def test_migration_is_rolled_back_and_only_its_own_drift_counts(db, tmp_path):
    unguarded(db, "ALTER TABLE items DROP sku")
    safe = write(tmp_path / "1.sql", "ALTER TABLE orders ADD paid boolean -- no semicolon")
    breaking = write(tmp_path / "2.sql", "SELECT paid FROM orders; ALTER TABLE orders DROP id")

    driftguard(db, "check", "-m", safe)
    driftguard(db, "check", "items", "-m", safe, "-m", breaking)
    items, orders = results(db, "check", "-m", safe, "-m", breaking, code=1)
    assert changes(items) == []
    assert changes(orders) == [("column_added", "paid"), ("column_removed", "id")]
    assert db.execute("SELECT * FROM drift_diff('orders')") == []
    assert count_events(db) == 0


def test_migration_gets_the_verdict_that_a_check_gives_afterwards(db, tmp_path):
    db.execute("""SELECT drift_alter_column('orders', 'amount', '{"severity": "warning"}')""")
    keys = ["result", "score", "severity", "violated", "changes"]
    for ddl in [
        "ALTER TABLE orders ADD paid boolean",
        "ALTER TABLE orders ALTER amount SET DEFAULT 0",
        "ALTER TABLE orders ALTER amount TYPE numeric",
        "ALTER TABLE orders ALTER customer SET DEFAULT '', ADD note text",
        "ALTER TABLE orders RENAME customer TO customer_name",
        "ALTER TABLE orders DROP CONSTRAINT orders_pkey",
        "DROP TABLE orders",
    ]:
        arguments = ["check", "orders", "--fail-on", "any"]
        [tried] = results(db, *arguments, "-m", "-", input=ddl, code=1)
        unguarded(db, ddl)
        [real] = results(db, *arguments, code=1)
        assert [tried[key] for key in keys] == [real[key] for key in keys], ddl
        db.execute("SELECT drift_accept('orders')")


def test_migration_that_breaks_a_contract_on_purpose(db):
    migration = """
        BEGIN;
        SET LOCAL driftguard.accept = '{}';
        ALTER TABLE orders DROP amount;
        COMMIT;
    """
    driftguard(db, "check", "-m", "-", input=migration.format("orders"))
    driftguard(db, "check", "-m", "-", input=migration.format("items"), code=1)

    db.execute("""
        CREATE ROLE check_viewer LOGIN;
        SELECT drift_grant('check_viewer', 'viewer');
        ALTER TABLE orders OWNER TO check_viewer;
    """)
    as_viewer = ["check", "-U", "check_viewer", "-m", "-"]
    driftguard(db, *as_viewer, input=migration.format("orders"), code=1)


@pytest.mark.one_version
def test_migrations_as_people_save_them(db, tmp_path):
    drop = "ALTER TABLE orders DROP amount;"
    undo = "ALTER TABLE orders ADD amount numeric(10,2);"
    for text, encoding in [
        (f"BEGIN;\r\n{drop}\r\nCOMMIT;\r\n", "utf-8-sig"),
        (f"start transaction; {drop} end", "utf-16"),
        (f"-- migrate:up\n{drop}\n-- migrate:down\n{undo}", "utf-8"),
        (f"-- +goose Up\n{drop}\n\n-- +goose Down\n{undo}", "utf-8"),
        (f"-- Up Migration\r\n{drop}\r\n-- Down Migration --\r\n{undo}", "utf-8"),
        (f"SELECT 1;\n-- Down migration is not possible\n{drop}", "utf-8"),
        (f"{drop}\n---- create above / drop below ----\n{undo}", "utf-8"),
        (f"-- // no amount\n{drop}\n-- //@UNDO\n{undo}", "utf-8"),
        (f"BEGIN; SELECT '; COMMIT; \n-- migrate:down'; /* ; BEGIN; */ {drop} COMMIT;", "utf-8"),
        (f"BEGIN; DO $do$ BEGIN NULL; BEGIN {drop} END; END $do$; COMMIT;", "utf-8"),
        (f"CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT 1; END; {drop}", "utf-8"),
        (f"\\set ON_ERROR_STOP on\n\\echo it's gone\nBEGIN; {drop} COMMIT; VACUUM;", "utf-8"),
        (f"\\restrict K3y\n{drop}\n\\unrestrict K3y", "utf-8"),
        ("SET search_path = ''; ALTER TABLE public.orders DROP amount", "utf-8"),
    ]:
        path = write(tmp_path / "migration.sql", text, encoding)
        [orders] = results(db, "check", "orders", "-m", path, code=1)
        assert changes(orders) == [("column_removed", "amount")], text


def test_migration_that_changes_indexes_concurrently(db):
    db.execute("CREATE UNIQUE INDEX one_each ON orders (customer); SELECT drift_accept('orders')")
    driftguard(db, "check", "-m", "-", input="create index concurrently on orders (amount)")
    driftguard(db, "check", "-m", "-", input="REINDEX TABLE CONCURRENTLY orders;")
    drop = "DROP INDEX /* at last */ CONCURRENTLY one_each"
    [orders] = results(db, "check", "orders", "-m", "-", input=drop, code=1)
    assert [code for code, _ in changes(orders)] == ["constraint_dropped"]


SWAP = """
CREATE {} INDEX CONCURRENTLY IF NOT EXISTS "Next" ON ONLY public.orders USING btree({});
DROP INDEX CONCURRENTLY one_each;
ALTER INDEX "Next" RENAME TO one_each;
"""


def test_migration_that_swaps_an_index(db):
    db.execute("CREATE UNIQUE INDEX one_each ON orders (customer); SELECT drift_accept('orders')")
    driftguard(db, "check", "-m", "-", input=SWAP.format("UNIQUE", "customer"))
    for weaker in SWAP.format("", "customer"), SWAP.format("UNIQUE", "customer, id"):
        [orders] = results(db, "check", "orders", "-m", "-", input=weaker, code=1)
        assert [code for code, _ in changes(orders)] == ["constraint_dropped"]


@pytest.mark.one_version
def test_migration_indexes_a_large_table_only_on_request(db):
    db.execute("""
        CREATE TABLE large (id integer, filler text);
        ALTER TABLE large ALTER filler SET STORAGE PLAIN;
        INSERT INTO large SELECT n, repeat('x', 5000) FROM generate_series(1, 1400) n;
    """)
    for needed in (
        "\nCREATE UNIQUE INDEX CONCURRENTLY ON large (id)",
        "\nCREATE INDEX CONCURRENTLY next ON large (id); ALTER INDEX next RENAME TO by_id",
    ):
        assert ':2: the migration would block writes to table large' in error_of(
            db, "check", "-m", "-", input=needed
        )
        driftguard(db, "check", "-m", "-", "--allow-rewrite", input=needed)

    db.connect(autocommit=False).cursor().execute("INSERT INTO large VALUES (0)")
    driftguard(db, "check", "-m", "-", input="CREATE INDEX CONCURRENTLY by_id ON large (id)")


def test_migrations_that_cannot_be_tried(db, tmp_path):
    first = write(tmp_path / "1.sql", "-- é\nSELECT 1;\n")
    path = tmp_path / "2.sql"
    for text, message in [
        ("SELECT 'é';\n\nALTER TABEL orders DROP id;", f"{path}:3: syntax error"),
        ("ALTER TABLE absent DROP id", '"absent" does not exist'),
        ("BEGIN; DROP TABLE orders; COMMIT; BEGIN; COMMIT;", "transaction control"),
        ("DROP TABLE orders; COMMIT;", "transaction control"),
        ("SELECT 1;\nCREATE INDEX CONCURRENTLY ON a.b.c.d (id)", f"{path}:2: improper"),
        ("\\echo a \\\\ DROP TABLE orders;", f"{path}:1: syntax error"),
        ("\\i other.sql", f"{path}:1: syntax error"),
        ("SELECT 1;\0DROP TABLE orders", "zero byte"),
    ]:
        assert message in error_of(db, "check", "-m", first, "-m", write(path, text))
    assert "no statement" in error_of(db, "check", "-m", write(path, "-- later\n"))
    driftguard(db, "check")


@pytest.mark.one_version
def test_migration_spares_a_busy_or_large_table(db):
    db.execute("""
        ALTER TABLE items ALTER sku SET STORAGE PLAIN;
        INSERT INTO items SELECT repeat('x', 5000) FROM generate_series(1, 1400);
    """)
    rewrite = "ALTER TABLE items ADD noise float8 DEFAULT random()"
    assert "Pass --allow-rewrite" in error_of(db, "check", "-m", "-", input=rewrite)
    driftguard(db, "check", "-m", "-", "--allow-rewrite", input=rewrite)

    db.connect(autocommit=False).cursor().execute("TABLE orders")
    assert "lock timeout" in error_of(
        db, "check", "-m", "-", "--lock-timeout", "10ms", input="DROP TABLE orders"
    )


def test_by_schema_and_tag(db):
    db.execute("""
        CREATE SCHEMA "Sales";
        CREATE TABLE "Sales".a (id int); CREATE TABLE "Sales".b (id int); CREATE TABLE c (id int);
        CREATE TABLE "Sales".gone ();
        SELECT drift_capture('"Sales".a', 'a'), drift_capture('"Sales".b', 'b'), drift_capture('c'),
               drift_capture('"Sales".gone', 'gone', 'track'),
               drift_define('feed', drift_shape('c')),
               drift_alter('b', tags => '{pii}'), drift_alter('c', tags => '{pii,old}'),
               drift_alter('feed', tags => '{pii}');
    """)
    db.execute('DROP TABLE "Sales".gone')
    unguarded(db, "ALTER TABLE c DROP id")

    def checked(*options, **more):
        return [result["name"] for result in results(db, "check", *options, **more)]

    assert checked("--schema", "Sales") == ["a", "b"]
    assert checked("--schema", "Sales", "--tag", "pii") == ["b"]
    assert db.execute("SELECT FROM driftguard.events WHERE contract = 'c'") == []
    assert checked("--tag", "pii", code=1) == ["b", "c"]
    assert checked("-n", "Sales", "-n", "public", "--tag", "pii", code=1) == ["b", "c"]
    assert checked("--tag", "old", "-m", "-", input='DROP TABLE "Sales".a') == ["c"]
    assert 'has the tag "pie"' in error_of(db, "check", "--tag", "pii", "--tag", "pie")
    assert "nothing to check" in error_of(db, "check", "-n", "Sales", "--tag", "old")
    assert "--schema and --tag" in error_of(db, "check", "a", "--tag", "pii")

    everything = results(db, "check", code=1)
    assert results(db, "check", "-n", "Sales", "-n", "public", code=1) == everything
    pending = "SELECT contract FROM driftguard.events WHERE status = 'pending'"
    unguarded(db, "ALTER TABLE c ADD id int")
    assert checked("--tag", "old", "--no-record") == ["c"] and ("c",) in db.execute(pending)
    assert checked("--tag", "old") == ["c"] and ("c",) not in db.execute(pending)
