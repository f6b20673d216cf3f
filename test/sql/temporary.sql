-- Nothing that a contract has may come to depend on a temporary object.
SET client_min_messages = warning;
\pset format unaligned
\pset tuples_only on
\set VERBOSITY terse
CREATE SCHEMA l;
SET search_path = l, public;

CREATE FUNCTION one() RETURNS int IMMUTABLE RETURN 1;
CREATE TABLE t (name text, n int, fixed int GENERATED ALWAYS AS (one()) STORED);
CREATE VIEW under AS SELECT 1 AS x;
CREATE VIEW v AS SELECT x FROM under;
SELECT drift_define('t', '{"columns": [{"name": "name", "type": "text"}, {"name": "n", "type": "int"}, {"name": "fixed"}],
                           "rules": {"treat_renames_as_breaking": false}}', 't');
SELECT drift_capture('v', 'v');
CREATE COLLATION pg_temp.k FROM "C";
CREATE DOMAIN pg_temp.d AS int;
CREATE FUNCTION pg_temp.f() RETURNS int IMMUTABLE RETURN 1;

ALTER TABLE t ALTER name TYPE text COLLATE pg_temp.k;
ALTER TABLE t ALTER n TYPE pg_temp.d;
BEGIN; ALTER TABLE t RENAME n TO m; ALTER TABLE t ALTER m TYPE pg_temp.d; COMMIT;
CREATE OR REPLACE VIEW v AS SELECT pg_temp.f() AS x;
CREATE OR REPLACE VIEW under AS SELECT pg_temp.f() AS x;
CREATE OR REPLACE FUNCTION one() RETURNS int IMMUTABLE RETURN pg_temp.f();
SELECT code, violates FROM drift_try('CREATE OR REPLACE VIEW v AS SELECT pg_temp.f() AS x');
BEGIN; SET LOCAL driftguard.accept = 'v'; CREATE OR REPLACE VIEW v AS SELECT pg_temp.f() AS x; COMMIT;

-- A migration may use one on the way, and for what the contract does not have.
BEGIN; ALTER TABLE t ALTER n TYPE pg_temp.d; ALTER TABLE t ALTER n TYPE int; COMMIT;
ALTER TABLE t ADD scratch pg_temp.d, ALTER n SET DEFAULT pg_temp.f();

SELECT drift_drop('t'), drift_drop('v');
CREATE OR REPLACE VIEW v AS SELECT pg_temp.f() AS x;
SELECT drift_capture('v');
DROP SCHEMA l CASCADE;
RESET search_path;
DROP EXTENSION driftguard;
CREATE EXTENSION driftguard;
