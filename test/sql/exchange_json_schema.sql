-- JSON Schema and OpenAPI.
\pset format unaligned
\pset tuples_only on
CREATE FUNCTION pg_temp.show(contract text) RETURNS SETOF text LANGUAGE sql AS $$
  SELECT line FROM driftguard.contracts, LATERAL (
    SELECT concat_ws(' ', name, relation, mode, description, shape - 'columns')
    UNION ALL SELECT '  ' || jsonb_array_elements_text(shape->'columns')) AS lines (line)
  WHERE name = contract $$;
CREATE FUNCTION pg_temp.judge(contract text, VARIADIC documents text[]) RETURNS SETOF text LANGUAGE sql AS $$
  SELECT concat_ws(' ', CASE WHEN violated THEN 'violates:' END, summary)
  FROM unnest(documents) AS document, drift_check(contract, drift_infer(document, 'json')) $$;

SELECT $${"$schema": "https://json-schema.org/draft/2020-12/schema", "$id": "https://example.com/ticket",
  "title": "ticket", "description": "One journey", "type": "object", "required": ["seat", "fares"],
  "allOf": [{"$ref": "#/$defs/a~1b%20c"}],
  "properties": {
    "seat": {"type": "integer", "description": "From 1"},
    "class": {"enum": ["first", "second", null]},
    "holder": {"anyOf": [{"$ref": "#person"}, {"type": "null"}]},
    "fares": {"type": "object", "additionalProperties": {"type": ["object", "null"], "required": ["amount"],
                                                         "properties": {"amount": {"type": "number"}}}},
    "legs": {"type": "array", "items": {"$ref": "https://example.com/ticket"}},
    "paid.by": {"oneOf": [{"type": "string"}, {"$ref": "#person"}]},
    "code": {"type": ["string", "integer"]},
    "point": {"type": "array", "prefixItems": [{"type": "number"}], "items": {"type": "string"}},
    "station": {"$ref": "station.json"}},
  "$defs": {
    "a/b c": {"required": ["id"], "properties": {"id": {"type": "string", "format": "uuid"}}},
    "person": {"$anchor": "person", "properties": {"name": {"type": "string"}}, "required": ["name"]}}}$$ AS file \gset
SELECT pg_temp.show(drift_import(:'file'));
SELECT pg_temp.judge('ticket',
  '{"id": "a", "seat": 1, "fares": {}}',
  '{"id": "a", "seat": 1.0, "fares": {"NOK": {"amount": 2.5}, "SEK": null}, "holder": null, "legs": [{"x": 1}]}',
  '{"id": "a", "seat": 1.5e1, "fares": {}, "extra": 1}',
  '{"id": "a", "seat": 1.5, "fares": {}}',
  '{"id": "a", "seat": 10e-2, "fares": {}}',
  '{"id": null, "seat": 1, "fares": {"NOK": {"amount": "x"}}}',
  '{"seat": 1, "fares": {"NOK": {"amount": 1}, "SEK": {}}, "holder": {}}');

-- Importing it again keeps what the file has no say in.
SET client_min_messages = warning;
SELECT drift_alter('ticket', rules => '{"strict_layout": true}');
SELECT drift_import(:'file');
SELECT version FROM driftguard.contracts WHERE name = 'ticket';
RESET client_min_messages;

-- A document that may be null has no key for certain, and the import says so.
SELECT drift_import($${"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "maybe",
  "type": ["object", "null"], "required": ["id"], "properties": {"id": {"type": "string"}}}$$);
SELECT drift_drop('maybe');

-- In draft 4, 1.0 is no integer, and what stands beside a $ref does not count. This one lists all of its keys.
SELECT pg_temp.show(drift_import($${"$schema": "http://json-schema.org/draft-04/schema#", "title": "counts", "type": "array",
  "items": {"type": "object", "additionalProperties": false, "properties": {"n": {"$ref": "#/definitions/n", "type": "string"}}},
  "definitions": {"n": {"type": "integer"}}}$$));
SELECT pg_temp.judge('counts', '[]', '[{"n": 1}, {}]', '[{"n": 1.0}]', '[{"m": true}]');

SELECT pg_temp.show(drift_import($$
openapi: 3.0.3
components:
  schemas:
    Base:
      type: object
      required: [id]
      properties: &keys
        id: {type: integer, readOnly: true}
    Train:
      allOf:
        - $ref: '#/components/schemas/Base'
        - required: [next]
          properties:
            <<: *keys
            next: {nullable: true, allOf: [$ref: '#/components/schemas/Base']}
            colour: {$ref: '#/components/schemas/Colour'}
    Colour: {type: string, enum: [red]}
    Names: {type: array, items: {type: string}}
    Either: {oneOf: [$ref: '#/components/schemas/Base', $ref: '#/components/schemas/Names']}
$$));
SELECT pg_temp.judge('Either', '{"a": 1}', '[1]');
SELECT pg_temp.judge('Names', '["a"]', '[]', '[1]');

-- Schemas that all refer to each other are unfolded only so far.
SET client_min_messages = warning;
SELECT count(*) FROM drift_import((
  SELECT json_build_object('title', 'web', '$ref', '#/$defs/1', '$defs', json_object_agg(n, json_build_object('type', 'object', 'properties', (
    SELECT json_object_agg(m, json_build_object('$ref', '#/$defs/' || m)) FROM generate_series(1, 12) AS m))))::text
  FROM generate_series(1, 12) AS n));
SELECT jsonb_array_length(shape->'columns') FROM driftguard.contracts WHERE name = 'web';
RESET client_min_messages;

\set VERBOSITY terse
SELECT drift_import('{"properties": {"a": {}}}');
SELECT drift_import('{"title": "t", "properties": {"a": {"$ref": "#/none"}}}');
SELECT drift_import('{"title": "t", "properties": {"a": {"type": "text"}}}');
SELECT drift_import('{"title": "t", "properties": {"a": 1}}');
SELECT drift_import('swagger: "2.0"');
SELECT drift_import(json_build_object('title', 't', '$ref', '#/$defs/1', '$defs', json_object_agg(n, CASE WHEN n = 40 THEN '{}' ELSE
    format('{"allOf": [{"$ref": "#/$defs/%s"}, {"$ref": "#/$defs/%1$s"}]}', n + 1)::json END))::text)
  FROM generate_series(1, 40) AS n;
CREATE TABLE trains (id int);
SELECT drift_capture('trains');
SELECT drift_import('{"title": "trains", "properties": {"a": {}}}');

SELECT count(drift_drop(name)) FROM driftguard.contracts;
DROP TABLE trains;
DROP EXTENSION driftguard;
CREATE EXTENSION driftguard;
