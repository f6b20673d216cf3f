-- Contracts and their foreign keys follow renames that were accepted.
\set VERBOSITY terse
DROP EXTENSION driftguard;
CREATE EXTENSION driftguard;
CREATE VIEW held AS SELECT name, relation, mode, version FROM driftguard.contracts ORDER BY 1;
CREATE VIEW history AS
SELECT contract, version, reason, summary FROM driftguard.versions WHERE version > 1 ORDER BY 1, 2;
CREATE VIEW drift AS SELECT contract, summary FROM drift_check() WHERE severity <> 'none';

CREATE SCHEMA s;
CREATE TABLE s.parent (id int PRIMARY KEY, up int REFERENCES s.parent, note text);
CREATE TABLE s.child (id int REFERENCES s.parent);
SELECT drift_watch('s', 'enforce');
SELECT drift_capture('s.child', 'reader', 'warn');

-- A rename that is not accepted is the fault of one contract.
\set VERBOSITY default
ALTER TABLE s.parent RENAME id TO key;
ALTER TABLE s.parent RENAME TO mother;
\set VERBOSITY terse
SELECT contract, summary FROM driftguard.events ORDER BY id;

BEGIN; SET LOCAL driftguard.accept = 's.parent(id)'; ALTER TABLE s.parent RENAME id TO key; COMMIT;
BEGIN; SET LOCAL driftguard.accept = 's.parent'; ALTER TABLE s.parent RENAME TO mother; COMMIT;
TABLE held;
TABLE history;
TABLE drift;
SELECT count(*) FROM driftguard.inbox;
ALTER TABLE s.mother DROP note;
ALTER TABLE s.child DROP CONSTRAINT child_id_fkey;

-- The old name still finds the contract, as the way back needs.
SELECT contract FROM drift_check('s.parent');
BEGIN;
SET LOCAL search_path = s, public;
SELECT contract FROM drift_check('parent');
SET LOCAL driftguard.accept = 'parent';
ALTER TABLE mother RENAME TO parent;
ALTER TABLE parent RENAME key TO id;
COMMIT;
TABLE drift;

-- drift_accept() does as well, in the migration or after it.
BEGIN; ALTER TABLE s.parent RENAME TO father; SELECT drift_accept('s.parent'); COMMIT;
BEGIN; SET LOCAL driftguard.guard = off; ALTER TABLE s.father RENAME id TO number; COMMIT;
TABLE drift;
SELECT drift_accept('s.father');
TABLE drift;
TABLE held;
SELECT contract, summary FROM driftguard.inbox WHERE NOT blocked;

-- A key does not follow a table that is swapped out, or a rename that no contract answers for.
BEGIN;
SET LOCAL driftguard.accept = 's.father';
ALTER TABLE s.father RENAME TO former;
CREATE TABLE s.father (LIKE s.former INCLUDING ALL);
COMMIT;
SELECT drift_alter('s.father', mode => 'warn');
ALTER TABLE s.father RENAME number TO id;
SELECT drift_drop('s.father');
ALTER TABLE s.father RENAME TO uncle;

DROP VIEW held, history, drift;
DROP EXTENSION driftguard;
SET client_min_messages = warning;
DROP SCHEMA s CASCADE;
CREATE EXTENSION driftguard;
