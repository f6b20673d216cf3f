"""A database with something of everything in its store, to carry through backups and failures."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg2
import pytest

from cluster import Database

VIOLATION = "23V01"

TABLES = """
CREATE TYPE status AS ENUM ('new', 'paid');
CREATE DOMAIN price AS numeric(10, 2) NOT NULL CHECK (VALUE >= 0);
CREATE TABLE customers (id serial PRIMARY KEY, gone text, email text UNIQUE, name text);
ALTER TABLE customers DROP COLUMN gone;
CREATE TABLE orders (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    customer integer NOT NULL REFERENCES customers,
    status status DEFAULT 'new',
    amount price CHECK (amount < 1000000));
CREATE TABLE payments (id integer, day date, PRIMARY KEY (id, day)) PARTITION BY RANGE (day);
CREATE TABLE payments_old PARTITION OF payments FOR VALUES FROM (MINVALUE) TO ('2020-01-01');
CREATE TABLE drifted (id integer PRIMARY KEY, lost text, code text UNIQUE);
INSERT INTO customers (email) VALUES ('a@example.com');
INSERT INTO orders (customer, amount) VALUES (1, 10);

-- These rely on a primary key, so a restore finishes them only after it has loaded the contracts.
CREATE VIEW names AS SELECT id, name FROM customers GROUP BY id;
CREATE MATERIALIZED VIEW emails AS SELECT id, email FROM customers GROUP BY id;
"""

# Each statement commits by itself.
CONTRACTS = """
SELECT drift_channel_create('alerts', 'slack', 'gAAAAAa');
SELECT drift_capture_schema('public');
CREATE SCHEMA marts;
SELECT drift_watch('marts');
CREATE TABLE marts.daily (day date PRIMARY KEY, total integer);
ALTER TABLE marts.daily ALTER total TYPE bigint, ADD CHECK (total >= 0);
CREATE TABLE marts.retired (id integer);
DROP TABLE marts.retired;
CREATE MATERIALIZED VIEW marts.exempt AS SELECT id, name FROM customers GROUP BY id;
SELECT drift_drop('marts.exempt');
ALTER TABLE orders ADD COLUMN note text;
SELECT drift_define('waiting', '{"columns": [{"name": "id", "type": "int"}]}', 'public.later');
SELECT drift_define('declared', '{"columns": [{"name": "id"}],
    "rules": {"accept_compatible": true, "ignore_additions": true}}', 'customers');
SELECT drift_define('feed', drift_infer('{"id": 1}'));
SELECT drift_check('feed', drift_infer('{"id": "one"}', source => 'monday.json'));
SELECT drift_ignore(max(id), 'known') FROM driftguard.events;
SELECT drift_check('feed', drift_infer('{"key": 1}', source => 'tuesday.json'));
SELECT drift_resolve(max(id)) FROM driftguard.events;
SELECT drift_monitor_create('feed');
SELECT drift_alter('feed', expect_every => '1 day');
SELECT drift_connection_create('drop', 'minio', 'feed', '{"bucket_name": "b"}', 'gAAAAAb');
SELECT driftguard.service_take_file(id, 'a.json', 2, now(), '{}', NULL) FROM driftguard.connection;
SELECT drift_connection_create('rds', 'postgres', NULL, '{"host": "h", "dbname": "d"}', 'gAAAAAc');
INSERT INTO driftguard.remote_relation
SELECT id, 'public', 'orders', 0 FROM driftguard.connection WHERE name = 'rds';

INSERT INTO driftguard.standby VALUES (1, 'kept', now(), '[]'), (2, 'gone', now(), '[]');
SELECT drift_standby_forget('gone');
SELECT drift_set_service_role('pg_checkpoint');
SELECT drift_grant('pg_monitor', 'viewer');
SELECT drift_set_quota(100, 1000);
SELECT drift_token_create('reports');
SELECT driftguard.service_admit_login(sha256('ann'), '::1');
SELECT drift_org_create('finance');
SET driftguard.org = finance;
SELECT drift_capture('orders', 'billing', 'warn', columns => '{id, amount}');
RESET driftguard.org;
"""

UNSEEN_DRIFT = """
SET LOCAL driftguard.guard = off;
ALTER TABLE drifted DROP COLUMN lost, DROP CONSTRAINT drifted_code_key, ADD COLUMN extra text;
ALTER TABLE marts.daily ADD UNIQUE (total);
ALTER MATERIALIZED VIEW emails RENAME COLUMN email TO address;
"""

REFUSALS = "SELECT coalesce(sum(seen), 0) FROM driftguard.events WHERE blocked AND contract = %s"


@contextmanager
def fails(sqlstate: str = VIOLATION) -> Iterator[Any]:
    """Expects an error from the server, and yields pytest's record of it."""
    with pytest.raises(psycopg2.Error) as caught:
        yield caught
    assert caught.value.pgcode == sqlstate, caught.value


def open_shop(db: Database) -> None:
    db.execute(TABLES)
    for statement in CONTRACTS.strip().split(";\n"):
        db.execute(statement)
    db.execute(UNSEEN_DRIFT)
    db.execute("SELECT drift_check('drifted')")
    with fails():
        db.execute("ALTER TABLE customers DROP COLUMN email CASCADE")
    if db.value("SELECT to_regproc('drift_approve') IS NOT NULL"):
        with fails():
            db.execute("ALTER TABLE payments RENAME TO receipts")
        db.execute("SELECT drift_approve(max(id)) FROM driftguard.events WHERE blocked")


def stored(db: Database) -> dict[str, Any]:
    """Every row of the extension's tables, and the drift that a check would find."""
    tables = db.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'driftguard'")
    rows = {
        table: db.execute(f"SELECT t::text FROM driftguard.{table} t ORDER BY 1")
        for (table,) in tables
    }
    return {**rows, "drift": db.execute("SELECT * FROM drift_diff()")}


def assert_guarded(db: Database) -> None:
    """Each kind of contract does its work, and new rows get ids that were never used."""
    for contract, breaking in (
        ("orders", "ALTER TABLE orders DROP COLUMN note"),
        ("orders", "ALTER TABLE orders DROP CONSTRAINT orders_customer_fkey"),
        ("orders", "ALTER TYPE status RENAME VALUE 'paid' TO 'settled'"),
        ("waiting", "CREATE TABLE later (id text)"),
    ):
        refusals = db.value(REFUSALS, [contract])
        with fails():
            db.execute(breaking)
        assert db.value(REFUSALS, [contract]) == refusals + 1

    db.execute("ALTER TABLE drifted ADD COLUMN lost text")
    db.execute("CREATE TABLE marts.arrival (id integer)")
    db.execute("ALTER TABLE marts.arrival ADD PRIMARY KEY (id)")
    assert db.value("SELECT version FROM driftguard.contracts WHERE name = 'marts.arrival'") == 2
    db.execute("SELECT drift_check('feed', drift_infer('{\"x\": []}', source => 'later.json'))")
    db.execute("SELECT drift_reject(max(id)) FROM driftguard.events")
