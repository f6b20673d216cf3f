-- The text of drift_ddl and drift_repair. test/system runs them on everything that they can write.
SET client_min_messages = warning;
\pset format unaligned
\pset tuples_only on
\set VERBOSITY terse
CREATE SCHEMA d;
CREATE TYPE d.level AS ENUM ('low', 'high');
CREATE TABLE d.t (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, word text COLLATE "C" NOT NULL,
                  twice int GENERATED ALWAYS AS (id * 2) STORED, level d.level, short varchar(3), "a
b" int, parent int REFERENCES d.t ON DELETE CASCADE DEFERRABLE);
CREATE UNIQUE INDEX ON d.t (lower(word)) WHERE id > 0;
CREATE INDEX ON d.t (parent DESC);
CREATE POLICY own ON d.t USING (word = current_user);
ALTER TABLE d.t ENABLE ROW LEVEL SECURITY;
CREATE VIEW d.v AS SELECT 1 AS one;
SELECT drift_capture('d.t', 't', 'off', include => '{indexes,policies}'), drift_capture('d.v', 'v', 'off');
SELECT drift_ddl('t');
SELECT drift_repair('t') = '';

-- Comments say what cannot be brought back, and a name cannot end one.
ALTER TABLE d.t DROP word CASCADE, DROP "a
b", ALTER short TYPE text, ADD extra date;
ALTER TABLE d.t ALTER id DROP IDENTITY;
ALTER TYPE d.level RENAME VALUE 'low' TO 'x';
ALTER TYPE d.level RENAME VALUE 'high' TO 'low';
ALTER TYPE d.level RENAME VALUE 'x' TO 'high';
SELECT drift_repair('t');
SELECT drift_repair('t') \gexec
SELECT code, path FROM drift_diff('t');
DROP VIEW d.v;
SELECT drift_repair('v');

-- A contract's text stays text.
CREATE FUNCTION d.ddl_of(object jsonb) RETURNS text LANGUAGE sql AS $$
    SELECT drift_define('bad', jsonb_build_object('columns', '[{"name": "a"}]'::jsonb, 'objects', jsonb_build_array(object)));
    SELECT drift_ddl('bad') $$;
SELECT d.ddl_of('{"kind": "index", "keys": ["a); DROP TABLE t; --"]}');
SELECT d.ddl_of('{"kind": "index", "keys": ["a"], "key_options": ["DESC) WHERE f() --"]}');
SELECT d.ddl_of('{"kind": "exclusion", "keys": ["a"], "operators": ["=--"]}');
SELECT d.ddl_of('{"kind": "view", "query": "SELECT 1; DROP TABLE t"}');
SELECT d.ddl_of('{"kind": "view", "query": "DROP TABLE t"}');
SELECT d.ddl_of('{"kind": "grant", "privilege": "select", "role": "a; DROP TABLE t"}');
SELECT d.ddl_of('{"kind": "trigger", "name": "{name}]", "timing": "after", "events": ["insert"], "function": "f(); --",
                  "arguments": ["''); --"]}');

SELECT drift_drop(name) FROM driftguard.contracts;
DROP SCHEMA d CASCADE;
RESET search_path;
DROP EXTENSION driftguard;
CREATE EXTENSION driftguard;
