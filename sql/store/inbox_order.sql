-- The order of severities, and the index that keeps pending events in it.

-- The planner inlines it.
CREATE FUNCTION driftguard.severity_rank(severity text) RETURNS integer
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE severity WHEN 'major' THEN 3 WHEN 'minor' THEN 2 ELSE 1 END;
COMMENT ON FUNCTION driftguard.severity_rank IS '3 for major, 2 for minor and 1 for trivial';

CREATE INDEX event_inbox ON driftguard.event
    (org, driftguard.severity_rank(severity) DESC, score DESC, id DESC)
    WHERE status = 'pending';
