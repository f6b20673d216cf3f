-- The order of severities, and the indexes that keep lists of events in order.

-- The planner inlines it.
CREATE FUNCTION driftguard.severity_rank(severity text) RETURNS integer
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE severity WHEN 'major' THEN 3 WHEN 'minor' THEN 2 ELSE 1 END;
COMMENT ON FUNCTION driftguard.severity_rank IS '3 for major, 2 for minor and 1 for trivial';

-- A repeat of an event writes to no index if its row stays in its page, and no indexed value changes.
-- So pages keep room for a row, and only the day of last_seen_at has an index.
ALTER TABLE driftguard.event SET (fillfactor = 75),
    ADD last_seen_on date GENERATED ALWAYS AS ((last_seen_at AT TIME ZONE 'UTC')::date) STORED;

-- With the severity, the pending events can be counted from the index alone.
CREATE INDEX event_inbox ON driftguard.event
    (org, driftguard.severity_rank(severity) DESC, score DESC, id DESC) INCLUDE (severity)
    WHERE status = 'pending';

-- Without these, a filter that few events pass would read all the others.
CREATE INDEX event_refused ON driftguard.event (org, created_at) WHERE blocked;
CREATE INDEX event_origin ON driftguard.event (org, origin, created_at);
CREATE INDEX event_last_seen ON driftguard.event (org, last_seen_on);
CREATE INDEX event_pending ON driftguard.event (org, contract) WHERE status = 'pending';
