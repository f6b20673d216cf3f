"""The worker that records refusals can be ended at any moment, and harms nobody when it is."""

import itertools
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psycopg2
import pytest

from cluster import wait_for
from shop import VIOLATION, fails

TABLES = 40
BREAK = "ALTER TABLE t0 DROP COLUMN b"
RECORDERS = "FROM pg_stat_activity WHERE backend_type = 'driftguard recorder'"
QUERY_CANCELED = "57014"


@pytest.fixture
def own_cluster(new_cluster):
    cluster = new_cluster({"dynamic_shared_memory_type": "mmap"})
    yield cluster
    for harm in ("PANIC", "terminated by signal", "reinitializing"):
        assert harm not in cluster.log


def guarded_database(cluster, name="shop"):
    db = cluster.create_database(name)
    for number in range(TABLES):
        db.execute(f"CREATE TABLE t{number} (a int, b int)")
    db.execute("SELECT drift_capture_schema('public')")
    return db


def refuse_until_cut_off(connection):
    """Each attempt is new drift on every table, so the recorder has much to write."""
    for attempt in itertools.count():
        try:
            connection.cursor().execute(
                ";".join(f"ALTER TABLE t{n} RENAME b TO b{attempt}" for n in range(TABLES))
            )
        except psycopg2.Error as error:
            if error.pgcode != VIOLATION:
                return


@contextmanager
def refusals_in_a_loop(db, user="postgres"):
    connection = db.connect(user)
    pid = connection.get_backend_pid()
    with ThreadPoolExecutor() as pool:
        pool.submit(refuse_until_cut_off, connection)
        try:
            yield
        finally:
            if db.cluster.running:
                db.cluster.database().execute("SELECT pg_terminate_backend(%s)", [pid])


def wait_for_recorder(cluster, condition="true"):
    query = f"SELECT pid {RECORDERS} AND {condition}"
    wait_for(lambda: cluster.database().execute(query), "a recorder")


def segments(cluster):
    return set(os.listdir(cluster.data / "pg_dynshmem"))


@pytest.mark.parametrize("end", ["pg_terminate_backend", "pg_cancel_backend"])
def test_ending_the_recorder_while_it_writes(own_cluster, end):
    db = guarded_database(own_cluster)
    before = segments(own_cluster)
    with refusals_in_a_loop(db):
        own_cluster.database().execute(
            f"""SET statement_timeout = '2min'; DO $$
            DECLARE ended int[] = '{{}}'; writer int;
            BEGIN
                WHILE cardinality(ended) < 40 LOOP
                    PERFORM pg_sleep(random() / 200), pg_stat_clear_snapshot();
                    SELECT pid INTO writer {RECORDERS} AND backend_xid IS NOT NULL;
                    IF writer IS NOT NULL AND writer <> ALL (ended) AND {end}(writer) THEN
                        ended = ended || writer;
                    END IF;
                END LOOP;
            END $$"""
        )
    wait_for(lambda: segments(own_cluster) <= before, "the shared memory to be freed")
    assert "without an event" in own_cluster.log
    with fails() as refusal:
        db.execute(BREAK)
    assert "The attempt is event" in refusal.value.diag.message_hint


def test_the_owner_drops_the_database_with_force(own_cluster):
    own_cluster.database().execute("CREATE ROLE owner LOGIN")
    db = guarded_database(own_cluster)
    db.execute("ALTER DATABASE shop OWNER TO owner; ALTER TABLE t0 OWNER TO owner")
    db.execute("GRANT ALL ON driftguard.event TO owner")
    db.close()
    holder = db.connect("owner", autocommit=False)
    holder.cursor().execute("LOCK driftguard.event IN EXCLUSIVE MODE")
    with ThreadPoolExecutor() as pool:
        refused = pool.submit(db.connect("owner").cursor().execute, BREAK)
        wait_for_recorder(own_cluster, "wait_event_type = 'Lock'")
        own_cluster.database().connect("owner").cursor().execute("DROP DATABASE shop WITH (FORCE)")
        assert isinstance(refused.exception(), psycopg2.Error)


def test_dropping_databases_while_refusals_are_recorded(own_cluster):
    for number in range(3):
        db = guarded_database(own_cluster, f"shop{number}")
        with refusals_in_a_loop(db):
            wait_for_recorder(own_cluster)
            own_cluster.database().execute(f"DROP DATABASE {db.name} WITH (FORCE)")

    # Without FORCE, a recorder that outlives its session is gone in time.
    db = guarded_database(own_cluster)
    with refusals_in_a_loop(db):
        wait_for_recorder(own_cluster)
    db.close()
    own_cluster.database().execute("DROP DATABASE shop")


def test_fast_shutdown_while_refusals_are_recorded(own_cluster):
    db = guarded_database(own_cluster)
    for _ in range(3):
        with refusals_in_a_loop(db):
            wait_for_recorder(own_cluster)
            own_cluster.run_as_owner("pg_ctl", "stop", "-D", own_cluster.data, "-m", "fast")
        db.close()
        own_cluster.database().close()
        own_cluster.start()
    assert "not properly shut down" not in own_cluster.log


def test_a_session_cancelled_before_its_recorder_starts(own_cluster):
    db = guarded_database(own_cluster)
    refused = db.connect()
    refused.cursor().execute("SELECT 1")
    pid = refused.get_backend_pid()
    before = segments(own_cluster)
    postmaster = int((own_cluster.data / "postmaster.pid").read_text().split()[0])

    # A stopped postmaster starts no worker.
    os.kill(postmaster, signal.SIGSTOP)
    try:
        with ThreadPoolExecutor() as pool:
            attempt = pool.submit(refused.cursor().execute, BREAK)
            wait_for(lambda: segments(own_cluster) - before, "the refusal")
            db.execute("SELECT pg_cancel_backend(%s)", [pid])
            assert attempt.exception().pgcode == QUERY_CANCELED
        assert segments(own_cluster) <= before
    finally:
        os.kill(postmaster, signal.SIGCONT)
    assert db.value("SELECT severity FROM drift_check('t0')") == "none"
