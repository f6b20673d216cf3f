"""The extension's objects in a database, described so that two databases can be compared."""

from typing import Any, NamedTuple

from cluster import Database

MEMBERS = """
SELECT classid, objid FROM pg_depend
WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'driftguard')
"""

OBJECTS = f"""
WITH member AS (
    SELECT classid, objid, pg_describe_object(classid, objid, 0) AS name
    FROM ({MEMBERS}) members
), relation AS (
    SELECT * FROM member WHERE classid = 'pg_class'::regclass
), acl AS (
    SELECT tableoid AS classid, oid AS objid, relowner AS owner, relacl AS acl FROM pg_class
    UNION ALL SELECT tableoid, oid, proowner, proacl FROM pg_proc
    UNION ALL SELECT tableoid, oid, nspowner, nspacl FROM pg_namespace
)
SELECT name, 'comment', obj_description(objid, classid::regclass::name) FROM member
UNION ALL
SELECT name, 'owner', owner::regrole::text FROM member JOIN acl USING (classid, objid)
UNION ALL
SELECT name, 'privilege', item::text FROM member JOIN acl USING (classid, objid), unnest(acl) item
UNION ALL
SELECT name, 'dumped', extcondition[array_position(extconfig, objid)]
FROM relation JOIN pg_extension ON objid = ANY (extconfig)
UNION ALL
SELECT name, 'definition', pg_get_functiondef(oid)
FROM member JOIN pg_proc p ON (p.tableoid, oid) = (classid, objid) WHERE prokind <> 'a'
UNION ALL
SELECT name, 'definition', ROW(relpersistence, relreplident, reloptions, pg_get_viewdef(oid))::text
FROM relation JOIN pg_class ON oid = objid
UNION ALL
SELECT name, 'column ' || rank() OVER (PARTITION BY attrelid ORDER BY attnum),
       ROW(attname, format_type(atttypid, atttypmod), attcollation::regcollation, attnotnull,
           attidentity, attgenerated, pg_get_expr(adbin, adrelid))::text
FROM relation JOIN pg_attribute ON attrelid = objid AND attnum > 0 AND NOT attisdropped
LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
UNION ALL
SELECT name, conname, pg_get_constraintdef(oid)
FROM relation JOIN pg_constraint ON conrelid = objid
UNION ALL
SELECT name, 'index', pg_get_indexdef(indexrelid) FROM relation JOIN pg_index ON indrelid = objid
UNION ALL
SELECT name, 'trigger', ROW(tgenabled, pg_get_triggerdef(oid))::text
FROM relation JOIN pg_trigger ON tgrelid = objid
UNION ALL
SELECT name, 'definition', ROW(evtevent, evtfoid::regproc, evtenabled, evttags)::text
FROM member JOIN pg_event_trigger t ON (t.tableoid, oid) = (classid, objid)
"""

FUNCTIONS = f"""
SELECT oid::regproc::text, pg_get_function_arguments(oid), pg_get_function_result(oid),
       pronargs - pronargdefaults
FROM pg_proc WHERE (tableoid, oid) IN ({MEMBERS})
"""

VIEWS = f"""
SELECT relname, array_agg(attname || ' ' || format_type(atttypid, atttypmod) ORDER BY attnum)
FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
WHERE (c.tableoid, c.oid) IN ({MEMBERS}) AND relkind = 'v' GROUP BY relname
"""


class Function(NamedTuple):
    name: str
    arguments: str
    result: str
    required_count: int

    def serves_callers_of(self, old: "Function") -> bool:
        return (
            (self.name, self.result) == (old.name, old.result)
            and f"{self.arguments}, ".startswith(f"{old.arguments}, " if old.arguments else "")
            and self.required_count <= old.required_count
        )


class Interface(NamedTuple):
    """What a program can be written against."""

    functions: list[Function]
    view_columns: dict[str, list[str]]
    settings: set[tuple[Any, ...]]


def interface(db: Database) -> Interface:
    db.execute("LOAD 'driftguard'")
    settings = db.execute(
        "SELECT name, vartype, context, boot_val FROM pg_settings WHERE name LIKE 'driftguard.%'"
    )
    functions = [Function(*row) for row in db.execute(FUNCTIONS)]
    return Interface(functions, dict(db.execute(VIEWS)), set(settings))


def objects(db: Database) -> set[tuple[Any, ...]]:
    """Definitions, comments, owners, privileges and dump flags, as (object, aspect, text)."""
    return set(db.execute(OBJECTS))
