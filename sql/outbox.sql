-- The outbox, from which the program delivers to channels. Only this file and its counterpart in
-- C, store/outbox.c, write to it.
--
-- Whoever records an event only inserts into the outbox, so never waits. Deliveries lease the
-- channel, not the message, which keeps a channel's messages in order and within its rate.

-- Inlined by the planner.
CREATE FUNCTION driftguard.channels_hearing(org text, contract_id bigint, monitor text,
                                            severity text)
    RETURNS SETOF bigint
    LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT h.id FROM driftguard.channel h
    WHERE h.org = $1 AND (h.contract_id IS NULL OR h.contract_id = $2)
      AND (h.monitor IS NULL OR h.monitor = $3)
      AND driftguard.severity_rank($4) >= driftguard.severity_rank(h.min_severity);
END;
COMMENT ON FUNCTION driftguard.channels_hearing IS 'The channels that a message goes to';

-- It leaves out the statement, which can hold secrets, and all but the worst changes.
CREATE FUNCTION driftguard.event_message(type text, e driftguard.event) RETURNS jsonb
    LANGUAGE plpgsql SET TimeZone = 'UTC'
AS $$
BEGIN
    RETURN jsonb_build_object(
        'type', type, 'org', e.org, 'at', clock_timestamp(), 'event_id', e.id,
        'contract', e.contract, 'version', e.version, 'origin', e.origin, 'source', e.source,
        'actor', e.actor, 'blocked', e.blocked, 'status', e.status, 'result', e.result,
        'score', e.score, 'severity', e.severity, 'violated', e.violated, 'summary', e.summary,
        'reviewed_by', e.reviewed_by, 'note', e.note,
        'change_count', (SELECT count(*) FROM driftguard.report_items(e.report)),
        'changes', to_jsonb(ARRAY(
            SELECT item FROM driftguard.report_items(e.report) WITH ORDINALITY i (item, place)
            ORDER BY item -> 'violates' DESC, item -> 'points' DESC, place LIMIT 100)));
END
$$;
COMMENT ON FUNCTION driftguard.event_message IS 'What a channel is told about an event';

CREATE FUNCTION driftguard.queue_message(contract_id bigint, message jsonb) RETURNS void
    LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO driftguard.outbox (channel_id, message)
    SELECT channel, $2
    FROM driftguard.channels_hearing($2 ->> 'org', $1, NULL, $2 ->> 'severity') channel;
    SELECT pg_notify('driftguard', '');
END;
COMMENT ON FUNCTION driftguard.queue_message IS
    'Queues a message that is not about an event, by its own org and severity';

-- The message is read once the channel is locked: an earlier snapshot could show one that another
-- program has just delivered.
CREATE FUNCTION driftguard.service_claim_message(lease_seconds integer)
    RETURNS TABLE (id bigint, holder integer, org text, name text, kind text, sealed text,
                   message jsonb, public_id uuid)
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    due bigint;
BEGIN
    PERFORM driftguard.require_service();
    SELECT h.id INTO due FROM driftguard.channel h
    WHERE h.next_send_at <= now() AND NOT driftguard.is_leased(h.leased_by, h.leased_until)
      AND EXISTS (SELECT FROM driftguard.outbox o
                  WHERE o.channel_id = h.id AND o.not_before <= now())
    ORDER BY h.next_send_at LIMIT 1
    FOR NO KEY UPDATE SKIP LOCKED;

    RETURN QUERY
    UPDATE driftguard.channel h
    SET leased_by = pg_backend_pid(), leased_until = now() + lease_seconds * interval '1 second'
    FROM (SELECT o.id, o.message, o.public_id FROM driftguard.outbox o
          WHERE o.channel_id = due AND o.not_before <= now() ORDER BY o.id LIMIT 1) oldest
    WHERE h.id = due
    RETURNING oldest.id, h.leased_by, h.org, h.name, h.kind, h.sealed, oldest.message,
              oldest.public_id;
END
$$;
COMMENT ON FUNCTION driftguard.service_claim_message IS
    'For the program: leases a channel that is due, and returns its next message';

-- A message that was refused for what it holds steps aside, so that it does not block the rest.
CREATE FUNCTION driftguard.service_finish_message(message_id bigint, holder integer, error text,
                                                  pause_seconds integer, steps_aside boolean)
    RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    PERFORM driftguard.require_service();
    UPDATE driftguard.channel
    SET failures = CASE WHEN error IS NULL THEN 0 ELSE failures + 1 END,
        last_error = error,
        last_sent_at = CASE WHEN error IS NULL THEN now() ELSE last_sent_at END,
        next_send_at = now() + interval '1 second' * greatest(
            pause_seconds,
            CASE WHEN error IS NOT NULL AND NOT steps_aside THEN 2 ^ least(failures, 10) END),
        leased_by = NULL, leased_until = NULL
    WHERE id = (SELECT channel_id FROM driftguard.outbox WHERE id = message_id)
      AND leased_by = holder;
    IF error IS NULL THEN
        DELETE FROM driftguard.outbox WHERE id = message_id;
    ELSIF steps_aside THEN
        UPDATE driftguard.outbox SET not_before = now() + interval '1 hour' WHERE id = message_id;
    END IF;
END
$$;
COMMENT ON FUNCTION driftguard.service_finish_message IS
    'For the program: records how a delivery went, and ends its lease';

-- No foreign key stops a message from being queued while its channel is being dropped.
CREATE FUNCTION driftguard.service_sweep() RETURNS void
    LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT driftguard.require_service();
    DELETE FROM driftguard.outbox o
    WHERE NOT EXISTS (SELECT FROM driftguard.channel h WHERE h.id = o.channel_id);
END;
COMMENT ON FUNCTION driftguard.service_sweep IS
    'For the program: deletes messages whose channel is gone';
