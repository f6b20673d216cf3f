"""Many checks or captures in one transaction cost no more each than a few."""

from memory import capped_cursor
from shop import fails

PAST_QUOTA = "54000"
CHECKS = (
    "SELECT count(*) FROM generate_series(1, %s) n,"
    " drift_check('feed', drift_infer('other=' || n, 'kv', n || '.env'))"
)
ROWS_READ = (
    "SELECT sum(seq_tup_read + idx_tup_fetch), sum(n_tup_upd) FROM pg_stat_xact_all_tables"
    " WHERE schemaname = 'driftguard'"
)


def test_5000_documents_in_one_statement(db):
    db.execute("SELECT drift_define('feed', drift_infer('id=1', 'kv'))")
    db.execute("SELECT drift_set_quota(documents => 5002)")
    cursor = capped_cursor(db, megabytes=30)
    cursor.execute("BEGIN;" + CHECKS, [5000])
    cursor.execute(ROWS_READ)
    read, updated = cursor.fetchone()
    assert read < 5000 * 10 and updated < 10
    cursor.execute("SELECT seen, documents FROM driftguard.events, driftguard.usage")
    assert cursor.fetchall() == [(5000, 5000)]

    # What is rolled back does not count, and the quota holds to the document.
    cursor.execute(f"SAVEPOINT s; {CHECKS}; ROLLBACK TO s; {CHECKS}; COMMIT", [2, 1])
    with fails(PAST_QUOTA):
        db.execute(CHECKS, [2])
    db.execute(CHECKS, [1])
    assert db.execute("SELECT documents FROM driftguard.tally") == [(5002,)]


def test_capture_under_a_quota(db):
    db.execute(";".join(f"CREATE TABLE t{number} (a int)" for number in range(600)))
    db.execute("SELECT drift_set_quota(contracts => 600)")
    cursor = capped_cursor(db, megabytes=30)
    cursor.execute("BEGIN; SELECT drift_capture_schema('public')")
    cursor.execute(ROWS_READ)
    assert cursor.fetchone()[0] < 600 * 10

    cursor.execute("SELECT drift_drop('t0'), drift_capture('t1', 'again')")
    with fails(PAST_QUOTA):
        cursor.execute("SELECT drift_capture('t0')")
