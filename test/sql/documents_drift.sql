-- Comparing documents, and a contract's life with them.
\pset format unaligned
\pset tuples_only on
CREATE FUNCTION pg_temp.drift(old text, new text) RETURNS text LANGUAGE sql AS $$
    SELECT coalesce(string_agg(format('%s %s', change->>'code', change->>'path'), ', '), 'none')
    FROM jsonb_path_query(drift_compare(drift_infer(old), drift_infer(new)),
        '$.* ? (exists(@.code))') AS change $$;

-- What a sample cannot show is not drift.
SELECT pg_temp.drift('{"a": {"b": 1}, "t": [{"c": 1}]}', '{"a": null, "t": []}');
SELECT pg_temp.drift('[{"a": 1}]', '[]'), pg_temp.drift('[{"a": 1}]', '{}');
SELECT pg_temp.drift('[{"a": {"b": 1}}, {"a": [1]}]', new)
FROM unnest(ARRAY['{"a": {"b": 1}}', '{"a": [1]}', '{"a": {}}']) AS new;

-- A container is known by its content, unless that is too little or a sibling has the same.
SELECT pg_temp.drift('{"ship": [{"x": 1, "y": 2}]}', '{"delivery": [{"y": 1, "x": 2}]}');
SELECT pg_temp.drift('{"ship": {"x": 1}}', '{"delivery": {"x": 1}}');
SELECT pg_temp.drift('{"ship": {"x": 1, "y": 2}, "bill": {"x": 1, "y": 2}}',
    '{"delivery": {"x": 1, "y": 2}}');

-- An XML element with attributes and no text still shows its attributes.
SELECT pg_temp.drift('<o><link href="a" rel="b"/></o>', new)
FROM unnest(ARRAY['<o><link href="a"/></o>', '<o><link href="a" rel="b">text</link></o>',
    '<o><link/></o>']) AS new;

-- Its elements are not reported as removed, as under any null.
SELECT pg_temp.drift('<o><lines count="1"><line>a</line></lines></o>', '<o><lines count="0"/></o>');

-- A key that needs quotes in a path is still the column of that name.
SELECT pg_temp.drift(E'No.,5" pipe\n1,2\n', '{"No.": 1, "5\" pipe": 2}');

-- X12
CREATE FUNCTION pg_temp.x12(version text, sets text) RETURNS text LANGUAGE sql
RETURN 'ISA*00**00**ZZ*A*ZZ*B*260101*1200*U*00401*1*0*T*:~GS*PO*A*B*20260101*1200*1*X*' || version
    || '~' || sets || 'GE*1*1~IEA*1*1~';
SELECT pg_temp.drift(pg_temp.x12('004010', 'ST*837*1~CLM*a:b~SE*3*1~ST*997*2~SE*2*2~'),
    pg_temp.x12('005010', 'ST*837*1~CLM*a~SE*3*1~'));
SELECT drift_define('claims', drift_infer(pg_temp.x12('004010', 'ST*837*1~SE*2*1~')));
SELECT drift_learn('claims', drift_infer(pg_temp.x12('005010', 'ST*837*1~SE*2*1~')));
SELECT version, (drift_check('claims', drift_infer(pg_temp.x12(version, 'ST*837*1~SE*2*1~')))).score
FROM unnest(ARRAY['004010', '005010', '006020']) AS version;

-- Learning, directly and from an event
SELECT drift_define('orders_feed', drift_infer('{"id": 1, "price": 10, "coupon": "SPRING"}'));
SELECT drift_learn('orders_feed', drift_infer('{"id": 2, "price": 9.5}'));
SELECT drift_learn('orders_feed', drift_infer('{"id": 2, "price": 9.5}'));
SELECT code, path FROM drift_diff('orders_feed', drift_infer('{"id": "A-3", "price": 1.25}'));
SELECT event_id FROM drift_check('orders_feed', drift_infer('{"id": 3, "by_sku": {"a": 1}}')) \gset
SELECT drift_resolve(:event_id, learn => true);
SELECT drift_alter_column('orders_feed', 'by_sku', '{"type": "json"}');
SELECT severity FROM drift_check('orders_feed', drift_infer('{"id": 4, "by_sku": {"b": [1]}}'));

SELECT drift_drop('claims'), drift_drop('orders_feed');

-- A flat name meets the JSON key that a path has to quote
SELECT drift_compare(drift_infer(E'a.b,"""c"" d",\n1,2,\n', 'csv'),
                     drift_infer('{"a.b": 1, "\"c\" d": 2}')) ->> 'severity';
DROP EXTENSION driftguard;
CREATE EXTENSION driftguard;
