"""The jobs of docs/production.md, under a real pg_cron and as a role that is not a superuser."""

import pytest

from cluster import wait_for
from shop import fails

pytestmark = pytest.mark.pg_cron

SET_UP = """
CREATE EXTENSION pg_cron;
CREATE EXTENSION driftguard;
CREATE TABLE orders (id integer, amount numeric);
SELECT drift_capture('orders');
CREATE ROLE drift_monitor LOGIN;
GRANT USAGE ON SCHEMA cron TO drift_monitor;
SELECT drift_grant('drift_monitor', 'viewer');
"""

# Debian 12's pg_cron runs a job at most once a minute, but also once at every start.
JOBS = """
SELECT cron.schedule('drift-check', '@reboot', 'SELECT count(*) FROM drift_check()');
SELECT cron.schedule('drift-assert', '@reboot', 'SELECT drift_assert()');
"""

FINISHED = """
SELECT jobname, status, return_message
FROM cron.job_run_details d JOIN cron.job USING (jobid)
WHERE end_time IS NOT NULL AND d.username = 'drift_monitor' ORDER BY jobname
"""


def run_jobs(db):
    db.execute("DELETE FROM cron.job_run_details")
    db.cluster.restart()
    wait_for(lambda: len(db.execute(FINISHED)) == 2, "both jobs")
    return db.execute(FINISHED)


@pytest.mark.parametrize("background_workers", ["on", "off"])
def test_check_and_assert_jobs(new_cluster, background_workers):
    cluster = new_cluster(start=False)
    cluster.configure({
        "shared_preload_libraries": "pg_cron",
        "cron.host": cluster.home,
        "cron.use_background_workers": background_workers,
    })
    cluster.start()
    db = cluster.database()
    db.execute(SET_UP)
    db.execute(f"SET LOCAL ROLE drift_monitor; {JOBS}")

    assert [status for _, status, _ in run_jobs(db)] == ["succeeded", "succeeded"]
    assert db.execute("TABLE driftguard.events") == []

    db.execute("SET LOCAL driftguard.guard = off; ALTER TABLE orders DROP COLUMN amount")
    for seen in (1, 2):
        (_, asserted, message), (_, checked, _) = run_jobs(db)
        assert (asserted, checked) == ("failed", "succeeded")
        assert "Contract violation: [orders]" in message
        assert db.execute("SELECT contract, origin, actor, seen FROM driftguard.events") == [
            ("orders", "check", "drift_monitor", seen)
        ]
    with fails():
        db.execute("DROP TABLE orders")
