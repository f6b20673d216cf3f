"""A dbt manifest as large as a big project's."""

import json

from cluster import Database
from memory import capped_cursor

MODELS = 1000
COLUMNS = [f"column_{number}" for number in range(40, 0, -1)]


def manifest() -> str:
    """Like dbt's own, it is mostly SQL and settings that no contract needs."""
    unread = {f"setting_{number}": [None, {"meta": {}}] for number in range(12)}
    columns = {name: {"name": name, "data_type": "bigint", **unread} for name in COLUMNS}
    nodes = {}
    for number in range(MODELS):
        model = f"model.big.m{number}"
        nodes[model] = {
            "resource_type": "model", "name": f"m{number}", "schema": "public", "columns": columns,
            "config": {"contract": {"enforced": True}, **unread}, "raw_code": "select 1\n" * 3000,
        }
        nodes[f"test.big.{number}"] = {
            "resource_type": "test", "attached_node": model, "config": unread,
            "test_metadata": {"name": "unique", "kwargs": {"column_name": COLUMNS[0]}},
        }
    version = "https://schemas.getdbt.com/dbt/manifest/v12.json"
    return json.dumps({"metadata": {"dbt_schema_version": version}, "nodes": nodes})


def test_a_manifest_of_50_mb_takes_little_more_memory_than_its_text(db: Database) -> None:
    text = manifest()
    assert len(text) > 50_000_000
    db.execute("CREATE TABLE file (text text); ALTER TABLE file ALTER text SET STORAGE EXTERNAL")
    db.execute("INSERT INTO file VALUES (%s)", [text])

    capped_cursor(db, megabytes=220).execute("SELECT drift_import(text) FROM file")

    assert db.value("SELECT count(*) FROM driftguard.contracts WHERE mode = 'enforce'") == MODELS
    columns = db.value("SELECT shape -> 'columns' FROM driftguard.contracts WHERE name = 'm7'")
    assert [column["name"] for column in columns] == COLUMNS
    assert columns[0]["tests"] == ["unique"]
