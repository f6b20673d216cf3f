"""The program says that an update is pending, although drift_status() does not exist until then."""


def test_status_names_the_pending_update(not_updated):
    assert "ALTER EXTENSION driftguard UPDATE" in not_updated.run("driftguard", "status").stdout
