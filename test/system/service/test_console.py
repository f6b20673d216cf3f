"""A reviewer's, an editor's and an admin's work, in Chromium."""

import pytest
from selenium.webdriver import ActionChains, Keys

from browser import MARKUP, Page
from cluster import wait_for
from people import PASSWORD, Client
from program import write
from serving import CLEAN

pytestmark = pytest.mark.one_version


@pytest.fixture
def page(console, chromium):
    """A script error, or a load that the policy blocks, fails the test."""
    opened = Page(chromium, console.url + "/")
    yield opened
    assert opened.errors == []
    chromium.delete_all_cookies()


def shown_once(page):
    secret = page.find("dialog pre").text
    page.submit("Done")
    return secret


def confirm(page, verb):
    page.submit(verb)
    page.submit(verb)


def test_a_reviewer(console, page):
    db = console.db
    page.open("events/2")
    page.log_in("eddy", "wrong")
    assert "password is wrong" in page.find("[role=alert]").text
    page.log_in("eddy", PASSWORD)
    assert page.diff == [("amount numeric", "")]
    assert page.texts(".choice strong") == [
        "Approve", "Resolve and update the contract", "Resolve", "Ignore",
    ]
    assert "Makes version 2: column removed: amount" in page.texts(".choice small")[1]
    page.fill(note=MARKUP)
    page.submit("Approve")
    assert page.texts(".state, .note") == ["Resolved", MARKUP]
    assert db.execute("SELECT approved_by, status FROM driftguard.approvals") == [("eddy", "open")]

    page.click("Inbox")
    assert page.events == ["#3", "#1"]
    page.fill(vendor="Acme", q="may\n")
    page.open(page.address)
    assert page.events == ["#3"]
    page.find(".events a").send_keys(Keys.ENTER)
    page.find("[value=learn]").send_keys(Keys.ENTER)
    page.settle()
    assert page.texts("#news") == ["Learned from event #3."]

    db.execute("""SELECT drift_check_file('feed', '{}', %s)""", [MARKUP])
    page.click("Inbox")
    assert MARKUP in page.texts(".events .details span") and page.texts("img") == []
    ActionChains(page.driver).move_to_element(page.find(".selection input")).click().perform()
    confirm(page, "Ignore")
    assert page.texts(".empty h2") == ["Nothing to review"]
    assert db.value("SELECT DISTINCT reviewed_by FROM driftguard.events WHERE id <> 4") == "eddy"

    db.execute("DELETE FROM driftguard.token")
    page.click("Contracts")
    assert page.texts("h1") == ["Log in to driftguard"]


def test_an_editor_with_files(console, page, tmp_path):
    db = console.db
    first = write(tmp_path / "a.csv", "sku~price\nA~1.5\n")
    second = write(tmp_path / "b.csv", "sku~price~note\nB~2.5~x\n")
    drifted = write(tmp_path / "c.csv", "sku~price\nC~free\n")
    page.open("new-contract/samples")
    page.log_in("eddy", PASSWORD)
    page.click("Say how to read the files")
    page.fill(name="prices", samples=f"{first}\n{second}", delimiter="~")
    page.submit("Create contract")
    assert page.texts(".column .name") == ["sku", "price", "note"]

    page.find("[aria-label='Edit note']").click()
    page.fill(severity="Breaking: any change violates", until="2100-01-01", replaced_by="sku")
    page.submit("Save as a new version")
    assert page.texts(".column .badge") == ["breaking", "deprecated until 2100-01-01, use sku"]

    page.click("Settings")
    page.fill(vendor="Nord", tags="a, b")
    page.submit("Save details")
    page.click("Ignore case")
    page.submit("Save rules")
    page.fill(skip_last="0")
    page.submit("Save reading")
    assert db.execute(
        "SELECT vendor, tags, shape -> 'reading', shape #> '{rules, ignore_case}'"
        " FROM driftguard.contracts WHERE name = 'prices'"
    ) == [("Nord", ["a", "b"], {"delimiter": "~", "skip_last": 0}, True)]

    page.click("Versions")
    page.fill(**{"from": "1", "to": "2"})
    assert page.diff == [("", "note string optional")]
    confirm(page, "Revert")
    assert page.texts(".row .badge")[0] == "revert"

    page.click("Compare")
    page.click("Say how to read the files")
    page.fill(expected=first, actual=drifted, delimiter="~")
    page.submit("Compare")
    assert page.diff == [("price number", "price string")]
    assert db.value("SELECT count(*) FROM driftguard.events") == 4
    page.fill(contract="prices")
    page.submit("Compare")
    page.click("Recorded as event #5")
    assert page.texts("h1") == ["prices: type changed: price #5"]


def test_an_editor_with_tables_and_feeds(console, page, ftp, receiver, tmp_path):
    db = console.db
    page.open("new-contract/relations")
    page.log_in("eddy", PASSWORD)
    page.find("[value='public.refunds']").click()
    page.click("Enforce")
    page.submit("Create contracts")
    assert page.texts(".subtitle .badge") == ["enforce"]
    db.execute("SET LOCAL driftguard.guard = off; ALTER TABLE refunds DROP CONSTRAINT refunds_pkey")
    page.submit("Check now")
    db.execute(page.find(".copyable pre").text)
    assert db.execute("SELECT * FROM drift_diff('refunds')") == []

    page.open("new-contract/file")
    page.fill(file=write(tmp_path / "m.yml", "models:\n- name: m\n  columns:\n  - name: id\n"))
    page.submit("Import")
    assert page.texts("h1") == ["m"]

    page.click("Monitors")
    confirm(page, "Rotate")
    token = shown_once(page).rpartition("/")[2]
    assert console.server.post(console.service.token, CLEAN).status == 404
    assert console.server.post(token, CLEAN).status == 200
    page.submit("Pause")
    page.find(".badge", "paused")
    assert console.server.post(token, CLEAN).status == 404

    page.click("Channels")
    page.submit("New channel")
    page.fill(name="hook", kind="Webhook", url=receiver.url("/hook"))
    page.submit("Add channel")
    assert shown_once(page).startswith("whsec_")
    page.submit("Test")
    page.find("#news", "Sent a test to hook.")

    ftp.put({"a.json": CLEAN})
    page.click("Connections")
    page.submit("New connection")
    page.fill(name="drop", kind="ftp", contract="feed", **ftp.settings, **ftp.credentials)
    page.submit("Add connection")
    page.submit("Test")
    page.find("#news", "drop works: it lists 1 file, and the pattern matches 1.")
    wait_for(console.service.files, "the poll")
    page.open(page.address)
    assert page.texts(".badge") == ["healthy", "no drift"]


def test_a_function_contract(console, page):
    create = "CREATE FUNCTION total({}) RETURNS int RETURN 1"
    console.db.execute(f"{create.format('a int')}; SELECT drift_capture_function('total(int)')")
    console.db.execute("SELECT drift_alter('total', mode => 'warn')")
    console.db.execute(f"DROP FUNCTION total; {create.format('a int, b text')}")
    page.open("contracts/total")
    page.log_in("eddy", PASSWORD)
    assert "function (a integer)" in page.texts(".column .name")
    page.click("Settings")
    assert page.texts("label:has([value=enforce]:disabled)")

    page.open(f"events/{console.db.value('SELECT max(id) FROM driftguard.events')}")
    page.click("Resolve and update the contract")
    page.submit("Resolve and update the contract")
    page.open("contracts/total/versions")
    assert "function (a integer, b text)" in page.find("main").text


def test_more_events_are_not_selected(console, page):
    console.db.execute("""SELECT drift_check_file('feed', format('{"k%s": 1}', i)::bytea)
                          FROM generate_series(1, 50) i""")
    page.log_in("eddy", PASSWORD)
    page.click("Select all")
    page.submit("Show more")
    wait_for(lambda: len(page.events) > 50, "the second page")
    assert not page.find(".selection input").is_selected()


def test_an_unreadable_file_has_no_unchanged_lines(console, page):
    event = console.db.value("SELECT event_id FROM drift_check_file('feed', '{')")
    page.open(f"events/{event}")
    page.log_in("eddy", PASSWORD)
    assert "cannot be read" in page.find(".remark").text
    assert page.texts(".half, .fold") == []


def test_going_back_closes_a_question(console, page):
    console.db.execute("SELECT drift_grant('ada', 'admin', 'other')")
    page.open("members")
    page.log_in("ada", PASSWORD)
    page.driver.get(f"{page.url}#/members?org=other")
    page.settle()
    page.submit("Remove")
    page.driver.back()
    page.settle()
    assert page.address == "members" and page.texts("dialog[open]") == []


def test_an_admin(console, page):
    db = console.db
    db.execute("SELECT drift_grant('ada', 'viewer', 'other')")
    page.open("events/4")
    page.log_in("ada", PASSWORD)
    page.submit("Reopen")
    page.click("Reject")
    page.submit("Reject")
    assert page.texts(".state") == ["Rejected"]

    page.click("Members")
    page.submit("Add a member")
    page.fill(role="missing\n")
    assert 'Role "missing" does not exist' in page.find("[role=alert]").text
    page.fill(role="nell\n")
    assert page.texts(".row .title") == ["ada", "eddy", "nell", "vera"]
    page.find(".row:last-child button", "Remove").click()
    page.submit("Remove")
    assert db.value("SELECT count(*) FROM driftguard.members WHERE role = 'vera'") == 0

    page.click("Usage")
    page.fill(contracts="10\n")
    assert "2 of 10 contracts" in page.find(".row").text

    page.click("Tokens")
    page.submit("New token")
    page.fill(name="ci\n")
    script = Client(console.port, Authorization=f"Bearer {shown_once(page)}")
    assert script.is_known
    confirm(page, "Revoke")
    assert not script.is_known

    page.resize(360)
    for address in (
        "events", "events/2", "contracts", "contracts/orders", "contracts/orders/versions",
        "contracts/orders/settings", "compare", "monitors", "status",
    ):
        page.driver.get(f"{page.url}#/{address}")
        page.settle()
        assert not page.overflows and page.texts("h1") != ["Error"], address
    page.resize(1280)

    page.find("header select").send_keys("other")
    page.find(".empty h2", "Nothing is guarded yet")
    assert page.address == "events?org=other" and "Members" not in page.texts("header nav a")
    page.submit("Log out")
    page.find("h1", "Log in to driftguard")
