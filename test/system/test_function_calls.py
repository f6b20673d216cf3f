"""A function's contract agrees with the server on which calls still work, for random signatures."""

import itertools
import random
from typing import NamedTuple

import psycopg2

ROUNDS = 100
TYPES = ["integer", "integer", "bigint", "text"]


class Function(NamedTuple):
    names: tuple[str, ...]
    types: tuple[str, ...]
    required: int
    is_variadic: bool
    returns: str

    def declared_types(self):
        return self.types[:-1] + (self.types[-1] + "[]",) if self.is_variadic else self.types

    def create(self):
        parameters = [
            f"{'VARIADIC' if self.is_variadic and i == len(self.types) - 1 else ''} {name} {type}"
            + (" = NULL" if i >= self.required else "")
            for i, (name, type) in enumerate(zip(self.names, self.declared_types()))
        ]
        result = f"RETURNS {self.returns} RETURN NULL::{self.returns}"
        return f"CREATE FUNCTION f({', '.join(parameters)}) {result};"

    def calls(self):
        """Every way to pass values of its own types, whether or not the server takes it."""
        types, count = self.declared_types(), len(self.types)
        for positional in range(count + 1):
            for size in range(count - positional + 1):
                for named in itertools.combinations(range(positional, count), size):
                    yield [
                        ("VARIADIC " if self.is_variadic and i == count - 1 else "")
                        + (f"{self.names[i]} => " if i in named else "") + f"NULL::{types[i]}"
                        for i in [*range(positional), *named]
                    ]
        for more in range(5 if self.is_variadic else 0):
            yield [f"NULL::{type}" for type in self.types + self.types[-1:] * more]


def random_function(rng, like=None):
    count = rng.randint(0, 3)
    names, types = list("abc"[:count]), rng.choices(TYPES, k=count)
    if like and rng.random() < 0.7:
        types[:len(like.types)] = like.types[:count]
    if rng.random() < 0.2:
        rng.shuffle(names)
    returns = "integer" if rng.random() < 0.85 else "text"
    is_variadic = count > 0 and rng.random() < 0.2
    return Function(tuple(names), tuple(types), rng.randint(0, count), is_variadic, returns)


def distinct(functions):
    return list({f.declared_types(): f for f in reversed(functions)}.values())[::-1]


def outcome(cursor, call):
    """The function that the call reaches and the type that it returns, or None."""
    cursor.execute("SAVEPOINT call")
    try:
        cursor.execute(f"CREATE VIEW v AS SELECT * FROM f({', '.join(call)})")
        cursor.execute(
            "SELECT p.oid, prorettype FROM pg_proc p JOIN pg_depend ON refobjid = p.oid"
            " WHERE classid = 'pg_rewrite'::regclass AND proname = 'f'"
        )
        return cursor.fetchone()
    except (psycopg2.errors.UndefinedFunction, psycopg2.errors.AmbiguousFunction,
            psycopg2.errors.DatatypeMismatch):
        return None
    finally:
        cursor.execute("ROLLBACK TO call")


def test_the_contract_breaks_exactly_when_a_call_does(db):
    rng = random.Random(12)
    cursor = db.connect(autocommit=False).cursor()
    verdicts = []
    for _ in range(ROUNDS):
        own = random_function(rng)
        before = distinct([own] + [random_function(rng, own) for _ in range(rng.randint(0, 1))])
        kept = [f for f in before if rng.random() < 0.6]
        after = distinct(kept + [random_function(rng, own) for _ in range(rng.randint(1, 2))])

        cursor.execute("".join(f.create() for f in before))
        cursor.execute("SELECT %s::regprocedure::oid", [f"f({','.join(own.declared_types())})"])
        (oid,) = cursor.fetchone()
        cursor.execute("SELECT drift_capture_function(%s, 'f')", [oid])
        worked = [(call, outcome(cursor, call)) for call in own.calls()]
        worked = [(call, result[1]) for call, result in worked if result and result[0] == oid]

        cursor.execute("".join(f"DROP FUNCTION f({','.join(f.declared_types())});" for f in before))
        cursor.execute("".join(f.create() for f in after))
        broken = [call for call, type in worked if (outcome(cursor, call) or (0, 0))[1] != type]
        cursor.execute("SELECT message FROM drift_diff('f') WHERE violates")
        messages = cursor.fetchall()
        cursor.connection.rollback()

        if worked:
            story = "\n".join([f.create() for f in before] + ["then"] + [f.create() for f in after])
            assert bool(messages) == bool(broken), f"{story}\n{broken}\n{messages}"
            verdicts.append(bool(broken))
    assert min(verdicts.count(True), verdicts.count(False)) > ROUNDS / 10
