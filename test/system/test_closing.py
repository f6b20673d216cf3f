"""Events close themselves, and what a build tool drops for a moment alerts nobody."""

import pytest

from shop import fails

EVENTS = "SELECT status, reviewed_by FROM driftguard.events ORDER BY id"
CLOSED = ("resolved", "driftguard")
PENDING = ("pending", None)
VIEW = "CREATE VIEW v AS SELECT id FROM t"


@pytest.fixture
def shop(db):
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int);"
        "SELECT drift_capture('t', mode => 'warn');"
        "SELECT drift_channel_create('all', 'webhook', 'gAAAAAa')"
    )
    return db


def messages(db):
    """The outbox, as each message's type and the minutes until it is due."""
    return db.execute(
        "SELECT message ->> 'type',"
        " ceil(extract(epoch FROM greatest(not_before, now()) - now()) / 60)::int"
        " FROM driftguard.outbox ORDER BY id"
    )


def unseen(db, ddl):
    db.execute(f"SET LOCAL driftguard.guard = off; {ddl}")


def test_the_guard_closes_an_event_once_all_of_its_drift_is_gone(shop):
    shop.execute("ALTER TABLE t DROP b, ALTER a DROP NOT NULL")
    shop.execute("ALTER TABLE t ADD b int")
    assert shop.execute(EVENTS) == [PENDING]
    shop.execute("ALTER TABLE t ALTER a SET NOT NULL")
    assert shop.execute(EVENTS) == [CLOSED]
    assert messages(shop) == [("drift", 0), ("resolved", 0)]


@pytest.mark.parametrize("check", ["drift_check()", "drift_check('t')"])
def test_a_check_closes_an_event(shop, check):
    shop.execute("ALTER TABLE t DROP b")
    unseen(shop, "ALTER TABLE t ADD b int")
    shop.execute(f"BEGIN READ ONLY; SELECT {check}; COMMIT")
    assert shop.execute(EVENTS) == [PENDING]
    shop.execute(f"SELECT {check}")
    assert shop.execute(EVENTS) == [CLOSED]


@pytest.mark.parametrize(
    "ddl", ["ALTER TABLE t DROP a", "ALTER TABLE t RENAME a TO z", "DROP TABLE t"]
)
def test_drift_that_worse_drift_hides_is_not_gone(shop, ddl):
    shop.execute("ALTER TABLE t ALTER a DROP NOT NULL")
    shop.execute(ddl)
    shop.execute("SELECT drift_check()")
    assert set(shop.execute(EVENTS)) == {PENDING}


def test_drift_is_not_gone_because_its_function_is(db):
    db.execute("CREATE FUNCTION f() RETURNS TABLE (a int, b int) AS 'SELECT 1, 2' LANGUAGE sql")
    db.execute("SELECT drift_capture_function('f()', mode => 'warn')")
    db.execute("DROP FUNCTION f; CREATE FUNCTION f(OUT a int) RETURNS SETOF int RETURN 1")
    db.execute("DROP FUNCTION f")
    db.execute("SELECT drift_check()")
    assert db.execute(EVENTS) == [PENDING, PENDING]


def test_attempts_and_files_stay_open(shop):
    shop.execute("SELECT drift_alter('t', mode => 'enforce')")
    with fails():
        shop.execute("ALTER TABLE t DROP b")
    for source in ("'t.csv'", "'public.t'", "NULL"):
        shop.execute(
            f"SELECT drift_check('t', drift_infer(E'id,x{len(source)}\\n1,2', 'csv', {source}))"
        )
    shop.execute("COMMENT ON TABLE t IS ''; ALTER TABLE t SET (fillfactor = 90)")
    shop.execute("SELECT drift_check()")
    assert shop.execute(EVENTS) == [PENDING] * 4


@pytest.mark.parametrize(
    "review, status",
    [
        ("drift_resolve(1)", "resolved"),
        ("drift_resolve(1, update_contract => true)", "resolved"),
        ("drift_ignore(1)", "ignored"),
        ("drift_reject(1)", "rejected"),
    ],
)
def test_reviewing_a_closed_event_is_no_error(shop, review, status):
    shop.execute("ALTER TABLE t RENAME TO away")
    shop.execute("ALTER TABLE away RENAME TO t")
    shop.execute(f"SELECT {review}")
    assert shop.value("SELECT status FROM driftguard.events") == status
    assert shop.execute("SELECT mode, version, retired FROM driftguard.contracts") == [
        ("warn", 1, False)
    ]


@pytest.mark.parametrize("mode", ["enforce", "warn", "track"])
@pytest.mark.parametrize("rule", ["allow_rebuild", "allow_drop"])
def test_a_loss_is_told_only_if_it_lasts(shop, mode, rule):
    shop.execute(VIEW)
    shop.execute("SELECT drift_capture('v', 'v', %s, %s)", [mode, f'{{"{rule}": true}}'])
    listener = shop.connect()
    listener.cursor().execute("LISTEN driftguard")

    shop.execute("DROP VIEW v")
    shop.execute("SELECT drift_check()")
    assert messages(shop) == [("drift", 10)]
    shop.execute(VIEW)
    assert messages(shop) == []
    assert shop.execute(EVENTS) == [CLOSED]
    listener.cursor().execute("SELECT")
    assert listener.notifies == []

    # This one is real. Neither the first event nor a new address for the channel changes its time.
    shop.execute("DROP VIEW v")
    shop.execute("SELECT drift_channel_create('all', 'webhook', 'gAAAAAb', replace => true)")
    assert len(shop.execute(EVENTS)) == 2
    assert messages(shop) == [("drift", 10)]


def test_a_loss_that_lasted_is_delivered_and_so_is_its_end(shop):
    shop.execute(f"""{VIEW}; SELECT drift_capture('v', rules => '{{"allow_rebuild": true}}')""")
    shop.execute("DROP VIEW v")
    claim = "SELECT message ->> 'summary' FROM driftguard.service_claim_message(60)"
    assert shop.execute(claim) == []
    shop.execute(
        "UPDATE driftguard.outbox SET not_before = now(),"
        " message = message || jsonb_build_object('held_until', now())"
    )
    assert "missing" in shop.value(claim)
    shop.execute(VIEW)
    assert messages(shop) == [("drift", 0), ("resolved", 0)]


def test_other_changes_beside_a_lost_foreign_key_are_told_at_once(shop):
    shop.execute(
        "CREATE TABLE c (t int REFERENCES t);"
        """SELECT drift_capture('c', rules => '{"allow_rebuild": true}')"""
    )
    shop.execute("ALTER TABLE c DROP CONSTRAINT c_t_fkey, ADD x int")
    assert messages(shop) == [("drift", 10), ("drift", 0)]
    shop.execute("ALTER TABLE c ADD FOREIGN KEY (t) REFERENCES t")
    assert messages(shop) == [("drift", 0)]
    assert shop.execute(EVENTS) == [CLOSED, PENDING]


def test_a_key_that_a_build_adds_after_its_swap(shop):
    shop.execute("""SELECT drift_alter('t', rules => '{"allow_rebuild": true}')""")
    shop.execute(
        "CREATE TABLE t__dbt_tmp (id int, a int NOT NULL, b int);"
        "ALTER TABLE t RENAME TO t__dbt_backup; ALTER TABLE t__dbt_tmp RENAME TO t"
    )
    assert messages(shop) == [("drift", 10)]
    shop.execute("ALTER TABLE t ADD CONSTRAINT again PRIMARY KEY (id)")
    assert messages(shop) == []

    # No rule covers this one, although the same version takes in a new column.
    shop.execute("""SELECT drift_alter('t', rules => '{"accept_compatible": true}')""")
    shop.execute("ALTER TABLE t DROP CONSTRAINT again, ADD c int")
    assert messages(shop) == [("drift", 0), ("drift", 0)]


def test_a_stale_event_does_not_swallow_the_same_drift_again(shop):
    shop.execute("ALTER TABLE t DROP b")
    unseen(shop, "ALTER TABLE t ADD b int")
    shop.execute("ALTER TABLE t DROP b")
    assert shop.execute(EVENTS) == [CLOSED, PENDING]
