"""Updated, restored and fresh databases have the same objects and privileges."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from cluster import wait_for
from descriptions import objects
from old_store import UPDATE
from shop import fails
from test_pg_upgrade import upgrade


def test_an_updated_database_equals_a_fresh_one(copy_of, fresh):
    updated = copy_of("old_empty")
    updated.execute("ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO pg_monitor")
    updated.execute(UPDATE)
    assert objects(updated) == objects(fresh)


def test_in_another_schema(copy_of):
    updated, fresh = copy_of("old_elsewhere"), copy_of("template0")
    updated.execute(UPDATE)
    fresh.execute('CREATE SCHEMA "Our Tools"; CREATE EXTENSION driftguard SCHEMA "Our Tools"')
    assert objects(updated) == objects(fresh)


def test_users_grants_survive_the_update_and_a_restore(updated, restored, fresh, old):
    fresh.execute(old.grants)
    assert objects(updated) == objects(fresh)
    assert objects(restored) == objects(fresh)


def test_users_grants_are_still_dumped_after_the_update(updated, copy_of):
    again = copy_of("template0")
    again.run("psql", "-X", "-v", "ON_ERROR_STOP=1", input=updated.run("pg_dump").stdout)
    assert objects(again) == objects(updated)


def test_another_superuser_can_run_the_update(copy_of, fresh):
    updated = copy_of("old_empty")
    updated.execute("CREATE ROLE other_superuser SUPERUSER")
    updated.execute(f"SET ROLE other_superuser; {UPDATE}")
    assert objects(updated) == objects(fresh)


@pytest.mark.parametrize(("first", "then"), [
    ("TABLE driftguard.contracts", "ALTER TABLE orders ADD late text"),
    ("TABLE driftguard.events", "TABLE driftguard.contracts"),
])
def test_the_update_does_not_deadlock_with_an_open_transaction(not_updated, first, then):
    user = not_updated.connect().cursor()
    user.execute(f"BEGIN; {first}")
    with fails("55P03"):
        not_updated.connect().cursor().execute(f"SET lock_timeout = '50ms'; {UPDATE}")

    with ThreadPoolExecutor() as pool:
        update = pool.submit(not_updated.connect().cursor().execute, UPDATE)
        waiting = "SELECT 1 FROM pg_locks WHERE NOT granted"
        wait_for(lambda: not_updated.execute(waiting), "the update to wait")
        user.execute(f"{then}; COMMIT")
        update.result()
    assert not_updated.execute("TABLE driftguard.audit") == []


def test_users_grants_survive_pg_upgrade_and_then_the_update(
    new_cluster, release, fresh, old
):
    before = new_cluster(installation=release)
    shop = before.create_database("shop", extension=False)

    # pg_upgrade keeps the OIDs of tables, and gives some of the same numbers to functions.
    shop.execute(";".join(f"CREATE TABLE mine_{number} ()" for number in range(100)))
    shop.execute(f"CREATE EXTENSION driftguard; {old.grants}")
    after = new_cluster(start=False)
    upgrade(before, after)
    updated = after.database("shop")
    updated.execute(UPDATE)

    fresh.execute(old.grants)
    assert objects(updated) == objects(fresh)
    assert updated.value("SELECT count(relacl) FROM pg_class WHERE relname LIKE 'mine%'") == 0
    again = after.create_database("again", extension=False)
    again.run("psql", "-X", "-v", "ON_ERROR_STOP=1", input=updated.run("pg_dump").stdout)
    assert objects(again) == objects(fresh)
