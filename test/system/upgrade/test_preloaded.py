"""The new library is preloaded, and observes, while the store is still that of 0.1.0."""

from old_store import UPDATE, assert_guarded
from release import released_test_module
from shop import fails


def test_uses_are_observed_before_the_update(new_cluster, release, installation):
    server = new_cluster(installation=release)
    db = server.create_database("shop")
    released_test_module("shop")["open_shop"](db)
    db.execute("CREATE TABLE t (a int); SELECT drift_capture('t')")
    server.stop()
    server.installation = installation
    server.configure({"shared_preload_libraries": "driftguard"})
    server.start()

    db.execute("SET application_name = early; SELECT a FROM t")
    with fails("23V01") as caught:
        db.execute("ALTER TABLE t DROP a")
    assert "read by postgres (early)" in str(caught.value)
    assert_guarded(db)

    db.execute(UPDATE)
    assert db.execute(
        "SELECT path, application FROM driftguard.uses WHERE relation = 'public.t'"
    ) == [("a", "early")]
    assert "terminated by signal" not in server.log
