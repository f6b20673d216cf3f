-- Documents that are refused: each gets its SQLSTATE, a place, and no value in the message.
\pset format unaligned
\pset tuples_only on
CREATE FUNCTION pg_temp.refusal(document bytea, format text = NULL, encoding text = NULL)
RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN jsonb_array_length(drift_infer(document, format, NULL, encoding)->'columns') || ' paths';
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE || ' ' || SQLERRM;
END $$;

SELECT pg_temp.refusal('a', 'yaml');
SELECT pg_temp.refusal('Dear customer');
SELECT pg_temp.refusal('\x504b0304ff2c0a');
SELECT pg_temp.refusal(E' \n', 'json'), pg_temp.refusal('\x1a', 'csv');

SELECT pg_temp.refusal('{}', encoding => 'klingon');
SELECT pg_temp.refusal('a,b\012\351,1');
SELECT pg_temp.refusal('a,b\012\201,1', encoding => 'WIN1252');
SELECT pg_temp.refusal('{"a": "\000"}');
SELECT pg_temp.refusal('\xfffe 6100 0a00 00d8 6100', 'csv');
SELECT pg_temp.refusal('<?xml version="1.0" encoding="klingon"?><a/>');
SELECT pg_temp.refusal('{}', encoding => name) FROM unnest(ARRAY['', 'UTF-16//IGNORE']) name;
SELECT pg_temp.refusal('\x6100 0000', 'csv', 'UTF-16LE'), pg_temp.refusal('\x6100 62', 'csv', 'UTF-16LE');

-- Names that only iconv knows
SELECT pg_temp.refusal(convert_to(format('<?xml version="1.0" encoding="%s"?><%s/>', name, tag), bytes))
FROM (VALUES ('us-ascii', 'a', 'UTF8'), ('Cp1252', 'é', 'WIN1252'), ('gb2312', '中', 'GBK')) v (name, tag, bytes);

SELECT pg_temp.refusal(convert_to(document, 'UTF8'), 'json')
FROM unnest(ARRAY[E'{"a": 1}\n{"a": 1,}', '{"a": [1, 2', '{"a": "secret', '{"a": secret}', '{} {}',
    '{"a" 1}', '[01]', '{"\u0000": 1}', E'{}\n]']) AS document;

SELECT pg_temp.refusal(convert_to(document, 'UTF8'), 'xml')
FROM unnest(ARRAY[E'\n<o>\n<p></o>', E'<o>\r\n\r<secret></o>', '<o><p>1</p>', '<o/><o/>',
    '<o>&secret;</o>', '<o>A&secret</o>', '<o>1 < 2</o>', '<o>1 <a secret</o>', 'text',
    E'\n\uFEFF<o/>', E'<!DOCTYPE o [\n\n]>\n<o a=1/>']) AS document;

-- Here libxml2's versions differ on the cause.
SELECT split_part(pg_temp.refusal('<!DOCTYPE o [<!ENTITY a "'), ':', 1);

-- A long name is read wherever the parser's reads end.
SELECT DISTINCT pg_temp.refusal(
    convert_to(format('<o>%s<%s/></o>', repeat('x', n), repeat('日本語日本語a', 300)), 'UTF8'))
FROM generate_series(0, 100) n;

SELECT pg_temp.refusal('ISA*00*');
SELECT pg_temp.refusal(E'a,b\n1,"secret');
SELECT pg_temp.refusal(E'A=1\nB="secret');

-- Limits, just within and just past
SELECT pg_temp.refusal((repeat('[', n) || repeat(']', n))::bytea) FROM generate_series(128, 129) n;
SELECT pg_temp.refusal((repeat('<a>', n) || repeat('</a>', n))::bytea) FROM generate_series(128, 129) n;
SELECT pg_temp.refusal(format('<a %s/>', string_agg(format('a%s=""', n), ' '))::bytea)
FROM generate_series(0, 10000) n;

SET driftguard.max_document_size = '8B';
SELECT pg_temp.refusal('{"a":12}'), pg_temp.refusal('{"a":123}');
RESET driftguard.max_document_size;

SET driftguard.max_paths = 2;
SELECT pg_temp.refusal(document::bytea)
FROM unnest(ARRAY['{"a":[1]}', '{"a":[[1]]}', '<a b="1"><c/></a>', E'a,b,c\n', E'[a]\nb=1\nc=1'])
    AS document;
SELECT pg_temp.refusal(format('{"%s": {"a": 1}}', repeat('k', 40000))::bytea);
SELECT pg_temp.refusal(format('<a>%s</a>', string_agg(format('<p%s:b/>', n), ''))::bytea)
FROM generate_series(1, 10001) n;
SELECT drift_infer(format('<a>%s</a>', string_agg(format('<k%s/>', n), '')),
                   reading => '{"maps": ["a"]}')
FROM generate_series(1, 100001) n;
RESET driftguard.max_paths;

CREATE ROLE regress_documents;
SET ROLE regress_documents;
SET driftguard.max_depth = 1000;
RESET ROLE;
DROP ROLE regress_documents;
