"""A function gains arguments in place, and its older signature still names it."""

import pytest

from cluster import TOP
from shop import fails

RESULTS = {
    "integer": "SELECT a + {}",
    "TABLE (sum integer, other text)": "SELECT a + {}, b",
}


@pytest.fixture(params=RESULTS, ids=["scalar", "table"])
def grown(db, request):
    """A member of the extension that gained two arguments under a user's views and grant."""
    definition = (
        'CREATE OR REPLACE FUNCTION "Our Tools".drift_x(a integer, b text = NULL{})'
        f" RETURNS {request.param} LANGUAGE sql AS '{RESULTS[request.param]}'"
    )
    db.execute('CREATE SCHEMA "Our Tools"; SET search_path = public, "Our Tools"')
    db.execute(definition.format("", "0"))
    db.execute("""
        ALTER EXTENSION driftguard ADD FUNCTION drift_x;
        CREATE VIEW by_position AS SELECT n FROM drift_x(1, 'b') f (n);
        CREATE VIEW by_name AS SELECT n FROM drift_x(b => 'b', a => 2) f (n);
        GRANT EXECUTE ON FUNCTION drift_x TO pg_monitor""")
    db.execute((TOP / "sql/updates/add_arguments.sql").read_text())
    db.execute(
        """CALL driftguard.add_arguments('"Our Tools".drift_x(integer, text)', '{c, d}',"""
        " '{integer, text[]}')"
    )
    db.execute(definition.format(", c integer = 10, d text[] = NULL", "c"))
    return db


def holders(db):
    return db.value(
        "SELECT array_agg(grantee::regrole::text ORDER BY grantee::regrole::text)"
        " FROM pg_proc, aclexplode(proacl) WHERE proname = 'drift_x' AND grantee <> proowner"
    )


def test_views_and_grants_stay(grown):
    assert grown.execute("TABLE by_position UNION ALL TABLE by_name") == [(11,), (12,)]
    assert grown.value("SELECT n FROM drift_x(1, c => 2) f (n)") == 3
    assert holders(grown) == ["-", "pg_monitor"]


def test_the_older_signature_names_it(grown):
    grown.execute("""
        SET driftguard.guard = off;
        REVOKE ALL ON FUNCTION "Our Tools".drift_x(a integer, b text) FROM PUBLIC, pg_monitor;
        GRANT ALL ON ROUTINE drift_diff(), drift_x(int4, text) TO pg_checkpoint;
        ALTER FUNCTION drift_x(integer, text) COST 7;
        ALTER FUNCTION drift_x(integer, text) OWNER TO postgres;
        COMMENT ON FUNCTION drift_x(integer, text) IS 'mine';
        DO $$ BEGIN FOR i IN 1..3 LOOP
            GRANT EXECUTE ON FUNCTION drift_x(integer, text) TO pg_signal_backend;
        END LOOP; END $$""")
    assert holders(grown) == ["pg_checkpoint", "pg_signal_backend"]
    assert grown.execute(
        "SELECT procost, obj_description(oid) FROM pg_proc WHERE proname = 'drift_x'"
    ) == [(7, "mine")]


def test_no_other_signature_is_completed(grown):
    grown.execute("CREATE FUNCTION mine(a integer, b integer = 0) RETURNS integer RETURN a")
    for signature in ("drift_x()", "drift_x(text)", "drift_x(integer, integer)", "mine(integer)"):
        with fails("42883"):
            grown.execute(f"GRANT EXECUTE ON FUNCTION {signature} TO pg_checkpoint")

    grown.execute("CREATE FUNCTION drift_x(integer, text) RETURNS integer RETURN 1")
    grown.execute("COMMENT ON FUNCTION drift_x(integer, text) IS 'the user''s'")
    assert grown.value("SELECT obj_description('public.drift_x'::regproc)") == "the user's"
