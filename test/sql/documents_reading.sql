-- A reading says how a file is to be read, where it would otherwise be guessed or refused.
\pset format unaligned
\pset tuples_only on
CREATE FUNCTION pg_temp.read(document bytea, reading jsonb = NULL, source text = NULL) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    shape jsonb;
BEGIN
    shape := drift_infer(document, source => source, reading => reading);
    RETURN concat_ws(' ', string_agg(concat(name, CASE WHEN NOT required THEN '?' END, ':', type, '=' || value), ' '),
                     'nulls ' || (shape ->> 'nulls'), 'empty ' || (shape ->> 'empty'))
    FROM jsonb_to_recordset(shape -> 'columns') AS c(name text, type text, required boolean, value text);
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE || ' ' || SQLERRM;
END $$;
CREATE FUNCTION pg_temp.text(document text, reading jsonb = NULL, source text = 'a.csv') RETURNS text
RETURN pg_temp.read(convert_to(document, 'UTF8'), reading, source);

-- Each doubt names the setting that settles it.
SELECT pg_temp.text(document), pg_temp.text(document, reading::jsonb) FROM (VALUES
    (E'id~name\n1~a\n', '{"delimiter": "~"}'),
    (E'id\x01name\n1\x01a\n', '{"delimiter": "\u0001"}'),
    (E'id:name\n1:a\n', '{"delimiter": ":"}'),
    (E'from~to\n1~2\n', '{"delimiter": ","}'),
    (E'# made today, by us\nid,name\n1,a\n', '{"comment": "#"}'),
    (E'id,name\n1,a\n# a pause\n2,b\n', '{"comment": "#"}'),
    (E'HDR,ACME\nid,name\nx,a\n', '{"skip_first": 1}'),
    (E'H,20260131\nid,name\n1,a\n', '{"skip_first": 1}'),
    (E'id,name\n1,a\nTRL,1\n\n', '{"skip_last": 1}'),
    (E'1,a\n2,b\n', '{"header": false}'),
    (E'1,a\n2,b\n', '{"header": ["id", "name"]}'),
    (E'2025,2026\n1,2\n', '{"header": true}'),
    (E'id,name\n1,"a \\"b, c\\" \\\\"\n', '{"escape": "\\"}'),
    (E'id,name\n1,''a,b''\n', '{"quote": "''"}'),
    (E'id,name\n1,"a\n', '{"quote": ""}'),
    ('', '{"allow_empty": true}')) v (document, reading) \g (format=unaligned fieldsep='\n  ')

-- These were never in doubt.
SELECT pg_temp.text(document) FROM unnest(ARRAY[E'#,name\n1,a\n', E'# id,name\n1,a\n', E'H,W\n1,2\n',
    E'full name\nAnn Lee\n', E'time\n10:30\n']) document;

-- Lines are skipped in any format, and errors still count from the top of the file.
SELECT pg_temp.text(E'BEGIN\r\n{"a": 1}\r\nEND 1\r\n', '{"skip_first": 1, "skip_last": 1}', NULL);
SELECT pg_temp.text(E'BEGIN\n{"a": 1}\n{"a"}', '{"skip_first": 1}', NULL);
SELECT pg_temp.text(E'BEGIN\n<a>\n</b>', '{"skip_first": 1}', NULL);
SELECT pg_temp.text(E'HDR\nTRL\n', '{"skip_first": 1, "skip_last": 1, "allow_empty": true}');

-- A file that is binary or cut off is not empty, though skipping leaves nothing of it.
SELECT pg_temp.read(document, '{"skip_first": 1, "skip_last": 1, "allow_empty": true}')
FROM unnest(ARRAY['\x0001ff', '\x89500a1aff', 'HDR', E'HDR\r\n', '', E'\n']::bytea[]) document;

-- The format and the encoding count before the file's name, and a byte-order mark before them.
SELECT pg_temp.text('a b', '{"format": "properties"}');
SELECT pg_temp.read('\xe9 0a 31', '{"format": "csv", "encoding": "WIN1252"}');
SELECT pg_temp.read('\xefbbbf c3a9 0a 31', '{"format": "csv", "encoding": "WIN1252"}');

-- Nulls: in CSV, what COPY reads as one. A blank row is no row.
SELECT pg_temp.text(E'a,b,c,d,e\n,"", ,\\N,1\n,,,,\n');
SELECT pg_temp.text(E'a,b,c\nNULL,"NULL",\n1,2,3\n', '{"null_values": ["NULL"]}');
SELECT pg_temp.text('{"a": null, "b": [1, null], "c": "n/a", "d": ""}', '{"null_values": ["n/a"]}', NULL);
SELECT pg_temp.text('<o xmlns:i="http://www.w3.org/2001/XMLSchema-instance" x="-"><a i:nil="true"/><b/><c> - </c></o>',
                    '{"null_values": ["-"]}', NULL);
SELECT pg_temp.text(E'A=\nB=none\n', '{"null_values": ["none"]}', NULL);

-- Maps
SELECT pg_temp.text('{"stock": {"A": {"qty": 1, "bins": {"x": 1}}, "B": {"qty": 2.5}}}',
                    '{"maps": ["stock", "stock.*.bins"]}', NULL);
SELECT pg_temp.text('{"A": 1, "B": 2}', '{"maps": [""]}', NULL);
SELECT pg_temp.text('<o n="2"><A>1</A><B>2</B></o>', '{"maps": ["o"]}', NULL);
SELECT pg_temp.text(E'level.a.b=1\nlevels=2\n[hosts]\nx=1\ny=2\n', '{"maps": ["level", "hosts"]}', NULL);

-- Values are kept for paths that occur once.
SELECT pg_temp.text(document, '{"keep_values": true}', NULL) FROM unnest(ARRAY[
    '{"a": "x\u0041", "b": [1, 2], "c": null, "d": {"e": true}}', '<o a="1&amp;2"><b> x </b><c>1</c><c>1</c></o>',
    E'a,b\n1, x\n', E'A="x y" # why\nB=\n[s]\nc = 1\n  2\n', 'A=' || repeat('x', 1001)]) document;

-- Timestamps that end in UTC or a spaced offset; numbers that JSON does not have
SELECT pg_temp.text('{"a": "2026-03-04 05:06:07 UTC", "b": "2026-03-04 05:06:07.5 +0100", "c": "2026-03-04 05:06 CET"}', source => NULL);
SELECT pg_temp.text(format('{"a": %s}', word), source => NULL) FROM unnest('{NaN,Infinity,-Infinity,NaNa}'::text[]) word;
SELECT pg_temp.text(document, source => 'a.json') FROM unnest(ARRAY['[1, ]', E'// why\n{}', E'```json\n{}\n```']) document;

-- X12's binary data is counted in the file's own bytes, and need not be text.
CREATE FUNCTION pg_temp.x12(segments bytea, reading jsonb = NULL) RETURNS text
RETURN regexp_replace(pg_temp.read(
    'ISA*00**00**ZZ*A*ZZ*B*1*1*U*00401*1*0*T*>~ST*275*1~' || segments || 'SE*3*1~IEA*1*1~', reading),
    '.*ST02\S* | 275.SE.*', '', 'g');
SELECT pg_temp.x12('BIN*4*\377\000~*~BDS*NOF*3*\351~*~');
SELECT pg_temp.x12('BIN*2*\351\351~N1*ST*Andr\351~', '{"encoding": "LATIN1", "keep_values": true}');
SELECT pg_temp.x12('BIN*1*\377~N1*ST*Andr\351~');
SELECT pg_temp.x12('BDS*NOF*999*x~');

-- Formats that no reader takes are named.
SELECT pg_temp.read(document) FROM unnest(ARRAY['PAR1\025\004', 'Obj\001\004', 'PK\003\004\024xl/workbook.xml',
    'UNA:+.? ''UNB+UNOC:3', 'UNB+UNOA:1+A', '\037\213\010']::bytea[]) document;
SELECT pg_temp.read('PAR1\025\004', source => 'a.csv'), pg_temp.text(E'PAR1,UNA\n1,2\n');

-- Settings that are not valid
SELECT pg_temp.text('a', reading::jsonb) FROM unnest(ARRAY['[]', '{"delimeter": ";"}', '{"delimiter": "||"}',
    '{"delimiter": "\""}', '{"quote": ","}', '{"header": "yes"}', '{"header": ["a", "a"]}', '{"skip_first": -1}',
    '{"skip_last": 1.5}', '{"maps": "a"}', '{"format": "yaml"}', '{"encoding": "klingon"}']) reading;

-- A contract keeps its reading. drift_alter merges settings, and takes a new map's keys out.
SELECT drift_define('stock', drift_infer('{"stock": {"A": {"qty": 1, "bin": "x"}, "B": {"qty": 2.5}}}',
                                         reading => '{"format": "json", "allow_empty": true}'));
SELECT drift_alter('stock', reading => '{"maps": ["stock"], "allow_empty": null}');
SELECT drift_alter('stock', reading => '{}');
SELECT drift_alter('stock', reading => '{"encoding": "klingon"}');
SELECT drift_define('bad', '{"columns": [], "reading": {"format": "yaml"}}');
SELECT version, summary, shape -> 'reading' FROM driftguard.versions WHERE contract = 'stock' ORDER BY 1;
SELECT jsonb_array_elements(shape -> 'columns') FROM driftguard.contracts WHERE name = 'stock';
SELECT summary FROM unnest('{"{\"stock\": {}}", "{\"stock\": {\"C\": {\"qty\": 1}}}", "{\"stock\": {\"C\": {}}}"}'::text[]) document,
    drift_check_file('stock', convert_to(document, 'UTF8'));

SELECT drift_drop('stock');
DROP EXTENSION driftguard;
CREATE EXTENSION driftguard;
