"""What driftguard locks and waits for, and that it fails nobody on serialization."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from cluster import wait_for
from shop import fails

LOCK_NOT_AVAILABLE = "55P03"
PAUSING = "SELECT 1 FROM pg_stat_activity WHERE pid = %s AND wait_event_type = 'Extension'"
WAITING = (
    "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
)


def session(db, first="SELECT"):
    cursor = db.connect().cursor()
    cursor.execute(first)
    return cursor


def test_serializable_migrations_of_their_own_tables_never_fail(db):
    db.execute("SELECT drift_watch('public'), drift_set_quota(1000)")

    def migrate(client):
        cursor = session(db, "SET default_transaction_isolation = serializable")
        for number in range(25):
            cursor.execute(f"CREATE TABLE t{client}_{number} (a int, b int)")
            cursor.execute(f"ALTER TABLE t{client}_{number} DROP b")

    with ThreadPoolExecutor() as pool:
        list(pool.map(migrate, range(4)))
    assert db.value("SELECT count(*) FROM driftguard.contracts WHERE version = 2") == 100


def test_no_call_takes_a_predicate_lock_on_the_store(db):
    db.execute("CREATE TABLE t (a int, b int, c int); CREATE TABLE u (a int)")

    # While this is open, the locks of the transactions that overlap it are kept.
    session(db, "BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT FROM u")
    cursor = session(db, "SET default_transaction_isolation = serializable")
    sealed = "'gAAAAAsecret'"
    for statement in (
        "SELECT drift_set_quota(100, 100), drift_set_quota(200, 200)",
        "SELECT drift_org_create('other'), drift_grant('pg_monitor', 'editor')",
        "SELECT drift_capture('t', mode => 'warn'), drift_watch('public')",
        f"SELECT drift_channel_create('all', 'webhook', {sealed})",
        "ALTER TABLE t DROP b",
        "SELECT drift_check(), drift_check('t'), drift_check('t')",
        "SELECT drift_resolve(1, update_contract => true), drift_reopen(1), drift_ignore(1)",
        "SET LOCAL driftguard.accept = 't'; ALTER TABLE t DROP c",
        "CREATE TABLE v (a int)",
        "ALTER TABLE v RENAME TO w",
        "DROP TABLE w",
        "SELECT drift_define('feed', drift_infer('a=1', 'kv'))",
        "SELECT drift_check('feed', drift_infer('b=1', 'kv', 'b.env'))",
        "SELECT drift_check('feed', drift_infer('b=1', 'kv', 'c.env'))",
        "SET LOCAL ROLE pg_monitor; SELECT drift_alter('t', new_name => 'x', tags => '{y}')",
        "SELECT drift_revert('x', 1), drift_accept('x'), drift_import(drift_export())",
        "SELECT drift_purge('0'), drift_drop('x'), drift_revoke('pg_monitor')",
        "SELECT drift_unwatch('public')",
    ):
        cursor.execute(statement)
        assert not db.execute(
            "SELECT relname FROM pg_locks JOIN pg_class c ON c.oid = relation"
            " WHERE mode = 'SIReadLock' AND pid = %s AND relkind <> 'S'"
            " AND relnamespace = 'driftguard'::regnamespace",
            [cursor.connection.get_backend_pid()],
        ), statement
    assert db.execute("SELECT name, version FROM driftguard.contracts ORDER BY 1") == [
        ("feed", 1), ("u", 1), ("w", 2),
    ]
    assert db.value("SELECT documents FROM driftguard.usage") == 2


@pytest.fixture
def moods(db):
    db.execute(
        "CREATE TYPE mood AS ENUM ('sad'); CREATE TABLE a (m mood, n int); CREATE TABLE b (m mood);"
        "SELECT drift_capture('a', mode => 'track'), drift_capture('b', mode => 'track')"
    )
    return db


def test_a_prepared_transaction_does_not_block_a_change_of_type(moods):
    session(moods, "BEGIN; ALTER TABLE a ADD x int; PREPARE TRANSACTION 'held'")
    try:
        migrator = session(moods, "ALTER TYPE mood ADD VALUE 'glad'")
    finally:
        moods.execute("COMMIT PREPARED 'held'")
    assert 'contract "a" was not updated' in migrator.connection.notices[0]
    assert moods.execute("SELECT contract FROM driftguard.inbox") == [("a",)]
    moods.execute("SELECT drift_accept('a')")
    assert moods.execute("SELECT * FROM drift_diff()") == []
    assert moods.execute("SELECT * FROM driftguard.inbox") == []


@contextmanager
def paused_change_of_type(moods):
    """The commit has read the catalogs, and waits for the contract on a."""
    writer = session(moods, "BEGIN; SELECT drift_alter_column('a', 'n', '{\"required\": false}')")
    migrator = session(moods)
    with ThreadPoolExecutor() as pool:
        migration = pool.submit(migrator.execute, "ALTER TYPE mood ADD VALUE 'glad'")
        pid = migrator.connection.get_backend_pid()
        wait_for(lambda: moods.execute(PAUSING, [pid]), "the commit to wait")
        yield
        writer.execute("COMMIT")
        migration.result()


def test_a_commit_builds_on_a_writer_that_ends_in_time(moods):
    with paused_change_of_type(moods):
        pass
    assert moods.execute(
        "SELECT reason FROM driftguard.versions WHERE contract = 'a' ORDER BY version"
    ) == [("capture",), ("alter",), ("track",)]


@pytest.mark.parametrize("meanwhile", [
    "DROP TABLE b",
    "ALTER TABLE b ADD x int",
    "ALTER TABLE b DROP k",
    "ALTER TABLE b DROP m",
    "ALTER TABLE b DROP CONSTRAINT b_k_key",
    "ALTER TABLE b RENAME k TO key",
    "ALTER TABLE b ALTER m TYPE text",
    "DROP TABLE b; CREATE TABLE b (other int)",
])
def test_a_slow_commit_undoes_nothing_that_was_accepted_meanwhile(moods, meanwhile):
    moods.execute("ALTER TABLE b ADD k int UNIQUE")
    with paused_change_of_type(moods):
        moods.execute(meanwhile)
    assert moods.execute("SELECT * FROM drift_diff()") == []
    assert moods.execute("SELECT * FROM driftguard.inbox") == []


def test_a_held_contract_still_refuses_a_break(moods):
    moods.execute("SELECT drift_alter('a', mode => 'enforce')")
    session(moods, "BEGIN; SELECT drift_accept('a')")
    with fails():
        moods.execute("ALTER TYPE mood RENAME VALUE 'sad' TO 'blue'")


def test_a_commit_does_not_wait_for_the_table_behind_a_row_type(db):
    db.execute(
        "CREATE TABLE address (zip int);"
        "CREATE TABLE t (n int, home address DEFAULT '(1)' CONSTRAINT zip CHECK ((home).zip > 0));"
        "SELECT drift_capture('t')"
    )
    session(db, "BEGIN; LOCK address")
    migrator = session(db, "SET lock_timeout = '1s'")
    migrator.execute("ALTER TABLE t SET (fillfactor = 90)")
    assert db.execute("SELECT summary FROM driftguard.events") == []
    for ddl in ("DROP n", "DROP CONSTRAINT zip"):
        with fails():
            migrator.execute(f"ALTER TABLE t {ddl}")


@contextmanager
def crossing(db, ddl, other_first):
    """Yields a migration that is about to commit. Another transaction is waiting for it to end."""
    db.execute("CREATE TABLE own ()")
    migrator = session(db, f"SET lock_timeout = '300ms'; BEGIN; LOCK own; {ddl}")
    migrator.execute("SET deadlock_timeout = '10ms'")
    other = session(db, f"SET lock_timeout = '20s'; BEGIN; {other_first}")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(other.execute, "LOCK own; COMMIT")
        wait_for(lambda: db.execute(WAITING), "the other's wait")
        try:
            yield migrator
        finally:
            migrator.execute("ROLLBACK")
        waiting.result()


TEXTS = """
CREATE TABLE a (x int); CREATE TABLE b (zip int); CREATE SCHEMA marts;
CREATE VIEW v AS SELECT x FROM a, b; CREATE VIEW next AS SELECT x FROM a, b WHERE x > 0;
CREATE FUNCTION f() RETURNS bigint RETURN (SELECT count(*) FROM b);
CREATE FUNCTION g() RETURNS bigint RETURN (SELECT count(*) + 1 FROM b);
CREATE TYPE wrapper AS (inside b);
CREATE TABLE t (home b, w wrapper CONSTRAINT zip CHECK (w <> '("(1)")'::wrapper));
CREATE VIEW zips AS SELECT (home).zip FROM t;
CREATE VIEW other_zips AS SELECT (home).zip + 1 AS zip FROM t;
CREATE TABLE staged (id int, home b DEFAULT '(1)' CHECK ((home).zip > 0),
                     zip int GENERATED ALWAYS AS ((home).zip) STORED);
SELECT drift_capture('v', include => '{definition}'), drift_capture('t');
SELECT drift_capture_function('f()', 'f', include => '{definition}');
SELECT drift_capture('zips', include => '{definition}');
SELECT drift_watch('marts', 'enforce', include => '{definition}')"""

CHANGED_TEXTS = {
    "rename": ("v", "ALTER TABLE a RENAME x TO y"),
    "swap": ("v", "ALTER VIEW v RENAME TO old; ALTER VIEW next RENAME TO v"),
    "function": ("f", "ALTER FUNCTION f RENAME TO old; ALTER FUNCTION g RENAME TO f"),
    "row in a view": ("zips", "DROP VIEW zips; ALTER VIEW other_zips RENAME TO zips"),
    "row in a check": (
        "t", """ALTER TABLE t DROP CONSTRAINT zip, ADD CHECK (w <> '("(2)")'::wrapper)""",
    ),
}


@pytest.mark.parametrize("change", CHANGED_TEXTS)
def test_an_enforced_text_that_cannot_be_read_fails_the_commit(db, change):
    _, ddl = CHANGED_TEXTS[change]
    db.execute(TEXTS)
    with crossing(db, ddl, "LOCK b") as migrator, fails(LOCK_NOT_AVAILABLE) as caught:
        migrator.execute("COMMIT")
    assert "public.b" in caught.value.diag.message_detail
    with fails():
        db.execute(ddl)


@pytest.mark.parametrize("change", CHANGED_TEXTS)
def test_a_text_that_cannot_be_read_is_only_a_warning_in_other_modes(db, change):
    contract, ddl = CHANGED_TEXTS[change]
    db.execute(f"{TEXTS}; SELECT drift_alter('{contract}', mode => 'track')")
    with crossing(db, ddl, "LOCK b") as migrator:
        migrator.execute("COMMIT")
    assert "was not read" in migrator.connection.notices[0]
    assert db.execute("SELECT DISTINCT contract FROM drift_diff()") == [(contract,)]


def test_a_dry_run_does_not_pass_a_text_that_it_cannot_read(db):
    db.execute(TEXTS)
    session(db, "BEGIN; LOCK b")
    with fails(LOCK_NOT_AVAILABLE):
        db.execute("SET lock_timeout = '100ms'; SELECT drift_try('ALTER TABLE a RENAME x TO y')")


@pytest.mark.parametrize("relation", ["next", "other_zips", "staged"])
def test_a_watch_captures_what_it_can_read(db, relation):
    db.execute(TEXTS)
    with crossing(db, f"ALTER TABLE {relation} SET SCHEMA marts", "LOCK b") as migrator:
        migrator.execute("COMMIT")
    assert "was not read" in migrator.connection.notices[0]
    assert "cannot be read" not in db.value("SELECT drift_export()")
    assert db.execute("SELECT DISTINCT contract FROM drift_diff()") == [(f"marts.{relation}",)]
    with fails():
        db.execute(f"DROP {'TABLE' if relation == 'staged' else 'VIEW'} marts.{relation}")


def test_a_commit_does_not_wait_for_a_row_type_inside_another(db):
    db.execute(TEXTS)
    with crossing(db, "ALTER TABLE t SET (fillfactor = 90)", "LOCK b") as migrator:
        migrator.execute("COMMIT")
    assert db.execute("TABLE driftguard.events") == []


@pytest.mark.parametrize("holder", [
    "SELECT drift_monitor_pause('m')",
    "SELECT drift_channel_drop('c')",
    "SELECT drift_connection_poll('n')",
    "DELETE FROM driftguard.outbox",
], ids=["monitor", "channel", "connection", "message"])
@pytest.mark.parametrize("ddl", [
    "DROP TABLE t; ALTER TABLE staged RENAME TO t", "DROP TABLE aside",
], ids=["replacing", "set aside"])
def test_a_commit_does_not_wait_for_what_belongs_to_a_scratch_contract(db, ddl, holder):
    contract = "staged" if "staged" in ddl else "aside"
    db.execute("SELECT drift_watch('public'); CREATE TABLE t (a int); CREATE TABLE staged (a int)")
    db.execute("ALTER TABLE t RENAME TO aside; CREATE TABLE t (a int)")
    db.execute(f"""
        SELECT drift_monitor_create('{contract}', 'm');
        SELECT drift_channel_create('c', 'slack', 'gAAAAAa', contract => '{contract}');
        SELECT drift_connection_create('n', 'minio', '{contract}', '{{"bucket_name": "b"}}',
                                       'gAAAAAb');
        INSERT INTO driftguard.outbox (channel_id, message) VALUES (1, '{{}}')""")
    with crossing(db, ddl, holder) as migrator:
        migrator.execute("COMMIT")
    assert f'contract "{contract}" was not updated' in migrator.connection.notices[0]


@pytest.mark.parametrize("first", ["LOCK b", "SELECT drift_accept('b')"])
def test_an_import_holds_no_contract_while_it_waits_for_another(moods, first):
    document = moods.value("SELECT drift_export()")
    migrator = session(moods, f"BEGIN; {first}")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(session(moods).execute, "SELECT drift_import(%s)", [document])
        wait_for(lambda: moods.execute(WAITING), "the import's wait")
        migrator.execute("ALTER TABLE a ADD x int; SELECT drift_accept('a'); COMMIT")
        waiting.result()
    assert moods.execute(
        "SELECT reason FROM driftguard.versions WHERE contract = 'a' ORDER BY version"
    ) == [("capture",), ("accept",), ("import",)]


@pytest.mark.parametrize("call", [
    "drift_accept('public.t')", "drift_alter('public.t', tags => '{x}')", "drift_drop('public.t')",
    "drift_watch('public', 'warn')",
])
def test_a_call_on_several_contracts_holds_nothing_while_it_waits(db, call):
    db.execute("CREATE TABLE t (a int); SELECT drift_watch('public')")
    db.execute("SELECT drift_alter('t', new_name => 'second'), drift_capture('t', 'first')")
    migrator = session(db, "BEGIN; SELECT drift_accept('second')")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(session(db).execute, f"SELECT {call}")
        wait_for(lambda: db.execute(WAITING), "the call's wait")
        migrator.execute("ALTER TABLE t ADD x int; SELECT drift_accept('first'); COMMIT")
        waiting.result()


def test_a_commit_does_not_wait_for_a_purge_of_its_approval(db):
    db.execute("CREATE TABLE t (a int, b int); SELECT drift_capture('t')")
    with fails():
        db.execute("ALTER TABLE t DROP b")
    db.execute("SELECT drift_approve(id) FROM driftguard.inbox")
    session(db, "BEGIN; SELECT drift_purge('0')")
    session(db, "SET lock_timeout = '1s'").execute("ALTER TABLE t DROP b")
    assert db.execute("SELECT * FROM drift_diff()") == []


def test_a_locked_store_fails_a_commit_within_statement_timeout(moods):
    session(moods, "BEGIN; LOCK driftguard.contract")
    migrator = session(moods, "BEGIN; ALTER TABLE a ADD x int; SET statement_timeout = '1s'")
    with fails(LOCK_NOT_AVAILABLE):
        migrator.execute("COMMIT")


def test_a_writer_waits_for_a_holder_that_rolled_back_to_a_savepoint(db):
    db.execute("CREATE TABLE t (a int); SELECT drift_capture('t'), drift_capture('t', 'second')")
    holder = session(db, "BEGIN; SELECT drift_accept('t')")
    holder.execute("SAVEPOINT s; SELECT drift_alter('t', mode => 'warn'); ROLLBACK TO s")
    writer = session(db, "SET lock_timeout = '100ms'; SET statement_timeout = '30s'")
    for contracts in ("t", "public.t"):
        with fails(LOCK_NOT_AVAILABLE):
            writer.execute("SELECT drift_accept(%s)", [contracts])


@pytest.fixture
def outsider(db):
    """An editor with no privilege on the table t, which has drift and an event."""
    role = f"outsider_{db.name}"
    db.execute(
        f"CREATE ROLE {role}; CREATE TABLE t (a int, b int, c int);"
        f"SELECT drift_capture('t', mode => 'warn'), drift_grant('{role}', 'admin')"
    )
    db.execute("ALTER TABLE t DROP b")
    return role


def test_an_editor_gets_no_lock_that_it_could_not_take(db, outsider):
    cursor = session(db, f"SET ROLE {outsider}")
    locks = "SELECT mode FROM pg_locks WHERE relation = 't'::regclass"
    calls = (
        "drift_alter('t', tags => '{x}')",
        "drift_alter_column('t', 'a', '{\"required\": false}')",
        "drift_accept('t')",
        "drift_define('t', drift_shape('t'))",
        "drift_learn('t', drift_shape('t'))",
        "drift_revert('t', 1)",
        "drift_resolve(1, update_contract => true)",
        "drift_capture_schema('public')",
        "drift_test('t')",
        "drift_check('t')",
        "drift_drop('t')",
    )

    # Behind this lock, even one that is taken and let go again would show as a wait.
    holder = session(db, "BEGIN; LOCK t")
    cursor.execute("SET lock_timeout = '1s'")
    for call in calls:
        cursor.execute(f"BEGIN; SELECT {call}; ROLLBACK")
    for call in ("drift_capture('t', 'copy', 'warn')", "drift_alter('t', relation => 't')"):
        with fails("42501"):
            cursor.execute(f"SELECT {call}")
    holder.execute("ROLLBACK")

    db.execute(f"GRANT SELECT ON t TO {outsider}")
    cursor.execute("BEGIN; SELECT drift_accept('t')")
    assert db.execute(locks) == [("AccessShareLock",)]


def test_a_contract_held_without_its_table_delays_ddl_only_briefly(db, outsider):
    db.execute("SELECT drift_alter('t', mode => 'track')")
    editor = session(db, f"SET ROLE {outsider}; BEGIN; SELECT drift_alter('t', tags => '{{x}}')")
    migrator = session(db, "SET lock_timeout = '100ms'")
    migrator.execute("ALTER TABLE t DROP c")
    migrator.execute("ALTER TABLE t RENAME TO u")
    editor.execute("COMMIT")
    assert len(migrator.connection.notices) == 2
    assert db.execute(
        "SELECT report -> 'removed' -> 0 ->> 'path', shape IS NULL FROM driftguard.events"
        " WHERE status = 'pending' AND id > 1 ORDER BY id"
    ) == [("c", False), ("public.t", True)]
