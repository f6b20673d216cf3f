-- Narrow ways to make a breaking change: approvals, driftguard.accept and deprecation.
\set VERBOSITY terse
DROP EXTENSION driftguard;
CREATE EXTENSION driftguard;
CREATE VIEW history AS
SELECT contract, version, reason, summary, note FROM driftguard.versions WHERE version > 1 ORDER BY 1, 2;
CREATE VIEW approvals AS SELECT event_id, contract, note, status FROM driftguard.approvals ORDER BY 1;

-- An approval changes nothing until all of its changes are made, and no others.
CREATE TABLE t (id int PRIMARY KEY, a int, b int, c int);
SELECT drift_capture('t');
ALTER TABLE t DROP a, DROP b, ADD d int UNIQUE;
SELECT drift_approve(id, 'agreed') FROM driftguard.inbox;
SELECT version, summary FROM drift_check('t');
ALTER TABLE t DROP a;
ALTER TABLE t DROP a, DROP b, DROP c;
SELECT count(*) FROM drift_try('ALTER TABLE t DROP a, DROP b, ADD d int UNIQUE');
BEGIN; ALTER TABLE t DROP a, DROP b; ROLLBACK;
TABLE approvals;
ALTER TABLE t DROP a, DROP b, ADD d int UNIQUE, ADD unrelated int;
TABLE history;
SELECT code, path FROM drift_diff('t');

-- It works once.
ALTER TABLE t ADD a int, ADD b int;
SELECT drift_accept('t');
ALTER TABLE t DROP a, DROP b;

-- It can expire, and an admin can withdraw it.
SELECT drift_approve(max(id), expires => '0') FROM driftguard.inbox;
ALTER TABLE t DROP a, DROP b;
SELECT drift_approve(max(id)) FROM driftguard.inbox;
SELECT drift_reopen(max(event_id)) FROM driftguard.approvals;
ALTER TABLE t DROP a, DROP b;
TABLE approvals;

-- Only a refused attempt that is pending can be approved.
SELECT drift_approve(1);
ALTER TABLE t ADD e int;
SELECT drift_approve(max(id)) FROM driftguard.inbox;
SELECT drift_approve(999);
SELECT drift_approve(2, expires => NULL);
SELECT drift_drop('t');
SELECT drift_approve(7);
DROP TABLE t;

-- An approved rename lets no DROP through, and an approved DROP leaves the rest guarded.
CREATE TABLE r (a int, b int);
SELECT drift_capture('r');
ALTER TABLE r RENAME TO s;
SELECT drift_approve(max(id)) FROM driftguard.inbox;
DROP TABLE r;
ALTER TABLE r RENAME TO other;
BEGIN; ALTER TABLE r RENAME TO s; ALTER TABLE s DROP b; COMMIT;
ALTER TABLE r RENAME TO s;
DROP TABLE s;
SELECT drift_approve(max(id)) FROM driftguard.inbox;
ALTER TABLE s DROP b;
DROP TABLE s;
SELECT name, relation, mode FROM driftguard.contracts;
TABLE history;
SELECT drift_drop('r');

-- The HINT names columns, repeats those that were accepted, and works as it stands.
CREATE TABLE "odd, (one)" (id int PRIMARY KEY, "Mixed" int, "a,b" int CHECK ("a,b" > 0), kept int);
SELECT drift_capture('"odd, (one)"');
CREATE PROCEDURE migrate() LANGUAGE sql
AS $$ ALTER TABLE "odd, (one)" DROP "Mixed", DROP "a,b", DROP CONSTRAINT "odd, (one)_pkey" $$;
\set VERBOSITY default
BEGIN; SET LOCAL driftguard.accept = '"odd, (one)"("Mixed")'; CALL migrate(); COMMIT;
\set VERBOSITY terse
BEGIN;
SET LOCAL driftguard.accept = 'nothing(, nothing(), "odd, (one)"(Mixed, "a,b", id)';
SET LOCAL driftguard.note = 'TICKET-7';
CALL migrate();
COMMIT;
BEGIN; SET LOCAL driftguard.accept = '"odd, (one)"(kept)'; DROP TABLE "odd, (one)"; COMMIT;
TABLE history;
BEGIN; SET LOCAL driftguard.accept = 'elsewhere.*'; DROP TABLE "odd, (one)"; COMMIT;
BEGIN; SET LOCAL driftguard.accept = 'PUBLIC.*'; DROP TABLE "odd, (one)"; COMMIT;
SELECT drift_drop(name) FROM driftguard.contracts;

-- A deprecated column may go after its date, with its constraints.
CREATE TABLE d (a int, b int, c int UNIQUE, e int, f int);
SELECT drift_capture('d');
SELECT drift_deprecate('d', 'b', '2999-01-01 12:00+02', replaced_by => 'a'),
       drift_deprecate('d', 'c', '2020-01-01 00:00Z'), drift_deprecate('d', 'e', '2020-01-01 00:00Z');
SELECT shape #> '{columns,1,deprecated}' FROM driftguard.contracts;
ALTER TABLE d DROP b;
ALTER TABLE d DROP CONSTRAINT d_c_key;
ALTER TABLE d ALTER c TYPE text;
SELECT code, violates FROM drift_try('ALTER TABLE d DROP c');
ALTER TABLE d DROP c;
SELECT drift_deprecate('d', 'e', NULL);
ALTER TABLE d DROP e;
TABLE history;

-- A check allows the same, and an export carries the dates.
SELECT drift_alter_column('d', 'f', '{"deprecated": {"until": "2020-01-01"}}');
BEGIN; SET LOCAL driftguard.guard = off; ALTER TABLE d DROP f; COMMIT;
SELECT code, violates FROM drift_diff('d');
SELECT drift_export() AS export \gset
SELECT drift_drop('d');
SELECT count(*) FROM drift_import(:'export');
ALTER TABLE d DROP b;

-- So does a file's contract.
SELECT drift_define('feed', drift_infer('{"a": 1, "b": 2, "c": 3}')),
       drift_deprecate('feed', 'b', '2020-01-01 00:00Z'), drift_deprecate('feed', 'c', '2999-01-01 00:00Z');
SELECT path, violates FROM drift_diff('feed', drift_infer('{"a": 1}'));
SELECT violated FROM drift_check_file('feed', '{"a": 1, "c": 3}');

SELECT drift_deprecate('d', 'absent', now());
SELECT drift_deprecate('d', 'a', 'infinity');
SELECT drift_deprecate('d', 'a', NULL, 'b');
SELECT drift_deprecate('d', 'a', now(), 'a');
SELECT drift_alter_column('d', 'a', '{"deprecated": {"until": "tomorrow"}}');

DROP VIEW history, approvals;
DROP EXTENSION driftguard;
DROP TABLE d;
DROP PROCEDURE migrate;
CREATE EXTENSION driftguard;
