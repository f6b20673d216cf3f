"""Contracts on functions, bodies included, show no drift after a restore or pg_upgrade."""

import psycopg2
import pytest

from test_pg_upgrade import upgrade

FUNCTIONS = """
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE TABLE people (id integer PRIMARY KEY, name varchar(20), json mood);
CREATE FUNCTION find(m mood = 'sad', VARIADIC ids integer[] = '{}') RETURNS SETOF people
BEGIN ATOMIC SELECT * FROM people WHERE name IN ('a', 'b') AND json = m GROUP BY id; END;
CREATE FUNCTION find(since timestamptz = '2020-01-01', OUT n bigint)
LANGUAGE plpgsql AS 'BEGIN END';
CREATE FUNCTION known(v varchar) RETURNS boolean RETURN v IN ('a', 'b') AND v BETWEEN 'a' AND 'b';
CREATE PROCEDURE tidy(INOUT v varchar) BEGIN ATOMIC
    INSERT INTO people VALUES (1, v) ON CONFLICT (id) DO UPDATE SET name = excluded.name;
    DELETE FROM people WHERE name NOT IN ('a', 'b');
    SELECT 'done'::varchar;
END;
SELECT drift_capture_function(oid, oid::regprocedure::text, include => '{definition}')
FROM pg_proc WHERE proname IN ('find', 'known', 'tidy');
"""


def assert_unchanged_and_guarded(db):
    assert db.execute("SELECT summary FROM drift_check()") == [("no drift",)] * 4
    assert db.execute("SELECT summary FROM driftguard.events") == []
    with pytest.raises(psycopg2.Error, match=r"function 'public.tidy\(\)' is missing"):
        db.execute("DROP PROCEDURE tidy")


def test_a_restore(cluster, db, tmp_path):
    db.execute(FUNCTIONS)
    db.run("pg_dump", "--format=custom", "--file", tmp_path / "dump")
    target = cluster.create_database("functions_restored", extension=False)
    try:
        target.run("pg_restore", "--dbname", target.name, tmp_path / "dump")
        assert_unchanged_and_guarded(target)
    finally:
        cluster.drop_database(target.name)


@pytest.mark.one_version
def test_pg_upgrade(new_cluster, newest_installation):
    options = ("--data-checksums",)
    old = new_cluster(initdb_options=options)
    new = new_cluster(installation=newest_installation, initdb_options=options, start=False)
    # PostgreSQL 15.20 gives every column the option pg_attver, which the older 18.6 rejects.
    old.create_database("api").execute(FUNCTIONS + "UPDATE pg_attribute SET attoptions = NULL")
    upgrade(old, new)
    assert_unchanged_and_guarded(new.database("api"))
