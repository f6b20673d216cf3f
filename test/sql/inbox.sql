-- Events, sightings and reviews.
\set VERBOSITY terse
CREATE VIEW states AS SELECT id, version, status, seen, note FROM driftguard.events ORDER BY id;
CREATE FUNCTION arrives(name text, document text) RETURNS bigint LANGUAGE sql
    AS $$ SELECT event_id FROM drift_check('feed', drift_infer(document, source => name)) $$;
SELECT drift_define('feed', drift_infer('{"id": 1, "price": 2, "note": "x"}'));
SELECT drift_check('feed');

-- One drift is one event, in whatever order its fields come.
SELECT arrives('clean.json', '{"id": 1, "price": 2, "note": "x"}'),
       arrives('mon.json', '{"id": 1, "price": 2, "note": "x", "b": 1, "c": 1}'),
       arrives('tue.json', '{"c": 1, "b": 1, "id": 1, "price": 2, "note": "x"}'),
       arrives('wed.json', '{"id": 1, "price": 2.5}'),
       arrives('thu.json', '{"id": 1, "price": 2, "notes": "x"}');
TABLE driftguard.inbox;
SELECT event_id, source FROM driftguard.sightings ORDER BY seen_at;

-- Ignored drift stays ignored, and resolved drift that returns is new.
SELECT drift_ignore(1, 'harmless'), drift_resolve(2), drift_reject(3);
SELECT arrives('fri.json', '{"id": 1, "price": 2, "note": "x", "b": 1, "c": 1}'),
       arrives('sat.json', '{"id": 1, "price": 2.5}');
SELECT drift_resolve(3);
SELECT drift_reopen(3, 'second thoughts');
SELECT drift_ignore(99);
TABLE states;

-- Learning keeps the old samples valid. Updating is refused once the columns have moved on.
SELECT drift_resolve(4, learn => true);
SELECT arrives('sun.json', '{"id": 1, "price": 2, "note": "x"}');
SELECT drift_resolve(3, update_contract => true);
SELECT drift_resolve(arrives('mon.json', '{"id": 1, "unit_price": 2}'), true, 'renamed by the partner');
SELECT jsonb_path_query_array(shape, '$.columns[*].name') FROM driftguard.contracts;
SELECT event_id, status, note FROM driftguard.reviews ORDER BY id;

-- With allow_additional_columns, an event of additions alone is recorded as resolved.
SELECT drift_alter('feed', rules => '{"allow_additional_columns": true}');
SELECT arrives('a.json', '{"id": 1, "unit_price": 2, "z": 1}'), arrives('b.json', '{"id": 1, "unit_price": 2, "z": 1}');
SELECT * FROM states WHERE id > 5;

-- A document cannot change a table's contract.
CREATE TABLE t (id int, name text);
SELECT drift_capture('t');
SELECT drift_resolve(event_id, true) FROM drift_check('t', drift_infer(E'id\n1\n', 'csv'));
SELECT drift_resolve(event_id, learn => true) FROM drift_check('t', drift_infer(E'id\n1\n', 'csv'));

-- Documents count against the month's quota.
SELECT documents FROM driftguard.usage ORDER BY month DESC LIMIT 1 \gset
\echo :documents
SELECT drift_set_quota(documents => :documents);
SELECT arrives('late.json', '{}');

-- Purging leaves pending events alone.
SELECT drift_purge();
SELECT drift_purge('0 s');
TABLE states;
SELECT count(*) AS sightings FROM driftguard.sighting;

-- Each filter has an index.
INSERT INTO driftguard.event (digest, org, contract_id, contract, version, origin, blocked, status, score,
                              result, severity, violated, summary, report, created_at)
SELECT '', 'default', 0, 'filler', 1, 'check', false, 'resolved', 5, 'pass', 'trivial', false, '', '{}', '2010-01-01'
FROM generate_series(1, 3000);
ANALYZE driftguard.event;
CREATE FUNCTION index_for(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
    RETURN jsonb_path_query_first(plan, '$.**."Index Cond" ? (@ like_regex "org")');
END $$;
SELECT filter, index_for('SELECT id FROM driftguard.events WHERE ' || filter) ~ split_part(filter, ' ', 1) AS indexed
FROM unnest(ARRAY['status = ''ignored''', 'severity = ''major''', 'contract = ''t''', 'created_at > ''2020-01-01''']) filter;

-- The inbox is read in the order of its index, with no sort.
CREATE FUNCTION plan_of(query text) RETURNS jsonb LANGUAGE plpgsql SET enable_sort = off AS $$
DECLARE plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
    RETURN plan;
END $$;
SELECT plan @? '$.**."Index Name" ? (@ == "event_inbox")' AS indexed, plan @? '$.**."Sort Key"' AS sorted
FROM plan_of('SELECT * FROM driftguard.inbox LIMIT 50') plan;

DROP VIEW states;
DROP FUNCTION arrives, index_for, plan_of;
DROP EXTENSION driftguard;
DROP TABLE t;
CREATE EXTENSION driftguard;
