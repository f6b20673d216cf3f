-- A watched schema's relations stay guarded, whatever way they come by.
\set VERBOSITY terse
SET client_min_messages = warning;
CREATE VIEW held AS
SELECT name, mode, version, shape -> 'rules' -> 'allow_drop' AS may_go FROM driftguard.contracts ORDER BY 1;
CREATE SCHEMA s;
CREATE TABLE s.early_bak (a int);
SELECT drift_watch('s', 'enforce', exclude => '{*_bak,alembic_version,tmp_??}');
SELECT exclude FROM driftguard.watches;
CREATE TABLE s.late_bak (a int);
CREATE TABLE s.alembic_version (a int);
CREATE TABLE s.tmp_01 (a int);
SELECT drift_watch('s', exclude => '{NULL}');

-- A table that comes back has its contract again, with its history and settings.
CREATE TABLE s.t (a int, b int, c int);
SELECT drift_alter_column('s.t', 'a', '{"description": "kept"}');
BEGIN; SET LOCAL driftguard.accept = 's.t'; DROP TABLE s.t; COMMIT;
CREATE TABLE s.t (a int PRIMARY KEY, b text);
ALTER TABLE s.t DROP b;
SELECT version, reason, summary, shape #>> '{columns,0,description}' AS description
FROM driftguard.versions WHERE contract = 's.t' ORDER BY 1;

-- A table that is put aside, or behind a view, is guarded for as long as it is there.
BEGIN; ALTER TABLE s.t RENAME TO t_old; CREATE TABLE s.t (LIKE s.t_old INCLUDING ALL); COMMIT;
CREATE TABLE s.u (a int, b int);
BEGIN; ALTER TABLE s.u RENAME TO u2; CREATE VIEW s.u AS SELECT a, b FROM s.u2; COMMIT;
ALTER TABLE s.u2 ADD c int;
ALTER TABLE s.u2 DROP c;
ALTER TABLE s.t_old DROP b;
CREATE TABLE s.log (day int, note text) PARTITION BY LIST (day);
CREATE TABLE s.log_1 PARTITION OF s.log FOR VALUES IN (1);
ALTER TABLE s.log DETACH PARTITION s.log_1;
ALTER TABLE s.log_1 DROP note;
TABLE held;

-- The next swap may replace it, and dropping it leaves no trace.
ALTER TABLE s.t_old ADD only_there int;
BEGIN; DROP TABLE s.t_old; ALTER TABLE s.t RENAME TO t_old; CREATE TABLE s.t (LIKE s.t_old INCLUDING ALL); COMMIT;
ALTER TABLE s.t_old DROP b;
DROP TABLE s.t_old, s.log_1;
SELECT count(*) FROM driftguard.inbox WHERE NOT blocked;
SELECT drift_assert();

-- A table that takes the name of a dropped one keeps its own contract.
CREATE TABLE s.gone (x int);
CREATE TABLE s.heir (y int, z int);
BEGIN; SET LOCAL driftguard.accept = 's.gone'; DROP TABLE s.gone; COMMIT;
BEGIN; SET LOCAL driftguard.accept = 's.heir'; ALTER TABLE s.heir RENAME TO gone; COMMIT;
ALTER TABLE s.gone DROP z;
SELECT drift_assert();

-- Watching again changes the mode, except where a person has chosen another.
SELECT drift_alter('s.log', mode => 'off');
SELECT drift_watch('s', 'warn', exclude => '{*_bak,alembic_version,tmp_??}');

-- A table that moves into a schema with a stricter watch takes that mode.
CREATE SCHEMA staging;
SELECT drift_watch('staging');
CREATE TABLE staging.fresh (a int);
ALTER TABLE staging.fresh SET SCHEMA s;
TABLE held;
SELECT * FROM drift_capture_schema('s', exclude => '{*_bak,tmp*}');

-- Citus lists its shards in this catalog, and names each after its number.
CREATE TABLE pg_dist_shard (logicalrelid regclass, shardid bigint);
CREATE UNIQUE INDEX pg_dist_shard_shardid_index ON pg_dist_shard (shardid);
ALTER TABLE pg_dist_shard SET SCHEMA pg_catalog;
INSERT INTO pg_dist_shard VALUES ('s.t', 102008);
CREATE TABLE s.t_102008 (a int);
CREATE TABLE s.t_202401 (a int);
SELECT name FROM held WHERE name LIKE 's.t\_%';
ALTER TABLE pg_dist_shard SET SCHEMA s;

DROP VIEW held;
DROP EXTENSION driftguard;
DROP SCHEMA s, staging CASCADE;
CREATE EXTENSION driftguard;
