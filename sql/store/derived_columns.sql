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
