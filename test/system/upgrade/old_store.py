"""A database as a user of 0.1.0 leaves it: every table filled, with views and grants on top."""

from dataclasses import dataclass
from typing import Any

from cluster import Database
from descriptions import MEMBERS, Interface, interface
from release import released_test_module

Row = tuple[Any, ...]

UPDATE = "ALTER EXTENSION driftguard UPDATE"

# A contract is inferred from the first document of each pair, and the second has drifted.
DOCUMENTS = """
CREATE SCHEMA samples;
CREATE TABLE samples.documents (format text, first text, second text);
INSERT INTO samples.documents VALUES
    ('json', '{"id": 1, "lines": [{"sku": "a", "n": 1}]}', '{"id": "x", "lines": [{"sku": "a"}]}'),
    ('xml', '<o id="1"><line><n>1</n></line></o>', '<o><line><n>x</n><m>1</m></line></o>'),
    ('csv', E'id,total,day\\n1,2.5,2020-01-01\\n', E'id,total\\nx,2.5\\n'),
    ('kv', E'host=a\\nport=1\\n', E'host=a\\ndebug=true\\n');
SELECT drift_define('sample_' || format, drift_infer(first, format)) FROM samples.documents;
"""

# A view of the user's on each of our views, and on a call of each of our functions.
USER_VIEWS = f"""
SELECT format('CREATE VIEW mine.%I AS TABLE %s', relname, oid::regclass)
FROM pg_class WHERE (tableoid, oid) IN ({MEMBERS}) AND relkind = 'v'
UNION ALL
SELECT format('CREATE VIEW mine.%I AS SELECT result::text FROM %s.%I(%s) result',
              proname || '_' || pronargs || '_' || oid, pronamespace::regnamespace, proname,
              (SELECT string_agg('NULL::' || type::regtype, ', ') FROM unnest(proargtypes) type))
FROM pg_proc WHERE (tableoid, oid) IN ({MEMBERS}) AND proname LIKE 'drift\\_%'
"""

USER_GRANTS = f"""
SELECT format('GRANT EXECUTE ON FUNCTION %s TO pg_monitor', oid::regprocedure)
FROM pg_proc WHERE (tableoid, oid) IN ({MEMBERS})
UNION ALL
SELECT format('REVOKE EXECUTE ON FUNCTION %s FROM PUBLIC', oid::regprocedure)
FROM pg_proc WHERE proname IN ('drift_try', 'drift_purge')
UNION ALL
SELECT format('GRANT SELECT ON %s TO pg_monitor', oid::regclass)
FROM pg_class WHERE (tableoid, oid) IN ({MEMBERS}) AND relkind IN ('r', 'v', 'S')
UNION ALL
VALUES ('REVOKE SELECT ON driftguard.usage FROM PUBLIC')
"""

# A fingerprint is derived from the shape, in a format that may change.
COLUMNS = """
SELECT attrelid::regclass::text, string_agg(quote_ident(attname), ', ' ORDER BY attnum)
FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
WHERE relnamespace = 'driftguard'::regnamespace AND relkind = 'r' AND attnum > 0
  AND attname <> 'fingerprint'
GROUP BY attrelid
"""


@dataclass
class OldStore:
    """What 0.1.0 said of the database."""

    columns: dict[str, str]
    rows: dict[str, list[Row]]
    verdicts: set[Row]
    interface: Interface
    user_views: list[Row]
    grants: str
    dump: str
    export: str


def rows(db: Database, columns: dict[str, str]) -> dict[str, list[Row]]:
    return {
        table: db.execute(f"SELECT ROW({names})::text FROM {table} ORDER BY 1")
        for table, names in columns.items()
    }


def verdicts(db: Database) -> set[Row]:
    """Each change that a check finds, in the relations and in the drifted documents."""
    wanted = "SELECT contract, code, path, points, violates FROM"
    return set(db.execute(
        f"{wanted} drift_diff() UNION {wanted} samples.documents,"
        " drift_diff('sample_' || format, drift_infer(second, format))"
    ))


def user_views(db: Database) -> list[Row]:
    return db.execute(
        "SELECT viewname, definition FROM pg_views WHERE schemaname = 'mine' ORDER BY 1"
    )


def script_of(db: Database, query: str) -> str:
    return ";\n".join(statement for (statement,) in db.execute(query))


def assert_guarded(db: Database) -> None:
    released_test_module("shop")["assert_guarded"](db)


def fill(db: Database) -> OldStore:
    """Runs under 0.1.0, in a database that has the extension."""
    released_test_module("shop")["open_shop"](db)
    db.execute(released_test_module("test_upgrade")["EXPRESSIONS"])
    db.execute(DOCUMENTS)
    db.execute("CREATE SCHEMA mine;" + script_of(db, USER_VIEWS))
    grants = script_of(db, USER_GRANTS)
    db.execute(grants)
    columns = dict(db.execute(COLUMNS))
    return OldStore(
        columns, rows(db, columns), verdicts(db), interface(db), user_views(db), grants,
        db.run("pg_dump").stdout, db.value("SELECT drift_export()"),
    )
