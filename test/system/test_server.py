"""How the guard gets on with the rest of PostgreSQL, and the limits that docs/caveats.md states."""

import pytest

from cluster import wait_for
from shop import fails

INVALID = "22023"
BREAK = "ALTER TABLE orders DROP COLUMN amount"


@pytest.fixture
def db(db):
    db.execute("CREATE TABLE orders (id integer PRIMARY KEY, amount numeric NOT NULL)")
    db.execute("SELECT drift_capture('orders')")
    return db


def drift(db):
    return db.execute("SELECT contract, code FROM drift_diff()")


def test_no_setting_changes_a_shape(db):
    db.execute("""
        CREATE TYPE mood AS ENUM ('low');
        CREATE FUNCTION fine(mood) RETURNS boolean RETURN true;
        CREATE TABLE t (
            m mood DEFAULT 'low' CHECK (fine(m)), day date CHECK (day > '2001-02-03'),
            at timestamptz DEFAULT '2001-02-03 04:05+00', span interval DEFAULT '-1 day 2 hours',
            f float8 DEFAULT '0.12345678901234567', b bytea DEFAULT 'ab', s text DEFAULT E'\\\\',
            r regclass DEFAULT 'orders', o integer REFERENCES orders);
        SELECT drift_capture('t')""")
    shape = db.value("SELECT drift_shape('t')")
    db.execute("""
        SET search_path = ''; SET DateStyle = German; SET TimeZone = 'Asia/Kathmandu';
        SET IntervalStyle = sql_standard; SET extra_float_digits = -9; SET bytea_output = escape;
        SET standard_conforming_strings = off; SET quote_all_identifiers = on""")
    assert db.value("SELECT public.drift_shape('public.t')") == shape
    db.execute("ALTER TABLE public.t SET (fillfactor = 50)")
    assert db.execute("TABLE driftguard.events") == []
    assert db.value("SHOW TimeZone") == "Asia/Kathmandu"


def test_a_publication_of_all_tables_finds_a_key_on_each(db):
    assert db.execute(
        "SELECT relname FROM pg_class c WHERE relnamespace = 'driftguard'::regnamespace"
        " AND relkind = 'r' AND NOT EXISTS ("
        " SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary)"
    ) == []
    db.execute("CREATE PUBLICATION everything FOR ALL TABLES")
    db.execute(f"SET LOCAL driftguard.accept = orders; {BREAK}")
    db.execute("SELECT drift_drop('orders')")


def test_default_privileges_do_not_land_on_the_extension(db):
    privileges = """
        SELECT name, grantee::regrole::text, privilege_type
        FROM (SELECT oid::regclass::text, relacl, relowner FROM pg_class
              WHERE relnamespace = 'driftguard'::regnamespace
              UNION ALL SELECT oid::regprocedure::text, proacl, proowner FROM pg_proc
              WHERE pronamespace IN ('driftguard'::regnamespace, 'public'::regnamespace)
              UNION ALL SELECT nspname, nspacl, nspowner FROM pg_namespace
              WHERE nspname = 'driftguard') objects (name, acl, owner), aclexplode(acl)
        WHERE grantee <> owner ORDER BY 1, 2, 3"""
    plain = db.execute(privileges)
    assert {granted[1:] for granted in plain} == {
        ("-", "SELECT"), ("-", "EXECUTE"), ("-", "USAGE"), ("pg_database_owner", "SELECT"),
    }

    db.execute("DROP EXTENSION driftguard")
    for kind in ("TABLES", "SEQUENCES", "FUNCTIONS", "SCHEMAS"):
        db.execute(f"ALTER DEFAULT PRIVILEGES GRANT ALL ON {kind} TO PUBLIC, pg_monitor")
    db.execute("CREATE EXTENSION driftguard")
    assert db.execute(privileges) == plain


def test_it_is_installed_only_by_a_superuser_and_over_nothing(db):
    db.execute(f"DROP EXTENSION driftguard; GRANT CREATE ON DATABASE {db.name} TO pg_monitor")
    with fails("42501"):
        db.execute("SET LOCAL ROLE pg_monitor; CREATE EXTENSION driftguard")
    with fails("42P06"):
        db.execute("CREATE SCHEMA driftguard; CREATE EXTENSION driftguard")
    with fails("42723"):
        db.execute("CREATE FUNCTION drift_diff() RETURNS int RETURN 1; CREATE EXTENSION driftguard")

    db.execute('CREATE SCHEMA "Our Tools"; CREATE EXTENSION driftguard SCHEMA "Our Tools"')
    db.execute("""SELECT "Our Tools".drift_capture('orders')""")
    with fails():
        db.execute(BREAK)


def test_an_update_from_an_older_store(db, installation):
    """The library is newer than the tables until ALTER EXTENSION has run."""
    [control] = installation.root.rglob("extension/driftguard.control")
    version = db.value("SELECT extversion FROM pg_extension WHERE extname = 'driftguard'")
    script = control.with_name(f"driftguard--{version}--next.sql")
    script.write_text("ALTER TABLE driftguard.older RENAME TO contract")
    try:
        db.execute("SET driftguard.guard = off; ALTER TABLE driftguard.contract RENAME TO older")
        db.connect().cursor().execute("ALTER EXTENSION driftguard UPDATE TO next")
    finally:
        script.unlink()
    db.execute("RESET driftguard.guard")
    with fails():
        db.execute(BREAK)


def test_dropping_the_extension_ends_the_guard(db):
    db.execute(f"{BREAK}; DROP EXTENSION driftguard")
    db.execute("DROP TABLE orders")
    assert db.value("SELECT count(*) FROM pg_event_trigger") == 0


def test_temporary_objects(db):
    session = db.connect().cursor()
    session.execute("""
        CREATE TEMP TABLE scratch (id integer); CREATE TYPE pg_temp.mood AS ENUM ('low');
        CREATE TABLE uses (id integer, m pg_temp.mood)""")
    for call in ("drift_capture('scratch')", "drift_capture('uses')"):
        with fails(INVALID):
            session.execute(f"SELECT {call}")
    session.execute("CREATE TEMP TABLE brief (id integer) ON COMMIT DROP")

    # The session's end takes the column away again, which no one may refuse.
    session.execute("""SELECT drift_alter('orders', rules => '{"accept_compatible": true}')""")
    session.execute("ALTER TABLE orders ADD m pg_temp.mood")
    assert drift(db) == [("orders", "column_added")]
    session.connection.close()
    wait_for(lambda: drift(db) == [], "the session's end")


def test_an_event_is_written_after_set_transaction_read_only(db):
    db.execute("BEGIN; ALTER TABLE orders ADD note text; SET TRANSACTION READ ONLY; COMMIT")
    assert db.value("SELECT summary FROM driftguard.inbox") == "column added: note"

    # A deferred trigger queued at that point would never fire.
    assert db.execute(
        "SELECT tgname FROM pg_trigger JOIN pg_class c ON c.oid = tgrelid"
        " WHERE relnamespace = 'driftguard'::regnamespace AND tgdeferrable"
    ) == []


def test_a_refusal_is_recorded_whatever_the_database_has_as_defaults(db):
    session = db.connect().cursor()
    db.execute(f"ALTER DATABASE {db.name} SET default_transaction_read_only = on")
    with fails():
        session.execute(f"SET LOCAL session_replication_role = replica; {BREAK}")
    assert db.value("SELECT blocked FROM driftguard.inbox")


def test_a_listener_learns_only_that_something_happened(db):
    listener = db.connect()
    listener.cursor().execute("LISTEN driftguard")
    db.execute("BEGIN; ALTER TABLE orders ADD note text; PREPARE TRANSACTION 'quiet'")
    db.execute("COMMIT PREPARED 'quiet'")
    listener.cursor().execute("SELECT")
    assert listener.notifies == []

    db.execute("ALTER TABLE orders ADD vat numeric")
    wait_for(lambda: listener.poll() or listener.notifies, "the notification")
    assert [notification.payload for notification in listener.notifies] == [""]


def test_psql_needs_on_error_stop_to_report_a_refusal(db):
    def migrate(*options):
        result = db.run("psql", "-X", "-1", *options, "-f", "-", input=BREAK, check=False)
        assert "Contract violation" in result.stderr
        return result.returncode

    assert migrate() == 0
    assert migrate("-v", "ON_ERROR_STOP=1") != 0
    assert drift(db) == []


def test_an_exception_block_catches_only_an_assertion(db):
    block = "DO $$ BEGIN {}; EXCEPTION WHEN SQLSTATE '23V01' THEN NULL; END $$"
    with fails():
        db.execute(block.format(BREAK))
    db.execute(block.format(f"{BREAK}; PERFORM drift_assert('orders')"))
    assert drift(db) == []


def test_a_check_finds_what_fires_no_trigger(db):
    db.execute("""SELECT drift_define('later', '{"columns": [{"name": "id"}]}', 'later')""")
    db.execute("EXPLAIN ANALYZE CREATE TABLE later AS SELECT")
    db.execute(
        "UPDATE pg_attribute SET attname = 'x' WHERE attrelid = 'orders'::regclass AND attnum = 2"
    )
    assert db.execute("SELECT contract FROM drift_check() WHERE violated AND event_id > 0") == [
        ("later",), ("orders",)
    ]


def test_not_null_is_the_same_on_every_version(db):
    shape = db.value("SELECT drift_shape('orders')")
    assert [column["not_null"] for column in shape["columns"]] == [True, True]
    assert [constraint["kind"] for constraint in shape["constraints"]] == ["primary_key"]

    if db.value("SELECT current_setting('server_version_num')::int") >= 180000:
        unproven = (
            "ALTER TABLE orders ALTER amount DROP NOT NULL;"
            "ALTER TABLE orders ADD CONSTRAINT filled NOT NULL amount NOT VALID;"
        )
        with fails():
            db.execute(unproven)
        db.execute(unproven + "ALTER TABLE orders VALIDATE CONSTRAINT filled")
        assert db.value("SELECT drift_shape('orders')") == shape


def test_a_constraint_that_is_not_enforced_is_gone(db):
    if db.value("SELECT current_setting('server_version_num')::int") < 180000:
        return
    db.execute("CREATE TABLE line (id integer)")
    db.execute("ALTER TABLE line ADD CONSTRAINT known FOREIGN KEY (id) REFERENCES orders NOT VALID")
    db.execute("SELECT drift_capture('line')")
    with fails():
        db.execute("ALTER TABLE line ALTER CONSTRAINT known NOT ENFORCED")


@pytest.mark.parametrize("rename", [
    "TABLE parent RENAME TO ancestor",
    "TABLE parent RENAME id TO key",
    "FUNCTION fine RENAME TO good",
])
def test_a_constraint_holds_the_names_that_it_uses(db, rename):
    db.execute("""
        CREATE TABLE parent (id integer PRIMARY KEY);
        CREATE FUNCTION fine(integer) RETURNS boolean RETURN $1 > 0;
        CREATE TABLE child (id integer REFERENCES parent CHECK (fine(id)));
        SELECT drift_capture('child')""")
    with fails():
        db.execute(f"ALTER {rename}")

    # The new version holds the constraint under its new names.
    db.execute(f"SET LOCAL driftguard.accept = child; ALTER {rename}")
    for constraint in ("child_id_fkey", "child_id_check"):
        with fails():
            db.execute(f"ALTER TABLE child DROP CONSTRAINT {constraint}")


def test_capturing_a_schema_keeps_only_so_many_locks(new_cluster):
    db = new_cluster({"max_locks_per_transaction": 10}).create_database("wide")
    db.execute(";".join(f"CREATE TABLE t{number} ()" for number in range(200)))
    assert db.value("BEGIN; SELECT count(*) FROM drift_capture_schema('public')") == 200
    assert db.value(
        "SELECT count(*) FROM pg_locks JOIN pg_class c ON c.oid = relation"
        " WHERE relnamespace = 'public'::regnamespace"
    ) == 16 * 10


def test_work_in_flight_can_pass_a_quota(db):
    db.execute("SELECT drift_set_quota(contracts => 2, documents => 1)")
    sessions = [db.connect(autocommit=False) for _ in range(2)]
    for number, session in enumerate(sessions):
        session.cursor().execute(
            f"SELECT drift_capture('orders', 'copy {number}');"
            "SELECT drift_check('orders', drift_infer('{}'))"
        )
    for session in sessions:
        session.commit()
    assert db.execute("SELECT contracts, documents FROM driftguard.usage") == [(3, 2)]
    with fails("54000"):
        db.execute("SELECT drift_capture('orders', 'one more')")


def test_two_commits_at_once_can_break_what_neither_does(db):
    db.execute("CREATE DOMAIN code AS text NOT NULL; CREATE TABLE t (c code NOT NULL)")
    db.execute("SELECT drift_capture('t')")
    db.execute("BEGIN; ALTER DOMAIN code DROP NOT NULL; PREPARE TRANSACTION 'committing'")
    db.execute("ALTER TABLE t ALTER c DROP NOT NULL")
    db.execute("COMMIT PREPARED 'committing'")
    assert drift(db) == [("t", "not_null_dropped")]


def test_the_way_out_when_the_library_is_gone(db, installation):
    [library] = installation.root.rglob("driftguard.so")
    session = db.connect().cursor()
    hidden = library.rename(library.with_suffix(".hidden"))
    try:
        with fails("58P01"):
            session.execute("CREATE TABLE t ()")
        for trigger in ("driftguard_guard", "driftguard_try"):
            session.execute(f"ALTER EVENT TRIGGER {trigger} DISABLE")
        session.execute("ALTER TABLE orders ALTER amount TYPE integer")
    finally:
        hidden.rename(library)


def test_a_level_belongs_to_a_name(db):
    sees = "SET ROLE {}; SELECT count(*) FROM driftguard.contracts"
    db.execute("BEGIN; CREATE ROLE ann; SELECT drift_grant('ann', 'viewer')")
    assert db.value("ALTER ROLE ann RENAME TO anne;" + sees.format("anne")) == 0
    assert db.value("RESET ROLE; CREATE ROLE ann;" + sees.format("ann")) == 1


def test_a_partial_accept_leaves_its_event_pending(db):
    db.execute("ALTER TABLE orders ADD note text, ADD vat numeric")
    db.execute("SELECT drift_accept('orders', '{note}')")
    assert db.value("SELECT status FROM driftguard.events") == "pending"


@pytest.mark.parametrize("declared, created, matches", [
    ("v IN ('a', 'b') AND n BETWEEN 1 AND 9", None, True),
    ("fine(n)", None, False),
    ("util.fine(n)", "fine(n)", True),
    ("n > amount", None, True),
    ("sqrt(n) > 1", None, True),
    ("sqrt(n::double precision) > 1", "sqrt(n) > 1", True),
    ("day::text > '2020-01-01'", "day > '2020-01-01'", False),
    ("day > '2020-01-01'::timestamp", "day > '2020-01-01'::date", False),
    ("amount > 1.5", "amount > 1.5::integer", False),
])
def test_how_far_expressions_are_compared(db, declared, created, matches):
    db.execute("CREATE SCHEMA util; SET search_path = public, util")
    db.execute("CREATE FUNCTION util.fine(integer) RETURNS boolean RETURN $1 > 0")
    db.execute("CREATE TABLE t (n integer, amount numeric, v varchar(9), day date)")
    db.execute(f"ALTER TABLE t ADD CHECK ({created or declared})")
    db.execute(
        """SELECT drift_define('t', jsonb_set('{"columns": [], "constraints": [{"kind": "check"}]}',
                  '{constraints, 0, expression}', to_jsonb(%s::text)), 't')""",
        [declared],
    )
    assert db.value("SELECT NOT violated FROM drift_check('t')") == matches
