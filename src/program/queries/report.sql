-- All that the report's page shows, as one object from one snapshot: for the last $1 days, and with
-- at most $2 events. To keep the page small, a contract has its last 20 versions, an event its
-- last 20 files and attempts, and a shape of more than 500 columns is left out.
WITH period AS (
    SELECT current_date - ($1::integer - 1) AS first_day
), wanted AS NOT MATERIALIZED (
    SELECT * FROM driftguard.events
    WHERE status = 'pending' OR last_seen_at >= (SELECT first_day FROM period)
), chosen AS (
    -- Pending events come first, in the inbox's order.
    SELECT id, row_number() OVER (ORDER BY place, id DESC) AS position
    FROM ((SELECT id, row_number() OVER () AS place FROM driftguard.inbox LIMIT $2::integer)
          UNION ALL
          (SELECT id, NULL FROM wanted WHERE status <> 'pending'
           ORDER BY last_seen_at DESC LIMIT $2::integer)) AS candidates
    ORDER BY position LIMIT $2::integer
), event AS (
    SELECT position, e.*
    FROM chosen, LATERAL (SELECT * FROM driftguard.events WHERE id = chosen.id) AS e
), tally AS (
    SELECT contract, count(*) AS events, count(*) FILTER (WHERE status = 'pending') AS pending,
           count(*) FILTER (WHERE status = 'pending' AND violated AND NOT blocked) AS violations,
           count(*) FILTER (WHERE blocked AND last_seen_at >= (SELECT first_day FROM period))
               AS refused
    FROM wanted GROUP BY contract
), history AS (
    SELECT v.contract AS name,
           json_agg(json_build_object(
               'version', v.version, 'reason', v.reason, 'summary', v.summary, 'note', v.note,
               'created_by', v.created_by, 'created_at', v.created_at,
               'shape', CASE WHEN jsonb_array_length(v.shape -> 'columns') <= 500 THEN v.shape END)
               ORDER BY v.version DESC) AS versions
    FROM driftguard.versions AS v
    JOIN driftguard.contracts AS c ON c.name = v.contract AND v.version > c.version - 20
    GROUP BY v.contract
)
SELECT json_build_object(
    'database', current_database(), 'org', current_setting('driftguard.org'), 'now', now(),
    'org_literal', quote_literal(current_setting('driftguard.org')), 'days', $1::integer,
    'schema', (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'driftguard'),
    'can_approve', to_regclass('driftguard.approvals') IS NOT NULL,
    'first_day', (SELECT first_day FROM period),
    'totals', (SELECT json_build_object(
                          'events', coalesce(sum(events), 0), 'pending', coalesce(sum(pending), 0),
                          'refused', coalesce(sum(refused), 0))
               FROM tally),
    'timeline', ARRAY(
        SELECT json_build_object('day', created_at::date, 'severity', severity, 'events', count(*))
        FROM driftguard.events WHERE created_at >= (SELECT first_day FROM period)
        GROUP BY created_at::date, severity),
    'events', ARRAY(
        SELECT json_build_object(
                   'id', id, 'contract', contract, 'version', version, 'origin', origin,
                   'source', source, 'score', score, 'result', result, 'severity', severity,
                   'violated', violated, 'blocked', blocked, 'status', status, 'summary', summary,
                   'actor', actor, 'application', application, 'statement', statement,
                   'seen', seen, 'created_at', created_at, 'last_seen_at', last_seen_at,
                   'files', ARRAY(
                       SELECT json_build_object('source', s.source, 'seen_at', seen_at)
                       FROM driftguard.sightings AS s WHERE event_id = event.id
                       ORDER BY seen_at DESC LIMIT 20),
                   'attempts', ARRAY(
                       SELECT json_build_object('actor', a.actor, 'application', a.application,
                                                'attempted_at', attempted_at)
                       FROM @attempts@ AS a WHERE event.blocked AND event_id = event.id
                       ORDER BY attempted_at DESC LIMIT 20),
                   'reviews', ARRAY(
                       SELECT to_json(r) FROM driftguard.reviews AS r WHERE event_id = event.id
                       ORDER BY r.id),
                   'report', report, 'target', target,
                   'is_document', shape ->> 'origin' <> 'relation',
                   'shape', CASE WHEN jsonb_array_length(shape -> 'columns') <= 500 THEN shape END)
        FROM event ORDER BY position),
    'contracts', ARRAY(
        SELECT json_build_object(
                   'name', name, 'relation', relation, 'mode', mode, 'version', version,
                   'columns', jsonb_array_length(shape -> 'columns'), 'tags', tags,
                   'vendor', vendor, 'description', description, 'updated_at', updated_at,
                   'pending', coalesce(pending, 0), 'violations', coalesce(violations, 0),
                   'versions', versions,
                   -- Through jsonb, since the view of 0.1.0 lacks the column.
                   'remote_relation', CASE WHEN relation IS NULL THEN to_jsonb(c) -> 'remote_relation' END)
        FROM driftguard.contracts c JOIN history USING (name) LEFT JOIN tally ON contract = name
        ORDER BY violations > 0 IS TRUE DESC, coalesce(pending, 0) DESC, name),
    'connections', ARRAY(
        SELECT json_build_object(
                   'name', name, 'kind', kind, 'contract', contract, 'health', health,
                   'paused', paused, 'failures', failures, 'last_error', last_error,
                   'last_polled_at', last_polled_at, 'file_pattern', file_pattern,
                   'poll_interval_minutes', poll_interval_minutes)
        FROM driftguard.connections ORDER BY failures DESC, name))
