-- The catalog reader, and the errors of a bad shape.
SET client_min_messages = warning;
CREATE SCHEMA "Odd";
CREATE TYPE "Odd".mood AS ENUM ('low', 'high');
ALTER TYPE "Odd".mood ADD VALUE 'level' BEFORE 'high';
CREATE DOMAIN "Odd".moods AS "Odd".mood[] NOT NULL;
CREATE TYPE "Odd".pair AS (x numeric(4,1), y "Odd".moods);
CREATE TABLE "Odd".parent (a int, b int, PRIMARY KEY (b, a)) PARTITION BY HASH (a);
CREATE TABLE "Odd".part PARTITION OF "Odd".parent FOR VALUES WITH (MODULUS 1, REMAINDER 0);
CREATE TABLE "Odd"."T" (
    id serial PRIMARY KEY,
    gone int,
    n bigint GENERATED ALWAYS AS IDENTITY,
    twice int GENERATED ALWAYS AS (id * 2) STORED,
    "At" timestamptz(3) DEFAULT '2020-01-02 03:04+01' CHECK ("At" > '2000-01-01 00:00+00'),
    wait interval day to second(2) DEFAULT '1 day 2 hours',
    pairs "Odd".pair[],
    FOREIGN KEY (id, twice) REFERENCES "Odd".parent (a, b)
);
ALTER TABLE "Odd"."T" DROP gone, ADD CHECK (tableoid <> 0) NOT VALID;
CREATE UNIQUE INDEX ON "Odd"."T" (n) INCLUDE (wait);
CREATE UNIQUE INDEX ON "Odd"."T" (twice) WHERE twice > 0;
CREATE UNIQUE INDEX ON "Odd"."T" ((twice + 1));
CREATE VIEW "Odd".v AS SELECT id FROM "Odd"."T";

\pset format unaligned
\pset tuples_only on
SELECT jsonb_array_elements((s -> 'columns') || (s -> 'constraints')) FROM drift_shape('"Odd"."T"') s;
SELECT drift_shape('"Odd".v');

-- No setting changes a shape.
SELECT drift_shape('"Odd"."T"') AS plain \gset
BEGIN;
SET LOCAL search_path = "Odd", public;
SET LOCAL DateStyle = 'German';
SET LOCAL IntervalStyle = 'iso_8601';
SET LOCAL TimeZone = 'Asia/Tokyo';
SET LOCAL quote_all_identifiers = on;
SELECT drift_shape('"T"') = :'plain', current_setting('TimeZone');
COMMIT;

SELECT drift_compare('{"columns": [{"name": "user_id", "type": "STRING(5)", "default": null}]}',
                     '{"columns": [{"name": "userId", "type": "varchar(5)", "default": "''x''"}]}');

\set VERBOSITY terse
SELECT drift_shape('"Odd"."T_id_seq"');
SELECT drift_shape(0);
SELECT drift_define('c', NULL);
SELECT drift_define('', '{"columns": []}');
SELECT drift_define(repeat('x', 600), '{"columns": []}');
SELECT drift_define('c', '[]');
SELECT drift_define('c', '{}');
SELECT drift_define('c', '{"colums": []}');
SELECT drift_define('c', '{"columns": ["a"]}');
SELECT drift_define('c', '{"columns": [{"type": "int"}]}');
SELECT drift_define('c', '{"columns": [{"name": "a"}, {"name": "a"}]}');
SELECT drift_define('c', '{"columns": [{"name": "a", "nullable": true}]}');
SELECT drift_define('c', '{"columns": [{"name": "a", "required": "no"}]}');
SELECT drift_define('c', '{"columns": [{"name": "a", "severity": "fatal"}]}');
SELECT drift_define('c', '{"columns": [{"name": "a", "tests": ["positive"]}]}');
SELECT drift_define('c', '{"columns": [{"name": "a", "type": "intger"}]}');
SELECT drift_define('c', '{"columns": [{"name": "a", "type": "varchar(0)"}]}');
SELECT drift_define('c', '{"columns": [{"name": "a", "type": "int[x]"}]}');
SELECT drift_define('c', '{"columns": [{"name": "a", "type": "void"}]}');
SELECT drift_define('c', '{"columns": [], "constraints": [{"kind": "exclude"}]}');
SELECT drift_define('c', '{"columns": [], "constraints": [{"kind": "check"}]}');
SELECT drift_define('c', '{"columns": [], "rules": {"type_match": "loose"}}');
SELECT drift_define('c', '{"columns": [], "rules": {"allow_widening": 1}}');
SELECT drift_define('c', '{"columns": []}', 'a.b.c');
SELECT drift_define('c', '{"columns": []}', '"Odd"."T_id_seq"');
SELECT drift_define('c', '{"columns": []}', 't', 'strict');
SELECT drift_capture('"Odd"."T"', columns => '{id,missing}');
CREATE TEMP TABLE fleeting (a int);
CREATE TABLE leaning (a fleeting);
SELECT drift_capture('fleeting');
SELECT drift_capture('leaning');
SELECT count(*) FROM driftguard.contracts;

DROP TABLE leaning;
DROP SCHEMA "Odd" CASCADE;
DROP EXTENSION driftguard;
CREATE EXTENSION driftguard;
