-- The service role, and monitors: addresses to which partners post files.

CREATE FUNCTION drift_set_service_role(role regrole)
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_set_service_role IS
    'Names the role that "driftguard serve" runs as; null names none';

-- The functions named service_* are the program's. Each runs as its owner, and calls this first.
CREATE FUNCTION driftguard.require_service() RETURNS void
    AS 'MODULE_PATHNAME', 'dg_require_service_session' LANGUAGE c;
COMMENT ON FUNCTION driftguard.require_service IS
    'Raises unless the session''s current role is the service role';

CREATE FUNCTION driftguard.service_check_role() RETURNS void
    AS 'MODULE_PATHNAME', 'dg_require_service_session' LANGUAGE c;
COMMENT ON FUNCTION driftguard.service_check_role IS
    'For the program: raises unless it runs as the service role';

-- A lease also ends with the session that took it, so a killed program's work is taken up at once.
CREATE FUNCTION driftguard.is_leased(holder integer, until timestamptz) RETURNS boolean
    LANGUAGE sql
    RETURN coalesce(until > clock_timestamp(), false)
           AND EXISTS (SELECT FROM pg_stat_get_activity(holder));
COMMENT ON FUNCTION driftguard.is_leased IS 'Whether a program is at work under a lease';

CREATE VIEW driftguard.monitors WITH (security_barrier) AS
SELECT m.name, c.name AS contract, m.paused, m.created_by, m.created_at, m.org,
       (SELECT max(arrived_at) FROM driftguard.arrival a
        WHERE a.contract_id = c.id AND a.origin = 'monitor' AND a.name = m.name
          AND a.arrived_at >= m.created_at) AS last_file_at
FROM driftguard.monitor m
JOIN driftguard.contract c ON c.id = m.contract_id
WHERE m.org = (SELECT driftguard.visible_org('viewer'));
COMMENT ON VIEW driftguard.monitors IS 'The webhook addresses that take in files';

CREATE FUNCTION drift_monitor_create(contract text, name text = NULL)
    RETURNS text
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_monitor_create IS
    'Makes a monitor and returns its token, which cannot be shown again';

CREATE FUNCTION drift_monitor_pause(name text)
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_monitor_pause IS 'Has a monitor''s token refused';

CREATE FUNCTION drift_monitor_resume(name text)
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_monitor_resume IS 'Has a paused monitor take files again';

CREATE FUNCTION drift_monitor_rotate(name text)
    RETURNS text
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_monitor_rotate IS 'Replaces a monitor''s token, and returns the new one';

CREATE FUNCTION drift_monitor_drop(name text)
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_monitor_drop IS 'Removes a monitor, and the channels narrowed to it';

CREATE FUNCTION drift_ingest(token_sha256 bytea, document bytea, source text = NULL,
                             charset text = NULL, error text = NULL, raise boolean = true)
    RETURNS jsonb
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_ingest IS
    'For the service role: checks a monitor''s document, records any drift and returns the reply';

CREATE FUNCTION driftguard.service_knows_token(token_sha256 bytea) RETURNS boolean
    LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT driftguard.require_service();
    SELECT EXISTS (SELECT FROM driftguard.monitor m WHERE m.token_sha256 = $1 AND NOT m.paused);
END;
COMMENT ON FUNCTION driftguard.service_knows_token IS
    'For the program: whether a request''s body is worth reading';
