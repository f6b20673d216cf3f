-- Documents in json and jsonb columns: their shape, and tests of the paths declared under them.
\pset format unaligned
\pset tuples_only on
CREATE TABLE payloads (n integer, body jsonb, raw json);
INSERT INTO payloads VALUES
    (1, '{"id": 1, "at": "2026-01-31", "who": {"name": "a"}, "items": [{"sku": "A"}], "stock": {"x": 1}}', '[1, 2]'),
    (2, '{"id": 1, "at": null, "who": {"name": "b"}, "items": [], "stock": {}, "extra": 1}', '[]'),
    (3, '{"id": "x", "at": "soon", "items": [{"sku": "A"}, {}], "stock": {"y": "many"}}', '[1.5]'),
    (4, '{"id": null, "who": null, "items": null}', '{}'),
    (5, '[]', NULL),
    (6, NULL, NULL);

SELECT drift_infer_rows(body) FROM payloads WHERE n IN (1, 2, 6);
SELECT drift_infer_rows(body -> 'stock', '{"maps": [""]}') FROM payloads;
SELECT drift_infer_rows(body) FROM payloads WHERE false;
SELECT n, jsonb_array_length(drift_infer_rows(body) OVER (ORDER BY n) -> 'columns') FROM payloads WHERE n < 4;

SELECT drift_define('payloads', '{"rules": {"ignore_additions": true}, "columns": [
    {"name": "body", "type": "jsonb"},
    {"name": "body.id", "type": "integer", "tests": ["not_null", "unique"]},
    {"name": "body.at", "type": "date", "required": false, "not_null": true},
    {"name": "body.who", "type": "object", "required": false},
    {"name": "body.who.name", "type": "string"},
    {"name": "body.items[].sku", "type": "string", "tests": ["unique"]},
    {"name": "body.stock.*", "type": "integer"},
    {"name": "raw", "type": "json"},
    {"name": "raw[]", "type": "integer"}]}', 'payloads');
SELECT severity FROM drift_check('payloads');
SELECT * FROM drift_test('payloads');

SELECT drift_drop('payloads');
DROP TABLE payloads;
DROP EXTENSION driftguard;
CREATE EXTENSION driftguard;
