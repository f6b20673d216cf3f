"""Updated, restored and fresh databases have the same objects and privileges."""

from descriptions import objects
from old_store import UPDATE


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
