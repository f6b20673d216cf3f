"""What 0.1.0 stored means the same before the update, after it, and restored from a dump."""

from changes import CORRECTED_VERDICTS, NEEDS_THE_UPDATE, NEW_CALLS
from old_store import UPDATE, assert_guarded, rows, user_views, verdicts
from release import Release, released_test_module
from shop import fails

FINGERPRINTS = """
SELECT name FROM driftguard.contract, driftguard.fingerprint(shape) AS present
WHERE fingerprint IS DISTINCT FROM present
"""


def test_every_table_of_the_old_store_has_rows(old):
    assert len(old.rows) == 17
    assert [table for table, held in old.rows.items() if not held] == []


def test_rows_verdicts_and_the_guard_carry_over(carried_over, old):
    assert rows(carried_over, old.columns) == old.rows
    assert len(old.verdicts) > 10
    assert verdicts(carried_over) ^ old.verdicts == CORRECTED_VERDICTS
    assert_guarded(carried_over)


def test_users_views_carry_over(carried_over, old):
    assert user_views(carried_over) == old.user_views
    carried_over.execute(";".join(f"EXPLAIN TABLE mine.{name}" for name, _ in old.user_views))
    assert carried_over.value("SELECT count(*) FROM mine.inbox") > 0


def test_an_old_export_is_imported_whole(not_updated, old):
    contracts = "SELECT name, relation, mode, tags, vendor FROM driftguard.contracts ORDER BY 1"
    not_updated.execute(
        "DROP SCHEMA mine CASCADE; CREATE TABLE samples.shapes AS"
        " SELECT name, shape FROM driftguard.contracts"
    )
    exported = not_updated.execute(contracts)
    not_updated.execute("DROP EXTENSION driftguard")
    not_updated.execute("CREATE EXTENSION driftguard")

    not_updated.execute("SELECT drift_import(%s)", [old.export])
    assert not_updated.execute(contracts) == exported
    assert not_updated.execute(
        "SELECT name FROM samples.shapes old JOIN driftguard.contracts new USING (name)"
        " WHERE NOT new.shape @> old.shape"
    ) == []

    assert verdicts(not_updated) ^ old.verdicts == CORRECTED_VERDICTS


def test_what_needs_the_new_store_names_the_command(not_updated):
    for statement in NEEDS_THE_UPDATE:
        with fails("55000") as caught:
            not_updated.execute(statement)
        assert UPDATE in str(caught.value)
    not_updated.execute(UPDATE)
    for statement in NEEDS_THE_UPDATE + NEW_CALLS:
        not_updated.execute(statement)
    assert not_updated.execute(
        "SELECT 1 FROM pg_available_extensions"
        " WHERE name = 'driftguard' AND installed_version = default_version"
    )


def test_an_import_does_not_drop_what_the_old_store_cannot_hold(not_updated):
    newer_file = """jsonb_set(drift_export()::jsonb, '{watches, 0, exclude}', '["*_old"]')::text"""
    with fails("55000"):
        not_updated.execute(f"SELECT drift_import({newer_file})")


def test_an_old_fingerprint_is_current_or_has_another_format_number(not_updated):
    """Otherwise it could equal the fingerprint of a relation that has drifted."""
    same_format = "AND get_byte(fingerprint, 0) = get_byte(present, 0)"
    assert not_updated.execute(FINGERPRINTS + same_format) == []


def test_the_update_refreshes_fingerprints(updated):
    assert updated.value("SELECT count(fingerprint) FROM driftguard.contract") > 10
    assert updated.execute(FINGERPRINTS) == []


def test_an_open_connection_goes_on_through_the_update(not_updated):
    not_updated.execute("SELECT drift_check(); ALTER TABLE orders ADD COLUMN early text")
    not_updated.connect().cursor().execute(UPDATE)
    assert_guarded(not_updated)


def test_a_connection_with_the_old_library_goes_on_after_the_update(
    request, new_cluster, installation
):
    files = Release()
    server = new_cluster(installation=files)
    request.addfinalizer(lambda: (server.stop(), files.remove()))
    db = server.create_database("shop")
    released_test_module("shop")["open_shop"](db)

    files.install_over(installation)
    db.connect().cursor().execute(UPDATE)
    assert db.execute("SELECT FROM pg_settings WHERE name = 'driftguard.copy_store'") == []
    db.execute("GRANT SELECT ON orders TO PUBLIC; COMMENT ON TABLE orders IS 'still works'")
    assert_guarded(db)
