"""The views attempts and audit, and purging retired contracts."""

from shop import fails


def test_each_attempt_has_its_own_actor(db):
    ann, bob = f"ann_{db.name}", f"bob_{db.name}"
    db.execute(
        f"CREATE ROLE {ann}; CREATE ROLE {bob} IN ROLE {ann}; CREATE TABLE t (a int, b int);"
        f"ALTER TABLE t OWNER TO {ann}; SELECT drift_capture('t')"
    )
    for role, application in ((ann, "rails"), (bob, "psql"), (ann, "cron")):
        with fails():
            db.execute(
                f"SET LOCAL ROLE {role}; SET LOCAL application_name = {application};"
                "ALTER TABLE t DROP b"
            )
    assert db.execute(
        "SELECT event_id, contract, actor, application, statement FROM driftguard.attempts"
        " ORDER BY attempted_at"
    ) == [
        (1, "t", ann, "rails", "ALTER TABLE"),
        (1, "t", bob, "psql", "ALTER TABLE"),
        (1, "t", ann, "cron", "ALTER TABLE"),
    ]
    assert db.value("SELECT seen FROM driftguard.events") == 3
    assert db.execute(f"SET LOCAL ROLE {bob}; SELECT 1 FROM driftguard.attempts") == []

    db.execute("SELECT drift_ignore(1), drift_purge('0')")
    assert db.execute("TABLE driftguard.attempts") == []


def test_audit(db):
    eve = f"eve_{db.name}"
    db.execute(f"CREATE ROLE {eve}; CREATE SCHEMA s; CREATE TABLE t (); CREATE TABLE u ()")
    db.execute(f"GRANT SELECT ON t, u TO {eve}; SELECT drift_capture('t')")
    for statement in (
        f"SELECT drift_grant('{eve}', 'editor'), drift_grant('{eve}', 'editor')",
        f"SET LOCAL ROLE {eve}; SELECT drift_alter('t', mode => 'track', relation => 'u')",
        "ALTER TABLE u RENAME TO w",
        "SELECT drift_alter('t', tags => '{unaudited}')",
        "SELECT drift_watch('s'), drift_watch('s'), drift_watch('s', 'warn'), drift_unwatch('s')",
        f"SELECT drift_drop('t'), drift_grant('{eve}', 'viewer')",
    ):
        db.execute(statement)
    mode = "CASE kind WHEN 'watch' THEN {0}::jsonb ->> 'mode' ELSE {0} END"
    entries = (
        f"SELECT actor, kind, subject, {mode.format('old_value')}, {mode.format('new_value')}"
        " FROM driftguard.audit WHERE changed_at > now() - interval '1 hour' ORDER BY id"
    )
    expected = [
        ("postgres", "member", eve, None, "editor"),
        (eve, "mode", "t", "enforce", "track"),
        (eve, "binding", "t", "public.t", "public.u"),
        ("postgres", "binding", "t", "public.u", "public.w"),
        ("postgres", "watch", "s", None, "track"),
        ("postgres", "watch", "s", "track", "warn"),
        ("postgres", "watch", "s", "warn", None),
        ("postgres", "contract", "t", "track", None),
        ("postgres", "member", eve, "editor", "viewer"),
    ]
    assert db.execute(entries) == expected
    assert db.execute(f"SET LOCAL ROLE {eve}; {entries}") == expected[1:-1]

    db.execute(f"SELECT drift_revoke('{eve}')")
    assert db.execute(entries)[-1] == ("postgres", "member", eve, "viewer", None)
    assert db.execute(f"SET LOCAL ROLE {eve}; {entries}") == []


def test_purging_retired_contracts(db):
    db.execute("CREATE TABLE kept (); CREATE TABLE gone (); SELECT drift_capture_schema('public')")
    db.execute("SET LOCAL driftguard.accept = 'gone'; DROP TABLE gone")
    contracts = "SELECT name, retired FROM driftguard.contracts ORDER BY name"
    for spares in ("'0'", "'1 day', retired_contracts => true"):
        assert db.value(f"SELECT drift_purge({spares})") == 0
        assert db.execute(contracts) == [("gone", True), ("kept", False)]
    assert db.value("SELECT drift_purge('0', retired_contracts => true)") == 1
    assert db.execute(contracts) == [("kept", False)]
