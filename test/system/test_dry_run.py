"""drift_try() against the commit itself, on random transactions under random rules."""

import json
import random
import re

import psycopg2
import pytest

from random_ddl import CONTRACTED, TRANSACTIONS, run_random_statements, start_afresh

RULES = ["allow_drop", "allow_rebuild", "allow_widening", "accept_compatible",
         "constrained_columns", "treat_renames_as_breaking", "protect_writers"]
ACCEPT = ["", "", "", "", "t", "s.r, v", "t(a, b)", "r(f), k(b)", "s.*"]


def give_random_rules(cursor, rng):
    for relation in CONTRACTED:
        rules = {rule: rng.random() < 0.5 for rule in rng.sample(RULES, 3)}
        cursor.execute("SELECT drift_alter(%s, rules => %s)", [relation, json.dumps(rules)])


def random_migration(cursor, rng):
    cursor.execute("BEGIN")
    statements = run_random_statements(cursor, rng)
    cursor.execute("ROLLBACK")
    statements = [statement for statement in statements if "ROLLBACK" not in statement]
    return "; ".join([f"SET LOCAL driftguard.accept = '{rng.choice(ACCEPT)}'", *statements])


def refused_lines(cursor, migration):
    try:
        cursor.execute(migration)
    except psycopg2.Error as error:
        assert error.pgcode == "23V01", (error, migration)
        return error.diag.message_detail.splitlines()
    return []


@pytest.mark.parametrize("seed", range(3))
def test_the_dry_run_agrees_with_the_commit(db, seed):
    rng = random.Random(seed)
    cursor = db.connect().cursor()
    verdicts = []

    for number in range(TRANSACTIONS):
        if number % 10 == 0:
            start_afresh(cursor)
            give_random_rules(cursor, rng)
        migration = random_migration(cursor, rng)
        if rng.random() < 0.1:
            cursor.execute(f"BEGIN; SET LOCAL driftguard.guard = off; {migration}; COMMIT")
            continue

        cursor.execute(
            "SELECT format('[%%s] %%s', contract, message) FROM drift_try(%s) WHERE violates",
            [migration],
        )
        foreseen = [line for (line,) in cursor]
        refused = refused_lines(cursor, migration)
        if refused and re.fullmatch(r"and \d+ more", refused[-1]):
            assert set(refused[:-1]) < set(foreseen), migration
        else:
            assert sorted(refused) == sorted(foreseen), migration
        verdicts.append(bool(refused))

    assert 0.1 < sum(verdicts) / len(verdicts) < 0.9
