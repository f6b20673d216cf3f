-- Contracts on functions and procedures.
SET client_min_messages = warning;
CREATE SCHEMA api;
CREATE TYPE api.mood AS ENUM ('sad', 'glad');
CREATE TYPE api.pair AS (x integer, y text);
CREATE TABLE api.people (id integer NOT NULL, name text);

-- Makes the functions api.f, each given as what follows its name. The first gets the contract.
CREATE FUNCTION api.make(signatures text[]) RETURNS regprocedure LANGUAGE plpgsql AS $$
DECLARE
    signature text;
    first oid;
BEGIN
    FOREACH signature IN ARRAY signatures LOOP
        EXECUTE format('CREATE %s api.f%s LANGUAGE plpgsql AS ''BEGIN END''',
            CASE WHEN signature LIKE 'procedure%' THEN 'PROCEDURE' ELSE 'FUNCTION' END,
            regexp_replace(signature, '^procedure', ''));
        first := coalesce(first, (SELECT min(oid) FROM pg_proc WHERE proname = 'f'
            AND pronamespace = 'api'::regnamespace));
    END LOOP;
    RETURN first;
END $$;

-- What a dry run says of a migration, and whether the contract's own DDL would meet it.
CREATE FUNCTION api.verdict(before text[], migration text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    function regprocedure;
    verdict text;
BEGIN
    function := api.make(before);
    PERFORM drift_capture_function(function, 'f');
    SELECT coalesce(string_agg(regexp_replace(message, '^function \S+ has changed: ', ''), '; '), 'holds') INTO verdict
    FROM drift_try(replace(migration, '%s', function::text));
    IF EXISTS (SELECT FROM drift_try(format('DROP ROUTINE %s; %s', function, drift_ddl('f')))) THEN
        verdict := 'its DDL does not meet it';
    END IF;
    RAISE SQLSTATE 'U0000';
EXCEPTION WHEN SQLSTATE 'U0000' THEN
    RETURN verdict;
END $$;

\pset format unaligned
\pset tuples_only on

-- The function is replaced.
SELECT format(E'%s\n  to %s\n  %s', before, after, api.verdict(ARRAY[before],
    format('DROP ROUTINE %%s; SELECT api.make(%L)', string_to_array(after, ' and '))))
FROM (VALUES
    ('(a int) returns int', '(a int) returns int'),
    ('(a int) returns int', '(b int) returns int'),
    ('(a int) returns int', '(int) returns int'),
    ('(int) returns int', '(a int) returns int'),
    ('(a int) returns int', '(a bigint) returns int'),
    ('(a int) returns int', '(a anyelement) returns int'),
    ('(a bigint) returns int', '(a int) returns int'),
    ('(a int) returns int', '(a text) returns int'),
    ('(a int) returns int', '(a int, b int) returns int'),
    ('(a int) returns int', '(a int, b int = 0) returns int'),
    ('(a int, b int = 0) returns int', '(a int, b int = 1) returns int'),
    ('(a int, b int = 0) returns int', '(a int, b int) returns int'),
    ('(a int, b int = 0) returns int', '(a int) returns int'),
    ('(a int, b int = 0) returns int', '(a int, b int) returns int and (a int) returns int'),
    ('(a int, b int = 0) returns int', '(a int, b int) returns int and (a int) returns text'),
    ('(a int, b int) returns int', '(b int, a int) returns int'),
    ('(a int, b text) returns int', '(b text, a int) returns int'),
    ('(a int = 0, b int = 0) returns int', '(a int = 0, c int = 0, b int = 0) returns int'),
    ('(variadic a int[]) returns int', '(a int[]) returns int'),
    ('(a int[]) returns int', '(variadic a int[]) returns int'),
    ('(variadic a int[]) returns int', '(variadic a bigint[]) returns int'),
    ('(variadic a int[] = null) returns int', '(variadic a int[]) returns int'),
    ('(int, int) returns int', '(variadic int[]) returns int'),
    ('(a int, b int) returns int', '(variadic a int[]) returns int'),
    ('() returns int', '() returns bigint'),
    ('() returns int', '() returns setof int'),
    ('() returns setof int', '() returns int'),
    ('() returns void', '() returns int'),
    ('(out n int)', '() returns int'),
    ('(out x int, out y text)', '() returns api.pair'),
    ('(out x int, out y text)', '(out x int, out y text, out z date)'),
    ('(inout x int, out y text)', '(x int, out y text)'),
    ('() returns setof api.people', '() returns table (id int, name text)'),
    ('() returns table (id int, name text)', '() returns table (id text, name text)'),
    ('procedure(a int)', 'procedure(a int, b int = 0)'),
    ('procedure(a int)', 'procedure(a int, out b int)'),
    ('procedure(a int, inout b int = 0)', 'procedure(a int, b int = 0)'),
    ('procedure(a int)', '(a int) returns void'),
    ('(a int) returns void', 'procedure(a int)')) c (before, after);

-- An overload joins it.
SELECT format(E'%s\n  and %s\n  %s', before, added, api.verdict(string_to_array(before, ' and '),
    format('SELECT api.make(%L)', ARRAY[added])))
FROM (VALUES
    ('(a int) returns int', '(a text) returns text'),
    ('(a int) returns int', '(a int, b int) returns text'),
    ('(a int) returns int', '(a int, b int = 0) returns int'),
    ('(a int) returns int', 'procedure(a int, b int = 0)'),
    ('(a int) returns int', '(variadic a int[]) returns text'),
    ('(a int, b text) returns int', '(b text, a int) returns int'),
    ('(a int = 0, b text = null, c date = null) returns int', '(c date, b text) returns int'),
    ('(variadic a int[]) returns int', '(a int, b int, c int) returns text'),
    ('(variadic a int[]) returns int', '(a int, b int, c int) returns int'),
    ('(variadic a int[]) returns int', '(a int, variadic b int[]) returns int'),
    ('(a int, b int = 0) returns int and (a int) returns int', '(a int, c text = null) returns int')
    ) c (before, added);

-- Something else happens to it, or to a type that it uses.
SELECT format(E'%s\n  %s\n  %s', before, migration, api.verdict(string_to_array(before, ' and '), migration))
FROM (VALUES
    ('(a int) returns int', 'DROP FUNCTION %s'),
    ('(a int) returns int and (a text) returns int', 'DROP FUNCTION %s'),
    ('(a int) returns int and (a text) returns int', 'DROP FUNCTION api.f(text)'),
    ('(a int) returns int and (a bigint) returns int', 'DROP FUNCTION %s'),
    ('(a int) returns int', 'ALTER FUNCTION %s RENAME TO g'),
    ('(a int) returns int', 'ALTER FUNCTION %s SET SCHEMA public'),
    ('(a int) returns int', 'ALTER SCHEMA api RENAME TO other'),
    ('(a int) returns int', 'ALTER FUNCTION %s STABLE'),
    ('(a int) returns int', 'CREATE TABLE api.f (); DROP TABLE api.f'),
    ('(a int) returns int', 'CREATE OR REPLACE FUNCTION api.f(a int) RETURNS int RETURN 2'),
    ('(m api.mood) returns int', 'DROP TYPE api.mood CASCADE'),
    ('(m api.mood) returns int', 'ALTER TYPE api.mood RENAME VALUE ''sad'' TO ''blue'''),
    ('(m api.mood) returns int', 'ALTER TYPE api.mood ADD VALUE ''fine'''),
    ('() returns api.mood', 'ALTER TYPE api.mood RENAME VALUE ''sad'' TO ''blue'''),
    ('() returns api.pair', 'ALTER TYPE api.pair DROP ATTRIBUTE y'),
    ('() returns api.pair[]', 'ALTER TYPE api.pair DROP ATTRIBUTE y'),
    ('(out p api.pair, out n int)', 'ALTER TYPE api.pair ALTER ATTRIBUTE x TYPE text'),
    ('() returns setof api.people', 'ALTER TABLE api.people RENAME name TO title'),
    ('() returns setof api.people', 'ALTER TABLE api.people ADD born date'),
    ('() returns setof api.people', 'ALTER TABLE api.people ALTER id DROP NOT NULL'),
    ('() returns setof api.people', 'ALTER TABLE api.people RENAME TO persons'),
    ('() returns setof api.people', 'DROP TABLE api.people CASCADE'),
    ('(p api.people) returns text', 'ALTER TABLE api.people ADD born date')) c (before, migration);
\pset format aligned
\pset tuples_only off

-- The guard, beside a table of the same name.
\set VERBOSITY terse
CREATE TABLE api.find (id integer);
CREATE FUNCTION api.find(id integer) RETURNS TABLE (name text) LANGUAGE sql AS $$ SELECT 'a' $$;
SELECT drift_capture('api.find', 'table'), drift_capture_function('api.find(integer)');
SELECT name, relation, mode, shape FROM driftguard.contracts WHERE name = 'api.find';
DROP FUNCTION api.find;
CREATE FUNCTION api.find(id integer, lang text = 'en') RETURNS text RETURN 'b';
ALTER TABLE api.find DROP id;
SELECT contract, result, summary FROM drift_check();
SELECT contract, summary, blocked FROM driftguard.events ORDER BY id;
SELECT drift_drop('table');
DROP TABLE api.find;

-- A compatible change is no drift, and accepting it guards the new calls too.
BEGIN;
DROP FUNCTION api.find;
CREATE FUNCTION api.find(id integer, lang text = 'en') RETURNS TABLE (name text) LANGUAGE sql AS $$ SELECT 'a' $$;
COMMIT;
SELECT summary FROM drift_check('api.find()');
SELECT drift_accept('api.find');
SELECT drift_ddl('api.find');

-- The setting accepts a break.
BEGIN;
SET LOCAL driftguard.accept = 'api.find()';
DROP FUNCTION api.find;
CREATE FUNCTION api.find(key text, lang text = 'en') RETURNS TABLE (title text) LANGUAGE sql AS $$ SELECT 'a' $$;
COMMIT;

-- A break that was only recorded does not excuse the next, and its event can update the contract.
SELECT drift_alter('api.find', mode => 'warn');
BEGIN;
DROP FUNCTION api.find;
CREATE FUNCTION api.find(key text, lang text) RETURNS TABLE (title text) LANGUAGE sql AS $$ SELECT 'a' $$;
COMMIT;
SELECT drift_alter('api.find', mode => 'enforce');
CREATE OR REPLACE FUNCTION api.find(key text, lang text) RETURNS TABLE (title text) LANGUAGE sql AS $$ SELECT 'b' $$;
CREATE FUNCTION api.find(key text, lang text, n integer = 0) RETURNS text RETURN 'b';
SELECT code, path, expected, actual, points FROM drift_diff('api.find');
SELECT drift_resolve(max(id), update_contract => true) FROM driftguard.events WHERE NOT blocked;
SELECT summary FROM drift_check('api.find');

-- An export brings it back whole. The formats for tables leave it out.
CREATE TEMPORARY TABLE saved AS SELECT drift_export() AS file, shape FROM driftguard.contracts;
SELECT version, reason, summary FROM driftguard.versions WHERE contract = 'api.find' ORDER BY 1;
SELECT drift_drop('api.find');
SELECT drift_import(file) FROM saved;
SELECT name, relation, mode, shape = (SELECT shape FROM saved) AS same FROM driftguard.contracts;
SELECT drift_export('api.find', 'dbt');
DROP TABLE saved;

-- A tracked contract follows a rename, and retires with its function.
SELECT drift_alter('api.find', mode => 'track');
ALTER FUNCTION api.find RENAME TO "Seek";
SELECT name, relation, version FROM driftguard.contracts;
SELECT summary FROM drift_check('api."Seek"()');
DROP FUNCTION api."Seek";
SELECT count(*) FROM drift_check();
SELECT drift_drop('api.find');

-- The body, on request.
CREATE FUNCTION api.quoted(n integer) RETURNS integer LANGUAGE sql AS 'SELECT $1 + length(''$body$'') -- $body';
CREATE FUNCTION api.atomic(v varchar) RETURNS bigint LANGUAGE sql
BEGIN ATOMIC SELECT count(*) FROM api.people WHERE v IN ('a', 'b'); END;
CREATE FUNCTION api.short(v varchar) RETURNS boolean RETURN v IN ('a', 'b');
SELECT drift_capture_function(oid, proname, include => '{definition}')
FROM pg_proc WHERE proname IN ('quoted', 'atomic', 'short') ORDER BY proname;
CREATE OR REPLACE FUNCTION api.quoted(n integer) RETURNS integer LANGUAGE sql AS 'SELECT 2';
CREATE OR REPLACE FUNCTION api.atomic(v varchar) RETURNS bigint RETURN 2;
CREATE OR REPLACE FUNCTION api.short(v varchar) RETURNS boolean RETURN v IN ('a', 'c');
DO $$
DECLARE
    contract text;
BEGIN
    FOREACH contract IN ARRAY '{quoted, atomic, short}'::text[] LOOP
        EXECUTE format('DROP FUNCTION api.%I; %s', contract, drift_ddl(contract));
    END LOOP;
END $$;
SELECT contract, summary FROM drift_check();
BEGIN;
SET LOCAL driftguard.accept = 'short';
CREATE OR REPLACE FUNCTION api.short(v varchar) RETURNS boolean RETURN true;
COMMIT;
SELECT drift_ddl('short');

-- A table and a function can share a name. The setting accepts only the one that it spells.
CREATE TABLE api.twin (a integer);
CREATE FUNCTION api.twin() RETURNS integer RETURN 1;
SELECT drift_capture('api.twin', 'twin table'), drift_capture_function('api.twin()', 'twin function');
SET search_path = public, api;
SET driftguard.accept = 'twin';
SELECT contract FROM drift_try('DROP TABLE twin; DROP FUNCTION twin') WHERE violates;
SET driftguard.accept = 'twin()';
SELECT contract FROM drift_try('DROP TABLE twin; DROP FUNCTION twin') WHERE violates;
RESET driftguard.accept;

-- A bare name is looked up among the functions of search_path.
CREATE TABLE public.twin ();
SELECT drift_alter('twin function', relation => 'twin()', mode => 'warn');
SELECT relation FROM driftguard.contracts WHERE name = 'twin function';
DROP TABLE public.twin;
RESET search_path;

-- A loss cannot retire a contract that has since been unbound, or bound to something else.
SELECT drift_alter('twin table', mode => 'warn');
SET client_min_messages = error;
DROP TABLE api.twin;
DROP FUNCTION api.twin;
SET client_min_messages = warning;
SELECT drift_alter('twin table', relation => ''), drift_alter('twin function', relation => 'api.short()');
SELECT drift_resolve(id, update_contract => true) FROM driftguard.inbox WHERE contract = 'twin table';
SELECT drift_resolve(id, update_contract => true) FROM driftguard.inbox WHERE contract = 'twin function';
SELECT drift_drop('twin table'), drift_drop('twin function');

-- Bad arguments.
SELECT drift_capture_function(NULL);
SELECT drift_capture_function(0);
SELECT drift_capture_function('sum(integer)');
SELECT drift_capture_function('api.short(varchar)', 'short');
SELECT drift_capture_function('api.short(varchar)', 'other', include => '{indexes}');
CREATE FUNCTION pg_temp.brief() RETURNS integer RETURN 1;
SELECT drift_capture_function('pg_temp.brief()');
CREATE FUNCTION api.leaning() RETURNS integer RETURN pg_temp.brief();
SELECT drift_capture_function('api.leaning()');
DROP FUNCTION pg_temp.brief CASCADE;
SELECT drift_define('short', '{"columns": []}');
SELECT drift_define('other', '{"columns": []}', 'api.short()');
SELECT drift_define('other', '{"columns": [], "signature": {"parameters": [{"name": "a"}]}}');
SELECT drift_test('short');

-- Only its owner can enforce a contract on a function.
CREATE ROLE regress_caller;
GRANT USAGE ON SCHEMA api TO regress_caller;
REVOKE EXECUTE ON FUNCTION api.quoted FROM PUBLIC;
SELECT drift_grant('regress_caller', 'editor');
SET ROLE regress_caller;
SELECT drift_capture_function('api.short(varchar)', 'mine');
SELECT drift_capture_function('api.quoted(integer)', 'mine', 'warn');
SELECT drift_capture_function('api.short(varchar)', 'mine', 'warn');
SELECT drift_alter('mine', mode => 'enforce');
RESET ROLE;

SELECT drift_revoke('regress_caller');
SELECT count(drift_drop(name)) FROM driftguard.contracts;
DROP SCHEMA api CASCADE;
DROP ROLE regress_caller;
DROP EXTENSION driftguard;
CREATE EXTENSION driftguard;
