-- The columns that are worked out from others.
--
-- They are not generated columns, because a publication can send those from PostgreSQL 18, and a
-- subscriber stops when it is sent one. A restore can disable triggers, so each column has a
-- default that is safe.

CREATE FUNCTION driftguard.derive_fingerprint() RETURNS trigger
    LANGUAGE plpgsql
AS $$
BEGIN
    NEW.fingerprint := driftguard.fingerprint(NEW.shape);
    RETURN NEW;
END
$$;
COMMENT ON FUNCTION driftguard.derive_fingerprint IS 'Makes a contract''s fingerprint follow its shape';

CREATE TRIGGER derive_fingerprint BEFORE INSERT OR UPDATE OF shape, fingerprint ON driftguard.contract
    FOR EACH ROW EXECUTE FUNCTION driftguard.derive_fingerprint();
ALTER TABLE driftguard.contract ENABLE ALWAYS TRIGGER derive_fingerprint;

CREATE FUNCTION driftguard.derive_health() RETURNS trigger
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    NEW.health := CASE WHEN NEW.failures >= 5 THEN 'critical' WHEN NEW.failures >= 2 THEN 'warning'
                       ELSE 'healthy' END;
    RETURN NEW;
END
$$;
COMMENT ON FUNCTION driftguard.derive_health IS 'Makes a connection''s health follow its failures';

CREATE TRIGGER derive_health BEFORE INSERT OR UPDATE OF failures, health ON driftguard.connection
    FOR EACH ROW EXECUTE FUNCTION driftguard.derive_health();
ALTER TABLE driftguard.connection ENABLE ALWAYS TRIGGER derive_health;

-- Its expression has filled in the rows that an update found.
ALTER TABLE driftguard.event ALTER last_seen_on DROP EXPRESSION;
ALTER TABLE driftguard.event
    ALTER last_seen_on SET DEFAULT (clock_timestamp() AT TIME ZONE 'UTC')::date;

CREATE FUNCTION driftguard.derive_last_seen_on() RETURNS trigger
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    NEW.last_seen_on := (NEW.last_seen_at AT TIME ZONE 'UTC')::date;
    RETURN NEW;
END
$$;
COMMENT ON FUNCTION driftguard.derive_last_seen_on IS 'Makes an event''s day follow its last sighting';

CREATE TRIGGER derive_last_seen_on BEFORE INSERT OR UPDATE OF last_seen_at ON driftguard.event
    FOR EACH ROW
    WHEN (NEW.last_seen_on IS DISTINCT FROM (NEW.last_seen_at AT TIME ZONE 'UTC')::date)
    EXECUTE FUNCTION driftguard.derive_last_seen_on();
ALTER TABLE driftguard.event ENABLE ALWAYS TRIGGER derive_last_seen_on;
