-- Housekeeping takes away neither a watch's cover nor an approval.
\set VERBOSITY terse
SET client_min_messages = warning;
CREATE SCHEMA s;

-- A table that an extension gives up is captured. Its other tables are not.
CREATE TABLE s.given_up (a int, b int);
CREATE TABLE s.member (a int);
ALTER EXTENSION plpgsql ADD TABLE s.given_up;
ALTER EXTENSION plpgsql ADD TABLE s.member;
SELECT drift_watch('s', 'enforce');
ALTER EXTENSION plpgsql DROP TABLE s.given_up;
SELECT name, mode FROM driftguard.contracts;
ALTER TABLE s.given_up DROP b;

-- A purge keeps the event of an open approval, and takes it once that is used.
SELECT drift_approve(id) FROM driftguard.inbox;
SELECT drift_purge('0');
ALTER TABLE s.given_up DROP b;
SELECT status FROM driftguard.approvals;
SELECT drift_purge('0') > 0 AS purged;
SELECT count(*) FROM driftguard.approvals;

ALTER EXTENSION plpgsql DROP TABLE s.member;
DROP EXTENSION driftguard;
DROP SCHEMA s CASCADE;
CREATE EXTENSION driftguard;
