-- During a split, Citus lists a shard only in this catalog, by its quoted name.
SET client_min_messages = warning;
CREATE SCHEMA s;
CREATE TABLE pg_dist_cleanup (object_name text);
ALTER TABLE pg_dist_cleanup SET SCHEMA pg_catalog;
INSERT INTO pg_dist_cleanup VALUES ('s."T_102008"');
DO $$ BEGIN PERFORM drift_watch('s', 'enforce'); END $$;
CREATE TABLE s."T_102008" (a int);
CREATE TABLE s.t_202401 (a int);
SELECT name FROM driftguard.contracts;
ALTER TABLE pg_dist_cleanup SET SCHEMA s;
DROP EXTENSION driftguard;
DROP SCHEMA s CASCADE;
CREATE EXTENSION driftguard;
