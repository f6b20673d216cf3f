-- dbt's manifest.json.
\pset format unaligned
\pset tuples_only on
CREATE SCHEMA yard_marts;
CREATE FUNCTION pg_temp.manifest(nodes text, sources text = '') RETURNS text LANGUAGE sql AS $$
  SELECT format('{"nodes": {%s}, "sources": {%s}, "macros": {"m": {"macro_sql": ["{{", {"a": 1}]}},
    "metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json"}}', nodes, sources) $$;

SELECT pg_temp.manifest($$
"model.yard.hulls": {"resource_type": "model", "name": "hulls", "schema": "yard_marts", "alias": "hulls",
  "description": "One row a hull", "tags": ["boats"], "raw_code": "select {{ x }}",
  "config": {"schema": "marts", "materialized": "table", "tags": ["boats"], "contract": {"enforced": true}},
  "constraints": [{"type": "not_null", "columns": ["yard_id"]}, {"type": "check", "expression": "id > 0", "columns": []}],
  "columns": {
    "yard_id": {"name": "yard_id", "data_type": "int", "description": "", "quote": null,
                "constraints": [{"type": "foreign_key", "expression": null, "to": "ref('yards')", "to_columns": ["id"]}]},
    "id": {"name": "id", "data_type": "bigint", "constraints": [{"type": "not_null"}]},
    "Name": {"name": "Name", "data_type": "text", "quote": true}}},
"model.yard.yards.v1": {"resource_type": "model", "name": "yards", "version": 1, "latest_version": 2,
  "relation_name": "db.Yard_Marts.Yards_V1", "config": {"materialized": "materialized_view", "contract": {"enforced": true}},
  "columns": {"id": {"name": "id", "data_type": "int", "constraints": [{"type": "unique"}]}}},
"model.yard.yards.v2": {"resource_type": "model", "name": "yards", "version": 2, "latest_version": "2",
  "relation_name": "\"db\".\"yard_marts\".\"dim_yards\"", "config": {"contract": {"enforced": false}},
  "columns": {"id": {"name": "id", "data_type": null}}},
"model.yard.inlined": {"resource_type": "model", "name": "inlined", "config": {"materialized": "ephemeral"},
  "columns": {"a": {"name": "a"}}},
"model.yard.bare": {"resource_type": "model", "name": "bare", "columns": {}},
"seed.yard.woods": {"resource_type": "seed", "name": "woods", "schema": "yard", "alias": "woods",
  "config": {"column_types": {"code": "char(3)", "density": "real"}}, "columns": {"code": {"name": "code", "data_type": null}}},
"snapshot.yard.prices": {"resource_type": "snapshot", "name": "prices", "schema": "history", "alias": "prices",
  "columns": {"price": {"name": "price"}}},
"analysis.yard.sums": {"resource_type": "analysis", "name": "sums", "columns": {"a": {"name": "a"}}},
"test.1": {"resource_type": "test", "attached_node": "model.yard.hulls",
  "test_metadata": {"name": "unique", "namespace": null, "kwargs": {"column_name": "\"Name\""}}},
"test.2": {"resource_type": "test", "attached_node": "model.yard.hulls", "config": {"where": "id > 9"},
  "test_metadata": {"name": "unique", "kwargs": {"column_name": "id"}}},
"test.3": {"resource_type": "test", "attached_node": "model.yard.hulls",
  "test_metadata": {"name": "unique", "namespace": "other", "kwargs": {"column_name": "id"}}},
"test.4": {"resource_type": "test", "attached_node": null, "depends_on": {"nodes": ["source.yard.mill.logs"]},
  "test_metadata": {"name": "not_null", "kwargs": {"column_name": "id"}}}
$$, $$
"source.yard.mill.logs": {"resource_type": "source", "source_name": "mill", "name": "logs", "schema": "landing",
  "identifier": "raw_logs", "columns": {"id": {"name": "id", "data_type": "uuid"}}},
"source.yard.mill.woods": {"resource_type": "source", "source_name": "mill", "name": "woods", "schema": "yard",
  "columns": {"code": {"name": "code"}}}
$$) AS file \gset
SELECT count(*) FROM drift_import(:'file', 'unused');
SELECT line FROM (SELECT * FROM driftguard.contracts ORDER BY name COLLATE "C") c, LATERAL (
  SELECT concat_ws(' ', name, relation, mode, tags, description, shape->'rules')
  UNION ALL SELECT '  ' || jsonb_array_elements_text(shape->'columns')
  UNION ALL SELECT '  ' || jsonb_array_elements_text(shape->'constraints')) AS lines (line);
SELECT contract FROM drift_diff('yard_marts.yards');

-- What dbt builds meets them: it creates no model-level not_null, and no key on a materialized view.
CREATE TABLE yard_marts.dim_yards (id int PRIMARY KEY);
CREATE TABLE yard_marts.hulls (yard_id int REFERENCES yard_marts.dim_yards (id), id bigint NOT NULL, "Name" text, CHECK (id > 0));
CREATE MATERIALIZED VIEW yard_marts.yards_v1 AS SELECT 1 AS id;
SELECT count(*) FROM drift_diff() WHERE contract LIKE 'yard\_marts.%';

-- Once dbt has compiled the project, a foreign key names its relation. That is the same contract.
SET client_min_messages = warning;
SELECT count(*) FROM drift_import(replace(:'file', $$ref('yards')$$, $$\"db\".\"yard_marts\".\"dim_yards\"$$));
SELECT max(version) FROM driftguard.contracts;

\set VERBOSITY terse
SELECT drift_import(replace(:'file', '/manifest/v12', '/catalog/v1'));
SELECT drift_import(left(:'file', 1000));
SELECT drift_import(pg_temp.manifest('"model.a": 1'));
SELECT drift_import(pg_temp.manifest('"model.a": {"resource_type": "model", "name": "a", "columns": {"a": []}}'));

SELECT count(drift_drop(name)) FROM driftguard.contracts;
DROP SCHEMA yard_marts CASCADE;
DROP EXTENSION driftguard;
CREATE EXTENSION driftguard;
