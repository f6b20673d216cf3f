-- dbt and KelpMesh schema files.
\pset format unaligned
\pset tuples_only on
CREATE SCHEMA marts;
CREATE FUNCTION pg_temp.show(VARIADIC names text[]) RETURNS SETOF text LANGUAGE sql AS $$
  SELECT line FROM (SELECT * FROM driftguard.contracts WHERE name = ANY (names) ORDER BY name) c, LATERAL (
    SELECT concat_ws(' ', name, relation, mode, 'v' || version, tags, description, shape->'rules')
    UNION ALL SELECT '  ' || jsonb_array_elements_text(shape->'columns')
    UNION ALL SELECT '  ' || jsonb_array_elements_text(shape->'constraints')) AS lines (line) $$;

-- Columns, tests, constraints, and a reference to a later model that has an alias.
SELECT $$
models:
  - name: parcels
    description: One row a parcel
    tags: [post]
    config: {contract: {enforced: true}, tags: daily}
    columns:
      - name: Parcel_ID
        data_type: int64
        constraints: [{type: primary_key}, {type: not_null}]
        data_tests: [unique, {not_null: {config: {severity: warn}}}, {accepted_values: {values: [1]}}]
      - name: depot_id
        data_type: int
        tests: [{not_null: {where: grams > 0}}]
        constraints: [{type: foreign_key, to: ref('depots'), to_columns: [ID]}]
      - {name: Grams, data_type: "numeric(8, 1)", description: Weighed at intake}
    constraints:
      - {type: check, expression: Grams > 0}
      - {type: unique, columns: [depot_id, parcel_id]}
  - name: depots
    config: {alias: dim_depots, contract: {enforced: true}}
    columns: [{name: id, data_type: int}]
$$ AS file \gset
SELECT drift_import(:'file', 'marts');
SELECT pg_temp.show('marts.parcels', 'marts.dim_depots');
CREATE TABLE marts.dim_depots (id int PRIMARY KEY);
CREATE TABLE marts.parcels (parcel_id bigint PRIMARY KEY, depot_id int REFERENCES marts.dim_depots,
                            grams numeric(8, 1) CHECK (grams > 0), UNIQUE (depot_id, parcel_id));
SELECT count(*) FROM drift_diff('marts.parcels');

-- The same file changes nothing, and keeps what the file has no way to say.
SELECT drift_alter('marts.parcels', rules => '{"allow_widening": true, "allow_unused": "30 days"}');
SELECT drift_alter_column('marts.parcels', 'Grams', '{"severity": "warning"}');
SELECT updated_at AS before FROM driftguard.contracts WHERE name = 'marts.parcels' \gset
SELECT count(*) FROM drift_import(:'file', 'marts');
SELECT version, updated_at = :'before' FROM driftguard.contracts WHERE name = 'marts.parcels';

-- A changed file makes a version of what changed, and rebinds nothing.
CREATE TABLE marts.depots_elsewhere (id int);
SELECT drift_alter('marts.dim_depots', relation => 'marts.depots_elsewhere');
SELECT count(*) FROM drift_import(replace(:'file', '(8, 1)', '(9, 1)'), 'marts');
SELECT name, relation, version FROM driftguard.contracts WHERE name LIKE 'marts.%' ORDER BY name;

-- A model without a contract, sources, and quoted names.
SELECT drift_import($$
models:
  - name: notes
    columns: [{name: id, constraints: [{type: not_null}], tests: [unique]}]
  - name: Mixed Case
    contract: {enforced: yes, constrained_columns: true}
    columns: [{name: Kept, quote: true}, {name: Folded}, {name: '"Also Kept"'}]
sources:
  - name: billing
    schema: landing
    tables: [{name: charges, identifier: charges_2, columns: [{name: id, data_type: uuid}]}]
  - name: marts
    tables: [{name: rates, columns: [{name: rate, type: DOUBLE}]}]
  - name: just_a_label
    tables: [{name: notes, columns: [{name: id}]}]
$$);
SELECT pg_temp.show('notes', '"Mixed Case"', 'landing.charges_2', 'marts.rates');

-- What cannot be held to is skipped, with a NOTICE each.
SELECT drift_import($$
models:
  - name: no_columns
  - name: unknown_name
    config: {alias: "{{ var('name') }}"}
    columns: [{name: a}]
  - name: partly
    config: {contract: {enforced: true}}
    columns:
      - {name: a, data_type: "struct<x int64>", constraints: [{type: foreign_key}, {type: check}]}
      - {name: b, data_type: "{{ dbt.type_int() }}", constraints: [{type: custom, expression: x}]}
      - {name: c, data_type: UInt8, constraints: [{type: foreign_key, expression: "{{ target.schema }}.notes (id)"}]}
    constraints:
      - {type: primary_key}
      - {type: unique, columns: [a, z]}
      - {type: not_null, columns: [c, z]}
      - {type: check, expression: z > 0}
      - {type: foreign_key, columns: [a], to: "source('crm', 'people')", to_columns: [id]}
      - {type: foreign_key, columns: [b], to: "ref('shared', 'people', v=2)", to_columns: [id]}
      - {type: foreign_key, columns: [a, b], to: ref('notes'), to_columns: [id]}
$$);
SELECT pg_temp.show('partly');

-- dbt's versions. The bare name stands for the latest.
SELECT $$
models:
  - name: routes
    config: {contract: {enforced: true}}
    columns: [{name: id, data_type: int}, {name: km, data_type: int}, {name: via, data_type: text}]
    versions:
      - v: 9
        config: {contract: {enforced: false}}
        columns: [{include: [id]}]
      - v: 10
        columns: [{include: '*', exclude: [via]}, {name: km, data_type: numeric}, {name: toll, data_type: bool}]
      - v: 1.5
$$ AS file \gset
SELECT drift_import(:'file');
SELECT pg_temp.show('routes_v9', 'routes_v10', 'routes_v1_5');
SELECT contract FROM drift_diff('routes');
SELECT count(*) FROM drift_import(:'file' || '    latest_version: 9');
SELECT contract FROM drift_diff('routes');
SELECT drift_define('routes', '{"columns": [{"name": "id"}]}', 'routes', 'off');
SELECT contract FROM drift_diff('routes');

-- KelpMesh's versions come in any order.
SELECT drift_import('models: [{name: fares_v2, config: {version: 2, defined_in: fares}, columns: [{name: a}]}]');
SELECT drift_import('models: [{name: fares_v1, version: 1, columns: [{name: a}]}]');
SELECT contract FROM drift_diff('fares');
SELECT drift_import('models: [{name: fares_v1, version: 1, latest_version: 1, columns: [{name: a}]}]');
SELECT contract FROM drift_diff('fares');

-- Models that are never built, and one that may be built elsewhere.
SELECT drift_import($$
models:
  - {name: inlined, config: {materialized: ephemeral}, columns: [{name: a}]}
  - name: old
    config: {contract: {enforced: true}}
    columns: [{name: a}]
    versions: [{v: 1, config: {enabled: false}}, {v: 2, config: {enabled: "{{ var('on') }}"}}]
  - {name: elsewhere, config: {schema: finance, contract: {enforced: true}}, columns: [{name: a}]}
  - {name: here, config: {schema: marts, contract: {enforced: true}}, columns: [{name: a}]}
$$, 'marts');
SELECT name, mode FROM driftguard.contracts WHERE name LIKE 'marts.old%' ORDER BY name;

-- A model's tests name their columns. A long name is cut as the server will cut it.
SELECT drift_import($$
models:
  - name: stamps
    config: {contract: {enforced: true}}
    data_tests:
      - unique: {column_name: ID}
      - not_null: {arguments: {column_name: id}}
      - unique: {column_name: "id || price"}
    columns:
      - name: id
      - {name: price, data_tests: [unique: {config: {enabled: false}}]}
      - name: the_day_on_which_this_stamp_was_first_sold_at_any_of_our_post_offices
$$);
SELECT pg_temp.show('stamps');
CREATE TABLE stamps (id int, price int, the_day_on_which_this_stamp_was_first_sold_at_any_of_our_post_offices date);

-- A version's tests replace its model's.
SELECT pg_temp.show(drift_import($$
models:
  - name: zones
    data_tests: [unique: {column_name: id}]
    columns: [{name: id}]
    versions: [{v: 1}, {v: 2, data_tests: [not_null: {column_name: id}]}, {v: 3, data_tests: []}]
$$));

-- Documentation releases a model's contract, but never one that was made some other way.
CREATE TABLE marts.tills (id int, cash numeric);
SELECT drift_capture('marts.tills');
SELECT drift_import($$
models: [{name: stamps, columns: [{name: id}]}]
sources: [{name: marts, tables: [{name: tills, columns: [{name: id}]}]}]
$$);
SELECT name, mode, version FROM driftguard.contracts WHERE name IN ('stamps', 'marts.tills') ORDER BY name;
DROP TABLE stamps;

-- Out again.
SELECT drift_export('marts.parcels', 'dbt');
SELECT drift_export('"Mixed Case"', 'dbt');

SET client_min_messages = warning;
SELECT count(drift_drop(name)) FROM driftguard.contracts;
DROP SCHEMA marts CASCADE;
DROP EXTENSION driftguard;
CREATE EXTENSION driftguard;
