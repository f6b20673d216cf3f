-- drift_watch and drift_capture_schema.
\set VERBOSITY terse
SET client_min_messages = warning;
CREATE VIEW held AS
SELECT name, relation, mode, version FROM driftguard.contracts ORDER BY name;

CREATE SCHEMA s;
CREATE TABLE s.old (a int) PARTITION BY LIST (a);
CREATE TABLE s.old_1 PARTITION OF s.old FOR VALUES IN (1);
CREATE SEQUENCE s.counter;
SELECT drift_watch('s');
SELECT schema, mode, rules FROM driftguard.watches;

-- What is created or moved in is captured, as it stands at commit.
BEGIN; CREATE TABLE s.draft (a int); ALTER TABLE s.draft RENAME TO "New One"; COMMIT;
BEGIN; CREATE TABLE s.fleeting (a int); DROP TABLE s.fleeting; COMMIT;
CREATE VIEW s.v AS SELECT 1 AS one;
CREATE TABLE moved (a int);
ALTER TABLE moved SET SCHEMA s;
CREATE TABLE s.old_2 PARTITION OF s.old FOR VALUES IN (2);
TABLE held;

-- A rename takes the contract and its history along.
ALTER TABLE s.moved RENAME TO m;

-- A table that is built in one transaction and swapped in by another keeps its name's history.
CREATE TABLE s.m__dbt_tmp (a int, b text);
BEGIN; ALTER TABLE s.m RENAME TO m__dbt_backup; ALTER TABLE s.m__dbt_tmp RENAME TO m; COMMIT;
DROP TABLE s.m__dbt_backup;
CREATE TABLE s.m_next (a int, b text, c date);
BEGIN; DROP TABLE s.m; ALTER TABLE s.m_next RENAME TO m; COMMIT;
SELECT version, reason, summary FROM driftguard.versions WHERE contract = 's.m' ORDER BY 1;

-- Two renames at once, the second into the name that the first left.
CREATE TABLE s.live (a int);
CREATE TABLE s.staged (a int, b int);
BEGIN; ALTER TABLE s.live RENAME TO archived; ALTER TABLE s.staged RENAME TO live; COMMIT;
TABLE held;
SELECT count(*) FROM driftguard.inbox;

-- A full quota stops the capture and not the DDL.
SELECT drift_set_quota(contracts => 6);
CREATE TABLE s.one_too_many (a int);
SELECT drift_capture('s.one_too_many');
SELECT contracts, documents, contract_quota FROM driftguard.usage ORDER BY month DESC LIMIT 1;
SELECT drift_set_quota();

SELECT drift_unwatch('s');
SELECT drift_unwatch('s');
CREATE TABLE s.unwatched (a int);

-- A name that another contract has gets a number.
SELECT drift_define('s.unwatched', '{"columns": []}');
SELECT * FROM drift_capture_schema('s');
SELECT * FROM drift_capture_schema('s');
ALTER TABLE s.unwatched DROP a;
SELECT drift_capture_schema('pg_catalog');

-- Under enforce, what a swap puts aside can be dropped, and a foreign key that went along with it
-- does not join the contract.
CREATE SCHEMA e;
CREATE TABLE e.parent (id int PRIMARY KEY);
CREATE TABLE e.child (id int REFERENCES e.parent);
SELECT drift_watch('e', 'enforce', '{"allow_rebuild": true}');
BEGIN;
CREATE TABLE e.parent_new (id int PRIMARY KEY);
ALTER TABLE e.parent RENAME TO parent_old;
ALTER TABLE e.parent_new RENAME TO parent;
COMMIT;
DROP TABLE e.parent_old CASCADE;
ALTER TABLE e.child ADD FOREIGN KEY (id) REFERENCES e.parent;
SELECT contract, version, summary FROM drift_check() WHERE contract LIKE 'e.%';

-- So can a partition that was detached.
CREATE TABLE e.log (day int) PARTITION BY LIST (day);
CREATE TABLE e.log_1 PARTITION OF e.log FOR VALUES IN (1);
ALTER TABLE e.log DETACH PARTITION e.log_1;
DROP TABLE e.log_1;

DROP VIEW held;
DROP EXTENSION driftguard;
DROP SCHEMA s, e CASCADE;
CREATE EXTENSION driftguard;
