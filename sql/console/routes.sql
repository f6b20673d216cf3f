-- The API's routes. They are all that the service role can do with a token.
--
-- A route's target is a function, whose arguments are its parameters, or a view, which is narrowed
-- by the columns that the path names. "result" is a view's order, or the key under which a lone
-- value is returned. The program does the rest of the routes that have "program_takes", which lists
-- the parameters that it reads itself.
--
-- The level is checked first, so that an outsider gets 403 and not an empty list. "none" needs any
-- identity, and "login" one that is not a token. The targets check access themselves as well.

CREATE FUNCTION driftguard.api_routes()
    RETURNS TABLE (method text, path text, level text, target text, result text,
                   program_takes jsonb, summary text)
    LANGUAGE sql IMMUTABLE
AS $$
SELECT split_part(route, ' ', 1), split_part(route, ' ', 2), level,
       CASE WHEN target LIKE 'drift\_%' THEN '@extschema@.' ELSE 'driftguard.' END || target,
       result, program_takes::jsonb, summary
FROM (VALUES
    ('POST login', NULL, NULL, NULL, '{"role": "text", "password": "text"}',
     'Log in with a PostgreSQL role and its password, and get a cookie'),
    ('DELETE login', 'login', NULL, NULL, '{}', 'Log out'),
    ('GET me', 'none', 'api_me', NULL, NULL, 'The role, and its level in each organisation'),
    ('GET tokens', 'none', 'tokens', 'role, name', NULL, 'List the role''s API tokens'),
    ('POST tokens', 'login', 'drift_token_create', 'token', NULL,
     'Make a token, which is shown once. A token cannot make another'),
    ('DELETE tokens/{name}', 'none', 'drift_token_revoke', NULL, NULL, 'Revoke a token'),

    ('GET events', 'viewer', 'api_events', NULL, NULL, 'List and search events'),
    ('GET events/{event}', 'viewer', 'api_event', NULL, NULL,
     'An event, with its report and both shapes'),
    ('GET events/{event_id}/attempts', 'viewer', 'attempts', 'attempted_at DESC', NULL,
     'List an event''s refused attempts'),
    ('GET events/{event_id}/files', 'viewer', 'sightings', 'seen_at DESC', NULL,
     'List the files that showed an event''s drift'),
    ('GET events/{event_id}/reviews', 'viewer', 'reviews', 'id', NULL, 'List an event''s reviews'),
    ('POST events/{event}/options', 'viewer', 'api_review_options', NULL, NULL,
     'Try each review and roll it back, to list those that would work and what they would do'),
    ('POST events/{event}/resolve', 'editor', 'drift_resolve', NULL, NULL,
     'Resolve an event, and optionally update the contract or learn from the file'),
    ('POST events/{event}/approve', 'editor', 'drift_approve', NULL, NULL,
     'Let a refused attempt''s changes through, once'),
    ('POST events/{event}/ignore', 'editor', 'drift_ignore', NULL, NULL, 'Ignore an event'),
    ('POST events/{event}/reject', 'admin', 'drift_reject', NULL, NULL, 'Reject an event'),
    ('POST events/{event}/reopen', 'admin', 'drift_reopen', NULL, NULL, 'Reopen an event'),
    ('POST reviews', 'editor', 'api_review_all', NULL, NULL,
     'Review several events, all or none: resolve, update, learn, approve, ignore, reject or reopen'),

    ('GET contracts', 'viewer', 'api_contracts', NULL, NULL, 'List and search contracts'),
    ('POST contracts', 'editor', 'api_contract_create', 'version', NULL,
     'Make a contract from the shapes of one or more samples'),
    ('POST captures', 'editor', 'drift_capture', 'name', NULL,
     'Make a contract from a relation, which is given with its schema'),
    ('POST imports', 'editor', 'drift_import', 'name', NULL,
     'Make or update contracts from the text of a contract file'),
    ('GET contracts/{contract}', 'viewer', 'api_contract', NULL, NULL, 'A contract and its shape'),
    ('PUT contracts/{name}', 'editor', 'drift_define', 'version', NULL,
     'Declare a contract, or its next version'),
    ('PATCH contracts/{contract}', 'editor', 'drift_alter', NULL, NULL,
     'Change a contract''s mode, rules, reading, tags and other properties'),
    ('DELETE contracts/{contract}', 'admin', 'drift_drop', NULL, NULL, 'Remove a contract'),
    ('PATCH contracts/{contract}/columns/{path}', 'editor', 'drift_alter_column', 'version', NULL,
     'Merge keys, such as severity, into a column'),
    ('PUT contracts/{contract}/columns/{path}/deprecation', 'editor', 'drift_deprecate', 'version',
     NULL, 'Announce when a column may go. An "until" of null withdraws that'),
    ('GET contracts/{contract}/versions', 'viewer', 'api_versions', NULL, NULL,
     'List a contract''s versions, newest first'),
    ('GET contracts/{contract}/versions/{version}', 'viewer', 'api_version', NULL, NULL,
     'A version and its shape'),
    ('POST contracts/{contract}/revert', 'editor', 'drift_revert', 'version', NULL,
     'Copy an old version as the newest'),
    ('POST contracts/{contract}/check', 'viewer', 'api_check', NULL, NULL,
     'Compare a contract with its relation, and record any drift'),
    ('POST contracts/{contract}/files', 'viewer', 'api_check_file', NULL, NULL,
     'Check a file against a contract. An editor''s check records any drift'),
    ('GET contracts/{contract}/repair', 'viewer', 'drift_repair', 'sql', NULL,
     'The DDL that would bring the relation back to its contract'),
    ('GET contracts/{contract}/export', 'viewer', 'drift_export', 'document', NULL,
     'A contract as the text of a file: json, dbt or odcs'),
    ('GET contracts/{contract}/uses', 'viewer', 'api_uses', NULL, NULL,
     'List who used each column of a contract''s relation'),
    ('GET impact', 'viewer', 'drift_impact', NULL, NULL,
     'List what would break if a relation or a column went away'),
    ('GET relations', 'viewer', 'api_relations', NULL, NULL,
     'List the relations that the role may read'),
    ('GET labels', 'viewer', 'api_labels', NULL, NULL,
     'The contracts'' names, vendors and tags: up to 1,000 of each'),

    ('POST shapes', 'viewer', 'api_shape', NULL, NULL, 'Read a file''s shape, and store nothing'),
    ('POST comparisons', 'viewer', 'drift_compare', NULL, NULL,
     'Compare two shapes, and store nothing'),

    ('GET monitors', 'viewer', 'monitors', 'name', NULL, 'List monitors'),
    ('POST monitors', 'editor', 'drift_monitor_create', 'token', '{}',
     'Make a monitor. Its token and "url" are shown once'),
    ('POST monitors/{name}/rotate', 'editor', 'drift_monitor_rotate', 'token', '{}',
     'Replace a monitor''s token. The new one and its "url" are shown once'),
    ('POST monitors/{name}/pause', 'editor', 'drift_monitor_pause', NULL, NULL, 'Pause a monitor'),
    ('POST monitors/{name}/resume', 'editor', 'drift_monitor_resume', NULL, NULL,
     'Resume a monitor'),
    ('DELETE monitors/{name}', 'admin', 'drift_monitor_drop', NULL, NULL, 'Remove a monitor'),

    ('GET connection-kinds', 'viewer', NULL, NULL, '{}',
     'The kinds of connection, with the options and credentials of each'),
    ('GET connections', 'viewer', 'connections', 'name', NULL, 'List connections and their health'),
    ('POST connections', 'editor', 'drift_connection_create', NULL, '{"credentials": "jsonb"}',
     'Add a connection. Its credentials are stored encrypted'),
    ('GET connections/{connection}/files', 'viewer', 'files', 'taken_at DESC, name', NULL,
     'List the files that a connection took'),
    ('PATCH connections/{name}', 'editor', 'drift_connection_alter', NULL, NULL,
     'Pause a connection, or change its pattern or interval'),
    ('POST connections/{name}/test', 'editor', NULL, NULL, '{}',
     'Reach a connection, and count the files "listed" and "matched"'),
    ('POST connections/{name}/poll', 'editor', 'drift_connection_poll', NULL, NULL,
     'Have a connection polled now'),
    ('DELETE connections/{name}', 'admin', 'drift_connection_drop', NULL, NULL,
     'Remove a connection'),

    ('GET channels', 'viewer', 'channels', 'name', NULL, 'List channels'),
    ('POST channels', 'editor', 'drift_channel_create', NULL, '{"credentials": "jsonb"}',
     'Add a channel. Its credentials hold "url", and a webhook''s new "secret" is shown once'),
    ('PATCH channels/{name}', 'editor', 'drift_channel_alter', NULL, NULL,
     'Set the lowest severity that a channel hears of'),
    ('POST channels/{name}/test', 'editor', NULL, NULL, '{}', 'Send a test message'),
    ('DELETE channels/{name}', 'admin', 'drift_channel_drop', NULL, NULL, 'Remove a channel'),

    ('GET members', 'admin', 'members', 'role', NULL, 'List members'),
    ('PUT members/{role}', 'admin', 'api_grant', NULL, NULL, 'Give a role a level'),
    ('DELETE members/{role}', 'admin', 'api_revoke', NULL, NULL, 'Take a role''s level away'),
    ('GET usage', 'admin', 'usage', 'month DESC', NULL, 'List each month''s usage, with the quotas'),
    ('PUT quota', 'admin', 'drift_set_quota', NULL, NULL,
     'Set both quotas. One that is left out has no limit'),
    ('GET audit', 'viewer', 'audit', 'id DESC', NULL,
     'List who changed a mode, a binding, a watch or a member'),
    ('GET status', 'viewer', 'drift_status', NULL, NULL, 'List whether each part is at work'),
    ('GET metrics', 'viewer', 'api_metrics', 'text', NULL, 'The text that /metrics serves')
) route (route, level, target, result, program_takes, summary)
$$;
COMMENT ON FUNCTION driftguard.api_routes IS 'The routes under /api/v1';
