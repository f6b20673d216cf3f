"""drift_status(), "driftguard status", and the warning of "driftguard check"."""

import pytest

from shop import fails

SUBJECTS = [
    "event triggers", "driftguard.guard", "extension update", "worker slots", "publications",
    "contracts", "connections", "channels",
]
AMISS = "SELECT subject, status, detail FROM drift_status() WHERE status <> 'ok'"


@pytest.fixture
def shop(db):
    db.execute(
        "CREATE TABLE t (a int); SELECT drift_capture('t');"
        "SELECT drift_define('feed', drift_infer('a=1', 'kv'));"
        "SELECT drift_channel_create('alerts', 'slack', 'gAAAAAa');"
        "SELECT drift_connection_create('drop', 'minio', 'feed',"
        """ '{"bucket_name": "b"}', 'gAAAAAb')"""
    )
    return db


def test_each_subject(shop):
    assert shop.execute("SELECT subject, status FROM drift_status()") == [
        (subject, "ok") for subject in SUBJECTS
    ]
    trigger = "ALTER EVENT TRIGGER driftguard_"
    for cause, subject, status, words in (
        (trigger + "guard DISABLE", "event triggers", "critical", "ENABLE ALWAYS"),
        (trigger + "guard ENABLE REPLICA", "event triggers", "critical", "replication_role"),
        (trigger + "guard ENABLE", "event triggers", "warning", "replication_role"),
        (trigger + "guard RENAME TO other", "event triggers", "critical", "missing"),
        (trigger + "try DISABLE", "event triggers", "warning", "driftguard_try"),
        ("SET driftguard.guard = off", "driftguard.guard", "critical", "session"),
        ("SET driftguard.guard = warn", "driftguard.guard", "warning", "nothing is refused"),
        ("ALTER ROLE postgres SET driftguard.guard = off", "driftguard.guard", "warning", "role"),
        ("UPDATE pg_extension SET extversion = '0.1.9'", "extension update", "warning", "UPDATE"),
        ("CREATE PUBLICATION p FOR ALL TABLES", "publications", "warning", "p carries"),
        (
            "UPDATE driftguard.contract SET shape = shape - 'shape_version'",
            "contracts", "warning", "drift_refresh() is needed by t",
        ),
        ("UPDATE driftguard.connection SET failures = 2", "connections", "warning", "drop"),
        ("UPDATE driftguard.connection SET failures = 5", "connections", "critical", "drop"),
        ("UPDATE driftguard.channel SET failures = 1", "channels", "warning", "alerts"),
        ("UPDATE driftguard.channel SET failures = 5", "channels", "critical", "alerts"),
    ):
        [found] = shop.execute(f"BEGIN; {cause}; {AMISS}")
        shop.execute("ROLLBACK")
        assert found[:2] == (subject, status) and words in found[2], cause


def test_a_long_list_is_cut_short(shop):
    shop.execute(
        "SELECT drift_channel_create('c' || n, 'slack', 'gAAAAAa') FROM generate_series(1, 9) n"
    )
    shop.execute("UPDATE driftguard.channel SET failures = 1")
    assert shop.execute(AMISS)[0][2].endswith("c4 is failing (1 in a row); and 5 more")


def test_worker_slots(new_cluster):
    db = new_cluster({"max_worker_processes": 0}).create_database("shop")
    assert [row[:2] for row in db.execute(AMISS)] == [("worker slots", "warning")]


def test_who_may_see_what(shop):
    monitor, viewer = f"monitor_{shop.name}", f"viewer_{shop.name}"
    shop.execute(
        f"CREATE ROLE {monitor} IN ROLE pg_monitor; CREATE ROLE {viewer};"
        f"SELECT drift_org_create('other'), drift_grant('{viewer}', 'viewer', 'other');"
        "UPDATE driftguard.channel SET failures = 1"
    )
    assert len(shop.execute(f"SET LOCAL ROLE {monitor}; {AMISS}")) == 1
    assert shop.execute(f"SET LOCAL ROLE {viewer}; SET LOCAL driftguard.org = other; {AMISS}") == []
    for call in ("drift_status()", "driftguard.status_rows(NULL)"):
        with fails("42501"):
            shop.execute(f"SET LOCAL ROLE {viewer}; SELECT {call}")


@pytest.mark.parametrize(
    "switch",
    [
        "ALTER EVENT TRIGGER driftguard_guard DISABLE",
        "ALTER DATABASE {} SET driftguard.guard = off",
    ],
)
def test_the_program(shop, switch):
    printed = shop.run("driftguard", "status").stdout.splitlines()[1:]
    assert [line.split("  ")[0] for line in printed] == SUBJECTS
    assert shop.run("driftguard", "check").stderr == ""

    shop.execute(switch.format(shop.name))
    result = shop.run("driftguard", "status", check=False)
    assert result.returncode == 1 and "critical" in result.stdout
    assert "warning: the guard refuses nothing" in shop.run("driftguard", "check").stderr
