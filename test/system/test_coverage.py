"""With everything included, drift_ddl, a restore and pg_upgrade show no drift."""

import psycopg2
import pytest

from everything import capture_everything, create_roles, drift


def assert_unchanged_and_guarded(db):
    assert drift(db) == []
    assert db.execute("SELECT contract, summary FROM driftguard.events") == []
    assert db.value("SELECT max(version) FROM driftguard.contracts") == 1
    with pytest.raises(psycopg2.Error, match="trigger audit is missing"):
        db.execute("DROP TRIGGER audit ON jobs")


def test_drift_ddl_writes_everything(db):
    relations = capture_everything(db)
    statements = [db.value("SELECT drift_ddl(%s)", [relation]) for relation in relations]
    tables = ", ".join(name for name in relations if name not in ("busy", "both_kinds", "totals"))
    db.execute(f"DROP TABLE {tables} CASCADE;" + "\n".join(statements))
    assert_unchanged_and_guarded(db)


def test_drift_ddl_creates_the_types_that_are_missing(db):
    db.execute("""
        CREATE TYPE level AS ENUM ('low', 'it''s');
        CREATE DOMAIN levels AS level[] DEFAULT '{}' CHECK (cardinality(VALUE) < 3);
        CREATE DOMAIN few AS levels CHECK (cardinality(VALUE) < 2);
        CREATE TYPE pair AS (a few, b text COLLATE "C");
        CREATE TABLE t (a pair[], b few[], c level);
        SELECT drift_capture('t', mode => 'off');
        DROP TABLE t; DROP TYPE pair; DROP DOMAIN few, levels; DROP TYPE level
    """)
    db.execute(db.value("SELECT drift_ddl('t')"))
    assert drift(db) == []


@pytest.mark.parametrize("options", [[], ["--jobs=2"]], ids=str)
def test_a_restore_shows_no_drift(cluster, db, tmp_path, options):
    capture_everything(db)
    db.run("pg_dump", "--format=custom", "--file", tmp_path / "dump")
    target = cluster.create_database("everything_restored", extension=False)
    try:
        target.run("pg_restore", "--dbname", target.name, *options, tmp_path / "dump")
        assert_unchanged_and_guarded(target)
    finally:
        cluster.drop_database(target.name)


@pytest.mark.one_version
def test_pg_upgrade_shows_no_drift(new_cluster, installation, newest_installation):
    old = new_cluster(initdb_options=("--data-checksums",))
    new = new_cluster(
        installation=newest_installation, initdb_options=("--data-checksums",), start=False
    )
    db = old.create_database("everything")
    capture_everything(db)
    # PostgreSQL 15.20 gives every column the option pg_attver, which the older 18.6 rejects.
    db.execute("UPDATE pg_attribute SET attoptions = NULL")
    old.stop()
    new.run_as_owner(
        "pg_upgrade", "--no-sync", "--username=postgres", "--old-bindir", installation.bindir,
        "--old-datadir", old.data, "--new-datadir", new.data,
    )
    new.start()
    assert_unchanged_and_guarded(new.database("everything"))


@pytest.fixture
def joined(db):
    create_roles(db)
    db.execute("CREATE TABLE a (id int); CREATE TABLE b (id int)")
    db.execute("CREATE VIEW v AS SELECT a.id FROM a, b")
    db.execute("SELECT drift_capture('v', include => '{definition,grants}')")
    return db


def test_a_check_keeps_no_lock_on_a_views_tables(joined):
    cursor = joined.connect(autocommit=False).cursor()
    cursor.execute("SELECT drift_assert()")
    locks = "SELECT mode FROM pg_locks WHERE relation IN ('a'::regclass, 'b'::regclass)"
    assert joined.execute(locks) == []


def test_a_commit_does_not_wait_for_a_views_tables(joined):
    joined.connect(autocommit=False).cursor().execute("LOCK b")
    joined.execute("SET lock_timeout = '20s'")
    joined.execute("GRANT SELECT ON v TO job_reader")
    assert joined.execute("SELECT summary FROM driftguard.events") == [
        ("object added: grant select to job_reader",)
    ]
    with pytest.raises(psycopg2.Error, match='has changed in "options"'):
        joined.execute("ALTER VIEW v SET (security_barrier)")
