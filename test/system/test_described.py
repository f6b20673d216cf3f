"""The shapes that are read from a description are those that drift_shape gives."""

import json
import random
import re

import pytest

import everything
import random_ddl
from cluster import Installation, tool_folder
from describing import (
    EVERYTHING, FUNCTIONS, KINDS, STANDARD_BODIES, create_everything, describe, live_shapes,
    shapes_in, stranger,
)

PARTITIONS = ["hidden.part", "hidden.leaf"]

FROM_18 = """
CREATE TABLE newest (a integer CHECK (a > 0) NOT ENFORCED, b integer REFERENCES teams NOT ENFORCED);
ALTER TABLE newest ADD NOT NULL a NOT VALID;
"""
AT_TIME_ZONE = "(at AT TIME ZONE 'UTC'::text)"

# What 13 and 14 lack, and something that they have in its place.
BEFORE_15 = {
    r"RETURN \$1 / 2": "LANGUAGE sql AS 'SELECT $1 / 2'",
    r'FOR TABLES IN SCHEMA "A b"': "FOR ALL TABLES",
    r" NULLS NOT DISTINCT|, security_invoker = on| \(id, site\) WHERE \(site > 0\)": "",
    r"SET NULL \(team\)": "SET NULL",
}


@pytest.mark.parametrize("include", [[], KINDS], ids=len)
def test_everything_is_read_by_a_role_with_no_privileges(db, include):
    names = create_everything(db)
    if db.connect().server_version >= 180000:
        db.execute(everything.TEMPORAL + ";" + FROM_18)
        names += ["terms", "newest"]
    db.execute("REVOKE ALL ON SCHEMA public FROM PUBLIC")
    reader = stranger(db)

    assert shapes_in(db, describe(reader, include=include)) == live_shapes(db, names, include)
    for name, shape in live_shapes(db, names + PARTITIONS, include).items():
        assert shapes_in(db, describe(reader, include=include, names=[name])) == {name: shape}


def test_shapes_are_equal_after_random_ddl(db):
    rng = random.Random(random_ddl.FIRST_SEED)
    cursor = db.connect().cursor()
    reader = stranger(db)
    names = [f"s.{name}" for name in (*random_ddl.RELATIONS, "u", "old")]
    for step in range(random_ddl.TRANSACTIONS // 2):
        if step % 15 == 0:
            random_ddl.start_afresh(cursor)
            cursor.execute("SELECT drift_drop(name) FROM driftguard.contracts")
        cursor.execute("BEGIN")
        statements = [random_ddl.run_random_statement(cursor, rng) for _ in range(3)]
        cursor.execute("COMMIT")
        described = shapes_in(db, describe(reader, include=KINDS, names=names))
        assert described == live_shapes(db, names, KINDS), statements


def changes(db, expected, actual):
    report = db.value("SELECT drift_compare(%s, %s)", [json.dumps(expected), json.dumps(actual)])
    return [item for kind in ("removed", "changed", "renamed", "added") for item in report[kind]]


@pytest.fixture(params=[13, 14])
def old_installation(request):
    pg_config = tool_folder(f"pg{request.param}") / "bin/pg_config"
    if not pg_config.exists():
        pytest.skip(f'PostgreSQL {request.param} is not installed: run "scripts/setup versions"')
    staged = Installation(pg_config, bare=True)
    yield staged
    staged.remove()


@pytest.mark.one_version
def test_a_server_that_cannot_have_the_extension_is_read_alike(db, old_installation, new_cluster):
    other = new_cluster(installation=old_installation).create_database("old", extension=False)
    sql = EVERYTHING
    for pattern, replacement in BEFORE_15.items():
        sql = re.sub(pattern, replacement, sql)
    create_everything(other, sql)
    expected = live_shapes(db, create_everything(db, sql), KINDS)
    described = shapes_in(db, describe(stranger(other), include=KINDS))

    # 13 prints AT TIME ZONE as a call.
    assert changes(db, expected["hidden.odd"], described["hidden.odd"]) == []
    respelled = json.dumps(described).replace("timezone('UTC'::text, at)", AT_TIME_ZONE)
    assert json.loads(respelled) == expected


CALLS = [
    "trim(v) <> ''", "trim(leading 'x' from v) <> ''", "trim(trailing from v) <> ''",
    "substring(v from 1 for 2) <> ''", "position('a' in v) > 0", "v is normalized",
    "overlay(v placing 'a' from 1) <> ''", "normalize(v) <> ''", "(d, d) overlaps (d, d)",
]


@pytest.mark.one_version
def test_the_same_ddl_is_no_drift_with_a_type_that_the_comparer_lacks(
    db, old_installation, new_cluster, cluster, request
):
    """13 prints these calls with their implicit casts, and later versions do not."""
    def shape_in(database, calls):
        checks = ", ".join(f"CHECK (s = 'new' OR {call})" for call in calls)
        database.execute(f"""
            DROP TYPE IF EXISTS state CASCADE; DROP TABLE IF EXISTS t;
            CREATE TYPE state AS ENUM ('new');
            CREATE TABLE t (s state, v varchar(9), w varchar(9), d date, {checks})
        """)
        return shapes_in(db, describe(database.connect()))["public.t"]

    old = new_cluster(installation=old_installation).create_database("old", extension=False)
    new = cluster.create_database(f"{db.name}_new", extension=False)
    request.addfinalizer(lambda: cluster.drop_database(new.name))
    expected = shape_in(old, CALLS)

    assert changes(db, expected, shape_in(new, CALLS)) == []
    assert len(changes(db, expected, shape_in(new, ["trim(w) <> ''", *CALLS[1:]]))) == 1


@pytest.mark.one_version
def test_the_newest_server_is_read_alike(db, newest_installation, new_cluster):
    other = new_cluster(installation=newest_installation).create_database("new")
    names = [*create_everything(other), "terms", "newest"]
    other.execute(everything.TEMPORAL + ";" + FROM_18)

    described = shapes_in(db, describe(stranger(other), include=KINDS))
    assert described == live_shapes(other, names, KINDS)


def test_the_selection_is_that_of_a_watch(db):
    db.execute("""
        CREATE SCHEMA "it's";
        CREATE TABLE a (); CREATE TABLE a_tmp (); CREATE TABLE a1 (); CREATE TABLE "100%" ();
        CREATE TABLE "it's".b (a integer) PARTITION BY LIST (a);
        CREATE TABLE "it's".b1 PARTITION OF "it's".b DEFAULT;
        CREATE SEQUENCE numbers; CREATE TEMPORARY TABLE passing ()
    """)
    reader = stranger(db)

    def selected(**selection):
        return " ".join(shapes_in(db, describe(reader, **selection))).replace("public.", "")

    assert selected() == '''"it's".b "100%" a a1 a_tmp'''
    assert selected(schemas=["it's", "absent"]) == '''"it's".b'''
    assert selected(schemas=["public"], exclude=["*_tmp", "%"]) == '"100%" a a1'
    assert selected(schemas=["public"], exclude=["a[0-9]", "?00%", "a_"]) == "a a_tmp"
    assert selected(names=["public.numbers", "absent.a"]) == ""
    assert selected(names=["public.a", '''"it's".b1''']) == '''"it's".b1 a'''
    assert selected(schemas=["public"], exclude=["*"], names=["public.a"]) == "a"
    assert db.execute(
        "SELECT schema, name, contract_name, kind, id = 'a'::regclass"
        " FROM driftguard.described_shapes(%s)",
        [describe(reader, names=["public.a"])],
    ) == [("public", "a", "a", "table", True)]


def captured_functions(db):
    db.execute("""
        SELECT drift_capture_function(oid, oid::text, include => '{definition}') FROM pg_proc
        WHERE pronamespace = 'public'::regnamespace AND proname !~ '^drift_' AND prokind <> 'a'
    """)
    return db.execute("SELECT shape ->> 'source', shape - 'rules' FROM driftguard.contracts")


def described_function(db, name, contract):
    description = describe(stranger(db), names=[name], include=KINDS)
    return shapes_in(db, description, {name: contract}).get(name)


def test_each_overload_is_read_as_it_was_captured(db):
    db.execute(FUNCTIONS)
    contracts = captured_functions(db)

    assert len(contracts) == 4
    for name, contract in contracts:
        assert described_function(db, name, contract) == contract


def test_bodies_in_standard_sql_mean_what_was_captured(db):
    db.execute(FUNCTIONS + STANDARD_BODIES)
    contracts = captured_functions(db)

    def drifting():
        return {
            name: found for name, contract in contracts
            if (found := changes(db, contract, described_function(db, name, contract)))
        }

    assert drifting() == {}
    db.execute("""
        SELECT drift_drop(name) FROM driftguard.contracts;
        CREATE OR REPLACE FUNCTION add(a integer, integer, text text) RETURNS text
            RETURN ($2 + $2)::text || text
    """)
    assert list(drifting()) == ["public.add()"]
