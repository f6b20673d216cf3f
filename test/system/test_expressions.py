"""Expressions are analysed without waiting, and on a standby."""

import json

from cluster import wait_for

SHAPE = {
    "columns": [{"name": "n"}, {"name": "at"}],
    "constraints": [
        {"kind": "check", "expression": "sqrt(n) > 1"},
        {"kind": "check", "expression": "at > '2020-01-01'"},
        {"kind": "check", "expression": "unknown(n)"},
    ],
}


def test_a_declared_check_is_met_on_a_standby(new_cluster):
    primary = new_cluster().create_database("shop")
    standby = new_cluster(standby_of=primary.cluster).database("shop")
    primary.execute("SET TimeZone = 'Asia/Tokyo'")
    primary.execute(
        "CREATE TABLE t (n integer CHECK (sqrt(n) > 1), at timestamptz CHECK (at > '2020-01-01'))"
    )
    primary.execute("SELECT drift_define('t', %s, 't')", [json.dumps(SHAPE)])
    wait_for(lambda: standby.value("SELECT count(*) FROM driftguard.contracts"), "the contract")

    assert standby.execute("SELECT expected FROM drift_diff('t')") == [("check unknown(n)",)]


def test_a_locked_row_type_is_not_waited_for(db):
    db.execute("CREATE TABLE busy (x integer)")
    holder = db.connect().cursor()
    holder.execute("BEGIN; LOCK TABLE busy")
    db.execute("SET statement_timeout = '30s'")

    def shape(expression):
        return json.dumps({
            "columns": [{"name": "r", "type": "public.busy"}],
            "constraints": [{"kind": "check", "expression": expression}],
        })

    for expression in (
        "(r).x > 0", "x(r) > 0", "x(null::busy) > 0", "row(1)::busy is null", "r <> '(1)'",
        "'busy'::regclass is null", "exists (select from busy)",
    ):
        shapes = [shape(expression), shape(f"({expression})")]
        report = db.value("SELECT drift_compare(%s, %s)", shapes)
        assert report["changed"] == [], expression
    holder.execute("ROLLBACK")
