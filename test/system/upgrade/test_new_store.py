"""A store that came from 0.1.0 holds all that a fresh one can, and is dumped with it."""

from annex import STALE_DERIVED_VALUES, assert_annex_works, open_annex
from old_store import UPDATE
from shop import assert_guarded, open_shop, stored


def dumped_and_restored(db, copy_of):
    again = copy_of("template0")
    again.run("psql", "-X", "-v", "ON_ERROR_STOP=1", input=db.run("pg_dump").stdout)
    assert stored(again) == stored(db)
    return again


def test_every_table_can_be_filled_after_the_update(copy_of):
    db = copy_of("old_empty")
    db.execute(UPDATE)
    open_shop(db)
    assert [table for table, rows in stored(db).items() if not rows] == []
    assert_guarded(dumped_and_restored(db, copy_of))


def test_new_rows_work_beside_the_old_ones(updated, copy_of):
    open_annex(updated)
    assert_annex_works(dumped_and_restored(updated, copy_of), updated)


def test_old_rows_get_their_derived_values(not_updated, copy_of):
    not_updated.execute("UPDATE driftguard.event SET last_seen_at = '2020-01-01'")
    not_updated.execute("UPDATE driftguard.connection SET failures = 2")
    restored = copy_of("template0")
    restored.run("psql", "-X", "-v", "ON_ERROR_STOP=1", input=not_updated.run("pg_dump").stdout)
    not_updated.execute(UPDATE)
    for db in (not_updated, restored):
        assert db.execute(STALE_DERIVED_VALUES) == []
