-- Checking files: nulls, values, layout, files that cannot be read and files that do not come.
\pset format unaligned
\pset tuples_only on
CREATE FUNCTION pg_temp.changes(contract text, document text, source text = NULL) RETURNS text
RETURN (SELECT coalesce(string_agg(format('%s (%s%s): %s', item ->> 'code', item -> 'points',
                                          CASE WHEN item -> 'violates' = 'true' THEN ', violates' END,
                                          item ->> 'message'), E'\n'), 'none')
        FROM drift_check_file_report(contract, convert_to(document, 'UTF8'), source), driftguard.report_items(report) item);

-- A file that cannot be read is an event, and neither resolving nor learning changes the contract.
SELECT drift_define('feed', drift_infer(E'id,day\n1,31/01/2026\n', 'csv'));
SELECT result, score, severity, violated, summary FROM drift_check_file('feed', 'PAR1\025', 'a.parquet');
SELECT source, report #>> '{changed,0,message}' FROM driftguard.events WHERE contract = 'feed';
SELECT drift_resolve(id, update_contract => true) FROM driftguard.events WHERE contract = 'feed';
SELECT version, mode FROM driftguard.contracts WHERE name = 'feed';
SELECT report #>> '{changed,0,actual}' FROM drift_check_file_report('feed', NULL, error => 'the archive is cut off');
SET driftguard.max_document_size = 4;
SELECT pg_temp.changes('feed', 'id,day');
RESET driftguard.max_document_size;
SELECT * FROM drift_check_file('feed', NULL);
SELECT * FROM drift_check_file('feed', 'x', reading => '{"format": "yaml"}');
SELECT summary FROM drift_check_file('feed', 'id~day\0121~31/01/2026', reading => '{"delimiter": "~"}');
BEGIN READ ONLY;
SELECT summary, event_id IS NULL FROM drift_check_file('feed', '');
COMMIT;

-- strict_layout
SELECT pg_temp.changes('feed', E'day;id\n2026-01-31;1\n');
SELECT drift_alter('feed', rules => '{"strict_layout": true}');
SELECT pg_temp.changes('feed', document) FROM unnest(ARRAY[
    E'id,day\r\n"2",01/02/2026\r\n', E'id,day,note\n1,,x\n', E'day;id\n2026-01-31;1\n', E'id,note,day\n1,x,\n',
    E',id,day\n0,1,\n', E'id,day\n1,01/31/2026\n', E'id,day\n1,31/01/26\n', '{"id": 1, "day": null}']) document;
SELECT drift_resolve(event_id, update_contract => true) FROM drift_check_file('feed', 'day;id\0122026-01-31;1');
SELECT pg_temp.changes('feed', E'day;id\n2026-01-31;1\n');
SELECT drift_learn('feed', drift_infer(E'id|note|day\n1|x|31-Jan-2026\n'));
SELECT pg_temp.changes('feed', E'id|note|day\n1|x|31-Jan-2026\n2|y|2026-01-31\n');

SELECT drift_define('lines', drift_infer('{"at": "2026-01-31T10:00:00Z"}', source => 'a.jsonl')),
       drift_define('one', drift_infer('{"at": "2026-01-31T10:00:00Z"}')),
       drift_define('xml', drift_infer('<a:o xmlns:a="urn:1"><a:id>1</a:id><note/></a:o>'));
SELECT count(drift_alter(name, rules => '{"strict_layout": true}')) FROM unnest('{lines,one,xml}'::text[]) name;
SELECT name, pg_temp.changes(name, document) FROM (VALUES
    ('lines', '{"at": "2026-01-31T10:00:00.5+01:00"}'), ('lines', '{"at": "2026-01-31 10:00:00"}'),
    ('lines', '[{"at": null}]'), ('one', E'{"at": null}\n{"at": null}'), ('one', '[]'),
    ('xml', '<o xmlns="urn:1"><id>1</id><id>2</id><note xmlns=""/></o>'),
    ('xml', '<b:o xmlns:b="urn:2"><b:id>1</b:id><note/></b:o>'), ('xml', '<o xmlns="urn:1"><id>1</id><note/></o>')) v (name, document);

-- null_found needs a contract that says not_null.
SELECT drift_define('nulls', drift_infer('{"id": 1}'));
SELECT pg_temp.changes('nulls', '{"id": null}');
SELECT drift_alter_column('nulls', 'id', '{"not_null": true}');
SELECT pg_temp.changes('nulls', '[{"id": 1}, {"id": null}]');
SELECT drift_learn('nulls', drift_infer('{"id": null}')), pg_temp.changes('nulls', '{"id": null}');

-- A whole number may widen, but not against a table.
SELECT drift_alter('nulls', rules => '{"allow_widening": true}');
SELECT pg_temp.changes('nulls', '{"id": 1.5}');

-- Kept values
SELECT drift_define('env', drift_infer(E'PORT=80\nHOST=a\n', reading => '{"keep_values": true}'));
SELECT pg_temp.changes('env', E'PORT=443\nHOST=a\n'), pg_temp.changes('env', E'PORT=x\nHOST=a\n');
SELECT drift_resolve(event_id, update_contract => true) FROM drift_check_file('env', 'PORT=443\012HOST=a');
SELECT drift_learn('env', drift_infer(E'PORT=443\nHOST=b\n', reading => '{"keep_values": true}'));
SELECT pg_temp.changes('env', E'PORT=80\nHOST=c\n');

-- check_values runs the server's input functions, and no check of a domain.
CREATE FUNCTION never(text) RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN RAISE 'ran'; END $$;
CREATE DOMAIN short AS varchar(2) CHECK (never(VALUE));
CREATE TYPE mood AS ENUM ('up', 'down');
CREATE TYPE place AS (zip short);
CREATE TABLE loaded (id smallint, code short, codes short[], mood mood, moods mood[], place place, paid boolean);
SELECT drift_capture('loaded', rules => '{"check_values": true, "allow_widening": true}');
SELECT pg_temp.changes('loaded', E'id,code,codes,mood,moods,place,paid\n' || rows) FROM unnest(ARRAY[
    E'007,ab,{ab},up,"{up,NULL}",(ab),1\n', E'1.5,,,,,,\n',
    E'1,"a\n",,,,,\n99999,abc,{abc},secret,{secret},,secret\n99999,,,,,,\n']) rows;
SELECT count(drift_alter_column('loaded', name, '{"required": false}')) FROM unnest('{codes,mood,moods,place,paid}'::text[]) name;
SELECT drift_alter('loaded', rules => '{"ignore_absent_optional": true}');
SELECT pg_temp.changes('loaded', E'{"id": 1, "code": "\\u00e9\\u00e9"}\n{"id": 1, "code": "\\u0000",\n"moods": ["up", "x"], "place": {"zip": "abc"}}');
SELECT drift_alter('loaded', reading => '{"header": false}');
SELECT pg_temp.changes('loaded', E'1,ab,,,,,\n2,abc,,,,,\n');

-- A type that is only declared, in each of the other formats. One from a sample is not PostgreSQL's.
SELECT drift_define('declared', '{"rules": {"check_values": true, "ignore_additions": true, "ignore_absent_optional": true},
    "columns": [{"name": "o.id", "type": "public.short", "required": false}, {"name": "o.@m", "type": "mood", "required": false},
                {"name": "850.BEG.BEG03", "type": "varchar(3)", "required": false}]}');
SELECT pg_temp.changes('declared', document) FROM unnest(ARRAY[
    E'\n<o m="up">\n<id> a&amp; </id>\n<id>abc</id></o>', '<o m="x"/>', E'# why\n\no.id = abc',
    E'ISA*00**00**ZZ*A*ZZ*B*1*1*U*00401*1*0*T*>~\nST*850*1~\nBEG***abc~\nBEG***abcd~SE*3*1~IEA*1*1~']) document;
SELECT drift_alter('nulls', rules => '{"check_values": true}');
SELECT pg_temp.changes('nulls', '{"id": 12345678901234567890}');
SELECT drift_alter_column('nulls', 'id', '{"type": "int4"}'), pg_temp.changes('nulls', '{"id": 12345678901234567890}');
SELECT drift_alter_column('feed', 'day', '{"type": "pg_catalog.date"}'), drift_alter('feed', rules => '{"check_values": true}');
SELECT pg_temp.changes('feed', E'id|note|day\n1|x|31-Jan-2026\n2|y|2026-02-30\n');

-- A late file is one event, however often that is checked. The next file resolves it.
SELECT drift_alter('one', expect_every => '-1 day');
SELECT drift_alter('one', expect_every => '1 day');
SELECT drift_export('one') AS export \gset
SELECT drift_alter('one', expect_every => '0');
SELECT count(*) FROM drift_import(:'export');
SELECT :'export'::jsonb #>> '{contracts,0,expect_every}', expect_every FROM driftguard.contracts WHERE name = 'one';
SELECT count(*) FROM drift_check_arrivals();
UPDATE driftguard.expectation SET since = '2026-01-01 00:00Z';
UPDATE driftguard.arrival SET arrived_at = '2026-01-02 00:00Z';
SELECT contract, due_at - last_file_at, event_id IS NOT NULL FROM drift_check_arrivals();
SELECT count(*) FROM drift_check_arrivals();
CREATE TEMP VIEW delays AS
SELECT status, seen, note, report #>> '{changed,0,message}' FROM driftguard.events WHERE summary = 'file overdue' ORDER BY id;
TABLE delays;
SELECT summary FROM drift_check('one', drift_infer('{"at": null}'));
SELECT expect_every, last_file_at > now() - interval '1 hour' FROM driftguard.contracts WHERE name = 'one';
UPDATE driftguard.arrival SET arrived_at = '2026-01-03 00:00Z';
SELECT count(*) FROM drift_check_arrivals();
SELECT drift_alter('one', expect_every => '99 years');
SELECT count(*) FROM drift_check_arrivals();
SELECT drift_alter('one', expect_every => '1 day');
SELECT count(*) FROM drift_check_arrivals();
SELECT drift_alter('one', expect_every => '0');
TABLE delays;

SELECT count(drift_drop(name)) FROM unnest('{feed,lines,one,xml,nulls,env,loaded,declared}'::text[]) name;
SELECT count(*) FROM driftguard.arrival;
DROP VIEW delays;
DROP FUNCTION pg_temp.changes;
DROP TABLE loaded;
DROP TYPE place, mood, short;
DROP FUNCTION never;
DROP EXTENSION driftguard;
CREATE EXTENSION driftguard;
