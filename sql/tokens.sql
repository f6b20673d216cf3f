-- API tokens and logins. Only a role itself can make either, so the service role acts as nobody
-- until someone hands it one.

CREATE FUNCTION drift_token_create(name text, expires interval = NULL)
    RETURNS text
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_token_create IS
    'Makes a bearer token for the current role and returns it. It cannot be shown again';

CREATE FUNCTION drift_token_revoke(name text, role text = NULL)
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_token_revoke IS
    'Ends a token of the current role, or of one whose privileges it has';

CREATE FUNCTION driftguard.api_store_id() RETURNS text
    AS 'MODULE_PATHNAME', 'dg_api_store_id' LANGUAGE c STABLE;
COMMENT ON FUNCTION driftguard.api_store_id IS 'What tells this store from a copy or a restore';

CREATE VIEW driftguard.tokens WITH (security_barrier) AS
SELECT t.name, t.role, t.created_at, t.expires_at
FROM driftguard.token t
JOIN pg_roles r ON r.oid = t.role_id AND r.rolname = t.role
WHERE t.name IS NOT NULL AND t.store_id = driftguard.api_store_id()
  AND pg_has_role(t.role_id, 'USAGE');
COMMENT ON VIEW driftguard.tokens IS
    'The API tokens of the current role, and of those whose privileges it has';

CREATE FUNCTION driftguard.api_log_in(expires interval) RETURNS text
    AS 'MODULE_PATHNAME', 'dg_api_log_in' LANGUAGE c;
COMMENT ON FUNCTION driftguard.api_log_in IS
    'For the program, on a person''s own connection: makes a login and returns its secret';

CREATE FUNCTION driftguard.service_log_out(secret_sha256 bytea) RETURNS void
    LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT driftguard.require_service();
    DELETE FROM driftguard.token t WHERE t.secret_sha256 = $1 AND t.name IS NULL;
END;
COMMENT ON FUNCTION driftguard.service_log_out IS 'For the program: ends a login';

-- An attempt counts before its password is tried, so that a burst cannot outrun the limit. The low
-- limit is for a role and an address together, so that a stranger cannot easily lock a person out.
CREATE FUNCTION driftguard.service_admit_login(role_sha256 bytea, address text) RETURNS integer
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    period CONSTANT interval := '5 minutes';
    oldest timestamptz;
BEGIN
    PERFORM driftguard.require_service();
    LOCK driftguard.login_attempt IN SHARE ROW EXCLUSIVE MODE;
    DELETE FROM driftguard.login_attempt WHERE attempted_at < clock_timestamp() - period;

    SELECT min(a.attempted_at) INTO oldest FROM driftguard.login_attempt a
    WHERE a.role_sha256 = $1 OR a.address = $2
    HAVING count(*) FILTER (WHERE a.role_sha256 = $1 AND a.address = $2) >= 10
        OR count(*) FILTER (WHERE a.role_sha256 = $1) >= 100
        OR count(*) FILTER (WHERE a.address = $2) >= 100;
    IF FOUND THEN
        RETURN greatest(ceil(extract(epoch FROM oldest + period - clock_timestamp())), 1);
    END IF;
    INSERT INTO driftguard.login_attempt (role_sha256, address) VALUES ($1, $2);
    RETURN 0;
END
$$;
COMMENT ON FUNCTION driftguard.service_admit_login IS
    'For the program: counts an attempt to log in and returns 0, or the seconds to wait';

CREATE FUNCTION driftguard.service_clear_attempts(role_sha256 bytea, address text) RETURNS void
    LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT driftguard.require_service();
    DELETE FROM driftguard.login_attempt a WHERE a.role_sha256 = $1 AND a.address = $2;
END;
COMMENT ON FUNCTION driftguard.service_clear_attempts IS
    'For the program: forgets the attempts that ended in a login';

CREATE FUNCTION driftguard.service_request(secret text, org text, method text, path jsonb,
                                           query jsonb, body bytea)
    RETURNS text
    AS 'MODULE_PATHNAME', 'dg_service_request' LANGUAGE c;
COMMENT ON FUNCTION driftguard.service_request IS
    'For the program: answers a request of the API as the secret''s role; null if it has none';
