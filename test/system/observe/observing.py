"""What the tests of observed uses share."""

import time

import psycopg2

PRELOAD = {"shared_preload_libraries": "driftguard"}

# For tests that wait for the period to pass. Those that need a use within it take an hour.
PERIOD_SECONDS = 1
RULE = f'{{"allow_unused": "{PERIOD_SECONDS} second"}}'


def run_as(db, sql, application="app", role=None):
    """Runs SQL in a new connection, and returns the warnings that it raised."""
    connection = db.connect()
    cursor = connection.cursor()
    cursor.execute("SET application_name = %s", [application])
    if role:
        cursor.execute(f"SET ROLE {role}")
    cursor.execute(sql)
    connection.close()
    return connection.notices


def uses(db, relation=None, columns="path, access"):
    """The rows of driftguard.uses, as a set."""
    return set(db.execute(
        f"SELECT {columns} FROM driftguard.uses WHERE relation = coalesce(%s, relation)",
        [relation and f"public.{relation}"],
    ))


def let_the_period_pass():
    time.sleep(PERIOD_SECONDS + 0.05)


def refusal(db, sql):
    """The DETAIL of the guard's refusal of the SQL."""
    try:
        db.execute(sql)
    except psycopg2.Error as error:
        assert error.pgcode == "23V01", error
        return error.diag.message_detail
    raise AssertionError(f"the guard let this through: {sql}")


def try_period(db, contract, period):
    """Sets the rule, and returns the dry run's violations for dropping the column "dead"."""
    db.execute("SELECT drift_alter(%s, rules => jsonb_build_object('allow_unused', %s))",
               [contract, period])
    return " ".join(message for message, in db.execute(
        "SELECT message FROM drift_try(%s) WHERE violates", [f"ALTER TABLE {contract} DROP dead"]))
