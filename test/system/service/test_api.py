"""What the API answers: lists, errors, metrics, and links from notifications."""

import gzip
import io
import itertools
import json
import zipfile
from urllib.parse import quote

from browser import MARKUP
from cluster import wait_for
from people import Console
from program import driftguard, write

MORE_EVENTS = """
    INSERT INTO driftguard.event (digest, org, contract_id, contract, version, origin, blocked,
                                  status, score, result, severity, violated, summary, report)
    SELECT digest, org, contract_id, contract, version, origin, blocked, status, n %% 7, result,
           (ARRAY['trivial', 'minor'])[n %% 2 + 1], violated, summary, report
    FROM driftguard.event, generate_series(1, %s) n WHERE id = 1
"""


def all_pages(client, query):
    pages = [client.ok("GET", query)]
    while pages[-1]["next"]:
        pages.append(client.ok("GET", f"{query}&after={pages[-1]['next']}"))
    return [page["items"] for page in pages]


def test_filters(console):
    console.db.execute(
        "UPDATE driftguard.event SET created_at = '2020-01-01', last_seen_at = '2020-03-01'"
        " WHERE id = 1"
    )
    vera = console.bearer("vera")
    for query, ids in {
        "": [4, 3, 2, 1], "status=pending": [2, 3, 1], "status=pending&sort=newest": [3, 2, 1],
        "severity=major": [3, 2], "contract=orders": [2, 1], "vendor=Acme": [4, 3],
        "tag=feeds&status=ignored": [4], "tag=none": [], "origin=ddl": [2, 1], "refused=true": [2],
        "since=2020-02-01&until=2020-02-02": [1], "since=2021-01-01": [4, 3, 2],
        "q=AMOUNT": [2], "q=eddy": [2], "q=june.json": [4], "q=%25": [], "q=%233": [3],
    }.items():
        assert vera.ids(query) == ids, query


def test_paging(console):
    console.db.execute(MORE_EVENTS, [5100])
    vera = console.bearer("vera")
    for query, order in [
        ("status=pending", "SELECT id FROM driftguard.inbox"),
        ("sort=newest", "SELECT id FROM driftguard.events ORDER BY created_at DESC, id DESC"),
    ]:
        ids = [(e["id"],) for page in all_pages(vera, f"events?limit=999&{query}") for e in page]
        assert ids == console.db.execute(order)
    assert [len(page) for page in all_pages(vera, "events?q=may.json")] == [0, 1]
    assert [[c["name"] for c in page] for page in all_pages(vera, "contracts?limit=1")] == [
        ["feed"], ["orders"],
    ]


def test_a_narrow_filter_reads_a_limited_stretch(console):
    db = console.db
    db.execute(MORE_EVENTS, [20_000])
    db.execute("UPDATE driftguard.event SET last_seen_at = '2020-01-01' WHERE id > 4")
    db.execute("UPDATE driftguard.event SET severity = 'trivial', score = 0 WHERE id <= 4")
    db.execute("SELECT drift_define('idle', drift_infer('a=1', 'kv'))")
    db.execute("SELECT drift_alter('idle', vendor => 'Acme')")
    db.execute("ANALYZE driftguard.event")
    read = ("SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_all_tables"
            " WHERE relid = 'driftguard.event'::regclass")
    cursor = db.connect().cursor()
    filters = {
        "refused => true": [2], "origin => 'check'": [4, 3], "contract => 'feed'": [4, 3],
        "vendor => 'Acme'": [4, 3], "since => '2021-01-01'": [4, 3, 2, 1],
    }
    for status, (narrow, ids) in itertools.product(["pending", None], filters.items()):
        cursor.execute(f"BEGIN; {read}")
        before = cursor.fetchone()[0]
        cursor.execute(f"SELECT driftguard.api_events(%s, {narrow})", [status])
        found = [event["id"] for event in cursor.fetchone()[0]["items"]]
        assert found == [id for id in ids if not (status and id == 4)], (status, narrow)
        cursor.execute(read)
        assert cursor.fetchone()[0] - before < 6000, (status, narrow)
        cursor.execute("COMMIT")


def test_packed_uploads(service, people):
    def zipped(*names):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name in names:
                archive.writestr(name, rows)
        return packed.getvalue()

    console = Console(service, "--max-size", "1")
    console.open_shop()
    eddy, rows = console.bearer("eddy"), b"a,b\n1,2\n"
    plain = eddy.ok("POST", "shapes", rows)["shape"]["columns"]
    for packed in (gzip.compress(rows), zipped("a.csv")):
        assert eddy.ok("POST", "shapes", packed)["shape"]["columns"] == plain
    checked = eddy.ok("POST", "contracts/feed/files?source=a.csv.gz", gzip.compress(rows))
    assert eddy.ok("GET", f"events/{checked['items'][0]['event_id']}")["source"] == "a.csv"
    for body, refusal in [
        (zipped("a.csv", "b.csv"), (422, "invalid")),
        (gzip.compress(rows)[:-9], (422, "malformed")),
        (gzip.compress(rows * 300_000), (413, "too_large")),
    ]:
        assert eddy.send("POST", "shapes", body).refusal == refusal
        assert console.stranger.send("POST", "shapes", body).status == 401
    assert eddy.send("POST", "shapes?source=a%00b", rows).status == 422


def test_bad_requests(console):
    ada = console.bearer("ada")
    for method, path, body, status, words in [
        ("GET", "events/99", None, 404, "does not exist"),
        ("GET", "events/1;SELECT", None, 422, "bigint"),
        ("GET", "events?status=open", None, 422, "must be one of pending"),
        ("GET", "events?colour=red", None, 422, 'no parameter "colour"'),
        ("GET", "events?limit=0", None, 422, "limit must be"),
        ("GET", "events?after=7", None, 422, "after must be"),
        ("GET", "contracts/%ff", None, 422, "UTF8"),
        ("GET", "contracts/a%00", None, 422, "Unicode"),
        ("GET", "nothing", None, 404, "openapi.json"),
        ("PUT", "events", None, 405, "method"),
        ("POST", "events/1/ignore", b"{", 422, "json"),
        ("POST", "events/1/ignore", b"[]", 422, "JSON object"),
        ("POST", "events/4/resolve", None, 422, "already ignored"),
        ("POST", "reviews", {"events": [1, 4], "action": "resolve"}, 422, "already ignored"),
        ("POST", "monitors", {}, 422, '"contract" is required'),
        ("POST", "contracts", {"name": "feed", "shapes": [{}]}, 409, "already exists"),
        ("POST", "connections", {"name": "c", "kind": "ftp"}, 422, "credentials"),
        ("POST", "channels", {"name": "c", "kind": "slack", "credentials": {}}, 422, "url"),
        ("POST", "shapes?source=a.json", b"{" * 100_000, 422, ""),
    ]:
        reply = ada.send(method, path, body)
        assert reply.refusal[0] == status and words in reply.body["error"], (path, reply.body)
    assert ada.ids("status=pending") == [2, 3, 1]


def test_any_name_fits_in_a_path(console):
    eddy = console.bearer("eddy")
    name = f"a/versions {MARKUP} +%2F?é"
    eddy.ok("POST", "contracts", {"name": name, "shapes": [{"columns": [{"name": "id"}]}]})
    assert eddy.ok("GET", f"contracts/{quote(name, safe='')}")["name"] == name


def test_only_reviews_that_work_are_offered(console):
    def options(client, event):
        items = client.ok("POST", f"events/{event}/options")["items"]
        return {item["action"]: item["new_version"] for item in items}

    vera, eddy, ada = (console.bearer(role) for role in ("vera", "eddy", "ada"))
    assert options(vera, 1) == options(eddy, 4) == {}
    assert options(eddy, 2) == {"approve": None, "update": 2, "resolve": None, "ignore": None}
    assert options(ada, 3).keys() == {"learn", "update", "resolve", "ignore", "reject"}
    assert options(ada, 4) == {"reopen": None}
    assert console.db.value("SELECT count(*) FROM driftguard.reviews") == 1

    eddy.ok("PUT", "contracts/feed", {"shape": {"columns": [{"name": "other"}]}})
    assert "update" not in options(eddy, 3)


def test_metrics(console):
    console.db.execute(
        "SELECT drift_channel_create(e'a\"\\n', 'slack', 'gAAAAAa', 'orders'),"
        " drift_alter('feed', expect_every => '1 microsecond')"
    )
    wait_for(lambda: console.db.value("SELECT count(*) FROM driftguard.inbox") == 4, "lateness")
    response, text = console.bearer("vera").fetch("GET", "/metrics")
    assert response.headers["Content-Type"].startswith("text/plain; version=0.0.4")
    assert {
        'driftguard_status{org="default",subject="event triggers"} 0',
        'driftguard_pending_events{org="default",severity="major"} 3',
        'driftguard_pending_events{org="default",severity="minor"} 0',
        'driftguard_refusals{org="default"} 1',
        'driftguard_late_files{org="default"} 1',
        'driftguard_queued_messages{org="default",channel="a\\"\\n"} 0',
    } <= set(text.decode().splitlines())
    assert console.bearer("olga").fetch("GET", "/metrics")[0].status == 403


def test_notifications_link_to_their_event(service, receiver):
    service.add_channel("hook", "webhook", receiver.url("/hook"))
    service.add_channel("chat", "slack", receiver.url("/chat"))
    Console(service, "--console-url", "https://drift.example.com/")
    service.db.execute("SELECT drift_check_file('feed', '{}', 'a.json')")
    service.wait_until_delivered()
    url = "https://drift.example.com/#/events/1?org=default"
    assert json.loads(receiver.accepted("/hook")[0].body)["url"] == url
    link = json.loads(receiver.accepted("/chat")[0].body)["blocks"][-1]["text"]
    assert link == {"type": "mrkdwn", "text": f"<{url}|Open in driftguard>"}


def test_compare_links_a_contract_on_the_command_line(service, tmp_path):
    old = write(tmp_path / "old.json", '{"id": 1, "name": "a"}')
    new = write(tmp_path / "new.json", '{"id": "x", "name": "a"}')
    driftguard(service.db, "compare", old, new, code=1)
    assert service.db.execute("TABLE driftguard.events") == []
    for files in ([old, new], [new]):
        printed = driftguard(
            service.db, "compare", *files, "--contract", "feed", "--format", "json", code=1
        ).stdout
        events = [result.get("event_id") for result in json.loads(printed)["results"]]
        assert events == [None, 1][-len(files):]
    assert service.db.execute("SELECT contract, seen FROM driftguard.events") == [("feed", 2)]
