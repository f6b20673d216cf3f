"""Contracts in git: import's plan, --dry-run and --prune, and exports that carry watches."""

import json

import pytest

from program import driftguard, error_of, write

pytestmark = pytest.mark.one_version

SHOP = """
    CREATE SCHEMA "Shop";
    CREATE TABLE "Shop".orders (id int PRIMARY KEY, note text, total numeric);
    CREATE TABLE "Shop".carts (id int);
    CREATE TABLE "Shop".stock (id int);
    CREATE TABLE "Shop".orders_bak (id int);
    CREATE TABLE logs (id int);
    SELECT drift_capture('logs');
    SELECT drift_watch('"Shop"', 'warn', '{"allow_rebuild": true}', '{indexes}', '{*_bak}')"""
WATCHES = "SELECT to_jsonb(w) - 'created_at' FROM driftguard.watches w"


def export(db):
    return db.value("SELECT drift_export()")


def names(db):
    return [name for (name,) in db.execute("SELECT name FROM driftguard.contracts ORDER BY 1")]


def test_a_dry_run_prints_the_plan_of_the_real_import(db, tmp_path):
    db.execute(SHOP)
    before = export(db)
    file = json.loads(before)
    _carts, orders, stock, _logs = file["contracts"]
    orders["mode"] = "enforce"
    shape = orders["shape"]
    shape["columns"][0]["type"] = "bigint"
    shape["columns"][1] = {"name": "coupon", "type": "text"}
    shape["constraints"] = [{"kind": "unique", "columns": ["id"]}]
    shape["rules"]["allow_widening"] = True
    returns = {"name": "returns", "relation": '"Shop".returns', "shape": {"columns": []}}
    file["contracts"] = [orders, stock, returns]
    file["watches"][0]["mode"] = "enforce"
    command = ["import", write(tmp_path / "c.json", json.dumps(file)), "--prune", "-n", '"Shop"']

    dry_run = driftguard(db, *command, "--dry-run")

    assert export(db) == before
    assert "nothing was changed" in dry_run.stderr
    assert dry_run.stdout.splitlines() == [
        '"Shop".carts: dropped',
        '"Shop".orders: version 2, on "Shop".orders, mode enforce',
        "  mode from warn to enforce",
        "  rule allow_widening from none to true",
        "  column id: type from integer to bigint",
        "  column coupon: added, text",
        "  column note: removed",
        '  constraints: added {"kind": "unique", "columns": ["id"]}',
        '  constraints: removed {"kind": "primary_key", "columns": ["id"]}',
        '"Shop".stock: version 1, on "Shop".stock, mode warn',
        'returns: version 1, on "Shop".returns, mode enforce (no such relation yet)',
        "  new",
        "watch on Shop: mode enforce",
        "  mode from warn to enforce",
        "1 new, 2 changed, 1 unchanged, 1 dropped",
    ]
    assert driftguard(db, *command).stdout == dry_run.stdout
    assert names(db) == ['"Shop".orders', '"Shop".stock', "logs", "returns"]
    assert driftguard(db, *command).stdout.endswith("0 new, 0 changed, 3 unchanged, 0 dropped\n")


def test_prune_stays_within_a_schema_and_a_tag(db, tmp_path):
    db.execute(SHOP)
    for name in ["logs", '"Shop".carts']:
        db.execute("SELECT drift_alter(%s, tags => '{git}')", [name])
    file = write(tmp_path / "c.json", db.value("SELECT drift_export(%s)", ['"Shop".orders']))

    assert "--prune needs --schema or --tag" in error_of(db, "import", file, "--prune")
    assert "--tag goes with --prune" in error_of(db, "import", file, "--tag", "git")
    driftguard(db, "import", file, "--prune", "--tag", "git", "--schema", "public")
    assert names(db) == ['"Shop".carts', '"Shop".orders', '"Shop".stock']
    driftguard(db, "import", file, "--prune", "--tag", "git")
    assert names(db) == ['"Shop".orders', '"Shop".stock']


def test_prune_spares_what_a_file_only_documents_and_refuses_an_empty_file(db, tmp_path):
    db.execute(SHOP)
    before = export(db)
    documented = write(tmp_path / "a.yml", "models: [{name: logs, columns: [name: id]}]")

    driftguard(db, "import", documented, "--prune", "-n", "public")
    driftguard(db, "import", write(tmp_path / "b.yml", ""), "--prune", "-n", "public", code=2)

    assert export(db) == before


def test_an_export_carries_watches_to_a_database_without_their_schemas(db):
    db.execute(SHOP)
    before, watches = export(db), db.execute(WATCHES)
    assert "watches" not in db.value("SELECT drift_export('logs')")
    db.execute("""SELECT drift_unwatch('"Shop"');
                  SELECT drift_drop(name) FROM driftguard.contracts;
                  DROP SCHEMA "Shop" CASCADE""")

    driftguard(db, "import", "-", input=before)

    assert (export(db), db.execute(WATCHES)) == (before, watches)
    db.execute('CREATE SCHEMA "Shop"; CREATE TABLE "Shop".gifts (); CREATE TABLE "Shop".x_bak ()')
    assert '"Shop".gifts' in names(db) and '"Shop".x_bak' not in names(db)


def test_an_imported_watch_captures_its_schema_and_takes_its_owner(db):
    db.execute("CREATE TABLE logs (id int); CREATE ROLE import_editor LOGIN")
    db.execute("SELECT drift_grant('import_editor', 'editor')")
    file = '{"driftguard_export": 1, "watches": [{"schema": "public", "mode": "warn"}]}'

    refused = driftguard(db, "import", "-U", "import_editor", "-", input=file, code=2)
    assert "must be owner of schema public" in refused.stderr
    assert driftguard(db, "import", "-", input=file).stdout.splitlines() == [
        "logs: version 1, on public.logs, mode warn",
        "  new",
        "watch on public: mode warn",
        "  new",
        "2 new, 0 changed, 0 unchanged, 0 dropped",
    ]
    driftguard(db, "import", "-U", "import_editor", "-", input=file)
    system = driftguard(db, "import", "-", input=file.replace("public", "pg_catalog"), code=2)
    assert "belongs to the system" in system.stderr


@pytest.mark.parametrize("name, text", [
    ("a.json", '{"$schema": "https://json-schema.org/draft/2020-12/schema", "properties": {}}'),
    ("a.json", '{"openapi": "3.1.0", "info": {"title": "Shop"}}'),
    ("a.json", '{"driftguard_export": 1, "contracts": []}'),
    ("a.yaml", "openapi: 3.1.0\ninfo:\n  title: Shop\n"),
])
def test_define_points_a_schema_file_to_import(db, tmp_path, name, text):
    assert "driftguard import" in error_of(db, "define", "feed", write(tmp_path / name, text))
    assert names(db) == []


def test_define_takes_a_sample_that_names_its_schema(db, tmp_path):
    driftguard(db, "define", "a", write(tmp_path / "a.json", '{"$schema": "a.json", "id": 1}'))
    schema = write(tmp_path / "b.json", '{"$schema": "x", "properties": {}}')
    driftguard(db, "define", "b", schema, "--file-format", "json")
    assert names(db) == ["a", "b"]


def test_the_plan_knows_a_function_and_a_contract_that_two_files_have(db, tmp_path):
    db.execute("CREATE FUNCTION one() RETURNS int RETURN 1; SELECT drift_capture_function('one()')")
    first, second = (write(tmp_path / name, export(db)) for name in ("a.json", "b.json"))

    result = driftguard(db, "import", first, second)

    assert result.stdout.splitlines()[0] == "one: version 1, on public.one(), mode enforce"
    assert f"{second}: [one] is in {first} too" in result.stderr
