-- What members read. Each view shows the organisation that driftguard.org picks, and only to a
-- role that has the level there.

CREATE FUNCTION driftguard.visible_org(level text) RETURNS text
    AS 'MODULE_PATHNAME', 'dg_visible_org' LANGUAGE c STABLE;
COMMENT ON FUNCTION driftguard.visible_org IS
    'The value of driftguard.org if the current user has the level there, and else null';

CREATE FUNCTION driftguard.report_items(report jsonb) RETURNS SETOF jsonb
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT jsonb_array_elements((report -> 'removed') || (report -> 'changed')
                                || (report -> 'renamed') || (report -> 'added'));
END;
COMMENT ON FUNCTION driftguard.report_items IS 'The changes of a report, one to a row';

CREATE VIEW driftguard.contracts WITH (security_barrier) AS
SELECT name, org, quote_ident(schema_name) || '.' || quote_ident(relation_name)
           || CASE WHEN fingerprint IS NULL AND shape ? 'signature' THEN '()' ELSE '' END AS relation,
       mode, version, shape, tags, vendor, description, created_at, updated_at,
       (SELECT every FROM driftguard.expectation WHERE contract_id = c.id) AS expect_every,
       (SELECT max(arrived_at) FROM driftguard.arrival WHERE contract_id = c.id) AS last_file_at,
       retired,
       (SELECT format('%s:%I.%I', n.name, r.schema_name, r.relation_name)
        FROM driftguard.remote_relation r JOIN driftguard.connection n ON n.id = r.connection_id
        WHERE r.contract_id = c.id AND c.relation_name IS NULL) AS remote_relation
FROM driftguard.contract c
WHERE org = (SELECT driftguard.visible_org('viewer'));
COMMENT ON VIEW driftguard.contracts IS 'Each contract at its latest version';

CREATE VIEW driftguard.versions WITH (security_barrier) AS
SELECT c.name AS contract, v.version, v.shape, v.reason, v.summary, v.note, v.created_by,
       v.created_at, c.org
FROM driftguard.version v
JOIN driftguard.contract c ON c.id = v.contract_id
WHERE c.org = (SELECT driftguard.visible_org('viewer'));
COMMENT ON VIEW driftguard.versions IS 'Every version of every contract';

CREATE VIEW driftguard.watches WITH (security_barrier) AS
SELECT schema_name AS schema, org, mode, rules, created_by, created_at, include, exclude
FROM driftguard.watch
WHERE org = (SELECT driftguard.visible_org('viewer'));
COMMENT ON VIEW driftguard.watches IS 'Schemas whose new relations are captured';

CREATE VIEW driftguard.events WITH (security_barrier) AS
SELECT id, contract, version, origin, source, target,
       jsonb_array_length(report -> 'added') AS additions,
       jsonb_array_length(report -> 'removed') AS removals,
       jsonb_array_length(report -> 'changed') AS changes,
       jsonb_array_length(report -> 'renamed') AS renames,
       score, result, severity, violated, blocked, status, summary, report, shape,
       actor, application, statement,
       seen + (SELECT count(*) FROM driftguard.sighting
               WHERE event_id = e.id AND NOT counted) AS seen,
       created_at,
       greatest(last_seen_at, (SELECT max(seen_at) FROM driftguard.sighting
                               WHERE event_id = e.id AND NOT counted)) AS last_seen_at,
       reviewed_by, reviewed_at, note, org
FROM driftguard.event e
WHERE org = (SELECT driftguard.visible_org('viewer'));
COMMENT ON VIEW driftguard.events IS 'Each drift that was seen, and each attempt that was refused';

CREATE VIEW driftguard.inbox WITH (security_barrier) AS
SELECT id, contract, severity, score, blocked,
       seen + (SELECT count(*) FROM driftguard.sighting
               WHERE event_id = e.id AND NOT counted) AS seen,
       CASE WHEN length(summary) > 50 THEN left(summary, 47) || '...' ELSE summary END AS summary
FROM driftguard.event e
WHERE org = (SELECT driftguard.visible_org('viewer')) AND status = 'pending'
ORDER BY driftguard.severity_rank(severity) DESC, score DESC, id DESC;
COMMENT ON VIEW driftguard.inbox IS 'The pending events, worst first';

CREATE VIEW driftguard.sightings WITH (security_barrier) AS
SELECT s.event_id, s.source, s.seen_at
FROM driftguard.sighting s
JOIN driftguard.event e ON e.id = s.event_id
WHERE e.org = (SELECT driftguard.visible_org('viewer')) AND s.source IS NOT NULL;
COMMENT ON VIEW driftguard.sightings IS 'Which files showed an event''s drift';

CREATE VIEW driftguard.reviews WITH (security_barrier) AS
SELECT r.id, r.event_id, r.status, r.note, r.reviewed_by, r.reviewed_at
FROM driftguard.review r
JOIN driftguard.event e ON e.id = r.event_id
WHERE e.org = (SELECT driftguard.visible_org('viewer'));
COMMENT ON VIEW driftguard.reviews IS 'Every review of every event';

CREATE VIEW driftguard.members WITH (security_barrier) AS
SELECT org, role, level
FROM driftguard.member
WHERE org = (SELECT driftguard.visible_org('admin'));
COMMENT ON VIEW driftguard.members IS 'The roles that were granted a level; for admins';

CREATE VIEW driftguard.usage WITH (security_barrier) AS
WITH visible AS MATERIALIZED (
    SELECT driftguard.visible_org('admin') COLLATE "C" AS org
), held AS (
    SELECT created_at AT TIME ZONE 'UTC' AS since, 'infinity'::timestamp AS until
    FROM driftguard.contract JOIN visible USING (org)
    UNION ALL
    SELECT created_at AT TIME ZONE 'UTC', dropped_at AT TIME ZONE 'UTC'
    FROM driftguard.past_contract JOIN visible USING (org)
)
SELECT visible.org, m.month::date AS month,
       (SELECT count(*) FROM held
        WHERE since < m.month + interval '1 month' AND until >= m.month + interval '1 month')
           AS contracts,
       (SELECT coalesce(sum(t.documents), 0)::bigint FROM driftguard.tally t
        WHERE t.org = visible.org AND t.month = m.month::date) AS documents,
       q.contracts AS contract_quota, q.documents AS document_quota
FROM visible
CROSS JOIN generate_series(
    date_trunc('month', least((SELECT min(since) FROM held), now() AT TIME ZONE 'UTC')),
    clock_timestamp() AT TIME ZONE 'UTC', interval '1 month') AS m (month)
LEFT JOIN driftguard.quota q ON q.org = visible.org
WHERE visible.org IS NOT NULL;
COMMENT ON VIEW driftguard.usage IS
    'Contracts held at the end of each month, and documents taken in during it; for admins';
