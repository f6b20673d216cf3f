-- Who tried to break a contract, and who changed what the guard does.

-- An event has its first attempt, and its sightings have the others.
CREATE VIEW driftguard.attempts WITH (security_barrier) AS
SELECT id AS event_id, contract, actor, application, created_at AS attempted_at, statement, org
FROM driftguard.event
WHERE org = (SELECT driftguard.visible_org('viewer')) AND blocked
UNION ALL
SELECT e.id, e.contract, s.actor, s.application, s.seen_at, s.statement, e.org
FROM driftguard.event e
JOIN driftguard.sighting s ON s.event_id = e.id
WHERE e.org = (SELECT driftguard.visible_org('viewer')) AND e.blocked AND s.actor IS NOT NULL;
COMMENT ON VIEW driftguard.attempts IS 'Each attempt that was refused, and who made it';

CREATE VIEW driftguard.audit WITH (security_barrier) AS
SELECT id, changed_at, actor, kind, subject, old_value, new_value, org
FROM driftguard.audit_entry
WHERE org = (SELECT driftguard.visible_org('viewer'))
  AND (kind <> 'member' OR (SELECT driftguard.visible_org('admin')) IS NOT NULL);
COMMENT ON VIEW driftguard.audit IS 'Who changed a mode, a binding, a watch or a member, and when';
