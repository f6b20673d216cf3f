-- The order of severities, and the indexes that keep lists of events in order.

-- The planner inlines it.
CREATE FUNCTION driftguard.severity_rank(severity text) RETURNS integer
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE severity WHEN 'major' THEN 3 WHEN 'minor' THEN 2 ELSE 1 END;
COMMENT ON FUNCTION driftguard.severity_rank IS '3 for major, 2 for minor and 1 for trivial';

CREATE INDEX event_inbox ON driftguard.event
    (org, driftguard.severity_rank(severity) DESC, score DESC, id DESC)
    WHERE status = 'pending';

-- Without these, a filter that few events pass would read all the others.
CREATE INDEX event_refused ON driftguard.event (org, created_at) WHERE blocked;
CREATE INDEX event_refused_inbox ON driftguard.event
    (org, driftguard.severity_rank(severity) DESC, score DESC, id DESC)
    WHERE status = 'pending' AND blocked;
CREATE INDEX event_origin ON driftguard.event (org, origin, created_at);
CREATE INDEX event_origin_inbox ON driftguard.event
    (org, origin, driftguard.severity_rank(severity) DESC, score DESC, id DESC)
    WHERE status = 'pending';
CREATE INDEX event_contract_inbox ON driftguard.event
    (org, contract, driftguard.severity_rank(severity) DESC, score DESC, id DESC)
    WHERE status = 'pending';
