-- Checking everything reads the catalogs in one pass. It must find what single checks find.
DROP EXTENSION driftguard;
CREATE EXTENSION driftguard;
CREATE SCHEMA "Far Away";
CREATE TYPE sample_state AS ENUM ('new', 'paid');
CREATE TYPE sample_place AS (city text, zip integer);
CREATE DOMAIN sample_code AS varchar(8) NOT NULL;
CREATE TABLE sample_parent (id integer PRIMARY KEY);
DO $$
BEGIN
    FOR n IN 1..14 LOOP
        EXECUTE format($table$
            CREATE TABLE "Far Away".t%s (
                id serial PRIMARY KEY, gone text, parent integer REFERENCES sample_parent,
                amount numeric(8, 2) NOT NULL CHECK (amount > 0), due date DEFAULT '2030-01-31',
                twice numeric GENERATED ALWAYS AS (amount * 2) STORED, sku text UNIQUE);
            ALTER TABLE "Far Away".t%1$s DROP COLUMN gone $table$, n);
    END LOOP;
END
$$;
CREATE TABLE "Far Away".typed (state sample_state, place sample_place, code sample_code);
CREATE VIEW "Far Away".seen AS SELECT 1 AS one;
CREATE TABLE t1 (same_name text);
SELECT count(*) FROM drift_capture_schema('"Far Away"', 'off');
SELECT drift_capture('t1', mode => 'off');

-- Enough contracts for the single pass to pay, however large the catalogs have grown.
DO $$
BEGIN
    FOR n IN 1..pg_relation_size('pg_attribute') / 8192 / 4 LOOP
        PERFORM drift_capture('sample_parent', 'filler ' || n, 'off');
    END LOOP;
END
$$;
BEGIN;
SELECT pg_stat_get_xact_numscans('pg_attrdef'::regclass) AS scans \gset
SET LOCAL DateStyle = German;
SELECT * FROM drift_diff();
SELECT pg_stat_get_xact_numscans('pg_attrdef'::regclass) - :scans AS passes,
       current_setting('DateStyle') AS date_style;
COMMIT;

ALTER TABLE "Far Away".t1 DROP COLUMN sku;
ALTER TABLE "Far Away".t2 ADD COLUMN extra text;
ALTER TABLE "Far Away".t3 RENAME due TO due_date;
ALTER TABLE "Far Away".t4 ALTER sku TYPE varchar(10);
ALTER TABLE "Far Away".t5 ALTER amount DROP NOT NULL;
ALTER TABLE "Far Away".t6 ALTER due SET DEFAULT '2030-02-01';
ALTER TABLE "Far Away".t7 DROP CONSTRAINT t7_pkey;
ALTER TABLE "Far Away".t8 DROP CONSTRAINT t8_sku_key;
ALTER TABLE "Far Away".t9 DROP CONSTRAINT t9_parent_fkey;
ALTER TABLE "Far Away".t10 DROP CONSTRAINT t10_amount_check, ADD CHECK (amount > 0) NOT VALID;
ALTER SEQUENCE "Far Away".t11_id_seq RENAME TO numbers;
DROP TABLE "Far Away".t12;
ALTER TABLE "Far Away".t13 ADD UNIQUE (due);
ALTER TYPE sample_state RENAME VALUE 'paid' TO 'settled';
ALTER TYPE sample_place DROP ATTRIBUTE zip;
ALTER DOMAIN sample_code DROP NOT NULL;
DROP VIEW "Far Away".seen;
CREATE SEQUENCE "Far Away".seen;

SELECT contract, code, path FROM drift_diff();
SELECT (SELECT array_agg(d) FROM drift_diff() d)
     = (SELECT array_agg(d ORDER BY name, ordinality)
        FROM (SELECT name, d, ordinality
              FROM driftguard.contracts,
                   LATERAL (SELECT d, row_number() OVER () AS ordinality FROM drift_diff(name) d) one
             ) each_contract) AS agrees;

-- The single pass does not hide the caller's search_path from driftguard.accept.
SELECT drift_capture('sample_parent', 'by another name');
SELECT count(*) FROM drift_try($$
    SET LOCAL driftguard.accept = 'sample_parent'; ALTER TABLE sample_parent ADD extra int
$$) WHERE contract = 'by another name';

-- The fingerprint follows the shape, however that is written.
UPDATE driftguard.contract SET shape = jsonb_set(shape, '{columns,0,type}', '"date"') WHERE name = 't1';
SELECT code, path FROM drift_diff() WHERE contract = 't1';

DROP EXTENSION driftguard;
SET client_min_messages = warning;
DROP SCHEMA "Far Away" CASCADE;
DROP TABLE t1, sample_parent;
DROP TYPE sample_state, sample_place, sample_code;
CREATE EXTENSION driftguard;
