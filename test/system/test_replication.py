"""Logical replication of all tables never stalls, and each side keeps a store of its own."""

import itertools

import pytest

from cluster import Cluster
from shop import assert_guarded, fails, open_shop, stored
from subscription import BEACON, SETTINGS, Subscription, tables_of

numbers = itertools.count(1)

ORDERS = "CREATE TABLE orders (id integer PRIMARY KEY, amount integer)"
CARRIED = "SELECT array(SELECT driftguard.store_publications())"

# The subscription then lists the store's tables, and its workers have the setting off.
AS_IF_COPYING = "SET driftguard.copy_store = on"


@pytest.fixture(scope="module")
def server(installation):
    made = Cluster(installation)
    try:
        made.init()
        made.configure(SETTINGS)
        made.start()
        yield made
        assert "terminated by signal" not in made.log, made.log
    finally:
        made.remove()


@pytest.fixture
def link(server):
    """Two databases with the extension, which the test joins when it is ready."""
    number = next(numbers)
    made = Subscription(
        server.create_database(f"publisher_{number}"), server.create_database(f"copy_{number}")
    )
    yield made
    made.end()


def warnings(db, sql):
    connection = db.connect()
    connection.cursor().execute(sql)
    return [notice for notice in connection.notices if "of driftguard" in notice]


def open_shops(link):
    """The two stores then have rows with the same ids and names in every table."""
    open_shop(link.publisher)
    open_shop(link.subscriber)
    link.subscriber.execute("TRUNCATE customers, orders")


def rewrite_store(db):
    """Updates every row, and then deletes it."""
    for table in tables_of(db):
        column = db.value(
            "SELECT attname FROM pg_attribute WHERE attrelid = %s::regclass AND attnum = 1", [table]
        )
        db.execute(f"UPDATE {table} SET {column} = {column}")
        db.execute(f"DELETE FROM {table}")


@pytest.mark.parametrize("creator", ["", AS_IF_COPYING], ids=["passed over", "discarded"])
def test_no_change_to_the_publishers_store_reaches_the_subscribers(link, creator):
    open_shops(link)
    own = stored(link.subscriber)
    assert all(own.values())

    link.start(creator=creator)
    assert link.subscriber.value("SELECT count(*) FROM orders") == 1
    assert stored(link.subscriber) == own

    assert_guarded(link.publisher)
    rewrite_store(link.publisher)
    link.catch_up()
    assert stored(link.subscriber) == own

    link.publisher.execute(f"TRUNCATE {', '.join(tables_of(link.publisher))} RESTART IDENTITY")
    link.catch_up()
    assert stored(link.subscriber) == own

    link.end()
    assert_guarded(link.subscriber)


def test_a_large_value_outlasts_a_truncate(link):
    link.subscriber.execute(
        "SELECT drift_define('wide', jsonb_build_object('columns', jsonb_agg("
        " jsonb_build_object('name', md5(n::text))))) FROM generate_series(1, 1000) n"
    )
    own = stored(link.subscriber)
    link.start(creator=AS_IF_COPYING)
    link.publisher.execute("TRUNCATE driftguard.contract; TRUNCATE driftguard.contract")
    link.catch_up()
    assert stored(link.subscriber) == own


@pytest.mark.parametrize("options", ["", ", two_phase, streaming", ", binary"])
def test_both_sides_watch_and_migrate(link, options):
    for db in link.sides:
        db.execute(ORDERS)
    link.start(options)
    for db in link.sides:
        db.execute("SELECT drift_watch('public', 'enforce')")
    for column in ("a", "b", "c"):
        link.subscriber.execute(f"ALTER TABLE orders ADD {column} text")
        link.publisher.execute(f"BEGIN; ALTER TABLE orders ADD {column} text")
        link.publisher.execute("PREPARE TRANSACTION 'migration'")
        link.publisher.execute("COMMIT PREPARED 'migration'")
        link.catch_up()
    for db in link.sides:
        assert db.value("SELECT count(*) FROM driftguard.events") == 3
        with fails():
            db.execute("ALTER TABLE orders DROP amount")
    link.catch_up()


def test_ddl_that_a_worker_runs_is_recorded_in_the_subscribers_store(link):
    for db in link.sides:
        db.execute("CREATE TABLE ddl (statement text PRIMARY KEY); CREATE SCHEMA marts")
    link.subscriber.execute("""
        SELECT drift_watch('marts');
        CREATE FUNCTION run() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN EXECUTE NEW.statement; RETURN NEW; END';
        CREATE TRIGGER run BEFORE INSERT ON ddl FOR EACH ROW EXECUTE FUNCTION run();
        ALTER TABLE ddl ENABLE REPLICA TRIGGER run""")
    link.start()
    link.publisher.execute("INSERT INTO ddl VALUES ('CREATE TABLE marts.daily (id integer)')")
    link.catch_up()
    assert link.subscriber.value("SELECT name FROM driftguard.contracts") == "marts.daily"


def test_a_session_in_the_replica_role_keeps_its_rows(link):
    db = link.subscriber
    db.execute(f"SET session_replication_role = replica; {ORDERS}; SELECT drift_capture('orders')")
    db.execute("INSERT INTO driftguard.org (name) VALUES ('restored')")
    assert db.value("SELECT name FROM driftguard.contracts") == "orders"
    assert db.value("SELECT name FROM driftguard.org") == "restored"


def test_triggers_that_a_restore_has_toggled_are_set_right(link):
    link.publisher.execute("SELECT drift_org_create('theirs')")
    link.subscriber.execute("ALTER TABLE driftguard.org ENABLE TRIGGER ALL")
    link.start(creator=AS_IF_COPYING)
    assert link.subscriber.execute("TABLE driftguard.org") == []


def test_the_setting_copies_the_store_and_the_guard_works_after_a_cutover(link):
    open_shops(link)
    link.subscriber.execute(f"ALTER DATABASE {link.subscriber.name} SET driftguard.copy_store = on")
    link.publisher.execute("SELECT drift_define('extra', drift_infer('{\"a\": 1}'))")
    link.publisher.execute("SELECT drift_drop('extra')")
    link.start()
    copied = stored(link.subscriber)
    for table, rows in stored(link.publisher).items():
        assert set(rows) <= set(copied[table]), table

    # The subscriber's own contract has the id, and another the name, that the publisher will use.
    for name in ("first", "second"):
        link.subscriber.execute("SELECT drift_define(%s, drift_infer('{\"b\": 1}'))", [name])
    link.publisher.execute("SELECT drift_define('third', drift_infer('{\"c\": 1}'))")
    link.publisher.execute("SELECT drift_alter('third', new_name => 'second')")
    link.publisher.execute("TRUNCATE driftguard.outbox; SELECT drift_revoke('pg_monitor')")
    link.catch_up()
    for table in ("contract", "outbox", "member"):
        assert stored(link.subscriber)[table] == stored(link.publisher)[table]

    link.end()
    assert_guarded(link.subscriber)
    link.subscriber.execute("SELECT drift_drop(name) FROM driftguard.contracts")


def test_publishing_by_schema_suits_a_subscriber_without_the_extension(link):
    link.subscriber.execute("DROP EXTENSION driftguard")
    for db in link.sides:
        db.execute(ORDERS)
    link.start(tables="TABLES IN SCHEMA public")
    link.publisher.execute("SELECT drift_watch('public'); INSERT INTO orders VALUES (1, 2)")
    link.catch_up()
    assert link.subscriber.execute("TABLE orders") == [(1, 2)]


@pytest.mark.parametrize("tables, is_carried", [
    ("ALL TABLES", True),
    ("TABLES IN SCHEMA public, driftguard", True),
    ("TABLE driftguard.event, driftguard.review", True),
    ("TABLES IN SCHEMA public", False),
    ("TABLE beacon", False),
])
def test_creating_a_publication_warns_if_it_carries_the_store(link, tables, is_carried):
    link.publisher.execute(BEACON)
    given = warnings(link.publisher, f"CREATE PUBLICATION \"Mine\" FOR {tables}")
    assert len(given) == is_carried
    assert all('"Mine"' in text and "FOR TABLES IN SCHEMA" in text for text in given)
    assert link.publisher.value(CARRIED) == ["Mine"] * is_carried


def test_altering_a_publication_warns_when_it_gains_the_store(link):
    db = link.publisher
    db.execute(f"{ORDERS}; CREATE PUBLICATION mine")
    assert len(warnings(db, "ALTER PUBLICATION mine ADD TABLES IN SCHEMA driftguard")) == 1
    assert len(warnings(db, "ALTER PUBLICATION mine SET TABLE driftguard.event")) == 1
    assert warnings(db, "ALTER PUBLICATION mine ADD TABLE orders") == []


def test_creating_the_extension_warns_before_any_row_is_written(link):
    link.publisher.execute("DROP EXTENSION driftguard")
    link.subscriber.execute("DROP EXTENSION driftguard")
    link.start()
    [warning] = warnings(link.publisher, "CREATE EXTENSION driftguard")
    assert warning.startswith("WARNING") and "every subscriber" in warning
    link.catch_up()

    link.subscriber.execute("CREATE EXTENSION driftguard")
    link.publisher.execute("SELECT drift_watch('public')")
    link.catch_up()


def version(db):
    return int(db.value("SHOW server_version_num")) // 10000


def test_a_subscription_needs_no_rights_on_the_store(link):
    db = link.subscriber
    owner = f"owner_of_{db.name}"
    db.execute(f"CREATE ROLE {owner} LOGIN SUPERUSER; {BEACON}")
    db.execute(f"ALTER TABLE beacon OWNER TO {owner}")
    link.publisher.execute("SELECT drift_org_create('before')")
    link.start(", password_required = false" * (version(db) >= 16), creator=f"SET ROLE {owner}")
    db.execute(f"ALTER ROLE {owner} NOSUPERUSER")
    try:
        link.publisher.execute("SELECT drift_watch('public')")
        link.catch_up()
        assert warnings(db, f"ALTER SUBSCRIPTION {link.name} REFRESH PUBLICATION") == []
        rewrite_store(link.publisher)
        link.publisher.execute(f"TRUNCATE {', '.join(tables_of(link.publisher))}")
        link.catch_up()
        assert db.execute("TABLE driftguard.org") == db.execute("TABLE driftguard.contract") == []
    finally:
        db.execute(f"ALTER ROLE {owner} SUPERUSER")


def test_a_subscription_that_copies_warns_if_its_owner_is_no_superuser(link):
    db = link.subscriber
    owner = f"owner_of_{db.name}"
    db.execute(f"CREATE ROLE {owner} LOGIN SUPERUSER")
    db.execute(f"ALTER ROLE {owner} SET driftguard.copy_store = on")
    link.start(creator=f"SET ROLE {owner}")
    assert warnings(db, f"ALTER SUBSCRIPTION {link.name} DISABLE") == []
    db.execute(f"ALTER ROLE {owner} NOSUPERUSER")
    given = warnings(db, f"ALTER SUBSCRIPTION {link.name} SET (synchronous_commit = off)")
    db.execute(f"ALTER ROLE {owner} SUPERUSER")
    assert ["not a superuser" in text for text in given] == [True]


def test_copying_can_start_later_and_with_generated_columns_published(link):
    db = link.subscriber
    options = " WITH (publish_generated_columns = stored)" * (version(db) >= 18)
    link.start(tables=f"ALL TABLES{options}")
    link.publisher.execute(
        "SELECT drift_watch('public'), drift_define('feed', drift_infer('a=1', 'kv'));"
        "SELECT drift_connection_create('in', 'minio', 'feed', '{\"bucket_name\": \"b\"}',"
        " 'gAAAAAb')"
    )
    link.catch_up()
    assert db.execute("TABLE driftguard.contract") == []

    db.execute(f"ALTER DATABASE {db.name} SET driftguard.copy_store = on")
    db.execute(f"ALTER SUBSCRIPTION {link.name} REFRESH PUBLICATION")
    link.catch_up()
    assert db.value("SELECT count(*) FROM driftguard.contract") == 2
    assert stored(db) == stored(link.publisher)


def test_the_store_has_no_generated_column(link):
    assert link.publisher.execute(
        "SELECT attname FROM pg_attribute"
        " WHERE attrelid IN (SELECT driftguard.store_tables()) AND attgenerated <> ''"
    ) == []


def test_a_fingerprint_is_not_left_behind_without_its_trigger(link):
    db = link.subscriber
    db.execute(f"{ORDERS}; SELECT drift_capture('orders', mode => 'track')")
    db.execute("ALTER TABLE driftguard.contract DISABLE TRIGGER ALL")
    db.execute("ALTER TABLE orders ADD note text")
    db.execute("SET LOCAL driftguard.guard = off; ALTER TABLE orders DROP note")
    assert db.execute("SELECT path FROM drift_diff()") == [("note",)]
