"""drift_repair: a table that drifts at random meets its contract again, and keeps its rows."""

import os
import random

import psycopg2
import pytest

from everything import capture_everything

ROUNDS = int(os.environ.get("DG_REPAIR_ROUNDS", "60"))

DROPPABLE = ["id", "number", "team", "site", '"Qty"', "twice", "title", "kind", "level", "during"]

DRIFT = [
    *(f"ALTER TABLE jobs DROP {column} CASCADE" for column in DROPPABLE),
    *(f"ALTER TABLE jobs DROP CONSTRAINT {name}" for name in ["key", "sane", "team", "apart"]),
    *(f"DROP INDEX {name}" for name in ["folded", "sorted", "hashed"]),
    "ALTER TABLE jobs RENAME title TO titles",
    'ALTER TABLE jobs RENAME "Qty" TO qty',
    "ALTER TABLE jobs ALTER number TYPE text",
    "ALTER TABLE jobs ALTER number TYPE bigint",
    "ALTER TABLE jobs ALTER level TYPE text",
    'ALTER TABLE jobs ALTER kind TYPE code COLLATE "C"',
    "ALTER TABLE jobs ALTER number DROP DEFAULT; DROP SEQUENCE jobs_number_seq",
    "ALTER TABLE jobs ALTER id DROP IDENTITY",
    "ALTER TABLE jobs ALTER id DROP IDENTITY, ALTER id SET DEFAULT 0",
    "ALTER TABLE jobs ALTER id SET GENERATED ALWAYS",
    "ALTER TABLE jobs ALTER number DROP DEFAULT, ALTER number ADD GENERATED ALWAYS AS IDENTITY",
    "ALTER TABLE jobs ALTER twice DROP EXPRESSION",
    "ALTER TABLE jobs ALTER title DROP NOT NULL, ALTER title SET DEFAULT 'x'",
    "ALTER TABLE jobs ALTER kind SET NOT NULL",
    "ALTER TABLE jobs DROP CONSTRAINT key, ADD PRIMARY KEY (id) DEFERRABLE",
    "ALTER TABLE jobs DROP CONSTRAINT key, ADD PRIMARY KEY (id, number)",
    "ALTER TABLE jobs ALTER CONSTRAINT team NOT DEFERRABLE",
    "DROP INDEX folded; CREATE UNIQUE INDEX ON jobs (lower(title), number) "
    "WHERE title NOT IN ('x', 'y')",
    "ALTER TABLE jobs NO FORCE ROW LEVEL SECURITY",
    "ALTER TABLE jobs DISABLE ROW LEVEL SECURITY",
    "ALTER TABLE jobs DISABLE TRIGGER audit",
    "DROP TRIGGER batch ON jobs",
    "DROP POLICY small ON jobs",
    "ALTER POLICY own ON jobs USING (true)",
    "REVOKE ALL ON jobs FROM job_reader",
    "ALTER TABLE jobs OWNER TO job_reader",
    "REVOKE TRUNCATE ON jobs FROM postgres",
    "ALTER TABLE jobs REPLICA IDENTITY USING INDEX key",
    "ALTER PUBLICATION listed DROP TABLE jobs",
    "ALTER PUBLICATION listed SET TABLE jobs",
    "ALTER PUBLICATION listed SET (publish = 'insert, truncate')",
    "ALTER DOMAIN code DROP CONSTRAINT known",
    "ALTER DOMAIN code DROP DEFAULT",
    "DROP DOMAIN code CASCADE",
    "DROP TYPE level CASCADE",
    "DROP TYPE pair CASCADE",
    "ALTER TYPE pair DROP ATTRIBUTE y",
    "ALTER TYPE pair RENAME ATTRIBUTE x TO xs",
    "ALTER TYPE level RENAME VALUE 'normal' TO 'usual'",
]


@pytest.fixture
def jobs(db):
    capture_everything(db, mode="off", views=False)
    db.execute("INSERT INTO jobs (title, level) VALUES ('a', 'low'), ('b', 'high')")
    return db


def drift_at_random(cursor, chance):
    """Runs those of a few changes that the server accepts, and returns them."""
    done = []
    for statement in chance.sample(DRIFT, chance.randint(1, 6)):
        cursor.execute("SAVEPOINT attempt")
        try:
            cursor.execute(statement)
            done.append(statement)
        except psycopg2.Error:
            cursor.execute("ROLLBACK TO attempt")
        cursor.execute("RELEASE attempt")
    return done


def test_a_repair_leaves_no_violation(jobs):
    connection = jobs.connect(autocommit=False)
    cursor = connection.cursor()
    for seed in range(ROUNDS):
        cursor.execute("ALTER TABLE jobs ADD extra text DEFAULT 'kept'")
        done = drift_at_random(cursor, random.Random(seed))
        cursor.execute("SELECT drift_repair('jobs')")
        [(repair,)] = cursor.fetchall()
        story = "\n".join([f"seed {seed}", *done, "", repair])
        try:
            cursor.execute(repair + "\n;SELECT message FROM drift_diff('jobs') WHERE violates")
            assert cursor.fetchall() == [], story

            # The new row's identity and serial must be past the old rows'.
            cursor.execute("INSERT INTO jobs (title) VALUES ('c')")
            cursor.execute(
                "SELECT count(DISTINCT id), count(DISTINCT number), min(extra) FROM jobs"
            )
            assert cursor.fetchall() == [(3, 3, "kept")], story
        except psycopg2.Error as error:
            raise AssertionError(story) from error
        connection.rollback()


def test_a_missing_table_comes_back_empty(jobs):
    jobs.execute("DROP TABLE jobs")
    repair = jobs.value("SELECT drift_repair('jobs')")
    assert repair.startswith("-- The relation is missing, and its rows cannot be brought back.\n")
    jobs.execute(repair)
    assert jobs.value("SELECT drift_repair('jobs')") == ""


@pytest.mark.parametrize(
    "view, change",
    [
        ("busy", "CREATE OR REPLACE VIEW busy AS SELECT id, name FROM teams"),
        ("busy", "DROP VIEW busy; CREATE VIEW busy AS SELECT site FROM teams"),
        ("totals", "DROP INDEX totals_id_idx"),
        ("totals", "DROP MATERIALIZED VIEW totals; CREATE MATERIALIZED VIEW totals AS SELECT 1 id"),
        ("teams", "ALTER TABLE teams DROP CONSTRAINT teams_id_site_key CASCADE"),
        ("teams", "ALTER TABLE teams REPLICA IDENTITY NOTHING"),
    ],
)
def test_views_and_replica_identities_come_back(db, view, change):
    capture_everything(db, mode="off")
    db.execute(change)
    db.execute(db.value("SELECT drift_repair(%s)", [view]))
    assert db.execute("SELECT message FROM drift_diff(%s)", [view]) == []
