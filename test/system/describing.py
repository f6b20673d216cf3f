"""Descriptions of databases, fetched with the program's own query, and the shapes in them."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from psycopg2.extensions import connection as Connection

import everything
from cluster import TOP, Database

QUERY = (TOP / "src/program/queries/describe.sql").read_text()
KINDS = ["indexes", "triggers", "policies", "grants", "replication", "definition"]

# What the server's printing functions lay out or spell otherwise than the catalog reader does.
AWKWARD = r"""
CREATE SCHEMA hidden;
CREATE TYPE hidden."Mood" AS ENUM ('a,b', 'say "hi"', E'two\nlines', 'back\slash', '');
CREATE DOMAIN hidden.amount AS numeric(9, 2) NOT NULL DEFAULT CASE WHEN true THEN 1 END
    CHECK (VALUE <> 3);
CREATE DOMAIN hidden.amounts AS hidden.amount[] CHECK (cardinality(VALUE) < 9);
CREATE TYPE hidden.nested AS (inside pair[], amounts hidden.amounts);
CREATE TYPE hidden.code;
CREATE FUNCTION hidden.code_in(cstring, oid, integer) RETURNS hidden.code
    LANGUAGE internal IMMUTABLE STRICT AS 'varcharin';
CREATE FUNCTION hidden.code_out(hidden.code) RETURNS cstring
    LANGUAGE internal IMMUTABLE STRICT AS 'varcharout';
CREATE TYPE hidden.code (INPUT = hidden.code_in, OUTPUT = hidden.code_out, LIKE = text,
    TYPMOD_IN = varchartypmodin, TYPMOD_OUT = varchartypmodout);

CREATE TABLE hidden.odd (
    gone integer,
    "a (b" integer DEFAULT CASE WHEN random() > 1 THEN 1 ELSE -1 END,
    "WHEN (" text DEFAULT E'x\n  y ( z' CHECK (CASE "WHEN (" WHEN ')' THEN false ELSE true END),
    mood hidden."Mood"[] DEFAULT '{"a,b"}',
    nested hidden.nested,
    sized hidden.code(7),
    sizes hidden.code(8)[],
    plain text COLLATE "C",
    span interval day to second(2) DEFAULT '1 day 2 hours',
    at timestamptz(3) DEFAULT '2020-01-02 03:04:05+06',
    ratio float8 DEFAULT '0.1', bytes bytea DEFAULT 'a\\b', price money DEFAULT '1234.5',
    ids integer[] CHECK (ids[CASE WHEN ids[1] = 1 THEN 1 END:CASE WHEN true THEN 2 END] <> '{}'),
    catalog pg_publication CHECK (tableoid <> 0),
    CHECK (coalesce(CASE WHEN ratio > 0 THEN 1 END, CASE WHEN ratio < 0 THEN 2 END) > 0) NOT VALID
);
ALTER TABLE hidden.odd DROP gone;
CREATE INDEX "x (y" ON hidden.odd (
    lower(plain), ratio, (lower(plain) COLLATE "POSIX") text_pattern_ops DESC,
    (upper(plain) COLLATE "default"), (at AT TIME ZONE 'UTC'), (ARRAY[ratio, 1]),
    (CASE WHEN ratio > 0 THEN 'a, b' END COLLATE "A b".plain));
CREATE TRIGGER " WHEN (" BEFORE UPDATE OF "WHEN (" ON hidden.odd FOR EACH ROW
    WHEN (CASE WHEN new."WHEN (" = ') EXECUTE' THEN true END)
    EXECUTE FUNCTION "A b".note('', 'é0', ' WHEN (', 'p');
CREATE POLICY many ON hidden.odd USING (
    EXISTS (WITH w AS (SELECT id FROM teams UNION ALL SELECT 1)
            SELECT count(*) FROM w LEFT JOIN teams t USING (id) WHERE id = "a (b"
            GROUP BY id HAVING count(*) > 0 ORDER BY 1 LIMIT 2 OFFSET 1)
    AND ids = ARRAY(VALUES (1), (2)));
REVOKE ALL ON hidden.odd FROM postgres;
CREATE VIEW hidden.summary AS WITH w AS (SELECT ';' AS a) SELECT a, 1 + 1 FROM w;
CREATE TABLE hidden.bare ();
CREATE FOREIGN DATA WRAPPER nothing;
CREATE SERVER nowhere FOREIGN DATA WRAPPER nothing;
CREATE FOREIGN TABLE hidden.far (a integer NOT NULL CHECK (a > 0)) SERVER nowhere;

CREATE TABLE hidden.whole (id integer PRIMARY KEY) PARTITION BY HASH (id);
CREATE TABLE hidden.part PARTITION OF hidden.whole FOR VALUES WITH (MODULUS 1, REMAINDER 0);
CREATE TABLE hidden.tree (id integer REFERENCES hidden.whole) PARTITION BY LIST (id);
CREATE TABLE hidden.leaf PARTITION OF hidden.tree DEFAULT;
ALTER PUBLICATION listed ADD TABLE hidden.tree;
"""
AWKWARD_NAMES = [f"hidden.{name}" for name in "odd summary bare far whole tree".split()]
EVERYTHING = everything.SURROUNDINGS + everything.TABLES + everything.VIEWS + AWKWARD

FUNCTIONS = """
CREATE TYPE grade AS ENUM ('low', 'high');
CREATE TABLE t (id integer, grade grade);
CREATE FUNCTION f(a integer, b text = 'x, y', VARIADIC c grade[] = ARRAY['low'::grade, 'high'])
    RETURNS SETOF t LANGUAGE sql AS 'TABLE t';
CREATE FUNCTION f(OUT integer, INOUT "B" numeric = CASE WHEN true THEN 1 END)
    LANGUAGE plpgsql AS 'BEGIN END';
CREATE FUNCTION classes() RETURNS pg_class LANGUAGE sql AS 'TABLE pg_class';
CREATE FUNCTION listing() RETURNS TABLE (a t, b integer) LANGUAGE sql AS 'SELECT t, 1 FROM t';
CREATE AGGREGATE total(integer) (SFUNC = int4pl, STYPE = integer);
"""

STANDARD_BODIES = """
CREATE FUNCTION add(a integer, integer, text text) RETURNS text RETURN (a + $2)::text || text;
CREATE FUNCTION find(id integer) RETURNS bigint
    RETURN (SELECT count(*) FROM t WHERE t.id = find.id) + CASE WHEN id > 0 THEN id END;
CREATE PROCEDURE nothing() BEGIN ATOMIC END;
CREATE PROCEDURE change(id integer, "To" grade) BEGIN ATOMIC
    INSERT INTO t VALUES (id, "To") RETURNING t.id;
    UPDATE t SET grade = "To" WHERE t.id = change.id;
    DELETE FROM t WHERE t.id > change.id;
    SELECT t.id, ';' FROM t WHERE grade = "To";
    SELECT id AS id, "To";
END;
"""


def create_everything(db: Database, sql: str = EVERYTHING) -> list[str]:
    """Returns the names of the relations, without the partitions."""
    everything.create_roles(db)
    db.execute(sql)
    return everything.RELATIONS + AWKWARD_NAMES


def stranger(db: Database) -> Connection:
    """A connection as a role that was granted nothing."""
    db.execute("DO 'BEGIN CREATE ROLE stranger LOGIN; EXCEPTION WHEN duplicate_object THEN END'")
    return db.connect("stranger")


def is_for(version: int, line: str) -> bool:
    mark = re.search(r"-- (since|before) (\d+)", line)
    return not mark or (version >= int(mark[2])) == (mark[1] == "since")


def describe(connection: Connection, query: str = QUERY, **selection: Sequence[str]) -> str:
    lists = {"schemas": [], "exclude": [], "include": [], "names": [], **selection}
    version = connection.server_version // 10000
    lines = [line for line in query.splitlines() if is_for(version, line)]
    with connection.cursor() as cursor:
        cursor.execute("\n".join(lines).replace("$1", f"$json${json.dumps(lists)}$json$"))
        return "".join(f"{line}\n" for (line,) in cursor)


def shapes_in(
    engine: Database, description: str, functions: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    return dict(
        engine.execute(
            "SELECT relation, shape FROM driftguard.described_shapes(%s, %s)",
            [description, json.dumps(functions)],
        )
    )


def live_shapes(db: Database, names: Sequence[str], include: Sequence[str]) -> dict[str, Any]:
    """By drift_shape, of those that exist."""
    shapes = db.execute(
        "SELECT drift_shape(to_regclass(name), %s) FROM unnest(%s) name"
        " WHERE to_regclass(name) IS NOT NULL",
        [list(include), list(names)],
    )
    return {shape["source"]: shape for (shape,) in shapes}
