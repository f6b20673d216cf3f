"""Notifications to Slack, of which these tests have a stand-in, and to signed webhooks."""

import base64
import json
import shutil
from contextlib import closing

import psycopg2
import pytest
from cryptography.fernet import Fernet

from cluster import run, wait_for
from program import ORDERS, unguarded
from receiver import ARCHIVED, BROKEN, INVALID, RATE_LIMITED, SLACK_PATH, Receiver, texts_of
from serving import DRIFTING, LOOPBACK, ROLE, Service, with_new_column


def shown(delivery) -> list[str]:
    return [text["text"] for text, _ in texts_of(delivery.message)]


def secret_of(length: int) -> str:
    return "whsec_" + base64.b64encode(bytes(range(length))).decode()


def test_each_origin_is_delivered_in_order_and_signed(service, receiver):
    secret = service.add_channel("hook", "webhook", receiver.url("/hook"))
    service.db.execute(ORDERS)
    server = service.serve()
    assert server.post(service.token, DRIFTING).body["alert_queued"]
    assert not server.post(service.token, DRIFTING).body["alert_queued"]
    with pytest.raises(psycopg2.Error, match="Contract violation"):
        service.db.execute("ALTER TABLE orders DROP COLUMN amount")
    wait_for(lambda: len(receiver.seen) == 2, "the refusal")
    unguarded(service.db, "ALTER TABLE orders ADD note text")
    service.db.execute("SELECT drift_check('orders')")
    service.db.execute("SELECT drift_resolve(1, note => 'told the partner')")
    service.wait_until_delivered()

    keys = ("type", "origin", "contract", "severity", "blocked", "note")
    assert [tuple(each.message[key] for key in keys) for each in receiver.seen] == [
        ("drift", "monitor", "feed", "major", False, None),
        ("drift", "ddl", "orders", "major", True, None),
        ("drift", "check", "orders", "trivial", False, None),
        ("resolved", "monitor", "feed", "major", False, "told the partner"),
    ]
    assert receiver.seen[1].message["changes"][0]["path"] == "amount"
    assert all(each.is_signed_with(secret) for each in receiver.seen)
    assert len({each.headers["webhook-id"] for each in receiver.seen}) == 4


@pytest.mark.one_version
def test_two_databases_do_not_repeat_an_id(service, new_cluster, receiver, tmp_path):
    (tmp_path / "other").mkdir()
    with closing(Service(new_cluster().create_database("other"), tmp_path / "other")) as other:
        for each in (service, other):
            each.add_channel("hook", "webhook", receiver.url("/hook"))
            each.serve().post(each.token, DRIFTING)
            each.wait_until_delivered()
    assert len({each.headers["webhook-id"] for each in receiver.seen}) == 2


@pytest.mark.one_version
def test_slack_shows_contract_severity_and_changes(service, receiver):
    service.add_channel("team", "slack", receiver.url(SLACK_PATH), "--min-severity", "major")
    server = service.serve()
    assert not server.post(service.token, with_new_column(1)).body["alert_queued"]
    server.post(f"{service.token}?filename=may.json", DRIFTING)
    service.db.execute("SELECT drift_resolve(2)")
    service.wait_until_delivered()

    drift, resolved = receiver.accepted(SLACK_PATH)
    assert drift.message["text"] == "Schema drift: feed (major)"
    assert shown(drift) == [
        "Schema drift: feed", "Contract: feed", "Severity: major", "Score: 70", "Event: 2",
        "Source: may.json", "From: feed", "Organisation: default",
        "• column 'name' is missing\n• column 'id' type mismatch: expected 'integer', got 'string'",
    ]
    assert shown(resolved)[0] == "Drift resolved: feed"
    assert resolved.at - drift.at >= 1


@pytest.mark.one_version
def test_slack_gets_long_and_odd_names_as_text(service, receiver):
    name = "<!channel> & " + "é" * 200
    service.db.execute("SELECT drift_alter('feed', new_name => %s)", [name])
    service.add_channel("team", "slack", receiver.url(SLACK_PATH))
    document = {f"<@U{i}>\n*{'&日' * 100}": 1 for i in range(500)}
    service.serve().post(service.token, json.dumps({"id": 1, "name": "a", **document}))
    wait_for(lambda: receiver.seen, "the message")

    [delivery] = receiver.accepted(SLACK_PATH)
    assert b"<" not in delivery.body and b">" not in delivery.body
    assert {text["type"] for text, _ in texts_of(delivery.message)} == {"plain_text"}
    assert shown(delivery)[0].startswith("Schema drift: &lt;!channel&gt; &amp; éé")
    assert shown(delivery)[-1].splitlines()[10:] == ["and 490 more"]


def test_refusals_are_retried_and_hold_up_no_other_channel(service, receiver):
    refusals = {"limited": RATE_LIMITED, "broken": BROKEN, "picky": INVALID}
    for name, refusal in refusals.items():
        receiver.refusals[f"/{name}"].append(refusal)
    for name in ["held", *refusals]:
        service.add_channel(name, "webhook", receiver.url(f"/{name}"))
    server = service.serve()
    for number in (1, 2):
        server.post(service.token, with_new_column(number))
    wait_for(lambda: len(receiver.accepted("/limited")) == 2, "the retry")
    receiver.release.set()
    queued = "SELECT sum(queued) FROM driftguard.channels"
    wait_for(lambda: service.db.value(queued) == 1, "the rest")

    def tried(path):
        return [(d.message["event_id"], d.status) for d in receiver.seen if d.path == path]

    assert tried("/limited") == [(1, 429), (1, 200), (2, 200)]
    assert tried("/broken") == [(1, 500), (1, 200), (2, 200)]
    assert tried("/picky") == [(1, 400), (2, 200)]
    refused, retried, _ = [each for each in receiver.seen if each.path == "/limited"]
    assert retried.at - refused.at >= 3
    assert retried.headers["webhook-id"] == refused.headers["webhook-id"]
    assert 'channel "broken" of default: HTTP 500: rollup_error' in server.log

    service.add_channel("picky", "webhook", receiver.url("/mended"), "--replace")
    service.wait_until_delivered()
    assert tried("/mended") == [(1, 200)]


@pytest.mark.one_version
def test_only_allowed_hosts_are_contacted_and_no_redirect_is_followed(service, receiver):
    service.add_channel("team", "slack", receiver.url(SLACK_PATH))
    test, port = ("channel", "test", "team", "-U", ROLE), receiver.server_port
    for entry in [None, "default", f"127.0.0.1:{port + 1}", "127.0.0.11", "127.*", "*"]:
        assert service.error_of(*test, *(["--allow-host", entry] if entry else [])).endswith(
            f"127.0.0.1:{port} is not among the program's --allow-host options"
        )
    assert receiver.seen == []
    for entry in [f"127.0.0.1:{port}", "127.0.0.*"]:
        service.run(*test, "--allow-host", entry)
    assert [shown(d)[0] for d in receiver.accepted(SLACK_PATH)] == ["A test from driftguard"] * 2

    receiver.refusals[SLACK_PATH].append((307, "", {"Location": receiver.url("/elsewhere")}))
    assert service.error_of(*test, *LOOPBACK).endswith("HTTP 307: redirects are not followed")
    assert {each.path for each in receiver.seen} == {SLACK_PATH}


@pytest.mark.one_version
def test_adding_listing_and_dropping(service, receiver):
    secret = secret_of(24)
    saved = f'\ufeff# ours\r\nurl = "{receiver.url("/hook?a=b")}"\r\n\r\nsecret={secret}\r\n'
    service.run("channel", "add", "hook", "webhook", "--monitor", "feed", input=saved)
    service.run("channel", "test", "hook", *LOOPBACK)
    assert receiver.accepted("/hook?a=b")[0].is_signed_with(secret)
    assert service.run("channel", "list").stdout == (
        "name  kind     contract  monitor  min_severity  queued  error\n"
        "hook  webhook  feed      feed     trivial       0\n"
    )

    url = receiver.url()
    for arguments, text, message in [
        (["hook", "slack"], url, 'channel "hook" already exists'),
        (["x", "mail"], url, "the kind must be slack or webhook"),
        (["x", "slack", url], "", "usage: driftguard channel add NAME"),
        (["x", "slack"], "", "credential url is missing"),
        (["x", "slack"], "url=not a URL", "url must be an http or https URL"),
        (["x", "slack"], "a secret", "line 1 of the credentials is not of the form name=value"),
        (["x", "webhook"], f"{url}\nsecret=plain", 'secret must be "whsec_" followed by Base64'),
        (["x", "webhook"], f"{url}\nsecret={secret_of(23)}", "of 24 to 64 bytes, not of 23"),
        (["x", "webhook"], f"{url}\nsecret={secret_of(65)}", "of 24 to 64 bytes, not of 65"),
        (["x", "slack", "--contract", "absent"], url, '"absent" does not exist'),
    ]:
        assert message in service.error_of("channel", "add", *arguments, input=text)
    assert "is not a member" in service.error_of("channel", "list", "-U", ROLE)
    service.run("channel", "drop", "hook")
    assert service.error_of("channel", "test", "hook", *LOOPBACK) == 'channel "hook" does not exist'


@pytest.mark.one_version
def test_a_webhook_that_is_gone_is_not_tried_again(service, receiver):
    service.add_channel("hook", "webhook", receiver.url("/gone"))
    service.add_channel("team", "slack", receiver.url(SLACK_PATH))
    receiver.refusals["/gone"].append((410, "", {}))
    receiver.refusals[SLACK_PATH] += [ARCHIVED] * 2
    server = service.serve()
    server.post(service.token, with_new_column(1))
    wait_for(lambda: "the receiver is gone" in service.run("channel", "list").stdout, "the refusal")
    server.post(service.token, with_new_column(2))
    wait_for(lambda: len(receiver.accepted(SLACK_PATH)) == 2, "Slack's retries")
    assert [each.status for each in receiver.seen if each.path == "/gone"] == [410]

    service.add_channel("hook", "webhook", receiver.url("/new"), "--replace")
    service.wait_until_delivered()
    assert len(receiver.accepted("/new")) == 2


@pytest.mark.one_version
def test_a_short_secret_that_is_already_stored_still_signs(service, receiver):
    contents = {"purpose": "channel", "org": "default", "name": "old", "kind": "webhook",
                "credentials": {"url": receiver.url("/old"), "secret": secret_of(8)}}
    sealed = Fernet(service.key_file.read_text()).encrypt(json.dumps(contents).encode())
    service.db.execute("SELECT drift_channel_create('old', 'webhook', %s)", [sealed.decode()])
    service.run("channel", "test", "old", *LOOPBACK)
    assert receiver.seen[0].is_signed_with(secret_of(8))


@pytest.mark.one_version
def test_authorities_for_https(service, certificate, tmp_path):
    (folder := tmp_path / "authorities").mkdir()
    shutil.copy(certificate, folder)
    run("openssl", "rehash", folder)
    test = ("channel", "test", "hook", *LOOPBACK)
    with closing(Receiver(certificate)) as receiver:
        service.add_channel("hook", "webhook", receiver.url("/hook"))
        service.env.update(SSL_CERT_FILE="", SSL_CERT_DIR="")
        assert "peer certificate" in service.error_of(*test)
        two_folders = f"{service.temporary}:{folder}"
        for file, folders in [(certificate, ""), ("", folder), ("", two_folders)]:
            service.env.update(SSL_CERT_FILE=str(file), SSL_CERT_DIR=str(folders))
            service.run(*test)
        assert len(receiver.accepted("/hook")) == 3
