"""driftguard define, import and export."""

import pytest

from program import ORDERS, driftguard, error_of, write

pytestmark = pytest.mark.one_version

SCHEMA_YML = """\
version: 2
models:
  - name: customers
    config: {contract: {enforced: true}}
    columns:
      - {name: id, data_type: bigint}
      - {name: prénom, data_type: text}
"""
MODEL_SQL = "-- contract: true\nSELECT id::bigint AS id FROM {{ ref('customers') }}\n"


def contracts(db):
    return db.execute("SELECT name, relation, mode, shape FROM driftguard.contracts ORDER BY name")


def required_columns(db):
    [(_, _, _, shape)] = contracts(db)
    return {column["name"]: column.get("required", True) for column in shape["columns"]}


def test_define_merges_its_samples(db, tmp_path):
    first = write(tmp_path / "1.json", '{"id": 1, "note": "a"}')
    second = write(tmp_path / "2.json", '{"id": 2, "paid": true}')
    third = write(tmp_path / "3.json", '{"id": 3, "tax": 0.2}')

    defined = driftguard(db, "define", "bills", first, second)
    assert defined.stdout == "bills: version 2, 3 columns\n"
    assert required_columns(db) == {"id": True, "note": False, "paid": False}
    assert "unchanged, version 2" in driftguard(db, "define", "bills", first, second).stdout
    driftguard(db, "check", "bills", "-f", first, "-f", second, "--fail-on", "any")

    driftguard(db, "define", "bills", "--learn", third)
    assert required_columns(db) == {"id": True, "note": False, "paid": False, "tax": False}
    driftguard(db, "define", "bills", third)
    assert required_columns(db) == {"id": True, "tax": True}


def test_define_stores_nothing_on_an_error(db, tmp_path):
    db.execute(ORDERS)
    before = contracts(db)
    good = write(tmp_path / "good.xml", "<a><b>1</b></a>")
    bad = write(tmp_path / "bad.xml", "<a>\n<b></a>")

    assert error_of(db, "define", "bills", good, bad).startswith(f"{bad}: ")
    assert "does not exist" in error_of(db, "define", "bills", "--learn", good)
    assert "name first" in error_of(db, "define", good, good)
    assert "guards relation public.orders" in error_of(db, "define", "orders", good)
    assert contracts(db) == before


def test_import_schema_file_and_model(db, tmp_path):
    db.execute("CREATE SCHEMA marts; CREATE TABLE marts.customers ()")
    schema = write(tmp_path / "schema.yml", SCHEMA_YML)
    model = write(tmp_path / "active.sql", MODEL_SQL)
    listing = (
        "marts.active: version 1, on marts.active, mode enforce (no such relation yet)\n"
        "marts.customers: version 1, on marts.customers, mode enforce\n"
        "0 new, 0 changed, 2 unchanged, 0 dropped\n"
    )
    assert "2 new" in driftguard(db, "import", "-n", "marts", schema, model).stdout

    for encoding in ["utf-8-sig", "utf-16"]:
        write(schema, SCHEMA_YML.replace("\n", "\r\n"), encoding)
        assert driftguard(db, "import", "-n", "marts", schema, model).stdout == listing


def test_import_takes_all_files_or_none(db, tmp_path):
    good = write(tmp_path / "good.yml", SCHEMA_YML)
    bad = write(tmp_path / "bad.yml", "models:\n  - name: a\n   columns: []\n")
    latin = write(tmp_path / "latin.yml", SCHEMA_YML, "latin-1")

    message = error_of(db, "import", good, bad)
    assert message.startswith(f"{bad}: ") and "line 3" in message.lower()
    assert error_of(db, "import", good, latin).startswith(f"{latin}: line 7 is not valid UTF-8")
    empty = driftguard(db, "import", write(bad, "version: 2\n"), code=2)
    assert empty.stderr.splitlines() == [
        f"driftguard: {bad}: the document has no contract to import",
        "driftguard: error: nothing to import",
    ]
    assert contracts(db) == []


def test_export_then_import(db, tmp_path):
    db.execute(ORDERS)
    driftguard(db, "define", "bills", write(tmp_path / "1.json", '{"é\\u007f": [1]}'))
    before = contracts(db)
    exported = driftguard(db, "export").stdout
    driftguard(db, "export", "-o", tmp_path / "contracts.json")
    assert (tmp_path / "contracts.json").read_text() == exported

    db.execute("SELECT drift_drop(name) FROM driftguard.contracts")
    driftguard(db, "import", "-", input=exported)
    assert contracts(db) == before


def test_export_formats(db, tmp_path):
    db.execute(ORDERS)
    for form in ["dbt", "odcs"]:
        expected = db.value("SELECT drift_export('orders', %s)", [form])
        assert driftguard(db, "export", "orders", "--format", form).stdout == expected

    kept = write(tmp_path / "contracts.json", "earlier")
    assert "absent" in error_of(db, "export", "absent", "-o", kept)
    assert kept.read_text() == "earlier"


def test_exported_contracts_gate_a_schema_built_elsewhere(db):
    db.execute(ORDERS + "CREATE SCHEMA gone CREATE TABLE t (); SELECT drift_capture('gone.t')")
    exported = driftguard(db, "export").stdout
    db.execute("""
        DROP EXTENSION driftguard;
        DROP SCHEMA gone CASCADE;
        ALTER TABLE orders DROP amount;
    """)
    db.execute("""
        CREATE EXTENSION driftguard;
        CREATE ROLE contracts_viewer LOGIN;
        SELECT drift_grant('contracts_viewer', 'viewer');
    """)
    driftguard(db, "import", "-", input=exported)
    text = driftguard(db, "check", "-U", "contracts_viewer", code=1).stdout
    assert "column 'amount' is missing" in text
    assert "relation 'gone.t' is missing" in text
    assert driftguard(db, "export", "-U", "contracts_viewer").stdout == exported
