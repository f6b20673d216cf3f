-- Letting one change through: by approving its refusal, or by announcing it.

CREATE FUNCTION drift_approve(event bigint, note text = NULL, expires interval = '7 days')
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_approve IS 'Lets a refused attempt''s changes through, once';

CREATE VIEW driftguard.approvals WITH (security_barrier) AS
SELECT a.event_id, e.contract, a.note, a.approved_by, a.approved_at, a.expires_at, a.used_at,
       CASE WHEN a.used_at IS NOT NULL THEN 'used'
            WHEN a.approved_at <> e.reviewed_at THEN 'withdrawn'
            WHEN a.expires_at <= clock_timestamp() THEN 'expired'
            ELSE 'open' END AS status,
       e.org
FROM driftguard.approval a
JOIN driftguard.event e ON e.id = a.event_id
WHERE e.org = (SELECT driftguard.visible_org('viewer'));
COMMENT ON VIEW driftguard.approvals IS 'Each refused attempt that was approved';

CREATE FUNCTION drift_deprecate(contract text, path text, until timestamptz, replaced_by text = NULL)
    RETURNS integer
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_deprecate IS 'Announces the date after which a column may go';
