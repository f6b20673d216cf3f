-- The Open Data Contract Standard.
\pset format unaligned
\pset tuples_only on
CREATE FUNCTION pg_temp.show(VARIADIC names text[]) RETURNS SETOF text LANGUAGE sql AS $$
  SELECT line FROM (SELECT * FROM driftguard.contracts WHERE name = ANY (names) ORDER BY name) c, LATERAL (
    SELECT concat_ws(' ', name, relation, mode, tags, description)
    UNION ALL SELECT '  ' || jsonb_array_elements_text(shape->'columns')
    UNION ALL SELECT '  ' || jsonb_array_elements_text(shape->'constraints')) AS lines (line) $$;
CREATE DOMAIN "Isbn" AS text;
CREATE TABLE books (isbn "Isbn" NOT NULL, printing int, title varchar(80) UNIQUE, PRIMARY KEY (isbn, printing));

SELECT drift_import($$
apiVersion: v3.1.0
kind: DataContract
schema:
  - name: Loans
    physicalName: loans
    description: Who has what
    tags: [library]
    relationships:
      - {from: [Loans.book, Loans.printing], to: [Books.isbn, Books.printing]}
    properties:
      - {name: book, physicalName: isbn, logicalType: string, physicalType: Isbn, required: true}
      - {name: printing, logicalType: integer, required: false}
      - name: title
        logicalType: string
        relationships: [{to: schema/b/properties/t}, {to: Books.none}, {to: "other.yaml#schema/a/properties/b"}]
      - name: reader
        logicalType: object
        properties:
          - {name: card.number, logicalType: string}
          - name: fines
            logicalType: array
            items: {logicalType: object, properties: [{name: due, logicalType: number}]}
  - name: Books
    id: b
    properties:
      - {name: printing, physicalType: int4, primaryKey: true, primaryKeyPosition: 2}
      - {name: isbn, physicalType: Isbn, primaryKey: true, primaryKeyPosition: 1}
      - {name: title, id: t, logicalType: string, physicalType: "varchar[80]", unique: true}
  - name: no_properties
$$);
SELECT pg_temp.show('loans', 'books');

-- A table keeps what is nested in jsonb.
CREATE TABLE loans (isbn "Isbn" NOT NULL, printing int, title text REFERENCES books (title), reader jsonb,
                    FOREIGN KEY (isbn, printing) REFERENCES books);
SELECT count(*) FROM drift_diff();
\set VERBOSITY terse
ALTER TABLE loans DROP COLUMN reader;
\set VERBOSITY default

-- Out and in again.
SELECT drift_export('loans', 'odcs');
SELECT count(*) FROM drift_import(drift_export(format => 'odcs'));
SELECT name, version FROM driftguard.contracts ORDER BY name;

-- A logical type's options say which type it is.
SELECT pg_temp.show(drift_import($$
kind: DataContract
schema:
  - name: visits
    properties:
      - {name: id, logicalType: integer, logicalTypeOptions: {format: i64}}
      - {name: door, logicalType: integer, logicalTypeOptions: {format: i32}}
      - {name: at, logicalType: timestamp, logicalTypeOptions: {timezone: true}}
      - {name: local, logicalType: timestamp, logicalTypeOptions: {timezone: false}}
$$));

-- Otherwise a logical type is a category. Each line has the types that meet one.
CREATE TYPE colour AS ENUM ('red');
CREATE TYPE span AS (low int, high int);
CREATE DOMAIN count AS bigint;
CREATE TABLE kinds (a smallint, b bigint, c numeric(20), d numeric, e count, f real, g text, h char(2), i uuid, j colour,
                    k bytea, l date, m timestamp, n timestamptz, o time, p timetz, q jsonb, r span, s int[], t boolean);
CREATE FUNCTION pg_temp.meeting(version text, logical text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  PERFORM drift_import(format('{apiVersion: %s, schema: [{name: kinds, properties: [%s]}]}', version,
                              string_agg(format('{name: %s, logicalType: %s}', attname, logical), ',')))
    FROM pg_attribute WHERE attrelid = 'kinds'::regclass AND attnum > 0;
  RETURN string_agg(atttypid::regtype::text, ', ' ORDER BY attnum) FROM pg_attribute
    WHERE attrelid = 'kinds'::regclass AND attnum > 0 AND attname NOT IN (SELECT path FROM drift_diff('kinds'));
END $$;
SELECT logical, pg_temp.meeting('v3.1.0', logical)
  FROM unnest('{integer, number, string, date, timestamp, time, object, array}'::text[]) AS logical;
SELECT pg_temp.meeting('v3.0.2', 'date');
SELECT drift_import(drift_export('kinds', 'odcs'));
SELECT count(*) FROM drift_diff('kinds');
SELECT drift_drop('kinds');
DROP TABLE kinds;
DROP TYPE colour, span, count;

-- drift_ddl meets whatever is nested.
SELECT drift_import($$
schema:
  - name: crates
    properties:
      - {name: a, logicalType: array, items: {physicalType: struct, properties: [{name: x, logicalType: string}]}}
      - {name: b, physicalType: jsonb, items: {logicalType: object, properties: [{name: x, required: true}]}}
      - {name: c, physicalType: "int[]", items: {logicalType: integer}}
      - {name: d, logicalType: array, items: {logicalType: array, items: {logicalType: integer}}}
      - {name: e, physicalType: text, properties: [{name: x}]}
      - {name: f, properties: [{name: x, items: {properties: [{name: y}]}}]}
$$);
SELECT drift_ddl('crates') AS ddl \gset
\echo :ddl
:ddl
SELECT count(*) FROM drift_diff('crates');
SELECT drift_drop('crates');
DROP TABLE crates;

-- A file or a topic is bound to no table, and what it does not require may be absent.
SELECT pg_temp.show(drift_import($$
schema:
  - name: returns
    physicalType: Topic
    properties:
      - {name: id, logicalType: integer, required: true}
      - {name: note, logicalType: string, required: false}
      - {name: lines, logicalType: array, items: {properties: [{name: sku, required: true}]}}
$$, 'unused'));
SELECT summary FROM unnest(ARRAY['{"id": 1}', '{"note": "x"}', '{"id": 1, "lines": [{"qty": 1}]}']) AS document,
  drift_check('returns', drift_infer(document));
SELECT drift_import(drift_export('returns', 'odcs'));
SELECT version FROM driftguard.contracts WHERE name = 'returns';

-- A document's contract comes back as it was, though the standard has no words for some of it.
SELECT drift_define('feed', drift_infer('[{"id": 1, "a.b": null, "m": [1]}, {"id": 2, "m": {"": true}}]'));
SELECT drift_export('feed', 'odcs');

-- A name may begin with its schema, if the database has one of that name.
SELECT drift_import($$
kind: DataContract
schema:
  - {name: fines, physicalName: public.fines, properties: [{name: id}]}
  - {name: topic, physicalName: fines.v1, properties: [{name: id}]}
$$);
SELECT relation FROM driftguard.contracts WHERE name LIKE '%fines%' ORDER BY name COLLATE "C";

-- The standard allows JSON too.
SELECT drift_import('{"kind": "DataContract", "apiVersion": "v3.0.2",
  "schema": [{"name": "shelves", "properties": [{"name": "width", "physicalType": "float(3,2)"}]}]}');
SELECT drift_import(E'kind: DataContract\napiVersion: v2.2.2\ndataset: []');

SELECT count(drift_drop(name)) FROM driftguard.contracts;
DROP TABLE loans, books;
DROP DOMAIN "Isbn";
DROP EXTENSION driftguard;
CREATE EXTENSION driftguard;
