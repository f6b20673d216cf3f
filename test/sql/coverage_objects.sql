-- What a contract holds on request, and the routes by which that can change.
SET client_min_messages = warning;
\pset format unaligned
\pset tuples_only on
\set VERBOSITY terse
CREATE ROLE regress_reader;
CREATE ROLE regress_other;
CREATE SCHEMA o;
SET search_path = o, public;

CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
CREATE FUNCTION half(int) RETURNS int IMMUTABLE RETURN $1 / 2;
CREATE TABLE staff (name name, team int);
CREATE TABLE t (id int PRIMARY KEY, team int NOT NULL, word text);
CREATE INDEX by_half ON t (half(id) DESC, word COLLATE "C" text_pattern_ops) INCLUDE (team) WHERE id > 0;
CREATE TRIGGER audit AFTER INSERT OR UPDATE OF word ON t FOR EACH ROW WHEN (new.word <> '') EXECUTE FUNCTION note('a');
CREATE POLICY own ON t FOR UPDATE TO regress_reader
    USING (EXISTS (SELECT FROM staff s WHERE s.team = t.team)) WITH CHECK (word <> '');
GRANT SELECT, UPDATE (word) ON t TO regress_reader;
ALTER TABLE t OWNER TO regress_other;
SET client_min_messages = error;
CREATE PUBLICATION listed FOR TABLE t (id, team) WHERE (team > 0);
CREATE PUBLICATION whole FOR TABLES IN SCHEMA o WITH (publish = 'insert');
SET client_min_messages = warning;
CREATE VIEW v WITH (security_barrier) AS SELECT half(team) AS n FROM staff;
CREATE TABLE p (a int, b text) PARTITION BY RANGE (a, lower(b));

\set all '''{indexes,triggers,policies,grants,replication,definition}'''
SELECT jsonb_array_elements(drift_shape('t', :all) -> 'objects');
SELECT drift_shape('p', '{definition}') -> 'objects', drift_shape('t') -> 'objects';
SELECT drift_capture('t', 't', include => :all), drift_capture('v', 'v', include => '{definition}'),
       drift_capture('p', 'p', include => '{definition}');

-- The guard refuses each of these.
DROP FUNCTION note CASCADE;
DROP FUNCTION half CASCADE;
ALTER FUNCTION note RENAME TO other;
ALTER FUNCTION half RENAME TO other;
ALTER TABLE t DISABLE TRIGGER ALL;
ALTER TRIGGER audit ON t RENAME TO later;
ALTER TABLE staff RENAME TO people;
ALTER TABLE staff RENAME team TO squad;
ALTER POLICY own ON t TO PUBLIC;
DROP OWNED BY regress_reader;
REVOKE SELECT ON ALL TABLES IN SCHEMA o FROM regress_reader;
REVOKE UPDATE (word) ON t FROM regress_reader;
REVOKE INSERT ON t FROM regress_other;
ALTER TABLE t OWNER TO regress_reader;
ALTER TABLE t REPLICA IDENTITY FULL;
ALTER PUBLICATION listed DROP TABLE t;
ALTER PUBLICATION listed SET TABLE t (id, team);
ALTER PUBLICATION listed SET (publish = 'insert');
ALTER PUBLICATION whole DROP TABLES IN SCHEMA o;
ALTER PUBLICATION whole RENAME TO other;
DROP PUBLICATION whole;
ALTER VIEW v RESET (security_barrier);
CREATE OR REPLACE VIEW v WITH (security_barrier) AS SELECT team AS n FROM staff;
BEGIN; DROP TABLE p; CREATE TABLE p (a int, b text) PARTITION BY RANGE (a); COMMIT;
BEGIN; CREATE TABLE n (LIKE t INCLUDING ALL); DROP TABLE t; ALTER TABLE n RENAME TO t; COMMIT;

-- These are no drift.
ALTER INDEX by_half RENAME TO renamed;
ALTER POLICY own ON t RENAME TO renamed;
ALTER TABLE staff ADD since date;
SELECT count(*) FROM drift_diff();

-- A grant on the table meets one on a column. Additions do not violate.
BEGIN; REVOKE UPDATE (word) ON t FROM regress_reader; GRANT UPDATE ON t TO regress_reader; COMMIT;
CREATE INDEX ON t USING hash (word);
SELECT code, category, points, violates, message FROM drift_diff('t');
SELECT drift_resolve(id, update_contract => true) FROM driftguard.inbox WHERE NOT blocked ORDER BY id;
SELECT summary FROM drift_check('t');

-- These fire no event trigger, and a check finds them.
BEGIN;
ALTER ROLE regress_reader RENAME TO regress_renamed;
SELECT code, message FROM drift_diff('t') WHERE violates;
ROLLBACK;
BEGIN;
REASSIGN OWNED BY regress_other TO regress_reader;
SELECT code, message FROM drift_diff('t') WHERE violates;
ROLLBACK;

-- Old drift is not new.
SELECT drift_alter('v', mode => 'off'), drift_alter('t', mode => 'off');
CREATE OR REPLACE VIEW v WITH (security_barrier) AS SELECT team AS n FROM staff;
ALTER POLICY renamed ON t WITH CHECK (true);
SELECT drift_alter('v', mode => 'enforce'), drift_alter('t', mode => 'enforce');
BEGIN; ALTER TABLE staff ADD until date; GRANT SELECT ON v TO regress_reader; COMMENT ON TABLE t IS 'x'; ANALYZE t; COMMIT;
BEGIN; DROP VIEW v; CREATE VIEW v WITH (security_barrier) AS SELECT team AS n FROM staff; COMMIT;
ALTER VIEW v RESET (security_barrier);
SELECT drift_accept('v'), drift_accept('t');

-- A tracked contract follows renames and losses, and an export keeps it all.
SELECT drift_alter('t', mode => 'track');
ALTER TABLE t RENAME word TO text;
ALTER TABLE t RENAME team TO squad;
ALTER TABLE t DISABLE TRIGGER audit;
SELECT summary FROM drift_check('t');
ALTER TABLE t DROP text CASCADE;
SELECT shape = drift_shape('t', :all) FROM driftguard.contracts WHERE name = 't';
SELECT drift_export() AS exported \gset
SELECT drift_drop('t'), drift_drop('v'), drift_drop('p');
SELECT count(*) FROM drift_import(:'exported');
SELECT drift_export() = :'exported';
SELECT drift_drop('t'), drift_drop('v'), drift_drop('p');

-- A watch includes the same in what arrives, and takes in additions.
CREATE SCHEMA w;
SELECT drift_watch('w', 'enforce', include => '{grants,indexes}');
SELECT schema, include FROM driftguard.watches;
CREATE TABLE w.a (id int);
GRANT SELECT ON ALL TABLES IN SCHEMA w TO regress_reader;
BEGIN; ALTER TABLE w.a ADD b int; CREATE INDEX ON w.a (b); COMMIT;
SELECT version, summary FROM driftguard.versions WHERE contract = 'w.a' ORDER BY 1;
DROP INDEX w.a_b_idx;
SELECT drift_unwatch('w'), drift_drop('w.a');

-- A contract on some columns does not hear of the others. A declared one holds what it lists.
SELECT drift_capture('w.a', 'part', columns => '{id}', include => '{indexes}');
CREATE INDEX ON w.a (abs(b));
CREATE TRIGGER audit AFTER DELETE ON w.a EXECUTE FUNCTION note();
SELECT drift_define('listed', '{"columns": [{"name": "id"}], "rules": {"ignore_additions": true}, "objects": [
    {"kind": "grant", "role": "regress_reader", "privilege": "select"},
    {"kind": "trigger", "name": "audit", "timing": "after", "events": ["delete"], "function": "note"}]}', 'w.a');
SELECT count(*) FROM drift_diff();
REVOKE ALL ON w.a FROM regress_reader;
SELECT drift_drop('w.a');

SELECT drift_shape('t', '{rules}');
SELECT drift_define('bad', '{"columns": [], "objects": [{"kind": "index"}]}');
SELECT drift_define('bad', '{"columns": [], "objects": [{"kind": "index", "keys": ["a"], "role": "b"}]}');
SELECT drift_define('bad', '{"columns": [], "objects": [{"kind": "index", "keys": ["a"], "columns": ["b"]}]}');
SELECT drift_define('bad', '{"columns": [], "objects": [{"kind": "grant", "role": "a", "privilege": "all"}]}');

-- A partition is published through its parent's schema.
CREATE TABLE parent (a int) PARTITION BY LIST (a);
CREATE TABLE public.part PARTITION OF parent DEFAULT;
SELECT drift_capture('public.part', 'part', include => '{replication}');
ALTER TABLE parent SET SCHEMA public;
SELECT drift_drop('part');

DROP PUBLICATION listed, whole;
DROP SCHEMA o, w CASCADE;
DROP ROLE regress_reader, regress_other;
RESET search_path;
DROP EXTENSION driftguard;
CREATE EXTENSION driftguard;
