"""Concurrent DDL, checks, reviews, approvals and uses: no crash, no hang, no broken contract.

Meanwhile queries are cancelled, sessions and our own workers are terminated, a database is dropped
under its client, and the server is restarted. Each client's choices are seeded; their timing is
not. For a longer run, set DG_SOAK_STEPS (for each client) and DG_SOAK_SEED.
"""

import itertools
import os
import random
import re
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import psycopg2
import pytest

from cluster import wait_for
from shop import VIOLATION, fails

STEPS = int(os.environ.get("DG_SOAK_STEPS", 200))
SEED = int(os.environ.get("DG_SOAK_SEED", 1))
HANG_SECONDS = 60
TABLES = 4

COLUMNS = "id int PRIMARY KEY, amount numeric NOT NULL CHECK (amount > 0), mood mood, code code"

# In all the statements, {t} is a table's number, {c} a column's, and {event} one from the inbox.
BREAKING = [
    "ALTER TABLE t{t} DROP amount",
    "ALTER TABLE t{t} RENAME amount TO total",
    "ALTER TABLE t{t} ALTER amount TYPE float8",
    "ALTER TABLE t{t} ALTER amount DROP NOT NULL",
    "ALTER TYPE mood RENAME VALUE 'low' TO 'down'",
    "ALTER DOMAIN code DROP NOT NULL",
    "DROP TABLE t{t}",
    "ALTER TABLE observed DROP used",
]

HARMLESS = [
    "ALTER TABLE t{t} ADD IF NOT EXISTS c{c} int",
    "ALTER TABLE t{t} DROP IF EXISTS c{c}",
    "ALTER TABLE t{t} ALTER amount SET DEFAULT {c} + 1",
    "SET LOCAL driftguard.accept = t{t}; ALTER TABLE t{t} DROP IF EXISTS c{c}",
    "ALTER TYPE mood ADD VALUE IF NOT EXISTS 'm{c}'",
    "SAVEPOINT s; DROP TABLE t{t}; ROLLBACK TO s",
    "LOCK t{t}; CREATE TABLE swap{t} (LIKE t{t} INCLUDING ALL); DROP TABLE t{t};"
    " ALTER TABLE swap{t} RENAME TO t{t}",
    "CREATE TEMP TABLE IF NOT EXISTS brief (id int) ON COMMIT DROP",
    "CREATE TABLE IF NOT EXISTS marts.m{t} (id int DEFAULT 1 CHECK (id > 0))",
    "ALTER TABLE IF EXISTS marts.m{t} ADD IF NOT EXISTS c{c} text DEFAULT 'x'",
    "ALTER TABLE IF EXISTS marts.m{t} DROP IF EXISTS c{c}",
    "ALTER TABLE IF EXISTS marts.m{t} RENAME TO m{c}",
    "CREATE UNIQUE INDEX IF NOT EXISTS i{t} ON marts.m{t} (id) WHERE id > 1",
    "DROP INDEX IF EXISTS marts.i{t}",
    "DROP TABLE IF EXISTS marts.m{t}",
]

CHECKS = [
    "SELECT drift_check()",
    "SELECT drift_check('t{t}')",
    "SELECT drift_diff(), drift_export()",
    "SELECT drift_assert('t{t}')",
    "SELECT drift_check('feed', drift_infer('c{c}=1', 'kv', '{t}.env'))",
    "SELECT drift_try('ALTER TABLE t{t} DROP amount')",
    "SELECT drift_test('t{t}'), drift_ddl('t{t}')",
    "SELECT count(*) FROM driftguard.events, driftguard.usage",
]

REVIEWS = [
    "SELECT drift_ignore({event})",
    "SELECT drift_reject({event})",
    "SELECT drift_resolve({event}, update_contract => NOT blocked) FROM driftguard.events"
    " WHERE id = {event}",
    "SELECT drift_reopen(max(id)) FROM driftguard.events WHERE status = 'ignored'",
    "SELECT drift_purge('0')",
    "SELECT drift_accept('t{t}')",
    "SELECT drift_alter('t{t}', tags => ARRAY['{c}'])",
    "SELECT drift_capture('t{t}', 'copy{t}', columns => '{{id, amount}}')",
    "SELECT drift_drop('copy{t}')",
]

# Each approval lets the drop through once. The column then comes back, and joins the contract.
APPROVED = "ALTER TABLE ledger DROP spare"
APPROVALS = [
    APPROVED,
    "ALTER TABLE ledger ADD IF NOT EXISTS spare int",
    "SELECT drift_approve(id) FROM driftguard.inbox WHERE contract = 'ledger' AND blocked",
]

USES = [
    "SELECT used FROM observed",
    "SET LOCAL application_name = 'app{c}'; SELECT * FROM t{t}",
    "SET LOCAL application_name = 'app{c}'; UPDATE observed SET used = {t}",
    "SELECT * FROM marts.m{t}",
    "SELECT count(*), drift_observed_since() FROM driftguard.uses",
    "SELECT drift_impact('observed', 'used')",
]

EVENT = "(SELECT id FROM driftguard.inbox LIMIT 1 OFFSET {})"

CLIENTS = [BREAKING + HARMLESS * 2] * 3 + [CHECKS] * 2 + [REVIEWS] * 2 + [APPROVALS, USES]
IN_DOOMED_DATABASE = BREAKING + USES

# After this many steps of the slowest client, a database is dropped or the server is restarted.
UPHEAVAL_EVERY = min(STEPS // 5, 200)

# Not one that waits for a lock: that would end the very hang that we look for.
CLIENT = "pid = %(client)s AND wait_event_type IS DISTINCT FROM 'Lock'"
RECORDER = "backend_type = 'driftguard recorder'"
SIGNALS = {
    ("cancel", CLIENT): 80,
    ("terminate", CLIENT): 3,
    ("cancel", RECORDER): 10,
    ("terminate", RECORDER): 10,
}

# Cancelled, deadlocked, not serializable, out of drift_try's patience.
INTERRUPTIONS = {"57014", "40P01", "40001", "55P03"}
# The statement met an object that another client had made, changed or taken away.
LOST_RACES = {"22023", "42704", "42710", "42701", "42703", "42P01", "42P07", "23505"}
# PostgreSQL's own, with or without us: two transactions alter one type, or ALTER COLUMN TYPE looks
# for a constraint that is newer than the transaction's snapshot.
CATALOG_RACES = ("tuple concurrently", "could not find tuple for constraint")

# A worker that was terminated or cancelled exits with 1.
TROUBLE = ".*(?:terminated by signal|PANIC|exited with exit code [^1]|leak|still active).*"

ISOLATION = ["READ COMMITTED", "READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"]


class Client:
    def __init__(self, db, number, statements):
        self.db = db
        self.random = random.Random(f"{SEED} {number}")
        self.statements = statements
        self.cursor = None
        self.pid = 0
        self.steps = 0
        self.outcomes = Counter()
        self.last_step = time.monotonic()
        self.is_stopped = False

    def run(self):
        while self.steps < STEPS and not self.is_stopped:
            try:
                self.outcomes[self.step() if self.cursor else self.connect()] += 1
                self.steps += 1
                self.last_step = time.monotonic()
            except psycopg2.Error as error:
                assert self.cursor is None or self.cursor.connection.closed, error
                self.outcomes["cut off"] += self.cursor is not None
                self.cursor = None
                time.sleep(0.02)

    def connect(self):
        self.cursor = self.db.connect().cursor()
        self.pid = self.cursor.connection.get_backend_pid()
        return "connected"

    def step(self):
        chosen = self.random.choices(self.statements, k=self.random.choice([1, 1, 2]))
        sql = "; ".join(
            statement.format(
                t=self.random.randrange(TABLES),
                c=self.random.randrange(TABLES),
                event=EVENT.format(self.random.randrange(3)),
            )
            for statement in chosen
        )
        breaks = any(statement in BREAKING for statement in chosen)
        if breaks:
            sql = sql.replace("SET LOCAL driftguard.accept", "SET LOCAL application_name")
        try:
            self.cursor.execute(
                f"BEGIN ISOLATION LEVEL {self.random.choice(ISOLATION)}; {sql}; COMMIT"
            )
        except psycopg2.Error as error:
            self.roll_back()
            if error.pgcode == VIOLATION:
                assert breaks or APPROVED in chosen, f"{sql}: {error}"
            elif not str(error).startswith(CATALOG_RACES):
                assert error.pgcode in INTERRUPTIONS | LOST_RACES, f"{sql}: {error}"
            return error.pgcode
        assert not breaks, f"{sql} was let through"
        return "committed"

    def roll_back(self):
        while self.cursor.connection.info.transaction_status:
            try:
                self.cursor.execute("ROLLBACK")
            except psycopg2.errors.QueryCanceled:
                pass


@pytest.fixture
def db(new_cluster):
    db = new_cluster({
        "shared_preload_libraries": "driftguard",
        "deadlock_timeout": "50ms",
        "client_min_messages": "error",
    }).create_database("seed")
    db.execute("CREATE TYPE mood AS ENUM ('low'); CREATE DOMAIN code AS text NOT NULL")
    for t in range(TABLES):
        db.execute(f"CREATE TABLE t{t} ({COLUMNS}); SELECT drift_capture('t{t}')")
        # Extra columns come and go, so they must stay out of the contract.
        db.execute(f"""SELECT drift_alter('t{t}', rules => '{{"ignore_additions": true}}')""")
    db.execute("""
        CREATE TABLE ledger (id int, spare int); CREATE TABLE observed (id int, used int);
        SELECT drift_capture('ledger', rules => '{"accept_compatible": true}');
        SELECT drift_capture('observed', rules => '{"allow_unused": "1 day"}')""")
    db.execute("CREATE SCHEMA marts; SELECT drift_watch('marts', include => '{indexes}')")
    db.execute("SELECT drift_define('feed', drift_infer('id=1', 'kv'))")
    db.execute("SELECT drift_channel_create('alerts', 'slack', 'gAAAAAa')")
    db.close()
    for name in ("soak", "doomed"):
        db.cluster.database().execute(f"CREATE DATABASE {name} TEMPLATE seed")
    return db.cluster.database("soak")


def drop_database(cluster):
    cluster.database().execute("DROP DATABASE doomed WITH (FORCE)")
    cluster.database().execute("CREATE DATABASE doomed TEMPLATE seed")


def restart(cluster, mode):
    """Cluster.restart would close the connections that the clients' threads are using."""
    cluster.run_as_owner("pg_ctl", "stop", "-D", cluster.data, "--mode", mode)
    cluster.database().close()
    cluster.start()


def signal_observer(cluster, number):
    """It has no session for pg_terminate_backend to find. False while it is being started again."""
    postmaster = (cluster.data / "postmaster.pid").read_text().split()[0]
    for pid in Path(f"/proc/{postmaster}/task/{postmaster}/children").read_text().split():
        with suppress(OSError):
            if "driftguard observer" in Path(f"/proc/{pid}/cmdline").read_text():
                os.kill(int(pid), number)
                return True
    return False


def disturb_until_done(cluster, clients, runs):
    chance = random.Random(SEED)
    upheavals = itertools.cycle([
        lambda: drop_database(cluster), lambda: restart(cluster, "fast"),
        lambda: drop_database(cluster), lambda: restart(cluster, "immediate"),
    ])
    next_upheaval = UPHEAVAL_EVERY
    while wait(runs, timeout=chance.uniform(0, 0.03), return_when="FIRST_EXCEPTION").not_done:
        for client, run in zip(clients, runs):
            if run.done():
                run.result()
            else:
                assert time.monotonic() - client.last_step < HANG_SECONDS, "a client hangs"

        [(action, target)] = chance.choices(list(SIGNALS), list(SIGNALS.values()))
        cluster.database().execute(
            f"SELECT pg_{action}_backend(pid) FROM pg_stat_activity WHERE {target}",
            {"client": chance.choice(clients).pid},
        )
        if chance.random() < 0.02:
            signal_observer(cluster, chance.choice([signal.SIGINT, signal.SIGTERM]))
        if next_upheaval <= min(client.steps for client in clients) < STEPS:
            next(upheavals)()
            next_upheaval += UPHEAVAL_EVERY
    for run in runs:
        run.result()


def soak(cluster, clients):
    with ThreadPoolExecutor(len(clients)) as pool:
        try:
            disturb_until_done(cluster, clients, [pool.submit(client.run) for client in clients])
        except BaseException:
            for client in clients:
                client.is_stopped = True
            cluster.run_as_owner("pg_ctl", "stop", "-D", cluster.data, "-m", "immediate")
            raise


def test_soak(db):
    clients = [Client(db, number, statements) for number, statements in enumerate(CLIENTS)]
    clients.append(Client(db.cluster.database("doomed"), len(clients), IN_DOOMED_DATABASE))
    soak(db.cluster, clients)

    outcomes = sum((client.outcomes for client in clients), Counter())
    print(dict(outcomes))
    assert all(outcomes[kind] for kind in ("committed", VIOLATION, "57014", "cut off"))
    assert re.findall(TROUBLE, db.cluster.log) == []

    # Tracked contracts kept up too, and no history has a gap.
    assert db.execute("SELECT contract, message FROM drift_diff() WHERE violates") == []
    assert db.execute(
        "SELECT name FROM driftguard.contracts c"
        " WHERE version <> (SELECT count(*) FROM driftguard.versions WHERE contract = c.name)"
    ) == []
    for t in range(TABLES):
        for statement in BREAKING:
            with fails():
                db.execute(statement.format(t=t))

    # Approving and observing still work.
    db.execute("SELECT drift_purge('0'); ALTER TABLE ledger ADD last int")
    with fails():
        db.execute("ALTER TABLE ledger DROP last")
    db.execute("SELECT drift_approve(max(id)) FROM driftguard.inbox WHERE contract = 'ledger'")
    db.execute("ALTER TABLE ledger DROP last")
    db.execute("SET application_name = last; SELECT used FROM observed")
    assert db.execute("SELECT 1 FROM driftguard.uses WHERE application = 'last'")
    wait_for(lambda: signal_observer(db.cluster, 0), "the observer")
