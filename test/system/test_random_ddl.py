"""Random DDL transactions, judged by the guard and by two oracles that share nothing with it.

The first reads plain facts from the catalogs. A contract is the set of facts at capture, and a
transaction must be refused exactly when it ends one of them that held when it began.

The second knows only statements. Under protect_writers, what ran before a commit runs after it.
"""

import random

import pytest

import consumer
from catalog_facts import PREPARE, Fact, facts
from everything import INCLUDE
from random_ddl import (CONTRACTED, FIRST_SEED, TRANSACTIONS, capture, commit,
                        run_random_statements, start_afresh)

ON_REQUEST = INCLUDE.strip("{}").split(",")
PROTECT_WRITERS = '{"protect_writers": true}'


def must_refuse(contract, before, after):
    for clause in contract - after:
        exists = Fact(clause.subject, "relation", "")
        was_created = exists not in before and exists in after
        if clause in before or (was_created and clause.kind in ("column", "definition")):
            return True
    return False


def is_failed_remake(refusal, broken):
    """A function that was broken already may be refused for coming back wrong, as a table is."""
    return (
        refusal is not None
        and any(clause.subject == "find" for clause in broken)
        and all(line.startswith("[find]") for line in refusal.diag.message_detail.splitlines())
    )


def start_with_contract(cursor, include, in_bulk):
    start_afresh(cursor, include)
    if in_bulk:
        # With this many contracts, drift_diff() reads each catalog in one pass.
        cursor.execute("CREATE TABLE IF NOT EXISTS filler ()")
        cursor.execute("SELECT drift_capture('filler', 'f' || n) FROM generate_series(1, 100) n")
    cursor.execute("BEGIN")
    promised, holding = facts(cursor, promised=True), facts(cursor)
    cursor.execute("COMMIT")
    left_out = [kind for kind in ON_REQUEST if kind not in include]
    return {f for f in promised if f.subject in CONTRACTED and f.kind not in left_out}, holding


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + 2))
def test_the_guard_agrees_with_the_catalogs(db, seed):
    rng = random.Random(seed)
    cursor = db.connect().cursor()
    cursor.execute(PREPARE)
    verdicts = []

    for number in range(TRANSACTIONS):
        if number % 15 == 0:
            include = rng.choice([INCLUDE, INCLUDE, "{}"])
            contract, before = start_with_contract(cursor, include, in_bulk=seed % 2 == 1)
            history = [include]
        is_guarded = rng.random() > 0.2
        cursor.execute("BEGIN" if is_guarded else "BEGIN; SET LOCAL driftguard.guard = off")
        statements = run_random_statements(cursor, rng)
        after = facts(cursor)
        refusal = commit(cursor)

        expected = is_guarded and must_refuse(contract, before, after)
        story = (history, statements, refusal, (contract & before) - after)
        assert bool(refusal) == expected or is_failed_remake(refusal, contract - before), story
        verdicts.append(expected)
        if not refusal:
            before = after
            history += statements
            cursor.execute("SELECT contract, message FROM drift_diff() WHERE violates")
            violations = cursor.fetchall()
            broken = {clause.subject for clause in contract - after}
            reported = {name.removeprefix("s.") for name, _ in violations}
            assert reported == broken, (history, violations, reported ^ broken)

    assert 0.1 < sum(verdicts) / len(verdicts) < 0.9


@pytest.mark.parametrize("mode", ["track", "warn"])
def test_the_other_modes_take_anything(db, mode):
    rng = random.Random(FIRST_SEED)
    cursor = db.connect().cursor()
    set_mode = "SELECT drift_alter(name, mode => %s) FROM driftguard.contracts"

    # Each is a lost constraint that is neither a key nor a table's check.
    cursor.execute("""
        CREATE DOMAIN above_zero AS int CONSTRAINT sign CHECK (VALUE > 0);
        CREATE TABLE x (a above_zero, b int4range, CONSTRAINT apart EXCLUDE USING gist (b WITH &&));
        CREATE UNIQUE INDEX partial ON x (a) WHERE a > 1""")
    cursor.execute("SELECT drift_capture('x', mode => %s)", [mode])
    cursor.execute("DROP INDEX partial")
    cursor.execute("ALTER TABLE x DROP CONSTRAINT apart")
    cursor.execute("ALTER DOMAIN above_zero DROP CONSTRAINT sign")
    assert db.value("SELECT count(*) FROM driftguard.events") == 3

    for number in range(TRANSACTIONS // 2):
        if number % 15 == 0:
            start_afresh(cursor)
            cursor.execute(set_mode, [mode])
            history = []
        cursor.execute("BEGIN")
        history += run_random_statements(cursor, rng)
        assert commit(cursor) is None, history
        if mode == "track":
            assert db.execute("SELECT message FROM drift_diff() WHERE violates") == [], history


def fails_without_deferrable_keys(cursor, statement):
    """ON CONFLICT fails on a new deferrable key even beside the old one, which must remain."""
    relation = statement.split()[2]
    cursor.execute("BEGIN")
    while (failed := consumer.failures(cursor, [statement])) and failed[0][1] == "55000":
        cursor.execute(
            """SELECT root.conrelid::regclass, root.conname
               FROM pg_constraint k JOIN pg_constraint root
                   ON root.oid = coalesce(nullif(k.conparentid, 0), k.oid)
               WHERE k.conrelid = %s::regclass AND k.conname = %s""",
            [relation, failed[0][3]],
        )
        cursor.execute("ALTER TABLE {} DROP CONSTRAINT {}".format(*cursor.fetchone()))
    cursor.execute("ROLLBACK")
    return bool(failed)


def broken_statements(cursor, statements):
    """Those that fail other than for a new constraint, or for a partition that was detached."""
    return [
        (statement, message)
        for statement, state, message, _ in consumer.failures(cursor, statements)
        if not message.startswith("no partition of relation")
        and (state != "55000" or fails_without_deferrable_keys(cursor, statement))
    ]


@pytest.mark.parametrize("seed", [FIRST_SEED + 1])
def test_statements_that_ran_before_a_commit_run_after_it(db, seed):
    rng = random.Random(seed)
    cursor = db.connect().cursor()
    cursor.execute(consumer.RUNNER)
    commits = 0

    for number in range(TRANSACTIONS):
        if number % 25 == 0:
            start_afresh(cursor, "{}", PROTECT_WRITERS)
            working, history = consumer.working_statements(cursor), []
            assert sum("ON CONFLICT" in statement for statement in working) == 5
            assert set(consumer.CALLS) < set(working)
        cursor.execute("BEGIN")
        statements = run_random_statements(cursor, rng)
        if commit(cursor):
            continue
        commits += 1
        history += statements
        assert broken_statements(cursor, working) == [], history

        # What has been added is the consumer's to use once the contract has it.
        if rng.random() < 0.3:
            capture(cursor, "{}", PROTECT_WRITERS)
            working = consumer.working_statements(cursor)
            history.append("captured again")

    assert 0.1 < commits / TRANSACTIONS < 0.9
