"""Restarts, crashes, overflow and standbys: allow_unused lets nothing through after a gap."""

import os
import signal

import psycopg2
import pytest

from cluster import wait_for
from observing import PRELOAD, let_the_period_pass, run_as, try_period, uses
from test_pg_upgrade import upgrade

PERIOD = "1 second"


def shop(cluster):
    db = cluster.create_database("shop")
    db.execute("CREATE TABLE t (a int, b int, dead int); SELECT drift_capture('t')")
    return db


def since(db):
    return db.value("SELECT drift_observed_since()")


def is_saved(cluster, application):
    file = cluster.data / "pg_stat/driftguard.uses"
    return file.exists() and application.encode() in file.read_bytes()


def answers(db):
    db.close()
    try:
        return db.value("SELECT true")
    except psycopg2.OperationalError:
        return False


def test_restart_and_crash(new_cluster):
    cluster = new_cluster(PRELOAD)
    db = shop(cluster)
    start = since(db)
    run_as(db, "SELECT a FROM t")
    before = uses(db, columns="*")
    cluster.restart()
    assert (uses(db, columns="*"), since(db)) == (before, start)

    run_as(db, "SELECT b FROM t", "before the crash")
    wait_for(lambda: is_saved(cluster, "before the crash"), "the use to be saved")
    os.kill(db.value("SELECT pg_backend_pid()"), signal.SIGKILL)
    wait_for(lambda: "reinitializing" in cluster.log and answers(db), "crash recovery")
    cluster.restart("immediate")
    assert (uses(db, columns="path"), since(db)) == ({("a",), ("b",)}, start)


@pytest.mark.parametrize("mode", ["fast", "immediate"])
def test_a_run_without_the_library_starts_the_period_again(new_cluster, mode):
    cluster = new_cluster(PRELOAD)
    db = shop(cluster)
    run_as(db, "SELECT a FROM t")
    cluster.configure({"shared_preload_libraries": ""})
    cluster.restart()
    assert (uses(db), since(db)) == (set(), None)
    assert "not in shared_preload_libraries" in try_period(db, "t", PERIOD)
    unobserved = db.value("SELECT clock_timestamp()")

    cluster.configure(PRELOAD)
    cluster.restart(mode)
    assert uses(db) == {("a", "read")} and since(db) > unobserved
    assert "this server began to observe" in try_period(db, "t", "1 hour")


def test_a_damaged_file_starts_the_period_again(new_cluster):
    cluster = new_cluster(PRELOAD)
    db = shop(cluster)
    run_as(db, "SELECT a FROM t")
    start = since(db)
    cluster.stop()
    file = cluster.data / "pg_stat/driftguard.uses"
    file.write_bytes(file.read_bytes()[:-9])
    cluster.start()
    assert uses(db) == set() and since(db) > start
    assert "which is damaged" in cluster.log


def test_overflow(new_cluster):
    db = shop(new_cluster({**PRELOAD, "driftguard.max_uses": 100}))
    start = since(db)
    db.execute(f"CREATE TABLE wide ({', '.join(f'c{n} int' for n in range(150))})")
    for number in range(50):
        run_as(db, f"SELECT {', '.join(f'c{n}' for n in range(20))} FROM wide", f"job {number}")
    assert since(db) == start

    reader = db.connect().cursor()
    reader.execute("SELECT a FROM t")
    run_as(db, "TABLE wide")
    assert len(uses(db, columns="*")) <= 100 and uses(db, "t") == set()
    assert "driftguard.max_uses overflowed" in try_period(db, "t", "1 hour")
    reader.execute("SELECT a FROM t")
    assert uses(db, "t") == {("a", "read")}
    let_the_period_pass()
    assert try_period(db, "t", PERIOD) == ""


def test_a_restart_keeps_the_names_in_a_table_that_is_nearly_full(new_cluster):
    cluster = new_cluster({**PRELOAD, "driftguard.max_uses": 100})
    db = shop(cluster)
    db.execute(f"CREATE TABLE wide ({', '.join(f'c{n} int' for n in range(45))})")
    for number in range(8):
        run_as(db, "TABLE t", f"job {number}")
        run_as(db, "SELECT c0, c1, c2 FROM wide", f"job {number}")
    run_as(db, "TABLE wide")
    before = uses(db, columns="*")
    cluster.restart()
    assert len(before) > 90 and uses(db, columns="*") == before


def test_pg_upgrade_works_with_the_library_preloaded(new_cluster):
    old, new = new_cluster(PRELOAD), new_cluster(PRELOAD, start=False)
    db = shop(old)
    db.execute("CREATE VIEW v AS SELECT (SELECT max(a) FROM t)")
    start = since(db)
    upgrade(old, new)
    assert since(new.database("shop")) > start


def test_the_worker_comes_back(new_cluster):
    cluster = new_cluster(PRELOAD)
    db = shop(cluster)
    wait_for(lambda: is_saved(cluster, ""), "the worker to start")
    postmaster = (cluster.data / "postmaster.pid").read_text().split()[0]
    with open(f"/proc/{postmaster}/task/{postmaster}/children") as children:
        [worker] = [int(pid) for pid in children.read().split() if is_observer(pid)]
    os.kill(worker, signal.SIGTERM)
    wait_for(lambda: f"(PID {worker}) exited" in cluster.log, "the worker to end")
    run_as(db, "SELECT a FROM t", "afterwards")
    wait_for(lambda: is_saved(cluster, "afterwards"), "a new worker to save the use")


def is_observer(pid):
    try:
        with open(f"/proc/{pid}/cmdline") as title:
            return "driftguard observer" in title.read()
    except OSError:
        return False


def merge(primary, standby, **options):
    return primary.run("driftguard", "uses", "merge", f"host={standby.home} dbname=shop", **options)


def replayed(primary, standby):
    position = primary.value("SELECT pg_current_wal_insert_lsn()")
    primary.execute("SELECT pg_switch_wal()")
    wait_for(lambda: standby.value("SELECT pg_last_wal_replay_lsn() >= %s", [position]), "replay")


def standbys(db):
    return db.execute("SELECT name, servers, merged_at IS NOT NULL FROM driftguard.standbys")


def test_standbys(new_cluster):
    primary = new_cluster(PRELOAD)
    db = shop(primary)
    first, second = (new_cluster({"cluster_name": "replica"}, standby_of=primary) for _ in "12")
    wait_for(lambda: standbys(db) == [("replica", 2, False)], "both standbys to be seen")
    run_as(first.database("shop"), "SELECT a FROM t", "on the standby")
    db.execute("SET LOCAL driftguard.accept = t; ALTER TABLE t RENAME a TO x")
    replayed(db, first.database("shop"))
    assert uses(first.database("shop")) == {("x", "read")} and uses(db) == set()

    for _ in "12":
        assert merge(db, first).stdout == 'Merged 1 uses of standby "replica"\n'
    assert uses(db, columns="path, application") == {("x", "on the standby")}
    assert 'not all of the 2 standbys named "replica"' in try_period(db, "t", "1 hour")
    merge(db, second)
    assert standbys(db) == [("replica", 2, True)]
    assert 'standby "replica" began to observe' in try_period(db, "t", "1 hour")

    second.stop()
    primary.restart()
    let_the_period_pass()
    assert 'standby "replica" was last merged' in try_period(db, "t", PERIOD)
    db.execute("SELECT drift_standby_forget('replica')")
    wait_for(lambda: standbys(db) == [("replica", 1, False)], "the other to be seen again")
    assert 'standby "replica" has never been merged' in try_period(db, "t", PERIOD)
    wait_for(lambda: merge(db, first) and try_period(db, "t", "3 seconds") == "", "a late merge")

    assert "is not a standby" in merge(db, primary, check=False).stderr
    before_promotion = db.value("SELECT clock_timestamp()")
    first.promote()
    assert since(first.database("shop")) > before_promotion
    assert standbys(first.database("shop")) == []


def test_a_standby_behind_a_standby_counts(new_cluster):
    primary = new_cluster(PRELOAD)
    db = shop(primary)
    near = new_cluster({"cluster_name": "near"}, standby_of=primary)
    far = new_cluster({"cluster_name": "far"}, standby_of=near)
    db.execute("CREATE ROLE service LOGIN; CREATE ROLE other LOGIN")
    db.execute("SELECT drift_set_service_role('service')")
    replayed(db, far.database("shop"))
    assert "not the service role" in merge(db, near, check=False, env={"PGUSER": "other"}).stderr
    wait_for(lambda: merge(db, near, env={"PGUSER": "service"})
             and sorted(standbys(db)) == [("far", 1, False), ("near", 1, True)], "both to count")
    merge(db, far)
    assert sorted(standbys(db)) == [("far", 1, True), ("near", 1, True)]

    stranger = new_cluster(PRELOAD)
    refused = merge(shop(stranger), near, check=False)
    assert refused.returncode == 2 and "is not a standby of this one" in refused.stderr
