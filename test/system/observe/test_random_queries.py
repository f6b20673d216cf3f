"""Holds what is observed against PostgreSQL itself, on random queries.

A query needs a column if renaming the column, in a twin database, makes the query fail.
"""

import os
import random

import psycopg2

from observing import uses

SEED = int(os.environ.get("DG_QUERY_SEED", 1))
QUERIES = int(os.environ.get("DG_QUERY_COUNT", 150))

COLUMNS = ["id", "a", "b", "c"]
SCHEMA = """
    CREATE TABLE r (id int PRIMARY KEY, a int, b int, c int);
    CREATE TABLE s (LIKE r INCLUDING ALL);
    CREATE TABLE p (LIKE r INCLUDING ALL) PARTITION BY HASH (id);
    CREATE TABLE p1 PARTITION OF p FOR VALUES WITH (MODULUS 1, REMAINDER 0);
    CREATE VIEW v AS SELECT id, a, 1 AS b, 2 AS c FROM s;
    CREATE FUNCTION f() RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT max(c) FROM r); END'
"""
TABLES = ["r", "s", "p", "p1"]

# A partition's columns are renamed through its parent.
RENAMABLE = ["r", "s", "p", "v"]


class Query:
    """A random statement, and every column that its text could lead to."""

    def __init__(self, chance):
        self.chance = chance
        self.reachable = set()
        self.aliases = 0
        self.text = chance.choice(
            [self.select] * 5 + [self.insert, self.update, self.delete, self.merge])()

    def source(self, names=TABLES + ["v"]):
        self.aliases += 1
        relation = self.chance.choice(names)
        if relation == "v":
            self.reachable |= {("s", "id"), ("s", "a")}
        return relation, f"x{self.aliases}"

    def name(self, relation, column=None):
        column = column or self.chance.choice(COLUMNS)
        self.reachable |= {(relation, column), (relation.rstrip("1"), column)}
        return column

    def column(self, source):
        return f"{source[1]}.{self.name(source[0])}"

    def value(self, source, depth):
        def whole_row():
            for column in COLUMNS:
                self.name(source[0], column)
            return source[1]

        plain = [lambda: self.column(source)] * 4 + [
            lambda: "1", lambda: f"length(to_jsonb({whole_row()})::text)",
            lambda: f"({whole_row()}).{self.name(source[0])}"]
        nested = [
            lambda: f"({self.select(depth + 1, source)})",
            lambda: f"CASE WHEN false THEN ({self.select(depth + 1)}) ELSE 0 END",
            lambda: f"EXISTS ({self.select(depth + 1, source)})::int",
        ]
        return self.chance.choice(plain + nested * (depth < 2))()

    def select(self, depth=0, outer=None):
        source = self.source()
        prefix = f"WITH unused AS ({self.select(depth + 1)}) " if self.sometimes(depth) else ""
        tables = " ".join(source)
        if self.sometimes(depth):
            other = self.source()
            shared = self.name(other[0], self.name(source[0]))
            tables += f" LEFT JOIN {' '.join(other)} USING ({shared})"
        if self.sometimes(depth):
            self.aliases += 1
            alias = f"x{self.aliases}"
            tables += f" LEFT JOIN LATERAL ({self.select(depth + 1, source)}) {alias} ON false"
        condition = self.chance.choice([
            lambda: "true", lambda: f"false AND {self.value(source, depth)} = 1",
            lambda: f"{self.value(source, depth)} = {self.value(outer or source, depth)}"])()
        text = f"{prefix}SELECT {self.value(source, depth)} FROM {tables} WHERE {condition}"
        if depth == 0 and self.sometimes(depth):
            self.name("r", "c")
            return f"{text} UNION ALL SELECT f()"
        return f"{text} ORDER BY {self.column(source)}" if self.sometimes(depth) else text

    def sometimes(self, depth):
        return depth < 2 and self.chance.random() < 0.25

    def returning(self, target):
        return f" RETURNING {self.value(target, 1)}" if self.sometimes(0) else ""

    def insert(self):
        target = table, alias = self.source(TABLES)
        conflict = self.chance.choice([lambda: "", lambda: (
            f" ON CONFLICT ({self.name(table, 'id')}) DO UPDATE SET {self.name(table, 'a')}"
            f" = excluded.{self.name(table)} WHERE {self.column(target)} > 0")])()
        return (f"INSERT INTO {table} AS {alias} ({self.name(table)})"
                f" SELECT 1 FROM ({self.select(1)}) rows LIMIT 0{conflict}{self.returning(target)}")

    def update(self):
        target = self.source(TABLES)
        return (f"UPDATE {' '.join(target)} SET {self.name(target[0])} = {self.value(target, 1)}"
                f" WHERE {self.value(target, 1)} > 0{self.returning(target)}")

    def delete(self):
        target, other = self.source(TABLES), self.source()
        return (f"DELETE FROM {' '.join(target)} USING {' '.join(other)}"
                f" WHERE {self.column(target)} = {self.column(other)}{self.returning(target)}")

    def merge(self):
        target, other = self.source(TABLES), self.source()
        return (f"MERGE INTO {' '.join(target)} USING {' '.join(other)}"
                f" ON {self.column(target)} = {self.column(other)}"
                f" WHEN MATCHED THEN UPDATE SET {self.name(target[0])} = {self.value(other, 1)}"
                f" WHEN NOT MATCHED THEN INSERT ({self.name(target[0])}) VALUES (1)")


def needed_columns(twin, queries):
    needed = [set() for _ in queries]
    for relation in RENAMABLE:
        for column in COLUMNS:
            twin.execute(f"ALTER TABLE {relation} RENAME {column} TO renamed")
            for query, found in zip(queries, needed):
                try:
                    twin.execute(query.text)
                except psycopg2.errors.UndefinedColumn:
                    found.add((relation, column))
            twin.execute(f"ALTER TABLE {relation} RENAME renamed TO {column}")
    return needed


def test_observed_columns_are_the_needed_ones(observed, observing_cluster):
    chance = random.Random(SEED)
    queries = [Query(chance) for _ in range(QUERIES)]
    twin = observing_cluster.create_database("twin", extension=False)
    twin.execute(SCHEMA)
    needed = needed_columns(twin, queries)
    observing_cluster.drop_database("twin")
    assert sum(map(len, needed)) > 3 * QUERIES

    observed.execute(SCHEMA)
    for query, needs in zip(queries, needed):
        start = observed.value("SELECT clock_timestamp() FROM pg_sleep(0.002)")
        observed.execute(query.text)
        seen = {(relation.removeprefix("public."), path) for relation, path, last
                in uses(observed, columns="relation, path, last_used_at") if path and last > start}
        assert needs <= seen <= query.reachable, query.text
