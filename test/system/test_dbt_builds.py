"""The DDL that dbt and KelpMesh send to PostgreSQL, replayed under imported contracts."""

import psycopg2
import pytest

from cluster import Database

SCHEMA_FILE = """
models:
  - name: makers
    config: {materialized: table, contract: {enforced: true}}
    columns:
      - {name: id, data_type: int, constraints: [type: primary_key]}
      - {name: name, data_type: text, constraints: [type: not_null]}
  - name: parts
    config: {materialized: incremental, contract: {enforced: true}}
    columns:
      - {name: id, data_type: int, constraints: [type: primary_key]}
      - name: maker_id
        data_type: int
        constraints: [{type: foreign_key, to: ref('makers'), to_columns: [id]}]
      - {name: price, data_type: numeric, constraints: [{type: check, expression: price > 0}]}
  - name: catalogue
    config: {materialized: view, contract: {enforced: true}}
    columns:
      - {name: id, data_type: int, constraints: [type: not_null]}
      - {name: name, data_type: text}
"""
MAKERS = "id int primary key, name text not null"
PARTS = "id int primary key, maker_id int references makers (id), price numeric check (price > 0)"
CATALOGUE = "SELECT p.id, m.name FROM parts p JOIN makers m ON m.id = p.maker_id"


def exists(db: Database, relation: str) -> bool:
    return db.value("SELECT to_regclass(%s) IS NOT NULL", [relation])


def swap_in(db: Database, kind: str, model: str, create: str) -> None:
    """Builds under a scratch name and renames in one transaction, then drops the old one."""
    backup = f"ALTER TABLE {model} RENAME TO {model}__dbt_backup;" if exists(db, model) else ""
    db.execute(f"BEGIN; {create}; {backup} ALTER TABLE {model}__dbt_tmp RENAME TO {model}")
    db.execute("COMMIT")
    db.execute(f"DROP {kind} IF EXISTS {model}__dbt_backup CASCADE")


def build_table(db: Database, model: str, columns: str, row: str) -> None:
    scratch = f"{model}__dbt_tmp"
    swap_in(db, "TABLE", model, f"CREATE TABLE {scratch} ({columns}); INSERT INTO {scratch} {row}")


def build_view(db: Database, model: str, query: str) -> None:
    swap_in(db, "VIEW", model, f"CREATE VIEW {model}__dbt_tmp AS ({query})")


def build_incremental(db: Database, model: str, columns: str, row: str, alter: str = "") -> None:
    if not exists(db, model):
        db.execute(f"BEGIN; CREATE TABLE {model} ({columns}); INSERT INTO {model} {row}; COMMIT")
        return
    db.execute(f"""
        BEGIN;
        CREATE TEMPORARY TABLE {model}__dbt_tmp1 AS ({row});
        {alter};
        DELETE FROM {model} WHERE id IN (SELECT id FROM {model}__dbt_tmp1);
        INSERT INTO {model} SELECT * FROM {model}__dbt_tmp1""")
    db.execute("COMMIT")
    db.close()


def run_project(db: Database, full_refresh: bool = False) -> None:
    build_table(db, "makers", MAKERS, "SELECT 1, 'Acme'")
    build_parts = build_table if full_refresh else build_incremental
    build_parts(db, "parts", PARTS, "SELECT 1 AS id, 1 AS maker_id, 2.5 AS price")
    build_view(db, "catalogue", CATALOGUE)


def drift(db: Database) -> list[tuple[str, str]]:
    return db.execute("SELECT contract, code FROM drift_diff() ORDER BY 1, 2")


@pytest.fixture
def project(db: Database) -> Database:
    db.execute("SELECT drift_import(%s)", [SCHEMA_FILE])
    run_project(db)
    return db


def test_full_builds_pass_and_leave_no_drift(project: Database) -> None:
    for _ in range(2):
        assert drift(project) == []
        run_project(project, full_refresh=True)

    assert drift(project) == []
    assert project.execute("SELECT * FROM catalogue") == [(1, "Acme")]
    assert project.value("SELECT count(*) FROM driftguard.events WHERE blocked") == 0
    assert project.value("SELECT max(version) FROM driftguard.contracts") == 1


def test_incremental_builds_pass_and_the_lost_foreign_key_is_reported(project: Database) -> None:
    for _ in range(2):
        run_project(project)

    # Dropping the parent's backup took the key, and an incremental run does not put it back.
    assert drift(project) == [("parts", "constraint_dropped")]
    assert project.value("SELECT count(*) FROM driftguard.events WHERE blocked") == 0
    assert project.value("SELECT count(*) FROM driftguard.events WHERE contract = 'parts'") == 1


@pytest.mark.parametrize(
    "contract, build",
    [
        ("makers", lambda db: build_table(db, "makers", "id int primary key", "SELECT 1")),
        ("makers", lambda db: build_table(
            db, "makers", "id int primary key, name text", "SELECT 1")),
        ("makers", lambda db: build_table(
            db, "makers", "id int, name text not null", "SELECT 1, ''")),
        ("catalogue", lambda db: build_view(db, "catalogue", "SELECT id, 1 AS name FROM parts")),
        ("parts", lambda db: build_incremental(
            db, "parts", PARTS, "SELECT 1 AS id, 1 AS maker_id", "ALTER TABLE parts DROP price")),
    ],
    ids=["column", "not_null", "primary_key", "view_type", "incremental_column"],
)
def test_a_breaking_build_is_refused(project: Database, contract: str, build) -> None:
    run_project(project, full_refresh=True)

    with pytest.raises(psycopg2.Error, match=rf"\[{contract}\]") as refusal:
        build(project)

    assert refusal.value.pgcode == "23V01"
    assert drift(project) == []
    assert project.execute("SELECT * FROM catalogue") == [(1, "Acme")]
    run_project(project, full_refresh=True)


def kelpmesh_build(db: Database, query: str) -> None:
    """KelpMesh commits each statement."""
    db.execute('DROP TABLE IF EXISTS "sales"')
    db.execute(f'CREATE TABLE "sales" AS {query}')


def test_kelpmesh_rebuilds_a_table_model(db: Database) -> None:
    model = "-- materialized: table\n-- contract: true\nSELECT 1::integer AS id"
    db.execute("SELECT drift_import_model('sales', %s)", [model])
    for _ in range(2):
        kelpmesh_build(db, model)
        assert drift(db) == []

    with pytest.raises(psycopg2.Error, match="type mismatch"):
        kelpmesh_build(db, "SELECT 'one' AS id")
    assert drift(db) == [("sales", "relation_missing")]


def test_a_schema_file_needs_allow_drop_once(db: Database) -> None:
    schema_file = "models: [{name: sales, contract: {enforced: true}, columns: [name: id]}]"
    db.execute("SELECT drift_import(%s)", [schema_file])
    kelpmesh_build(db, "SELECT 1 AS id")
    with pytest.raises(psycopg2.Error, match=r"\[sales\]"):
        kelpmesh_build(db, "SELECT 2 AS id")

    db.execute("""SELECT drift_alter('sales', rules => '{"allow_drop": true}')""")
    db.execute("SELECT drift_import(%s)", [schema_file])
    kelpmesh_build(db, "SELECT 2 AS id")

    assert db.value("SELECT id FROM sales") == 2
    with pytest.raises(psycopg2.Error, match=r"\[sales\]"):
        db.execute("ALTER TABLE sales RENAME id TO key")


def build_with_late_key(db: Database) -> None:
    build_table(db, "makers", "id int, name text not null", "SELECT 1, 'Acme'")
    db.execute("ALTER TABLE makers ADD PRIMARY KEY (id)")


def test_a_watch_allows_for_rebuilds_and_says_how(db: Database) -> None:
    db.execute("SELECT drift_watch('public', 'enforce')")
    build_with_late_key(db)
    build_view(db, "catalogue", "SELECT id FROM makers")

    for build in [
        build_with_late_key, lambda db: build_table(db, "makers", MAKERS, "SELECT 1, ''")
    ]:
        with pytest.raises(psycopg2.Error) as refusal:
            build(db)
        assert "allow_rebuild" in refusal.value.diag.message_hint
    db.execute("""SELECT drift_alter(name, rules => '{"allow_rebuild": true}')
                  FROM driftguard.contracts""")
    db.execute("DROP TABLE makers__dbt_backup CASCADE")
    build_with_late_key(db)
    build_view(db, "catalogue", "SELECT id FROM makers")
    assert drift(db) == []

    # Only a key may come late, and only after a swap.
    for build in [
        lambda db: build_table(db, "makers", "id int, name text", "SELECT 1"),
        lambda db: db.execute("ALTER TABLE makers DROP CONSTRAINT makers_pkey"),
    ]:
        with pytest.raises(psycopg2.Error, match=r"\[makers\]") as refusal:
            build(db)
        assert "allow_rebuild" not in refusal.value.diag.message_hint


def test_a_watch_says_how_to_allow_for_a_lost_foreign_key(db: Database) -> None:
    db.execute("SELECT drift_watch('public', 'enforce')")
    run_project(db)

    with pytest.raises(psycopg2.Error, match=r"\[parts\] constraint foreign key") as refusal:
        build_table(db, "makers", MAKERS, "SELECT 1, 'Acme'")
    assert "allow_rebuild" in refusal.value.diag.message_hint
