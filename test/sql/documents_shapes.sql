-- The shapes of JSON and XML documents. The other formats' readers have unit tests.
\pset format unaligned
\pset tuples_only on
CREATE FUNCTION pg_temp.paths(shape jsonb) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(format('%s%s:%s', name, CASE WHEN NOT required THEN '?' END, type), ' ')
    FROM jsonb_to_recordset(shape->'columns') AS c(name text, type text, required boolean) $$;

SELECT drift_infer('{"id": 1, "tags": ["a"]}', source => 'order.json');
SELECT drift_infer(NULL) IS NULL;

-- JSON: scalars, nesting, and keys that need quotes
SELECT pg_temp.paths(drift_infer(
    '{"i": -123456789012345678901234567890, "n": 1.0, "e": 1e3, "b": false, "z": null, "s": "",
      "q": "1", "d": "2026-01-31", "t": "2026-01-31T10:00:00\u002B01:00", "u": "1\u0000"}'));
SELECT pg_temp.paths(drift_infer('{"a": {"b": [[1], []], "c": [], "d": {}}, "e": [{"f": 1}]}'));
SELECT pg_temp.paths(drift_infer(
    '{"a.b": 1, "": {"": 1}, "x[]": 1, "q\"\\" : 1, "caf\u00e9": 1, "café": 1.5, "\"": 1}'));

-- Records: a null or an empty array makes no child optional, and a repeated key counts once.
SELECT pg_temp.paths(drift_infer(
    '[{"a": {"x": 1}, "t": [1], "b": 1, "b": 2}, {"a": null, "t": []}, null]'));
SELECT pg_temp.paths(drift_infer(E'{"a": 1, "b": 1}\r\n\r\n{"a": 2}\r\n'));
SELECT pg_temp.paths(drift_infer(
    '[{"a": 1, "b": "2026-01-31", "c": "2026-01-31", "d": 1, "e": {"x": 1}},
      {"a": 1.5, "b": "2026-01-31T10:00", "c": "soon", "d": "1", "e": [true]}]'));
SELECT pg_temp.paths(drift_infer('[[1], [2.5]]'));
SELECT drift_infer('[]'), drift_infer('{}');

-- XML
SELECT pg_temp.paths(drift_infer(
    '<x:o xmlns:x="u" x:id="1"><l n="1">1<!-- note -->.5</l><l><![CDATA[ 2 ]]></l>
     <e/><k a.b="x"/><p.q>007</p.q><y:d>2026-01-31</y:d><m>text <b>true</b></m></x:o>'));
SELECT pg_temp.paths(drift_infer(
    '<o xmlns:i="http://www.w3.org/2001/XMLSchema-instance" i:schemaLocation="u o.xsd">
     <a><b>1</b><c>1</c></a><a i:nil="true"/><a><b>2</b></a></o>'));

SELECT pg_temp.paths(drift_infer('<o><a n="1" m="1"><b>1</b></a><a n="0"/></o>'));

-- A DOCTYPE is accepted, and neither its files nor its entities are read.
SELECT pg_temp.paths(drift_infer(
    $$
    <?xml version="1.0" encoding="ISO-8859-1"?><!-- [ -->
    <!DOCTYPE o SYSTEM "absent.dtd" [
      <!ENTITY file SYSTEM "PG_VERSION"> <!ENTITY tag "<in>]</in>"> <!ATTLIST o d CDATA "1">]>
    <o><é>&file;</é><b c="&nbsp;">&tag;</b></o>$$));

-- The format comes from the argument, else the name, else the first bytes.
SELECT drift_infer('a=1', 'CSV', 'a.env')->>'origin', drift_infer('a=1', NULL, 'in/A.TSV')->>'origin',
    drift_infer('a=1', NULL, 'a.txt')->>'origin';

-- Encodings
SELECT pg_temp.paths(drift_infer(E'\uFEFFé;b\n1;2,5\n\x1A'));
SELECT pg_temp.paths(drift_infer(E'\uFEFF\uFEFF{"a": 1}\r\n\x1A\r\n'));
SELECT pg_temp.paths(drift_infer(convert_to(E'€,b\n1,2\n', 'WIN1252'), encoding => 'windows-1252'));
SELECT pg_temp.paths(drift_infer(
    convert_to('<?xml version="1.0" encoding="ISO-8859-1"?><é/>', 'LATIN1')));
SELECT pg_temp.paths(drift_infer('<?xml version="1.0" encoding="utf-16"?><a/>'::bytea));
SELECT pg_temp.paths(drift_infer('\xfffe e900 3dd8 00de 3d00 3100'::bytea));
SELECT pg_temp.paths(drift_infer('\xfeff 00e9 003d 0031'::bytea));
SELECT pg_temp.paths(drift_infer('\x00e9 003d 0031'::bytea, encoding => 'UTF-16BE'));
SELECT pg_temp.paths(drift_infer('\xefbbbf c3a9 3d31'::bytea, encoding => 'LATIN1'));
