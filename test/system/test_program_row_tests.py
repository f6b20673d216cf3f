"""driftguard check --tests."""

from xml.etree import ElementTree

from program import ORDERS, driftguard, error_of, results, unguarded

PEOPLE = """
CREATE TABLE people (id int, email text);
INSERT INTO people VALUES (1, 'a'), (2, 'b');
SELECT drift_define('people', '{"columns": [
    {"name": "id", "type": "integer", "tests": ["unique", "not_null"]},
    {"name": "email", "type": "text", "tests": ["not_null"]}]}', 'people');
"""


def test_a_failed_test_fails_the_check(db):
    db.execute(ORDERS + PEOPLE)
    assert driftguard(db, "check", "--tests").stdout.endswith("2 checked, 0 with drift, 0 failed\n")

    db.execute("INSERT INTO people VALUES (2, NULL), (3, NULL)")
    driftguard(db, "check")
    assert driftguard(db, "check", "--tests", "--fail-on", "breaking", code=1).stdout == (
        "ok     orders\n"
        "FAIL   people (pass, score 0; tests failed)\n"
        "       ! column 'id' fails the test unique: 1 failure\n"
        "       ! column 'email' fails the test not_null: 2 failures\n"
        "\n2 checked, 0 with drift, 1 failed\n"
    )
    [people] = results(db, "check", "people", "--tests", code=1)
    assert [tuple(test.values()) for test in people["tests"]] == [
        ("id", "unique", 1), ("id", "not_null", 0), ("email", "not_null", 2)
    ]
    junit = driftguard(db, "check", "--tests", "--format", "junit", code=1).stdout
    [failure] = ElementTree.fromstring(junit).iter("failure")
    assert "fails the test unique" in failure.text


def test_tests_that_cannot_run(db):
    db.execute(PEOPLE + "CREATE ROLE row_tester LOGIN; SELECT drift_grant('row_tester', 'viewer')")
    assert "permission denied" in error_of(db, "check", "--tests", "-U", "row_tester")
    assert "does not go with" in error_of(db, "check", "people", "--tests", "--file", "a.csv")

    unguarded(db, "ALTER TABLE people DROP COLUMN email")
    shown = driftguard(db, "check", "--tests", "--fail-on", "breaking", code=1).stdout
    assert "- column 'email' is missing" in shown and "! the tests cannot run" in shown
