"""driftguard report, as headless Chromium shows it."""

import json
from datetime import date, timedelta

import psycopg2
import pytest

from browser import MARKUP, Page
from program import ORDERS, driftguard, write

pytestmark = pytest.mark.one_version


@pytest.fixture
def report(db, chromium, tmp_path):
    """Writes a report and opens it. A script error or a blocked request fails the test."""

    def open_report(*arguments, **options):
        path = tmp_path / "report.html"
        driftguard(db, "report", "-o", path, *arguments, **options)
        return Page(chromium, path.as_uri())

    yield open_report
    assert chromium.get_log("browser") == []


@pytest.fixture
def shop(db):
    """Events 1 to 4: an ignored one, a minor one, a refusal and a file's."""
    db.execute(ORDERS + "SELECT drift_define('bills', drift_infer('{\"total\": 1}'))")
    db.execute("ALTER TABLE orders ADD paid boolean")
    db.execute("SELECT drift_ignore(1, 'on purpose')")
    db.execute("ALTER TABLE orders ALTER amount SET DEFAULT 0")
    with pytest.raises(psycopg2.IntegrityError):
        db.execute("""
            ALTER TABLE orders DROP CONSTRAINT orders_pkey, DROP amount, ADD note text;
            ALTER TABLE orders RENAME customer TO buyer;
        """)
    db.execute("""SELECT drift_check('bills', drift_infer('{"total": "x"}', NULL, 'may.json'))""")


def test_empty_database(report):
    page = report()
    assert page.texts(".tile strong") == ["0", "0", "0", "0"]
    assert page.texts(".empty h2") == ["Nothing is guarded yet"]
    assert page.find(".scale").text == "No new events"


def test_inbox_filters(db, shop, report):
    db.execute("SELECT drift_alter('bills', vendor => 'Acme', tags => '{feeds}')")
    db.execute("UPDATE driftguard.event SET last_seen_at = now() - interval '5 days' WHERE id = 2")
    db.execute("UPDATE driftguard.event SET created_at = last_seen_at WHERE id = 2")
    page = report()
    assert page.texts(".tile strong") == ["3", "1", "1", "0"]
    assert page.events == ["#3", "#4", "#2"]

    lately = str(date.today() - timedelta(days=2))
    for name, value, events, anything in [
        ("severity", "major", ["#3", "#4"], "Severity"),
        ("contract", "orders", ["#3", "#2"], "Contract"),
        ("origin", "check", ["#4"], "Origin"),
        ("vendor", "Acme", ["#4"], "Vendor"),
        ("tag", "feeds", ["#4"], "Tag"),
        ("refused", "Refused", ["#3"], "Refused or not"),
        ("from", lately, ["#3", "#4"], ""),
        ("to", lately, ["#2"], ""),
    ]:
        page.fill(**{name: value})
        assert page.events == events, name
        page.fill(**{name: anything})
    page.click("All")
    assert page.events == ["#4", "#3", "#2", "#1"]

    for sought in ("MAY.json", "acme"):
        page.fill(q=f"{sought}\n")
        assert page.events == ["#4"]
    page.open(page.address)
    assert page.events == ["#4"]


def test_an_event_has_an_address_and_a_diff_that_fits_a_phone(shop, report):
    page = report()
    page.find(".events a").click()
    page.settle()
    assert page.address == "events/3"
    assert page.diff == [
        ("customer text not null", "buyer text not null"),
        ("amount numeric(10,2)", ""),
        ("", "note text"),
        ("primary key (id)", ""),
    ]
    page.open("events/4")
    assert page.diff == [("total integer", "total string")]
    page.resize(360)
    assert page.find("del").rect["width"] > 300 and not page.overflows


def test_its_sql_works_from_another_organisation(db, report):
    db.execute("SELECT drift_org_create('o''brien'); SET driftguard.org = 'o''brien';" + ORDERS)
    with pytest.raises(psycopg2.IntegrityError):
        db.execute("ALTER TABLE orders DROP amount")
    db.execute("SELECT drift_define('bills', drift_infer('{\"a\": 1}'))")
    db.execute("SELECT drift_check('bills', drift_infer('{\"b\": true}'))")
    db.execute("SELECT drift_check_file('bills', '{', 'torn.json')")
    db.execute("ALTER TABLE orders ADD paid boolean")
    page = report("--org", "o'brien")

    reader = db.connect().cursor()
    reader.execute("SET search_path = ''")
    for event in range(1, 5):
        page.open(f"events/{event}")
        reader.execute(page.texts(".step pre")[0])
    assert db.execute("SELECT id FROM driftguard.inbox") == []
    assert db.execute("SELECT version FROM driftguard.contracts") == [(2,), (2,)]
    reader.execute("SHOW driftguard.org")
    assert reader.fetchall() == [("default",)]


def test_a_recent_refusal_of_an_old_event(db, shop, report):
    db.execute("SELECT drift_ignore(3)")
    db.execute("UPDATE driftguard.event SET created_at = now() - interval '100 days' WHERE id = 3")
    page = report()
    assert page.texts(".tile strong")[2] == "1"
    page.click("Ignored")
    assert page.events == ["#3", "#1"]


def test_event_of_a_dropped_contract_is_not_shown_against_its_successor(db, shop, report):
    db.execute("SELECT drift_drop('bills')")
    db.execute("SELECT drift_define('bills', drift_infer('{\"x\": 1}'))")
    page = report()
    page.open("events/4")
    assert page.texts(".left .name") == ["total"]


def test_period_and_limit(db, shop, report):
    db.execute("UPDATE driftguard.event SET created_at = now() - interval '100 days' WHERE id < 3")
    db.execute("UPDATE driftguard.event SET last_seen_at = created_at")

    def busy_bars(page):
        bars = page.driver.find_elements("css selector", ".day:has(div)")
        return [bar.get_attribute("title").split(": ")[1] for bar in bars]

    page = report()
    page.click("All")
    assert page.events == ["#4", "#3", "#2"]
    assert busy_bars(page) == ["2 major"]

    page = report("--days", "365", "--limit", "1")
    assert page.events == ["#3"]
    assert "Another 3 did not fit" in page.find(".left-out").text
    assert busy_bars(page) == ["1 minor, 1 trivial", "2 major"]


def test_history(db, report):
    db.execute(ORDERS + "SELECT drift_alter('orders', mode => 'track', tags => '{sales}')")
    db.execute("SELECT drift_define('c' || i, drift_shape('orders')) FROM generate_series(1, 60) i")
    db.execute("ALTER TABLE orders ADD paid boolean")
    db.execute("ALTER TABLE orders ALTER amount SET NOT NULL, ADD UNIQUE (customer)")
    page = report()
    page.click("Contracts")
    assert len(page.texts(".contracts .row")) == 50
    page.click("Show more")
    assert len(page.texts(".contracts .row")) == 61

    page.fill(q="sales\n")
    page.click("orders")
    assert page.texts(".row .title") == ["Version 3", "Version 2", "Version 1"]
    assert page.diff == [
        ("amount numeric(10,2)", "amount numeric(10,2) not null"), ("", "unique (customer)"),
    ]
    page.click("Version 2", "a")
    assert page.diff == [("", "paid boolean")]


def test_wide_shapes_still_show_their_changes(db, report, tmp_path):
    wide = {f"key_{i}": i for i in range(600)}
    driftguard(db, "define", "wide", write(tmp_path / "a.json", json.dumps(wide)))
    drifted = write(tmp_path / "b.json", json.dumps({**wide, "key_7": True}))
    driftguard(db, "check", "wide", "-f", drifted, code=1)
    page = report()
    page.open("events/1")
    assert page.diff == [("key_7 integer", "key_7 boolean")]
    page.open("contracts/wide")
    assert "too large" in page.find(".notice").text


def test_connection_health_for_a_viewer(db, shop, report):
    db.execute("""
        CREATE ROLE report_viewer LOGIN;
        SELECT drift_grant('report_viewer', 'viewer');
        INSERT INTO driftguard.connection (org, name, contract_id, kind, options, sealed,
            file_pattern, poll_interval_minutes, failures, last_error, last_polled_at, created_by)
        SELECT org, n, id, 's3', '{}', 'the sealed token', '*', 60, failures, error, polled, 'ann'
        FROM driftguard.contract,
             (VALUES ('fine', 0, NULL, now()), ('new', 0, NULL, NULL),
                     ('dead', 5, '<b>gone', now())) AS v (n, failures, error, polled)
        WHERE name = 'bills';
    """)
    page = report("-U", "report_viewer")
    assert page.texts(".tile strong")[3] == "1"
    page.click("Connections")
    assert page.texts(".row .badge") == ["critical", "healthy", "not polled"]
    assert page.texts(".trouble") == ["5 failed polls: <b>gone"]
    assert "the sealed token" not in page.driver.page_source


def test_markup_stays_text(db, report, tmp_path):
    file_name = MARKUP.replace("/", "") + ".csv"
    header = '"' + MARKUP.replace('"', '""') + '"'
    db.execute(ORDERS)
    db.execute(
        "SELECT drift_alter('orders', new_name => %s, description => %s, tags => %s)",
        [MARKUP, MARKUP, [MARKUP]],
    )
    db.execute(f"ALTER TABLE orders ADD {header} int")
    db.execute("SELECT drift_resolve(1, true, %s)", [MARKUP])
    write(tmp_path / file_name, "id,customer,amount\n1,a,2\n")
    driftguard(db, "check", MARKUP, "-f", file_name, cwd=tmp_path, code=1)

    page = report()
    assert page.texts("[name=contract] option") == ["Contract", MARKUP]
    page.open("events/2")
    assert page.diff == [(f"{MARKUP} integer", "")]
    assert page.texts(".titles .right") == [f"Found in {file_name}"]
    page.click(MARKUP, "aside a")
    assert page.texts("h1, .heading p, .tag, .note") == [MARKUP] * 4
    assert page.texts("img, [src], [onerror], link") == []
    assert len(page.texts("script")) == 3


def test_unseen_characters_are_spelled_out(db, report):
    db.execute(ORDERS)
    db.execute('ALTER TABLE orders ADD "é\u200b\u202e" int')
    page = report()
    page.open("events/1")
    assert page.diff == [("", r"é\u200b\u202e integer")]
