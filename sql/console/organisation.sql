-- The API's routes on the caller, the members and the metrics.

CREATE FUNCTION driftguard.api_levels() RETURNS TABLE (org text, level integer)
    AS 'MODULE_PATHNAME', 'dg_api_levels' LANGUAGE c STABLE;
COMMENT ON FUNCTION driftguard.api_levels IS
    'The organisations in which the current user has a level, from 1 for viewer to 3 for admin';

CREATE FUNCTION driftguard.api_me(OUT role text, OUT database text, OUT org text, OUT levels jsonb,
                                  OUT observed_since timestamptz)
    LANGUAGE plpgsql
AS $$
BEGIN
    SELECT current_user, current_database(), current_setting('driftguard.org'),
           coalesce(jsonb_object_agg(l.org, (ARRAY['viewer', 'editor', 'admin'])[l.level]), '{}'),
           @extschema@.drift_observed_since()
    INTO role, database, org, levels, observed_since FROM driftguard.api_levels() l;
END
$$;
COMMENT ON FUNCTION driftguard.api_me IS 'Who is asking, and with which levels';

CREATE FUNCTION driftguard.api_grant(role text, level text) RETURNS void
    LANGUAGE sql
AS $$
    SELECT @extschema@.drift_grant(quote_ident(role)::regrole, level)
$$;
COMMENT ON FUNCTION driftguard.api_grant IS 'drift_grant, for a name without SQL''s quotes';

CREATE FUNCTION driftguard.api_revoke(role text) RETURNS void
    LANGUAGE sql
AS $$
    SELECT @extschema@.drift_revoke(quote_ident(role)::regrole)
$$;
COMMENT ON FUNCTION driftguard.api_revoke IS 'drift_revoke, for a name without SQL''s quotes';

CREATE FUNCTION driftguard.api_label(name text, value text) RETURNS text
    LANGUAGE sql IMMUTABLE
    RETURN name || '="' || replace(regexp_replace(value, '["\\]', '\\\&', 'g'), E'\n', '\n') || '"';
COMMENT ON FUNCTION driftguard.api_label IS 'A label in Prometheus''s text format';

-- All are gauges, since drift_purge can lower any count.
CREATE FUNCTION driftguard.api_metrics() RETURNS text
    LANGUAGE plpgsql
AS $$
BEGIN
    RETURN (
        WITH metric (name, help, samples) AS (VALUES
            ('status', '0 for ok, 1 for warning and 2 for critical', (
                SELECT jsonb_object_agg(driftguard.api_label('subject', subject),
                                        array_position('{ok, warning, critical}', status) - 1)
                FROM @extschema@.drift_status())),
            ('pending_events', 'Events that wait for a review', (
                SELECT jsonb_object_agg(driftguard.api_label('severity', severity), coalesce(n, 0))
                FROM unnest('{major, minor, trivial}'::text[]) severity
                LEFT JOIN (SELECT severity, count(*) FROM driftguard.events
                           WHERE status = 'pending' GROUP BY 1) e (severity, n) USING (severity))),
            ('refusals', 'Refused attempts on record', (
                SELECT jsonb_build_object('', coalesce(sum(seen), 0))
                FROM driftguard.events WHERE blocked)),
            ('late_files', 'Contracts whose file is overdue', (
                SELECT jsonb_build_object('', count(*)) FROM @extschema@.drift_check_arrivals())),
            ('queued_messages', 'Notifications that wait to be sent', (
                SELECT jsonb_object_agg(driftguard.api_label('channel', name), queued)
                FROM driftguard.channels)),
            ('connection_failures', 'Polls that failed in a row', (
                SELECT jsonb_object_agg(driftguard.api_label('connection', name), failures)
                FROM driftguard.connections)),
            ('due_polls', 'Connections that wait to be polled', (
                SELECT jsonb_build_object('', count(*)) FROM driftguard.connections
                WHERE NOT paused AND next_poll_at <= now())))
        SELECT string_agg(format(
            E'# HELP driftguard_%1$s %2$s\n# TYPE driftguard_%1$s gauge\n%3$s', name, help, (
                SELECT string_agg(format(E'driftguard_%s{%s} %s\n', name, concat_ws(
                           ',', driftguard.api_label('org', current_setting('driftguard.org')),
                           nullif(key, '')), value), '')
                FROM jsonb_each(samples))), '')
        FROM metric);
END
$$;
COMMENT ON FUNCTION driftguard.api_metrics IS 'The organisation''s figures, for Prometheus';
