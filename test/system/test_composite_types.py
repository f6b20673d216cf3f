"""Composite types whose paths double with each level cost no more than their catalog rows."""

import psycopg2
import pytest

from memory import capped_cursor

LEVELS = 18


@pytest.fixture
def doubling(db):
    db.execute("CREATE TYPE t0 AS (a integer, b integer)")
    for level in range(1, LEVELS + 1):
        db.execute(f"CREATE TYPE t{level} AS (a t{level - 1}, b t{level - 1})")
    return db


def test_a_watch_captures_and_guards_them_in_little_memory(doubling):
    cursor = capped_cursor(doubling, 100)
    cursor.execute("SELECT drift_watch('public', 'enforce')")
    cursor.execute(f"CREATE TABLE deep (id integer, tree t{LEVELS})")
    cursor.execute("ALTER TABLE deep ADD note text")
    cursor.execute("SELECT version, summary FROM drift_check()")
    assert cursor.fetchall() == [(2, "no drift")]

    for level in (0, LEVELS):
        with pytest.raises(psycopg2.Error, match="is missing") as refusal:
            cursor.execute(f"ALTER TYPE t{level} DROP ATTRIBUTE b")
        assert refusal.value.pgcode == "23V01"

    # This moves the place where the shape stops repeating types.
    cursor.execute("ALTER TYPE t1 ADD ATTRIBUTE c integer")
    cursor.execute("SELECT violated FROM drift_check()")
    assert cursor.fetchall() == [(False,)]


def test_nesting_past_the_limit_is_left_out(db):
    db.execute("CREATE TYPE t0 AS (a integer); SELECT drift_watch('public', 'enforce')")
    db.execute(";".join(f"CREATE TYPE t{n + 1} AS (a t{n})" for n in range(200)))
    db.execute("CREATE TABLE deep (a t200)")
    assert db.value("SELECT shape::text FROM driftguard.contracts").count('"fields"') == 50
    assert db.value("SELECT summary FROM drift_check()") == "no drift"
