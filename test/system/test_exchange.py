"""Random contracts, exported and imported again."""

import json
import random

import pytest

from cluster import Database

SEEDS = range(4)
TYPES = [
    "integer", "bigint", "text", "varchar(12)", "numeric(9,2)", "timestamptz", "boolean", "uuid",
    "jsonb", "text[]", "interval", "mood", "positive", "pair",
]
KEY_TYPES = {"integer", "bigint", "text", "uuid"}

# Each means something to YAML, JSON, Jinja or SQL.
AWKWARD = [
    "plain", "Two Words", "true", "no", "null", "~", "007", "1e3", "2026-01-01", "a: b", "# hash",
    "- dash", "it's", 'say "hi"', "back\\slash", "größe", "表", "🙂", " padded ", "*star", "&amp",
    "<<", "a.b", "x[]", "{{ env_var('X') }}", "{% raw %}", "{{ '{' }}", "select", "line\nbreak",
    "tab\there", "100%",
]
RULES = ["allow_widening", "treat_renames_as_breaking", "accept_compatible", "ignore_case"]
STATE = """
    SELECT name, relation, mode, shape, tags, vendor, description
    FROM driftguard.contracts ORDER BY name"""


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def create_table(db: Database, rng: random.Random, relation: str) -> None:
    columns = {name: rng.choice(TYPES) for name in rng.sample(AWKWARD, rng.randint(1, 8))}
    parts = [
        f"{quoted(name)} {kind} {rng.choice(['', 'NOT NULL', 'DEFAULT NULL'])}"
        for name, kind in columns.items()
    ]
    keys = [quoted(name) for name, kind in columns.items() if kind in KEY_TYPES]
    if keys:
        parts.append(f"PRIMARY KEY ({', '.join(keys)})")
        parts.append(f"CHECK ({keys[0]}::text <> '{{{{1}}}}')")
    if len(keys) > 1:
        parts.append(f"UNIQUE ({keys[-1]})")
    if rng.random() < 0.5:
        parts.append("parent_id integer DEFAULT 7 REFERENCES parent")
    db.execute(f"CREATE TABLE {relation} ({', '.join(parts)})")


def capture_random_tables(db: Database, rng: random.Random, modes: list[str]) -> None:
    db.execute("""
        CREATE SCHEMA "Other One";
        CREATE TYPE mood AS ENUM ('up', 'down');
        CREATE DOMAIN positive AS integer CHECK (VALUE > 0);
        CREATE TYPE pair AS (a integer, b mood);
        CREATE TABLE parent (id integer PRIMARY KEY);
        SELECT drift_capture('parent')""")
    for number, table in enumerate(rng.sample(AWKWARD, 12)):
        for schema in rng.sample(["public", '"Other One"'], rng.randint(1, 2)):
            relation = f"{schema}.{quoted(table)}"
            create_table(db, rng, relation)
            rules = {rule: rng.random() < 0.5 for rule in rng.sample(RULES, 2)}
            name = db.value(
                "SELECT drift_capture(%s, %s, %s, %s)",
                [relation, rng.choice([None, f"{schema} {number}"]), rng.choice(modes),
                 json.dumps(rules)],
            )
            db.execute(
                "SELECT drift_alter(%s, tags => %s::text[], vendor => %s, description => %s)",
                [name, rng.sample(AWKWARD, rng.randint(0, 3)), *rng.choices([None, *AWKWARD], k=2)],
            )


def export_and_import(db: Database, file_format: str) -> str:
    exported = db.value("SELECT drift_export(format => %s)", [file_format])
    db.execute("SELECT drift_drop(name) FROM driftguard.contracts")
    db.execute("SELECT drift_import(%s)", [exported])
    return exported


@pytest.mark.parametrize("seed", SEEDS)
def test_json_loses_nothing(db: Database, seed: int) -> None:
    rng = random.Random(seed)
    capture_random_tables(db, rng, ["enforce", "warn", "track", "off"])
    columns = [
        {"name": name, "required": rng.random() < 0.5, "severity": "warning", "tests": ["unique"],
         "description": rng.choice(AWKWARD)}
        for name in rng.sample(AWKWARD, 5)
    ]
    db.execute("SELECT drift_define('declared', %s)", [json.dumps({"columns": columns})])
    versioned = "models: [{name: m, versions: [v: 1, v: 2], columns: [name: a]}]"
    db.execute("SELECT drift_import(%s)", [versioned])
    before = db.execute(STATE)

    exported = export_and_import(db, "json")

    assert db.execute(STATE) == before
    assert db.value("SELECT contract FROM drift_diff('m')") == "m_v2"
    assert db.value("SELECT drift_export()") == exported
    db.execute("SELECT drift_import(%s)", [exported])
    assert db.value("SELECT max(version) FROM driftguard.contracts") == 1


def essentials(db: Database, constraint_kinds: set[str]) -> list[object]:
    """What dbt and ODCS can both say."""
    return [
        (
            name, relation, mode, tags, description,
            [(c["name"], c["type"], c.get("not_null", False)) for c in shape["columns"]],
            sorted(
                json.dumps(constraint, sort_keys=True)
                for constraint in shape.get("constraints", [])
                if constraint["kind"] in constraint_kinds
            ),
        )
        for name, relation, mode, shape, tags, _, description in db.execute(STATE)
    ]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "file_format, modes, constraint_kinds",
    [
        ("dbt", ["enforce"], {"primary_key", "unique", "foreign_key", "check"}),
        ("odcs", ["enforce", "warn", "off"], {"primary_key", "unique", "foreign_key"}),
    ],
)
def test_other_formats_keep_the_essentials(
    db: Database, seed: int, file_format: str, modes: list[str], constraint_kinds: set[str]
) -> None:
    capture_random_tables(db, random.Random(seed), modes)
    before = essentials(db, constraint_kinds)

    export_and_import(db, file_format)

    assert essentials(db, constraint_kinds) == before
    assert db.execute("SELECT * FROM drift_diff()") == []


def test_a_database_that_is_not_utf8(new_cluster) -> None:
    db = new_cluster(initdb_options=("--encoding=LATIN1",)).create_database("latin")
    schema_file = 'models: [{name: maß, columns: [name: "gr\\xF6\\xDFe"]}]'
    db.execute("SELECT drift_import(%s)", [schema_file])

    assert "name: größe" in export_and_import(db, "dbt")
    assert db.execute("SELECT name, shape->'columns'->0->>'name' FROM driftguard.contracts") == [
        ('"maß"', "größe")
    ]


DOCUMENTS = {
    "json": '[{"id": 1, "a.b": null, "": {"x": "2026-01-31"}, "m": [1.0]}, {"m": {"": true}}]',
    "xml": '<a v="1"><b c="2">text</b><b.c/><d><e>31</e></d></a>',
    "csv": "id;a.b;when\n1;;31/01/2026\n",
    "kv": "[a.b]\nc.d = 1\n",
    "x12": "ISA*00**00**ZZ*A*ZZ*B*260131*1200*U*00401*1*0*P*>~GS*PO*A*B*20260131*1200*1*X*004010~"
           "ST*850*1~N1*ST*STORE~PO1*1*A>B~SE*4*1~GE*1*1~IEA*1*1~",
}


@pytest.mark.parametrize("file_format", DOCUMENTS)
def test_odcs_keeps_the_contract_of_a_document(db: Database, file_format: str) -> None:
    sample = [DOCUMENTS[file_format], file_format]
    db.execute("SELECT drift_define('A Feed', drift_infer(%s, %s))", sample)
    before = db.execute(STATE)

    export_and_import(db, "odcs")

    assert db.execute(STATE) == before
    assert db.execute("SELECT * FROM drift_diff('A Feed', drift_infer(%s, %s))", sample) == []
