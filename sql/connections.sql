-- Connections to buckets and file servers, the files that they have taken, and what the program
-- needs to poll them and to rotate its key.

CREATE FUNCTION driftguard.file_digest(name text, size bigint, modified_at timestamptz)
    RETURNS bytea
    LANGUAGE sql STABLE
    RETURN sha256(int8send(size) || timestamptz_send(modified_at) || convert_to(name, 'UTF8'));
COMMENT ON FUNCTION driftguard.file_digest IS 'What tells one version of a file from another';

-- Polls that succeed are not enough for health: the last file must also have been readable. A
-- packed file's own row is written after its members arrived, so it is not taken for the last.
CREATE VIEW driftguard.connections WITH (security_barrier) AS
SELECT n.name, n.kind, c.name AS contract, n.options, n.file_pattern, n.poll_interval_minutes,
       n.paused,
       CASE WHEN n.health = 'healthy' AND unread.error IS NOT NULL THEN 'warning'
            ELSE n.health END AS health,
       n.failures, coalesce(n.last_error, unread.error COLLATE "default") AS last_error,
       n.last_polled_at, n.next_poll_at, n.created_by, n.created_at, n.org, arrived.last_file_at
FROM driftguard.connection n
LEFT JOIN driftguard.contract c ON c.id = n.contract_id
CROSS JOIN LATERAL (
    SELECT max(arrived_at) AS last_file_at FROM driftguard.arrival a
    WHERE a.contract_id = c.id AND a.origin = 'connection' AND a.name = n.name
      AND a.arrived_at >= n.created_at) arrived
LEFT JOIN LATERAL (
    SELECT f.name || ': ' || f.error AS error
    FROM (SELECT * FROM driftguard.taken_file
          WHERE connection_id = n.id AND taken_at <= arrived.last_file_at
          ORDER BY taken_at DESC LIMIT 1) f
    JOIN driftguard.event e ON e.id = f.event_id AND e.status = 'pending') unread ON true
WHERE n.org = (SELECT driftguard.visible_org('viewer'));
COMMENT ON VIEW driftguard.connections IS 'The buckets and servers that are polled, and their health';

CREATE VIEW driftguard.files WITH (security_barrier) AS
SELECT n.name AS connection, f.name, f.size, f.modified_at, f.event_id, f.error, f.taken_at, n.org
FROM driftguard.taken_file f
JOIN driftguard.connection n ON n.id = f.connection_id
WHERE n.org = (SELECT driftguard.visible_org('viewer'));
COMMENT ON VIEW driftguard.files IS
    'Each file that a connection took, with its event or the reason that it could not be read';

CREATE FUNCTION drift_connection_create(name text, kind text, contract text, options jsonb,
                                        sealed text, file_pattern text = NULL,
                                        poll_interval_minutes integer = NULL,
                                        replace boolean = false)
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_connection_create IS
    'Stores a connection whose credentials "driftguard connection add" has encrypted';

CREATE FUNCTION drift_connection_alter(name text, file_pattern text = NULL,
                                       poll_interval_minutes integer = NULL, paused boolean = NULL)
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_connection_alter IS 'Changes the settings that are not null';

CREATE FUNCTION drift_connection_poll(name text)
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_connection_poll IS 'Has "driftguard serve" poll a connection now';

CREATE FUNCTION drift_connection_drop(name text)
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_connection_drop IS 'Removes a connection and its list of files';

-- The next poll is planned at the start of this one, so that a request made meanwhile stands.
-- A lease that was never given back marks a poll that was cut off, which is due again.
CREATE FUNCTION driftguard.service_claim_poll(lease_seconds integer, only_id bigint = NULL)
    RETURNS TABLE (id bigint, holder integer, org text, name text, kind text, sealed text,
                   options jsonb, file_pattern text)
    LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT driftguard.require_service();
    UPDATE driftguard.connection n
    SET leased_by = pg_backend_pid(), leased_until = now() + lease_seconds * interval '1 second',
        next_poll_at = now() + n.poll_interval_minutes * interval '1 minute'
    WHERE n.id = (
        SELECT d.id FROM driftguard.connection d
        WHERE coalesce(d.id = only_id,
                       NOT d.paused AND (d.next_poll_at <= now() OR d.leased_by IS NOT NULL))
          AND NOT driftguard.is_leased(d.leased_by, d.leased_until)
        ORDER BY d.next_poll_at LIMIT 1
        FOR NO KEY UPDATE SKIP LOCKED)
    RETURNING n.id, n.leased_by, n.org, n.name, n.kind, n.sealed, n.options, n.file_pattern;
END;
COMMENT ON FUNCTION driftguard.service_claim_poll IS
    'For the program: leases a connection that is due, or the one given';

CREATE FUNCTION driftguard.service_renew_poll(connection_id bigint, holder integer,
                                              lease_seconds integer)
    RETURNS SETOF bigint
    LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT driftguard.require_service();
    UPDATE driftguard.connection SET leased_until = now() + lease_seconds * interval '1 second'
    WHERE id = connection_id AND leased_by = holder
    RETURNING id;
END;
COMMENT ON FUNCTION driftguard.service_renew_poll IS
    'For the program: extends a lease, and returns no row if it was lost';

CREATE FUNCTION driftguard.service_new_files(connection_id bigint, listing jsonb)
    RETURNS TABLE (name text, size bigint, modified_at timestamptz)
    LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT driftguard.require_service();
    SELECT l.name, l.size, l.modified_at
    FROM jsonb_to_recordset(listing) l (name text, size bigint, modified_at timestamptz)
    WHERE (SELECT true FROM driftguard.taken_file f
           WHERE f.connection_id = $1
             AND f.digest = driftguard.file_digest(l.name, l.size, l.modified_at)) IS NULL
    ORDER BY l.modified_at, l.name;
END;
COMMENT ON FUNCTION driftguard.service_new_files IS
    'For the program: the files of a listing that have not been taken, oldest first';

CREATE FUNCTION driftguard.take_document(contract_id bigint, connection text, document bytea,
                                         source text, error text = NULL)
    RETURNS jsonb
    AS 'MODULE_PATHNAME', 'dg_take_connection_document' LANGUAGE c;
COMMENT ON FUNCTION driftguard.take_document IS 'What drift_ingest does, for a connection''s file';

CREATE FUNCTION driftguard.service_take_file(connection_id bigint, name text, size bigint,
                                             modified_at timestamptz, document bytea, error text)
    RETURNS text
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
    source driftguard.connection;
    digest bytea := driftguard.file_digest(name, size, modified_at);
    reply jsonb;
BEGIN
    PERFORM driftguard.require_service();
    SELECT * INTO source FROM driftguard.connection n WHERE n.id = connection_id FOR KEY SHARE;
    IF NOT FOUND THEN
        RETURN 'skipped';
    END IF;
    INSERT INTO driftguard.taken_file (connection_id, digest, name, size, modified_at, error)
    VALUES (connection_id, digest, name, size, modified_at, error)
    ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        RETURN 'skipped';
    END IF;

    reply := driftguard.take_document(source.contract_id, source.name, document, name, error);
    IF reply ->> 'event_id' IS NULL THEN
        RETURN 'clean';
    END IF;
    UPDATE driftguard.taken_file f
    SET event_id = (reply -> 'event_id')::bigint, error = reply ->> 'error'
    WHERE f.connection_id = connection_id AND f.digest = digest;
    RETURN CASE WHEN reply ? 'error' THEN 'unreadable' ELSE 'drifted' END;
END
$$;
COMMENT ON FUNCTION driftguard.service_take_file IS
    'For the program: checks a file, or notes why it cannot be read, and marks it taken';

CREATE FUNCTION driftguard.service_note_unpacked(connection_id bigint, name text, size bigint,
                                                 modified_at timestamptz)
    RETURNS void
    LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT driftguard.require_service();
    INSERT INTO driftguard.taken_file (connection_id, digest, name, size, modified_at)
    SELECT n.id, driftguard.file_digest($2, $3, $4), $2, $3, $4
    FROM driftguard.connection n WHERE n.id = $1 FOR KEY SHARE
    ON CONFLICT DO NOTHING;
END;
COMMENT ON FUNCTION driftguard.service_note_unpacked IS
    'For the program: marks a packed file taken, once each of its members is';

CREATE FUNCTION driftguard.service_finish_poll(connection_id bigint, holder integer, error text)
    RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC'
AS $$
DECLARE
    previous text;
    n driftguard.connection;
    severity text;
BEGIN
    PERFORM driftguard.require_service();
    SELECT health INTO previous FROM driftguard.connection
    WHERE id = connection_id AND leased_by = holder FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    UPDATE driftguard.connection
    SET failures = CASE WHEN error IS NULL THEN 0 ELSE failures + 1 END, last_error = error,
        last_polled_at = now(), leased_by = NULL, leased_until = NULL
    WHERE id = connection_id RETURNING * INTO n;
    IF n.health = previous THEN
        RETURN;
    END IF;

    -- Whoever heard of the trouble hears of its end.
    severity := CASE WHEN 'critical' IN (previous, n.health) THEN 'major' ELSE 'minor' END;
    PERFORM driftguard.queue_message(n.contract_id, jsonb_build_object(
        'type', 'health', 'org', n.org, 'at', now(), 'connection', n.name, 'kind', n.kind,
        'contract', (SELECT name FROM driftguard.contract WHERE id = n.contract_id),
        'health', n.health, 'previous_health', previous, 'severity', severity,
        'failures', n.failures, 'error', error));
END
$$;
COMMENT ON FUNCTION driftguard.service_finish_poll IS
    'For the program: records how a poll went, ends its lease and reports a change of health';

CREATE FUNCTION driftguard.service_sealed()
    RETURNS TABLE (id bigint, purpose text, org text, name text, kind text, sealed text,
                   options jsonb, file_pattern text)
    LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT driftguard.require_service();
    SELECT n.id, 'connection', n.org, n.name, n.kind, n.sealed, n.options, n.file_pattern
    FROM driftguard.connection n
    UNION ALL
    SELECT h.id, 'channel', h.org, h.name, h.kind, h.sealed, NULL, NULL
    FROM driftguard.channel h;
END;
COMMENT ON FUNCTION driftguard.service_sealed IS
    'For the program: every encrypted credential, and what it belongs to';

CREATE FUNCTION driftguard.service_reseal(old_token text, new_token text) RETURNS void
    LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT driftguard.require_service();
    UPDATE driftguard.connection SET sealed = new_token WHERE sealed = old_token;
    UPDATE driftguard.channel SET sealed = new_token WHERE sealed = old_token;
END;
COMMENT ON FUNCTION driftguard.service_reseal IS
    'For the program: stores a credential that it has encrypted under a newer key';
