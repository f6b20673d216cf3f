"""After any commit, each relation of a watched schema has a live contract in the watch's mode."""

import random

import psycopg2
import pytest

from random_ddl import TRANSACTIONS

NAMES = ["a", "b", "c", "d", "a_bak", "a__dbt_backup"]
STATEMENTS = [
    "CREATE TABLE s.{one} (id integer PRIMARY KEY, {column} text)",
    "CREATE TABLE s.{one} (id integer PRIMARY KEY REFERENCES s.{other})",
    "CREATE TABLE elsewhere.{one} (id integer)",
    "CREATE VIEW s.{one} AS SELECT id FROM s.{other}",
    "CREATE TABLE s.{one} PARTITION OF s.parent DEFAULT",
    "ALTER TABLE s.parent DETACH PARTITION s.{one}",
    "DROP TABLE s.{one} CASCADE",
    "DROP VIEW s.{one} CASCADE",
    "ALTER TABLE s.{one} RENAME TO {other}",
    "ALTER TABLE s.{one} RENAME TO {other}; CREATE TABLE s.{one} (LIKE s.{other} INCLUDING ALL)",
    "ALTER TABLE s.{one} RENAME TO {other}; CREATE VIEW s.{one} AS TABLE s.{other}",
    "DROP TABLE s.{one} CASCADE; ALTER TABLE s.{other} RENAME TO {one}",
    "ALTER TABLE s.{one} SET SCHEMA elsewhere",
    "ALTER TABLE elsewhere.{one} SET SCHEMA s",
    "ALTER TABLE s.{one} ADD {column} text",
    "ALTER TABLE s.{one} DROP {column} CASCADE",
    "ALTER TABLE s.{one} RENAME id TO key",
    "ALTER TABLE s.{one} RENAME key TO id",
]
ACCEPT = ["", "", "s.*, elsewhere.*", "s.a, s.b", "s.c(x, id)"]

UNGUARDED = r"""
SELECT relname FROM pg_class
WHERE relnamespace = 's'::regnamespace AND relkind IN ('r', 'p', 'v') AND NOT relispartition
  AND relname NOT LIKE '%%\_bak' AND relname NOT LIKE '%%\_\_dbt\_backup'
  AND NOT EXISTS (SELECT FROM driftguard.contract WHERE schema_name = 's'
                  AND relation_name = relname AND mode = %s AND NOT retired)
"""

# A check also compares a retired contract with an unwatched relation that has taken its name.
VIOLATED = """
SELECT contract, message FROM drift_diff() JOIN driftguard.contracts ON name = contract
WHERE violates AND NOT retired
"""


def random_statement(cursor, rng):
    """Runs statements until the server takes one."""
    while True:
        one, other = rng.sample(NAMES, 2)
        statement = rng.choice(STATEMENTS).format(one=one, other=other, column=rng.choice("xy"))
        try:
            cursor.execute(f"SAVEPOINT attempt; {statement}; RELEASE attempt")
            return statement
        except psycopg2.Error:
            cursor.execute("ROLLBACK TO attempt")


def commits(cursor, sql):
    try:
        cursor.execute(sql)
    except psycopg2.Error as error:
        assert error.pgcode == "23V01", error
        return False
    return True


def approve_and_repeat(cursor, migration):
    """A rename is approved first, and then whatever else the migration did to that table."""
    for _ in range(3):
        cursor.execute("SELECT drift_approve(id) FROM driftguard.inbox WHERE blocked")
        if commits(cursor, migration):
            return
    raise AssertionError(f"approvals did not let this through: {migration}")


@pytest.mark.parametrize(("mode", "seed"), [
    ("enforce", 0), ("enforce", 1), ("warn", 2), ("track", 3),
])
def test_no_relation_is_left_unguarded(db, mode, seed):
    rng = random.Random(seed)
    cursor = db.connect().cursor()
    cursor.execute("CREATE SCHEMA s; CREATE SCHEMA elsewhere")
    cursor.execute("CREATE TABLE s.parent (id integer) PARTITION BY LIST (id)")
    cursor.execute("SELECT drift_watch('s', %s, exclude => '{*_bak}')", [mode])
    history = []

    for _ in range(TRANSACTIONS):
        accept = f"SET LOCAL driftguard.accept = '{rng.choice(ACCEPT)}'"
        cursor.execute(f"BEGIN; {accept}")
        statements = [random_statement(cursor, rng) for _ in range(rng.choice([1, 1, 2, 3]))]
        migration = "; ".join([accept, *statements])
        if not commits(cursor, "COMMIT"):
            if rng.random() < 0.5:
                cursor.execute("SELECT drift_resolve(id) FROM driftguard.inbox")
                continue
            approve_and_repeat(cursor, migration)
        history.append(migration)

        cursor.execute(UNGUARDED, [mode])
        assert cursor.fetchall() == [], history[-5:]
        if mode != "warn":
            cursor.execute(VIOLATED)
            assert cursor.fetchall() == [], history[-5:]
    assert len(history) > TRANSACTIONS / 2
