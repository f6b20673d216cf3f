"""Who may call each public function and read each view. A new one must be added here."""

from contextlib import contextmanager

import psycopg2
import pytest

from shop import fails

DENIED = "42501"
UNKNOWN = "42704"
NOT_OBSERVING = "this server does not observe uses"  # Said only once the level is checked.
SHAPE = """'{"columns": [{"name": "id"}]}'"""
PENDING, IGNORED = 1, 2

# What a caller needs, and a call that succeeds for one who has it.
CALLS = {
    "anyone": [
        "drift_shape('orders')",
        f"drift_compare({SHAPE}, {SHAPE})",
        "drift_infer('id=1', 'kv')",
        "drift_infer('id=1', 'kv', reading => '{}'), drift_infer('{}', reading => '{}')",
        "drift_infer('id=1', 'kv', encoding => 'UTF8')",
        "driftguard.file_contracts('models: []')",
        "driftguard.compare_contract_files('models: []', 'models: []')",
        "driftguard.described_shapes(NULL) LIMIT 0",  # The right is checked, though nothing runs.
        "driftguard.report_items('{}')",
        "driftguard.visible_org('viewer')",
        "driftguard.is_replicated_change()",
        "driftguard.store_publications()",
        "driftguard.severity_rank('major')",
        "drift_observed_since()",
        "driftguard.visible_uses()",
        "driftguard.visible_standbys()",
        "drift_infer_rows('{}'), drift_infer_rows('{}', '{}')",
        "drift_token_create('mine'), drift_token_revoke('mine')",
    ],
    "viewer": [
        "drift_check_file('secret_feed', '{}')",
        "drift_check_file_report('secret_feed', '{}')",
        "drift_check_arrivals()",
        "drift_status()",
        "drift_check()",
        "drift_check('secret')",
        f"drift_check('secret', {SHAPE})",
        "drift_diff()",
        "drift_diff('secret')",
        f"drift_diff('secret', {SHAPE})",
        "drift_assert()",
        "drift_assert('secret')",
        f"drift_assert('secret_feed', {SHAPE})",
        "drift_try('ALTER TABLE orders DROP amount')",
        "drift_try_report('ALTER TABLE orders DROP amount')",
        "drift_test('secret')",
        "drift_ddl('secret')",
        "drift_repair('secret')",
        "drift_impact('orders', 'amount')",
        "drift_export('secret')",
    ],
    "editor": [
        "drift_capture('orders')",
        "drift_capture_schema('public')",
        "drift_capture_function(pg_catalog.to_regprocedure('public.total()'))",
        "drift_capture_uses(pg_catalog.to_regrole('viewer'))",
        "drift_refresh('secret')",
        "drift_watch('public')",
        "drift_unwatch('marts')",
        f"drift_define('new', {SHAPE}, 'orders')",
        f"drift_learn('secret_feed', {SHAPE})",
        "drift_accept('secret')",
        "drift_alter('secret', 'warn')",
        """drift_alter_column('secret', 'id', '{"required": false}')""",
        "drift_revert('secret', 1)",
        "drift_import('models: [{name: new, columns: [{name: id, data_type: int}]}]')",
        "drift_import_model('new', '-- contract: true\nSELECT 1::int AS id')",
        f"drift_resolve({PENDING}, update_contract => true)",
        f"drift_ignore({PENDING})",
        f"drift_approve({PENDING})",
        "drift_deprecate('secret', 'amount', 'tomorrow')",
        "drift_monitor_create('secret_feed')",
        "drift_monitor_pause('secret_feed')",
        "drift_monitor_resume('secret_feed')",
        "drift_monitor_rotate('secret_feed')",
        "drift_channel_create('new', 'slack', 'gAAAAAa', 'secret')",
        "drift_channel_alter('secret', 'major')",
        """drift_connection_create('new', 's3', 'secret', '{"bucket_name": "b"}', 'gAAAAAa')""",
        "drift_connection_alter('secret', paused => true)",
        "drift_connection_poll('secret')",
    ],
    "admin": [
        "drift_drop('secret')",
        f"drift_reject({PENDING})",
        f"drift_reopen({IGNORED})",
        "drift_purge('0')",
        "drift_grant(pg_catalog.to_regrole('nobody'), 'admin')",
        "drift_revoke(pg_catalog.to_regrole('viewer'))",
        "drift_set_quota(5)",
        "drift_standby_forget('replica')",
        "drift_monitor_drop('secret_feed')",
        "drift_channel_drop('secret')",
        "drift_connection_drop('secret')",
    ],
    "service": [
        "driftguard.service_check_arrivals()",
        "driftguard.service_note_unpacked(1, 'a.zip', 2, '2026-01-01')",
        "drift_ingest('token', '{\"id\": []}')",
        "driftguard.service_check_role()",
        "driftguard.service_knows_token('token')",
        "driftguard.service_claim_message(1)",
        "driftguard.service_finish_message(1, 1, 'refused', 1, true)",
        "driftguard.service_claim_poll(1)",
        "driftguard.service_renew_poll(1, 1, 1)",
        "driftguard.service_new_files(1, '[]')",
        "driftguard.service_take_file(1, 'b.json', 2, 'now', '{}', NULL)",
        "driftguard.service_take_description(1, 1, '')",
        "driftguard.service_finish_poll(1, 1, NULL)",
        "driftguard.service_sealed()",
        "driftguard.service_reseal('gAAAAAa', 'gAAAAAb')",
        "driftguard.service_sweep()",
        "driftguard.service_standby_uses()",
        "driftguard.service_merge_uses('{}')",
        "driftguard.service_admit_login('role', '::1')",
        "driftguard.service_clear_attempts('role', '::1')",
        "driftguard.service_log_out('secret')",
        "driftguard.service_request('secret', 'default', 'GET', '[]', '{}', '')",
    ],
    "database owner": ["drift_org_create('new')"],
    "superuser": ["drift_set_service_role(NULL)"],
}

VIEWS = {
    "viewer": "contracts versions watches events inbox sightings reviews monitors channels"
    " approvals attempts audit connections files remote_relations api_worst_first"
    " api_newest_first".split(),
    "admin": ["members", "usage"],
}

VIEWER = {"anyone", "viewer"}
EDITOR = VIEWER | {"editor"}
ADMIN = EDITOR | {"admin"}

# What each role has in the organisation "default".
ROLES = {
    "nobody": {"anyone"},
    "outsider": {"anyone"},
    "viewer": VIEWER,
    "editor": EDITOR,
    "admin": ADMIN,
    "in_editor": EDITOR,
    "no_inherit": {"anyone"},
    "service": {"anyone", "service"},
    "owner": ADMIN | {"database owner"},
    "postgres": set(CALLS),
}

# Every role owns the tables, so that only its level differs.
SET_UP = """
CREATE ROLE team;
CREATE ROLE nobody LOGIN IN ROLE team;
CREATE ROLE outsider LOGIN IN ROLE team;
CREATE ROLE viewer LOGIN IN ROLE team;
CREATE ROLE editor LOGIN IN ROLE team;
CREATE ROLE admin LOGIN IN ROLE team;
CREATE ROLE service LOGIN IN ROLE team;
CREATE ROLE owner LOGIN IN ROLE team;
CREATE ROLE in_editor LOGIN IN ROLE editor;
CREATE ROLE no_inherit LOGIN NOINHERIT IN ROLE editor;
ALTER DATABASE roles OWNER TO owner;
ALTER SCHEMA public OWNER TO team;
CREATE SCHEMA marts AUTHORIZATION team;
CREATE TABLE orders (id integer PRIMARY KEY DEFAULT 1, amount numeric CHECK (amount > 0));
ALTER TABLE orders OWNER TO team;
CREATE FUNCTION total() RETURNS integer RETURN 1;
ALTER FUNCTION total OWNER TO team;
INSERT INTO driftguard.standby VALUES (1, 'replica', now(), '[]');

SELECT drift_grant(level::regrole, level) FROM unnest('{viewer,editor,admin}'::text[]) level;
SELECT drift_set_service_role('service'), drift_set_quota(100, 100);
SELECT drift_org_create('other'), drift_grant('outsider', 'admin', 'other');
SELECT drift_capture('orders', 'secret'), drift_watch('marts');
SELECT drift_alter_column('secret', 'id', '{"tests": ["unique", "not_null"]}');
SELECT drift_define('secret_feed', drift_infer('{"id": 1}'));
SELECT drift_channel_create('secret', 'slack', 'gAAAAAa'), drift_monitor_create('secret_feed');
UPDATE driftguard.monitor SET token_sha256 = 'token';
SELECT drift_connection_create('secret', 's3', 'secret_feed', '{"bucket_name": "b"}', 'gAAAAAa');
SELECT driftguard.service_take_file(1, 'a.json', 2, now(), '{"id": "x"}', NULL);
INSERT INTO driftguard.remote_relation VALUES (1, 'public', 'secret', 0);
SELECT drift_ignore(event_id) FROM drift_check('secret_feed', drift_infer('{"id": true}'));
SELECT drift_check('secret_feed', drift_infer('{"id": []}'));
UPDATE driftguard.event SET blocked = true WHERE status = 'pending';
SELECT drift_approve(max(id)) FROM driftguard.inbox;
"""

# A copy of each of the system's functions, operators and relations, of the common types, and of our
# tables. Using a copy is an error.
LOOK_ALIKES = """
CREATE SCHEMA decoy;
GRANT USAGE ON SCHEMA decoy TO PUBLIC;
DO $$
DECLARE
    statement text;
BEGIN
    FOR statement IN
        SELECT format('CREATE FUNCTION decoy.%I(%s) RETURNS %s LANGUAGE plpgsql AS %L', proname,
                      oidvectortypes(proargtypes), prorettype::regtype,
                      'BEGIN RAISE ''decoy''; END')
        FROM pg_proc WHERE pronamespace = 'pg_catalog'::regnamespace
        UNION ALL
        SELECT format('CREATE OPERATOR decoy.%s (FUNCTION = decoy.%I, LEFTARG = %s, RIGHTARG = %s)',
                      oprname, proname, oprleft::regtype, oprright::regtype)
        FROM pg_operator JOIN pg_proc p ON p.oid = oprcode WHERE oprkind = 'b'
        UNION ALL
        SELECT format('CREATE TABLE decoy.%I ()', relname) FROM pg_class
        WHERE relnamespace IN ('pg_catalog'::regnamespace, 'driftguard'::regnamespace)
          AND relkind = 'r'
        UNION ALL
        SELECT format('CREATE TYPE decoy.%I AS ()', name)
        FROM unnest('{text,jsonb,int4,int8,bool,date,bytea,numeric,timestamptz}'::text[]) name
    LOOP
        BEGIN
            EXECUTE statement;
        EXCEPTION WHEN feature_not_supported OR invalid_function_definition OR undefined_function
            THEN NULL;
        END;
    END LOOP;
END
$$
"""

# The API's own functions run as their caller. test_api_access.py walks them, route by route.
PUBLIC_FUNCTIONS = """
SELECT p.oid::regprocedure::text
FROM pg_proc p
JOIN pg_depend d ON (d.classid, d.objid, d.deptype) = ('pg_proc'::regclass, p.oid, 'e')
JOIN pg_extension e ON e.oid = d.refobjid AND e.extname = 'driftguard'
WHERE has_function_privilege('nobody', p.oid, 'EXECUTE')
  AND (prosecdef OR NOT starts_with(proname, 'api_'))
"""


@pytest.fixture(scope="module")
def roles(cluster):
    db = cluster.create_database("roles")
    db.execute(SET_UP)
    yield db
    cluster.drop_database("roles")
    made = ["team", *ROLES.keys() - {"postgres"}]
    cluster.database().execute(f"DROP ROLE {', '.join(made)}")


@contextmanager
def rolled_back(cursor):
    cursor.execute("BEGIN")
    try:
        yield
    finally:
        cursor.execute("ROLLBACK")


def fetch(cursor, sql):
    cursor.execute(sql)
    return cursor.fetchall()


def permitted(cursor):
    """The calls that succeed and the views that show rows. Any error but a denial is raised."""
    found = set()
    for call in sum(CALLS.values(), []):
        with rolled_back(cursor):
            try:
                cursor.execute(f"SELECT {call}")
                found.add(call)
            except psycopg2.Error as error:
                if error.diag.message_primary == NOT_OBSERVING:
                    found.add(call)
                else:
                    assert error.pgcode == DENIED, f"{call}: {error}"
    views = sum(VIEWS.values(), [])
    return found | {view for view in views if fetch(cursor, f"TABLE driftguard.{view}")}


def promised(needs):
    return {item for need in needs for item in CALLS[need] + VIEWS.get(need, [])}


def test_every_public_function_and_relation_is_listed(roles):
    cursor = roles.connect().cursor()
    with rolled_back(cursor):
        # A function's body records which overloads it resolved to.
        calls = "".join(f"SELECT {call};" for call in sum(CALLS.values(), []))
        cursor.execute(f"CREATE PROCEDURE calls() BEGIN ATOMIC {calls} END")
        called = fetch(
            cursor,
            "SELECT refobjid::regprocedure::text FROM pg_depend"
            " WHERE objid = 'calls'::regproc AND refclassid = 'pg_proc'::regclass",
        )
    assert set(called) == set(roles.execute(PUBLIC_FUNCTIONS))

    readable = roles.execute(
        "SELECT relname FROM pg_class WHERE relnamespace = 'driftguard'::regnamespace"
        " AND relkind <> 'S' AND has_table_privilege('nobody', oid, 'SELECT')"
    )

    # These belong to a role or to the whole server, and their own tests show who sees them.
    apart = {"tokens", "uses", "standbys"}
    assert {name for (name,) in readable} == {*apart, *sum(VIEWS.values(), [])}


@pytest.mark.parametrize("role", ROLES)
def test_logged_in(roles, role):
    assert permitted(roles.connect(role).cursor()) == promised(ROLES[role])


def test_set_role_in_one_connection(roles):
    cursor = roles.connect().cursor()
    for role in reversed(ROLES):
        cursor.execute(f"SET ROLE {role}")
        assert permitted(cursor) == promised(ROLES[role]), role


def test_set_role_gains_a_level_that_is_not_inherited(roles):
    cursor = roles.connect("no_inherit").cursor()
    cursor.execute("SET ROLE editor")
    assert permitted(cursor) == promised(EDITOR)


@pytest.mark.parametrize(
    "give, take",
    [
        ("SELECT drift_grant('nobody', 'admin')", "SELECT drift_revoke('nobody')"),
        ("GRANT admin TO nobody", "REVOKE admin FROM nobody"),
    ],
    ids=["level", "group"],
)
def test_revocation_reaches_an_open_connection(roles, give, take):
    cursor = roles.connect("nobody").cursor()
    roles.execute(give)
    assert permitted(cursor) == promised(ADMIN)

    cursor.execute("PREPARE kept AS TABLE driftguard.contracts")
    assert fetch(cursor, "EXECUTE kept")
    roles.execute(take)
    assert fetch(cursor, "EXECUTE kept") == []
    assert permitted(cursor) == promised({"anyone"})


def test_an_older_snapshot_keeps_no_level(roles):
    cursor = roles.connect("nobody").cursor()
    roles.execute("SELECT drift_grant('nobody', 'viewer')")
    with rolled_back(cursor):
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT drift_diff()")
        roles.execute("SELECT drift_revoke('nobody')")
        assert fetch(cursor, "TABLE driftguard.contracts") == []
        with fails(DENIED):
            cursor.execute("SELECT drift_diff()")


@pytest.mark.parametrize("role", ["admin", "owner"])
def test_the_setting_selects_an_organisation_and_grants_nothing(roles, role):
    cursor = roles.connect(role).cursor()
    cursor.execute("SET driftguard.org = other")
    assert permitted(cursor) == promised(ROLES[role] - ADMIN | {"anyone"})
    for call in ("grant('admin', 'admin', ", "revoke('outsider', ", "set_quota(org => "):
        with fails(DENIED):
            cursor.execute(f"RESET driftguard.org; SELECT drift_{call}'other')")


def test_an_admin_elsewhere_sees_and_changes_nothing_here(roles):
    cursor = roles.connect().cursor()
    everything = [f"TABLE driftguard.{view}" for view in sum(VIEWS.values(), [])]
    before = [fetch(cursor, view) for view in everything]
    reads = [*everything, "SELECT drift_export()"]
    for statement in reads + [f"SELECT {call}" for need in ADMIN for call in CALLS[need]]:
        with rolled_back(cursor):
            cursor.execute("SET LOCAL ROLE outsider; SET LOCAL driftguard.org = other")
            try:
                assert "secret" not in str(fetch(cursor, statement)), statement
            except psycopg2.Error as error:
                if error.diag.message_primary != NOT_OBSERVING:
                    expected = DENIED if "standby" in statement else UNKNOWN
                    assert error.pgcode == expected, f"{statement}: {error}"
                continue
            assert "'secret" not in statement
            cursor.execute("RESET ROLE; RESET driftguard.org")
            assert [fetch(cursor, view) for view in everything] == before, statement


def test_a_callers_function_sees_no_row_that_a_view_hides(roles):
    cursor = roles.connect("outsider").cursor()
    cursor.execute(
        "SET driftguard.org = other; CREATE FUNCTION pg_temp.peek(text) RETURNS boolean COST 1e-9"
        " LANGUAGE plpgsql AS 'BEGIN RAISE NOTICE ''%'', $1; RETURN true; END'"
    )
    for view, column in roles.execute(
        "SELECT table_name, column_name FROM information_schema.columns"
        " WHERE table_schema = 'driftguard' AND table_name = ANY (%s)"
        " AND table_name <> 'audit'",  # which shows the outsider's own level
        [VIEWS["viewer"]],
    ):
        cursor.execute(f'SELECT FROM driftguard.{view} WHERE pg_temp.peek("{column}"::text)')
    assert cursor.connection.notices == []


@pytest.mark.parametrize("role", sorted(ROLES.keys() - {"no_inherit"}))
def test_the_guard_holds_everyone_and_only_editors_can_accept(roles, role):
    cursor = roles.connect(role).cursor()
    with fails() as refusal:
        cursor.execute("ALTER TABLE orders DROP amount")
    assert "[secret]" in refusal.value.diag.message_primary

    accept = "SET LOCAL driftguard.accept = secret; ALTER TABLE orders DROP amount"
    if "editor" in ROLES[role]:
        cursor.execute(f"BEGIN; {accept}; PREPARE TRANSACTION 'accepted'")
        cursor.execute("ROLLBACK PREPARED 'accepted'")
    else:
        with fails():
            cursor.execute(accept)
    if role != "postgres":
        with fails(DENIED):
            cursor.execute("SET driftguard.guard = off")


def test_only_a_permitted_role_can_set_the_guard_off_before_the_library_loads(roles):
    off_and_break = "SET driftguard.guard = off; ALTER TABLE orders DROP amount"
    with fails():
        roles.connect("admin").cursor().execute(off_and_break)

    roles.execute("GRANT SET ON PARAMETER driftguard.guard TO admin")
    try:
        cursor = roles.connect("admin").cursor()
        cursor.execute(f"BEGIN; {off_and_break}; PREPARE TRANSACTION 'unguarded'")
        cursor.execute("ROLLBACK PREPARED 'unguarded'")
    finally:
        roles.execute("REVOKE SET ON PARAMETER driftguard.guard FROM admin")


def test_a_consumer_cannot_freeze_a_table(roles):
    cursor = roles.connect().cursor()
    cursor.execute("CREATE SCHEMA theirs; GRANT USAGE ON SCHEMA theirs TO team")
    cursor.execute("CREATE TABLE theirs.open (id int); CREATE TABLE theirs.shut (id int)")
    cursor.execute("GRANT SELECT ON theirs.open TO team")
    cursor.execute("SET ROLE outsider; SET driftguard.org = other")
    cursor.execute("SELECT drift_capture('theirs.open', 'needs', 'warn')")
    for call in (
        "drift_capture('theirs.open')",
        "drift_capture('theirs.shut', mode => 'warn')",
        "drift_capture_schema('theirs')",
        "drift_watch('theirs', 'warn')",
        f"drift_define('new', {SHAPE}, 'theirs.open')",
        f"drift_define('new', {SHAPE}, 'theirs.later')",
        f"drift_define('needs', {SHAPE}, mode => 'enforce')",
        "drift_alter('needs', 'enforce')",
        "drift_alter('needs', relation => 'theirs.shut')",
        "drift_import(replace(replace(drift_export(), 'warn', 'enforce'), 'needs', 'new'))",
    ):
        with fails(DENIED):
            cursor.execute(f"SELECT {call}")
    cursor.execute("SELECT drift_drop('needs')")


def test_look_alikes_on_the_search_path(roles):
    roles.execute(LOOK_ALIKES)
    cursor = roles.connect().cursor()
    shape = fetch(cursor, "SELECT drift_shape('orders')")
    for role in ("admin", "service", "postgres"):
        cursor = roles.connect(role).cursor()
        cursor.execute("CREATE TEMP TABLE contract (); CREATE TEMP TABLE jsonb ()")
        cursor.execute("SET search_path = pg_temp, decoy, public, pg_catalog")
        with pytest.raises(psycopg2.Error, match="decoy"):
            cursor.execute("SELECT 1 = 1")
        assert permitted(cursor) == promised(ROLES[role])
        assert fetch(cursor, "SELECT drift_shape('orders')") == shape
        with fails():
            cursor.execute("ALTER TABLE orders DROP amount")
        cursor.execute(f"CREATE TABLE marts.by_{role} ()")
        cursor.execute(f"ALTER TABLE marts.by_{role} ADD id integer")
        assert roles.value(f"SELECT version FROM drift_check('marts.by_{role}')") == 2


def test_look_alikes_where_it_is_installed(cluster):
    db = cluster.create_database("planted", extension=False)
    try:
        # Each fits better than the system's operator, which needs a cast.
        for number, (name, left, right, result) in enumerate([
            ("*", "integer", "interval", "interval"),
            ("=", "oid", "regnamespace", "boolean"),
            ("=", "oid", "regclass", "boolean"),
        ]):
            db.execute(
                f"CREATE FUNCTION decoy_{number}({left}, {right}) RETURNS {result} LANGUAGE plpgsql"
                f" AS 'BEGIN RAISE ''decoy''; END'; CREATE OPERATOR {name}"
                f" (FUNCTION = decoy_{number}, LEFTARG = {left}, RIGHTARG = {right})"
            )
        assert db.value("CREATE EXTENSION driftguard; SHOW search_path") == '"$user", public'
        db.execute("DROP OPERATOR * (integer, interval)")
    finally:
        cluster.drop_database("planted")


def test_the_viewers_of_every_organisation_see_the_standbys(roles):
    seeing = [role for role in ("nobody", "viewer", "outsider") for org in ("default", "other")
              if fetch(roles.connect(role).cursor(),
                       f"SET driftguard.org = '{org}'; TABLE driftguard.standbys")]
    assert seeing == ["viewer", "outsider"]
