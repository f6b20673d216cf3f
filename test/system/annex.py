"""What release 0.1.0 could not store, in a schema of its own, and proof that it still works."""

from cluster import Database
from describing import describe
from shop import fails

# Each statement commits by itself. The schema far stands for another database.
ANNEX = """
CREATE SCHEMA annex; CREATE SCHEMA far; CREATE TABLE far.leads (id int, phone text, fax text);
CREATE TABLE annex.stock (id int, fax text, spare int); CREATE INDEX by_id ON annex.stock (id);
CREATE TABLE annex.draft (id int); CREATE FUNCTION annex.twice(n int) RETURNS int RETURN n * 2;
SELECT drift_watch('annex', 'enforce', include => '{indexes}', exclude => '{tmp_*}');
SELECT drift_capture_function('annex.twice(int)', 'twice', include => '{definition}');
SELECT drift_deprecate('annex.stock', 'fax', now());
SET LOCAL driftguard.accept = 'annex.draft'; ALTER TABLE annex.draft RENAME TO final;
SELECT drift_define('tildes', drift_infer(E'a~b\\n1~2', 'csv', reading => '{"delimiter": "~"}'));
SELECT drift_alter('tildes', expect_every => '1 ms');
SELECT drift_connection_create('far', 'postgres', NULL, '{"host": "h", "dbname": "d"}', 'gAAAAAd');
"""

STALE_DERIVED_VALUES = """
SELECT 'fingerprint' FROM driftguard.contract
WHERE fingerprint IS DISTINCT FROM driftguard.fingerprint(shape)
UNION SELECT 'last_seen_on' FROM driftguard.event
WHERE last_seen_on IS DISTINCT FROM (last_seen_at AT TIME ZONE 'UTC')::date
UNION SELECT 'health' FROM driftguard.connection WHERE (health = 'healthy') <> (failures < 2)
"""


def poll(db: Database, other: Database) -> int:
    """Returns how many relations were new or had changed."""
    counts = db.value(
        "SELECT driftguard.take_description(id, %s) FROM driftguard.connection WHERE name = 'far'",
        [describe(other.connect(), schemas=["far"])],
    )
    return counts["new"] + counts["changed"]


def open_annex(db: Database) -> None:
    for statements in ANNEX.strip().splitlines():
        db.execute(statements)
    assert poll(db, db) == 1
    for _ in range(2):
        with fails():
            db.execute("ALTER TABLE annex.stock DROP spare")
    db.execute("SELECT drift_approve(id) FROM driftguard.inbox WHERE contract = 'annex.stock'")
    db.execute("UPDATE driftguard.event SET last_seen_at = last_seen_at - interval '2 days'")
    db.execute("UPDATE driftguard.connection SET failures = 2")


def assert_annex_works(db: Database, original: Database) -> None:
    """The original is where the annex was opened. Its schema far is changed, and changed back."""
    assert db.execute(STALE_DERIVED_VALUES) == []
    for breaking in (
        "DROP INDEX annex.by_id",
        "CREATE OR REPLACE FUNCTION annex.twice(n int) RETURNS int RETURN n",
        "ALTER TABLE annex.final DROP id",
    ):
        with fails():
            db.execute(breaking)

    # One is deprecated, and the other approved.
    db.execute("ALTER TABLE annex.stock DROP fax, DROP spare")
    db.execute("CREATE TABLE annex.tmp_1 ()")
    assert db.execute("SELECT 1 FROM driftguard.contracts WHERE name = 'annex.tmp_1'") == []
    assert db.value("SELECT former_relations FROM driftguard.contract WHERE name = 'annex.final'")
    assert ("tildes",) in db.execute("SELECT contract FROM drift_check_arrivals()")
    assert db.value("SELECT result FROM drift_check_file('tildes', E'a~b\\n3~4')") == "pass"

    # Only the stored OID and column numbers can tell that this is a rename.
    assert poll(db, original) == 0
    original.execute("ALTER TABLE far.leads RENAME phone TO x")
    assert poll(db, original) == 1
    original.execute("ALTER TABLE far.leads RENAME x TO phone")
    assert "renamed" in db.value(
        "SELECT summary FROM driftguard.versions WHERE contract = 'far:far.leads' AND version = 2"
    )
