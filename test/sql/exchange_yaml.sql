-- YAML as people write it, and as they should not.
\pset format unaligned
\pset tuples_only on
\set VERBOSITY terse
CREATE FUNCTION pg_temp.failure(document text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  PERFORM drift_import(document);
  RETURN 'imported';
EXCEPTION WHEN OTHERS THEN
  RETURN SQLSTATE || ' ' || SQLERRM;
END $$;

-- Anchors and merge keys: a mapping's own key wins, and then the first merged one.
SELECT drift_import($$
shared:
  - &key {name: id, data_type: bigint, description: from key}
  - &text {data_type: text, tests: [not_null]}
models:
  - name: merged
    columns:
      - *key
      - {name: code, <<: [*text, *key]}
      - {<<: *key, name: other, description: null}
$$);
SELECT jsonb_array_elements(shape->'columns') FROM driftguard.contracts WHERE name = 'merged';

-- A byte-order mark, other line ends and document markers make no difference.
SELECT count(*) FROM (SELECT E'models:\n- name: saved\n  columns:\n  - name: größe\n') AS clean (text),
  unnest(ARRAY[text, U&'\FEFF' || text, replace(text, E'\n', E'\r\n'), replace(text, E'\n', E'\r'),
               E'%YAML 1.1\n---\n' || text || E'...\n', rtrim(text, E'\n')]) AS document,
  drift_import(document);
SELECT version, shape->'columns' FROM driftguard.contracts WHERE name = 'saved';
SELECT drift_import(E'models: [{name: first, columns: [{name: a}]}]\n---\nmodels: [{name: second, columns: [{name: a}]}]');
SELECT drift_import(E'models:\n- name: ignored\n  name: repeated\n  columns: [{name: a}]');

-- JSON as other programs write it: with surrogate pairs, and tabs anywhere.
SELECT drift_import(E'\t' || $${"kind": "DataContract", "schema": [{"name": "from_json", "properties":
  [{"name": "y", "description": "\ud83d\uDE00 \u00e9 \" \\ud83d\\ude00 \/"}]}]}$$ || E'\n\t\n');
SELECT shape->'columns' FROM driftguard.contracts WHERE name = 'from_json';
SELECT pg_temp.failure('{"a": "' || rest) FROM unnest(ARRAY['\ud83d"}', '\ud83d\ude', '\']) AS rest;

-- JSON keeps its lines and the order of its keys. What is YAML and not JSON is still read.
SELECT pg_temp.failure(E'{"models": [\n{"name": "a"},\n{"columns": []}]}');
SELECT drift_import('{"models": [{"name": "ignored", "name": "first", "columns": [{"name": "y"}]}]}');
SELECT drift_import('{"models": [{"name": first, "columns": [{"name": y},]}]}');
SELECT pg_temp.failure('{"driftguard_export": 1, "contracts": [],}');
SELECT pg_temp.failure('{"a": ' || repeat('[', 1000000));

-- To some readers, a bare y is true.
SELECT substring(drift_export('from_json', 'odcs') FROM 'name: .y.');

-- Nothing to import.
SELECT count(*) FROM drift_import('');
SELECT count(*) FROM drift_import('# only a comment');
SELECT count(*) FROM drift_import(E'version: 2\nexposures: []');
SELECT count(drift_drop(name)) FROM driftguard.contracts;

-- Each of these starts with a good model, and none of them imports it.
SELECT pg_temp.failure(E'models:\n- {name: good, columns: [{name: a}]}\n' || rest) FROM unnest(ARRAY[
  E'- name: [unclosed\n- name: b',
  E'- name: a\n\tcolumns: []',
  E'- name: "a\\0b"',
  E'- name: a\n  description: \x01',
  E'- *nowhere',
  E'- &self {name: a, columns: [*self]}',
  E'- {name: a, <<: 1}',
  E'- just text',
  E'- {columns: [{name: a}]}',
  E'- {name: a, columns: [{data_type: int}]}',
  E'- {name: a, columns: {name: b}}',
  E'- {name: a, contract: {enforced: perhaps}}',
  E'- {name: a, versions: [{columns: []}]}',
  E'- {name: good, columns: [{name: b}]}',
  E'---\n- a list']) AS rest;
SELECT count(*) FROM driftguard.contracts;
\set VERBOSITY default
SELECT drift_import(E'models:\n\t- name: a');
\set VERBOSITY terse

-- Limits.
SELECT pg_temp.failure('a: ' || repeat('[', 1000000));
SELECT pg_temp.failure(E'a0: &a0 [x]\n' || string_agg(format(E'a%s: &a%1$s [*a%s]\n', n, n - 1), ''))
  FROM generate_series(1, 200) AS n;
SELECT pg_temp.failure(E'a0: &a0 [x]\n' || string_agg(format(E'a%s: &a%1$s [*a%s, *a%2$s, *a%2$s]\n', n, n - 1), ''))
  FROM generate_series(1, 60) AS n;
SELECT pg_temp.failure('a: &a ' || repeat('x', 1000000) || E'\nb: [' || repeat('*a,', 1000) || ']');
SELECT pg_temp.failure(format('models: [{name: m, columns: [%s], versions: [%s]}]',
  string_agg('name: c' || n, ','), string_agg('v: ' || n, ','))) FROM generate_series(1, 1000) AS n;
SELECT pg_temp.failure(format('schema: [{name: t, properties: [{name: %s, properties: [name: a]}]}]', repeat('x', 1001)));
SELECT pg_temp.failure(string_agg(format(E'%%TAG !t%s! x\n', n), '') || '--- {}') FROM generate_series(1, 1001) AS n;

-- Arguments.
SELECT drift_import(NULL);
SELECT drift_import('models: []', 'a.b');
SELECT drift_import('models: [{name: a, columns: [{name: a}]}]', 'pg_temp');
SELECT drift_export(format => 'toml');
SELECT drift_export('nothing');
DROP EXTENSION driftguard;
CREATE EXTENSION driftguard;
