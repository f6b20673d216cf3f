"""pg_upgrade keeps the store, and a newer server's way of printing expressions is not drift."""

import pytest

from shop import assert_guarded, open_shop, stored

DEFAULTS = [
    ("timestamptz", "now()"),
    ("timestamptz", "CURRENT_TIMESTAMP"),
    ("timestamptz", "CURRENT_TIMESTAMP(3)"),
    ("timestamptz", "'2020-02-03 04:05:06+07'"),
    ("timestamptz", "now() + interval '1 day 2 hours'"),
    ("timestamptz", "date_trunc('month', now())"),
    ("timestamp", "LOCALTIMESTAMP(0)"),
    ("timestamp", "now() AT TIME ZONE 'utc'"),
    ("timestamp", "timezone('utc', now())"),
    ("timestamp", "'infinity'"),
    ("date", "CURRENT_DATE + 30"),
    ("time", "LOCALTIME"),
    ("timetz", "CURRENT_TIME(2)"),
    ("interval", "'1 year -2 months 00:00:03.5'"),
    ("interval", "make_interval(days => 3)"),
    ("interval day to second(2)", "interval '1 2:03' day to minute"),
    ("text", "CURRENT_USER"),
    ("name", "SESSION_USER"),
    ("text", "CURRENT_SCHEMA || '.' || CURRENT_CATALOG || CURRENT_ROLE || USER"),
    ("text", "current_setting('application_name', true)"),
    ("text", "E'it''s \\\\ a\\ttab é'"),
    ("text", "md5(random()::text)"),
    ("text", "to_char(now(), 'YYYY') || lpad(nextval('numbers')::text, 5, '0')"),
    ("text", "trim(both 'x' from 'xax') || substring('abc' from 2 for 1)"),
    ("text", "overlay('abc' placing 'x' from 2) || normalize('a', NFKC)"),
    ("text", "COLLATION FOR ('a'::text)"),
    ("text", '"system_user"()'),
    ("text", "\"json_value\"('a') || \"json_query\"('b')"),
    ("varchar(10)", "NULL::varchar(5)"),
    ("char(3)", "'abc'"),
    ("integer", "-1"),
    ("integer", "extract(year from now())"),
    ("integer", "coalesce(nullif(1, 2), greatest(3, 4), least(5, 6))"),
    ("integer", "CASE WHEN random() > 0.5 THEN 1 ELSE 0 END"),
    ("bigint", "9223372036854775807"),
    ("bigint", "(extract(epoch from clock_timestamp()) * 1000)::bigint"),
    ("numeric(10, 2)", "-0.50"),
    ("numeric", "'NaN'"),
    ("float8", "1e-300::float8"),
    ("real", "'0.1'"),
    ("money", "'1.50'"),
    ("boolean", "true"),
    ("bit(3)", "B'101'"),
    ("bytea", "'\\x00ff'"),
    ("uuid", "gen_random_uuid()"),
    ("inet", "'192.0.2.1/24'"),
    ("point", "'(1,2)'"),
    ("int4range", "'[1,5]'"),
    ("tsvector", "to_tsvector('english', '')"),
    ("regclass", "'orders'"),
    ("json", "json_build_object('a', 1)"),
    ("json", "json_object('{a,1}')"),
    ("json", "json('{}'::text)"),
    ("jsonb", "'{\"b\": 1, \"a\": []}'"),
    ("jsonb", "'{}'::json"),
    ("jsonpath", "'$.a ? (@ > 1).b'"),
    ("text[]", "ARRAY[]::text[]"),
    ("varchar[]", "ARRAY['a', 'b']"),
    ("integer[]", "'{{1,2},{3,4}}'"),
    ("status", "'paid'"),
    ("price", "0"),
    ("pair", "ROW(1, 'a')"),
    ('"json_table"', "'x'"),
]

CHECKS = [
    "n BETWEEN 1 AND 10 AND n <> 5",
    "n NOT BETWEEN SYMMETRIC 9 AND 2",
    "(n > 1 AND n < 9) AND (n <> 3 OR (n <> 4 OR t = ''))",
    "n IN (1, 2, 3)",
    "n NOT IN (big, 7)",
    "big IN (1, 2, 3000000000)",
    "n % 2 = 0 OR -n ^ 2 < @ big",
    "v IN ('a', 'b', 'c')",
    "v NOT IN ('x', 'y')",
    "c IN ('a', 'b')",
    "v::text = ANY (ARRAY['a', 'b']::varchar[])",
    "v LIKE 'a%' OR v NOT ILIKE 'b\\_' ESCAPE '!'",
    "t SIMILAR TO '(a|b)+' AND t !~* '^\\s'",
    "char_length(trim(t)) > 0 AND position('@' in t) > 1",
    "trim(leading from v) = substring(v similar 'a' escape '#')",
    "t COLLATE \"C\" > 'a'",
    "t IS NFC NORMALIZED",
    "t IS DISTINCT FROM v AND n IS NOT DISTINCT FROM big",
    "(n > 0) IS NOT FALSE",
    "num_nonnulls(n, t, v) = 1",
    "(n, big) < (5, 6)",
    "(n, big) = (5, 6) AND ROW(n, t) IS NOT NULL",
    "CASE s WHEN 'new' THEN n IS NULL ELSE n > 0 END",
    "CASE v WHEN 'a' THEN true END",
    "s IN ('new', 'paid')",
    "at > '2000-01-01' AND at AT TIME ZONE 'UTC' < timestamp '2100-01-01'",
    "at AT TIME ZONE v > day",
    "extract(dow from day) < 6 AND date_part('hour', at) > 8",
    "(day, day + 1) OVERLAPS (date '2020-01-01', date '2021-01-01')",
    "day <= CURRENT_DATE",
    "doc ? 'a' AND jsonb_typeof(doc -> 'a') = 'object' AND (doc #>> '{a,b}')::int > 0",
    "doc @? '$.a[*] ? (@ like_regex \"^x\" flag \"i\")' AND doc['k'] <> 'null'",
    "list[1] > 0 AND list[2:3] <@ ARRAY[1, 2] AND 0 <> ALL (list)",
    "(p).a > 0",
    '"json" IS NOT NULL OR "system_user" IS NULL OR "merge_action" > 0',
    "tableoid <> 0",
]

# "json", "system_user" and the like became key words after 15, so that newer servers quote them.
EXPRESSIONS = """
CREATE SEQUENCE numbers;
CREATE TYPE pair AS (a integer, b text);
CREATE DOMAIN "json_table" AS text;
CREATE FUNCTION "system_user"() RETURNS text RETURN 'a';
CREATE FUNCTION "json_value"(text) RETURNS text RETURN $1;
CREATE FUNCTION "json_query"(text) RETURNS text RETURN $1;
CREATE TABLE defaults ({defaults});
CREATE TABLE checks (
    n integer NOT NULL, big bigint, t text, v varchar(20), c char(1), s status, at timestamptz,
    day date, doc jsonb, list integer[], p pair, "json" text, "system_user" text,
    "merge_action" integer UNIQUE, twice integer GENERATED ALWAYS AS (n * 2) STORED, {checks});
CREATE TABLE heir () INHERITS (checks);
CREATE TABLE "json_array" (id serial PRIMARY KEY);
CREATE TABLE referrer (id integer REFERENCES "json_array");
SELECT drift_capture_schema('public');
""".format(
    defaults=", ".join(
        f"c{i} {type} DEFAULT ({value})" for i, (type, value) in enumerate(DEFAULTS)
    ),
    checks=", ".join(f"CHECK ({check})" for check in CHECKS),
)


def upgrade(old, new):
    old.stop()
    result = new.run_as_owner(
        "pg_upgrade", "--old-bindir", old.installation.bindir, "--old-datadir", old.data,
        "--new-datadir", new.data, "--username=postgres", "--no-sync", check=False,
    )
    logs = [log.read_text()[-6000:] for log in new.data.glob("pg_upgrade_output.d/*/log/*dump*")]
    assert result.returncode == 0, "\n".join([result.stdout, *logs])
    new.start()


def check_upgrade(new_cluster, installation, preparation=""):
    old = new_cluster(initdb_options=("--data-checksums",))
    db = old.create_database("shop")
    open_shop(db)
    db.execute(EXPRESSIONS + preparation)
    before = stored(db)

    new = new_cluster(installation=installation, initdb_options=("--data-checksums",), start=False)
    upgrade(old, new)
    db = new.database("shop")
    assert db.execute("SELECT * FROM drift_diff()") == before["drift"]
    assert stored(db) == before
    assert_guarded(db)
    assert "COPY driftguard.contract " in db.run("pg_dump").stdout


def test_to_the_same_version(new_cluster, installation):
    check_upgrade(new_cluster, installation)


@pytest.mark.one_version
def test_to_the_newest_version(new_cluster, newest_installation):
    # PostgreSQL 15.20 gives every column the option pg_attver, which the older 18.6 rejects.
    check_upgrade(new_cluster, newest_installation, "UPDATE pg_attribute SET attoptions = NULL")
