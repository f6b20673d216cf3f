"""A month of four feeds: each breaking, unreadable or missing file notifies, and no other does."""

import json
from urllib.parse import quote

import pytest

from cluster import wait_for
from feeds import FEEDS, PAYMENTS_TABLE, Feed

DAYS = range(1, 31)

# The contracts are set as docs/files.md advises.
RULES = {"check_values": True, "strict_layout": True, "allow_additional_columns": True}


def set_contract_up(service, feed: Feed) -> None:
    if feed.name == "payments":
        service.db.execute(PAYMENTS_TABLE + "; SELECT drift_capture('payments')")
        service.db.execute("SELECT drift_alter('payments', reading => %s)",
                           [json.dumps(feed.reading)])
    else:
        sample = service.folder / f"sample{feed.suffix}"
        sample.write_bytes(feed.usual(1))
        service.run("define", feed.name, sample, "--reading", json.dumps(feed.reading))
    if feed.name == "stock":
        service.db.execute("SELECT drift_alter_column('stock', 'stock.*.price', %s)",
                           ['{"type": "number"}'])
    service.db.execute("SELECT drift_alter(%s, rules => %s, expect_every => '1 day')",
                       [feed.name, json.dumps(RULES)])


def file_of(feed: Feed, day: int) -> tuple[str, bytes] | None:
    sent = {**feed.harmless, **feed.breaking}.get(day, bytes)(feed.usual(day))
    if sent is None:
        return None
    contents, suffix = sent if isinstance(sent, tuple) else (sent, feed.suffix)
    return f"{feed.name}/{day:02}{suffix}", contents


def let_a_day_pass(service, names: list[str]) -> None:
    """The clock cannot be moved, so the day is made short, until serve has noticed."""
    set_interval = "SELECT drift_alter(name, expect_every => %s) FROM unnest(%s) name"
    service.db.execute(set_interval, ["1 second", names])
    overdue = "SELECT count(*) FROM driftguard.events WHERE report::text LIKE '%file_overdue%'"
    wait_for(lambda: service.db.value(overdue) == len(names), "the missing files' events")
    service.db.execute(set_interval, ["1 day", names])


@pytest.mark.parametrize("route", ["webhook", "minio"])
def test_a_month(service, receiver, request, route):
    for feed in FEEDS:
        set_contract_up(service, feed)
    service.add_channel("hook", "webhook", receiver.url("/hook"), "--min-severity", "minor")
    server = service.serve("--max-polls", "0")
    if route == "webhook":
        monitors = "SELECT name, drift_monitor_create(name) FROM driftguard.contracts"
        tokens = dict(service.db.execute(monitors))
    else:
        minio = request.getfixturevalue("minio")
        login = "".join(f"{name}={value}\n" for name, value in minio.credentials.items())
        settings = [f"{name}={value}" for name, value in minio.settings.items()]
        for feed in FEEDS:
            service.run("connection", "add", feed.name, "minio", feed.name, *settings,
                        f"prefix={feed.name}/", input=login)

    # Drift that is still in the inbox is not announced again, so someone goes through it weekly.
    for week in [DAYS[start:start + 7] for start in range(0, len(DAYS), 7)]:
        sent = [(feed.name, file_of(feed, day)) for day in week for feed in FEEDS]
        if late := [name for name, file in sent if file is None]:
            let_a_day_pass(service, late)
        files = dict(file for _, file in sent if file)
        if route == "webhook":
            for name, contents in files.items():
                token = tokens[name.split("/")[0]]
                reply = server.post(f"{token}?filename={quote(name)}", contents)
                assert reply.status in (200, 415, 422)
        else:
            minio.put(files)
            for feed in FEEDS:
                service.poll(feed.name)
        assert service.db.execute(
            "SELECT id FROM driftguard.events"
            " WHERE status = 'pending' AND report::text LIKE '%file_overdue%'"
        ) == []
        service.db.execute("SELECT drift_resolve(id) FROM driftguard.inbox")
    service.wait_until_delivered()

    messages = [each.message for each in receiver.accepted("/hook")]
    alarms = [message for message in messages if message["type"] == "drift"]
    heard = {
        (alarm["contract"], "missing" if alarm["changes"][0]["code"] == "file_overdue"
         else alarm["source"].split("/")[1][:2]): alarm["summary"]
        for alarm in alarms
    }
    expected = {(feed.name, f"{day:02}" if file_of(feed, day) else "missing")
                for feed in FEEDS for day in feed.breaking}
    assert {key: heard[key] for key in heard.keys() - expected} == {}
    assert expected - heard.keys() == set()
    assert len(alarms) == len(expected)
    violations = service.db.value("SELECT count(*) FROM driftguard.events WHERE violated")
    assert violations == len(expected)
