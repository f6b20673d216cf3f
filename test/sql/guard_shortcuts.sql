-- What the guard leaves out to save time hides no break.
\set VERBOSITY terse
SET client_min_messages = warning;
CREATE SCHEMA shortcuts;
SET search_path = shortcuts, public;
CREATE TABLE t (a int, b int);
SELECT drift_capture('t');

-- A command that cannot change a shape, beside one that does.
ALTER TABLE t ALTER a SET STATISTICS 10, DROP b;
BEGIN; ALTER TABLE t RENAME b TO c; COMMENT ON TABLE t IS 'x'; COMMIT;
BEGIN; ALTER TABLE t ALTER a SET STATISTICS 10; ALTER TABLE t RENAME b TO c; COMMIT;
BEGIN;
SET LOCAL driftguard.guard = off; ALTER TABLE t RENAME b TO c;
SET LOCAL driftguard.guard = on; COMMENT ON TABLE t IS 'x';
COMMIT;

-- Or beside one that it sets off.
CREATE FUNCTION rename_b() RETURNS event_trigger LANGUAGE plpgsql
    AS 'BEGIN ALTER TABLE t RENAME b TO c; END';
CREATE EVENT TRIGGER rename_b ON ddl_command_end WHEN TAG IN ('COMMENT') EXECUTE FUNCTION rename_b();
COMMENT ON TABLE t IS 'x';
DROP EVENT TRIGGER rename_b;

-- Or beside a change that fires no event trigger.
BEGIN; COMMENT ON TABLE t IS 'x'; UPDATE pg_class SET relname = 'u' WHERE oid = 't'::regclass; COMMIT;

-- The text of a default is kept only if no name in it can change.
CREATE FUNCTION zero() RETURNS int LANGUAGE sql RETURN 0;
CREATE TYPE mood AS ENUM ('low');
CREATE TABLE other ();
CREATE TABLE defaults (a timestamptz DEFAULT now(), b int DEFAULT abs(zero()), c mood DEFAULT 'low',
                       d regclass DEFAULT 'other', e regclass[] DEFAULT '{other}');
CREATE VIEW texts AS SELECT jsonb_path_query_array(drift_shape('defaults'), '$.columns[*].default');
TABLE texts;
ALTER TABLE other RENAME TO another;
ALTER TYPE mood RENAME VALUE 'low' TO 'sad';
TABLE texts;
BEGIN;
ALTER FUNCTION zero RENAME TO nought;
ALTER FUNCTION pg_catalog.now RENAME TO at_present;
TABLE texts;
ROLLBACK;

-- A large migration does not take in a column that would vanish with the session.
DO $$ BEGIN FOR n IN 1..25 LOOP
    EXECUTE format('CREATE TABLE many_%s (a int)', n);
    PERFORM drift_capture(('many_' || n)::regclass, mode => 'track');
END LOOP; END $$;
CREATE DOMAIN pg_temp.brief AS int;
DO $$ BEGIN FOR n IN 1..25 LOOP
    EXECUTE format('ALTER TABLE many_%s ADD b %s', n, CASE n WHEN 7 THEN 'brief' ELSE 'int' END);
END LOOP; END $$;
SELECT name FROM driftguard.contracts WHERE name LIKE '%many%' AND version = 1;

RESET search_path;
DROP EXTENSION driftguard CASCADE;
DROP SCHEMA shortcuts CASCADE;
CREATE EXTENSION driftguard;
