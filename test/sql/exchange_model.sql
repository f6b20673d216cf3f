-- Contracts from a model's header and select list.
\pset format unaligned
\pset tuples_only on
CREATE FUNCTION pg_temp.show(contract text) RETURNS text LANGUAGE sql AS $$
  SELECT concat_ws(' ', name, mode, description) || ': ' ||
         (SELECT string_agg(concat_ws(' ', c->>'name', c->>'type'), ', ')
          FROM jsonb_array_elements(shape->'columns') AS c)
  FROM driftguard.contracts WHERE name = contract $$;

SELECT pg_temp.show(drift_import_model('trips', $$
{{ config(materialized='table', meta={'owner': {'team': "}}"}}) }}
/* Rebuilt nightly. */
-- Contract: true
-- description: One row a trip
{# the casts are the contract #}
WITH recent AS (SELECT * FROM {{ source('fleet', 'trips') }})
SELECT r.trip_id::INTEGER, fare::DOUBLE, tip::decimal(6, 2), CAST(began AS TIMESTAMP(3)) AS began_at,
       code::STRING(4), stops::text[], note::varchar(9) COLLATE "C", count(*), "Driver",
       {{ cents('toll') }}::bigint AS toll, zone::{{ zone_type() }}, shape::geography, 1 / 0 AS never_run
FROM recent r
-- contract: false
{% if is_incremental() %} WHERE began > (SELECT max(began_at) FROM {{ this }}) {% endif %};
$$));

-- Without the header it is not enforced. A union keeps the types that its branches agree on.
SELECT pg_temp.show(drift_import_model('both',
  'SELECT a::int, b::int FROM x UNION ALL SELECT a::integer, b::numeric FROM y', 'public'));

-- A closing SELECT * leaves the columns to the WITH query that it names.
SELECT pg_temp.show(drift_import_model('styled', $$
WITH source AS (SELECT * FROM {{ ref('raw') }}),
     renamed AS (SELECT id::int AS trip_id, fare FROM source),
     final AS (SELECT * FROM renamed WHERE fare > 0)
SELECT * FROM final
$$));
SELECT drift_import_model('bad', 'WITH t AS (SELECT * FROM t) SELECT * FROM t');
SELECT drift_import_model('bad', 'WITH t (b) AS (SELECT a) SELECT * FROM t');
SELECT drift_import_model('bad', 'WITH t AS (SELECT a) SELECT * FROM t, u');

-- Versions.
SELECT drift_import_model('trips_next', E'\uFEFF-- version: 2\r\n-- defined_in: rides\r\nSELECT a FROM ref(''x'', version=1)');
SELECT drift_import_model('rides', E'-- version: 1\nSELECT a');
SELECT contract FROM drift_diff('rides');

SELECT drift_import_model('noted', E'-- Version: see the changelog\n-- tags: daily, , core money \nSELECT a');
SELECT tags FROM driftguard.contracts WHERE name = 'noted';

-- Never built.
SELECT pg_temp.show(drift_import_model('old', E'-- contract: true\n-- enabled: false\nSELECT a'));
SELECT count(*) FROM drift_import_model('inlined', E'-- materialized: ephemeral\nSELECT * FROM t');

-- Refused.
SELECT drift_import_model('bad', E'SELECT a,\n t.* FROM t');
\echo :LAST_ERROR_SQLSTATE
SELECT drift_import_model('bad', 'SELECT a + 1 FROM t');
SELECT drift_import_model('bad', 'SELECT total_{{ year }} FROM t');
SELECT drift_import_model('bad', 'SELECT a {% if wide %}, b {% endif %} FROM t');
SELECT drift_import_model('bad', 'SELECT a, t.a FROM t');
SELECT drift_import_model('bad', E'SELECT ''é'',\n{{ a(\n) }} AS b,\nFROM t');
\echo :LAST_ERROR_SQLSTATE
SELECT drift_import_model('bad', 'SELECT 1 AS a; DROP TABLE t');
SELECT drift_import_model('bad', E'-- contract: perhaps\nSELECT a');
SELECT drift_import_model('', 'SELECT a');

SELECT count(drift_drop(name)) FROM driftguard.contracts;
DROP EXTENSION driftguard;
CREATE EXTENSION driftguard;
