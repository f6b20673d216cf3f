-- Monitors, the outbox and connections, as far as SQL goes.
\set VERBOSITY terse
CREATE ROLE regress_service;
CREATE ROLE regress_service_editor;
SELECT drift_org_create('service');
SET driftguard.org = 'service';
SELECT drift_grant('regress_service_editor', 'editor');
SELECT drift_define('feed', drift_infer('{"id": 1, "name": "a"}')),
       drift_define('other', drift_infer('{"id": 1}'));

-- Only a superuser names the service role, which is no superuser.
\set VERBOSITY sqlstate
SELECT drift_set_service_role(quote_ident(current_user)::regrole);
SET ROLE regress_service_editor;
SELECT drift_set_service_role('regress_service_editor');
RESET ROLE;
\set VERBOSITY terse
SELECT drift_set_service_role('regress_service');

-- An editor sets things up, and cannot drop them.
SET ROLE regress_service_editor;
SELECT drift_monitor_create('feed') AS token \gset
SELECT :'token' ~ '^[0-9a-f]{64}$' AS is_random, drift_monitor_create('feed') <> :'token' AS differs;
SELECT drift_monitor_create('feed', 'feed');
SELECT drift_monitor_create('feed', '');
SELECT name, contract, paused, created_by FROM driftguard.monitors ORDER BY name;
SELECT drift_channel_create('all', 'webhook', 'gAAAAAa'),
       drift_channel_create('major', 'slack', 'gAAAAAb', min_severity => 'major'),
       drift_channel_create('other', 'slack', 'gAAAAAc', contract => 'other'),
       drift_channel_create('first', 'slack', 'gAAAAAd', monitor => 'feed'),
       drift_channel_create('second', 'slack', 'gAAAAAe', monitor => 'feed_2');
SELECT drift_channel_create('all', 'webhook', 'gAAAAAa');
SELECT drift_channel_create('x', 'slack', 'a plain secret');
SELECT drift_channel_create('x', 'mail', 'gAAAAAa');
SELECT drift_channel_create('x', 'slack', 'gAAAAAa', 'other', 'feed');
SELECT drift_channel_alter('all', 'none');
SELECT drift_connection_create('drop', 'minio', 'feed', '{"bucket_name": "b"}', 'gAAAAAf');
SELECT drift_connection_create('x', 'local', 'feed', '{}', 'gAAAAAf');
SELECT drift_connection_create('x', 'ftp', 'feed', '{"password": "p"}', 'gAAAAAf');
SELECT drift_connection_alter('drop', poll_interval_minutes => 0);
SELECT drift_connection_alter('drop', file_pattern => '*.json');
SELECT name, kind, contract, options, file_pattern, poll_interval_minutes, health
FROM driftguard.connections;
SELECT drift_monitor_drop('feed');
SELECT drift_channel_drop('all');
SELECT drift_connection_drop('drop');

-- Each of the program's functions refuses anyone else.
SELECT drift_ingest(sha256(:'token'), '{}');
DO $$
DECLARE
    call text;
BEGIN
    FOR call IN
        SELECT format('SELECT driftguard.%s(%s)', proname,
                      array_to_string(array_fill('NULL'::text, ARRAY[pronargs]), ', '))
        FROM pg_proc WHERE proname LIKE 'service\_%' ORDER BY 1
    LOOP
        BEGIN
            EXECUTE call;
            RAISE WARNING 'allowed: %', call;
        EXCEPTION WHEN insufficient_privilege THEN
            RAISE NOTICE '%: %', call, SQLERRM;
        END;
    END LOOP;
END
$$;
SELECT driftguard.take_document(1, 'drop', '{}', 'a.json');

-- The service role takes documents in, and sees nothing.
SET ROLE regress_service;
SELECT count(*) FROM driftguard.monitors;
SELECT jsonb_pretty(drift_ingest(sha256(:'token'), '{"id": 2, "name": "b"}'));
SELECT drift_ingest(sha256(:'token'), '{"id": 2, "name": "b", "more": 1}') -> 'alert_queued' AS new;
SELECT drift_ingest(sha256(:'token'), '{"id": 3, "name": "c", "more": 2}') -> 'alert_queued' AS again;
SELECT jsonb_pretty(drift_ingest(sha256(:'token'), '{"id": "x"}', 'b.json') - 'event_id');
\set VERBOSITY sqlstate
SELECT drift_ingest(sha256('wrong'), '{}');
SELECT drift_ingest(sha256(:'token'), '{"id": ');
SELECT drift_ingest(sha256(:'token'), 'hello');
SELECT drift_ingest(sha256(:'token'), NULL);
\set VERBOSITY terse
RESET ROLE;
SELECT origin, actor, source, severity, seen FROM driftguard.events ORDER BY id;
SELECT documents FROM driftguard.usage ORDER BY month DESC LIMIT 1;

-- A resolution goes where its event went; other reviews and rolled-back work go nowhere.
SELECT drift_resolve(id) FROM driftguard.events WHERE severity = 'major';
SELECT drift_ignore(id) FROM driftguard.events WHERE severity = 'trivial';
BEGIN;
SELECT result FROM drift_check('other', drift_infer('{"id": "x"}'));
ROLLBACK;
SELECT h.name, message ->> 'type' AS type, message ->> 'severity' AS severity,
       message -> 'change_count' AS changes
FROM driftguard.outbox o JOIN driftguard.channel h ON h.id = o.channel_id ORDER BY h.name, o.id;

-- Pausing, a new token and the quota.
SELECT drift_monitor_pause('feed');
SELECT drift_ingest(sha256(:'token'), '{}');
SELECT drift_monitor_resume('feed');
SELECT drift_monitor_rotate('feed') AS new_token \gset
SELECT driftguard.service_knows_token(sha256(:'token')) AS old,
       driftguard.service_knows_token(sha256(:'new_token')) AS new;
SELECT drift_set_quota(documents => 4);
SELECT drift_ingest(sha256(:'new_token'), '{}');
SELECT drift_set_quota();

-- A file is taken once for each size and time. A leased connection is not handed out again.
SET ROLE regress_service;
SELECT id AS connection, holder FROM driftguard.service_claim_poll(60) \gset
SELECT count(*) FROM driftguard.service_claim_poll(60, :connection);
SELECT driftguard.service_take_file(:connection, 'a.json', 9, modified, '{"id": 1}', NULL)
FROM unnest('{2026-01-01Z, 2026-01-01Z, 2026-01-02Z}'::timestamptz[]) modified;
SELECT name, size FROM driftguard.service_new_files(:connection, '[
    {"name": "a.json", "size": 9, "modified_at": "2026-01-01T01:00:00+01"},
    {"name": "a.json", "size": 8, "modified_at": "2026-01-01T00:00:00Z"}]');
SELECT driftguard.service_finish_poll(:connection, :holder, NULL);
SELECT count(*) FROM driftguard.service_claim_poll(60);
RESET ROLE;

-- Dropping a monitor or a contract takes along what hangs on it.
SELECT drift_monitor_drop('feed');
SELECT name, contract, monitor, queued FROM driftguard.channels ORDER BY name;
SELECT drift_drop('feed'), drift_drop('other');
SELECT name FROM driftguard.channels ORDER BY name;
SELECT drift_channel_drop('all'), drift_channel_drop('major');
SELECT (SELECT count(*) FROM driftguard.monitor) AS monitors,
       (SELECT count(*) FROM driftguard.connection) AS connections,
       (SELECT count(*) FROM driftguard.taken_file) AS files,
       (SELECT count(*) FROM driftguard.outbox) AS messages;

SELECT drift_set_service_role(NULL), drift_revoke('regress_service_editor');
DROP ROLE regress_service, regress_service_editor;
DROP EXTENSION driftguard;
CREATE EXTENSION driftguard;
