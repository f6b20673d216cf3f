-- Standbys, and merging their uses into the primary's.

CREATE FUNCTION driftguard.observer_id() RETURNS bigint
    AS 'MODULE_PATHNAME', 'dg_observer_id' LANGUAGE c;
COMMENT ON FUNCTION driftguard.observer_id IS
    'What tells this server from its copies; null if it does not observe';

CREATE FUNCTION driftguard.seen_standbys()
    RETURNS TABLE (name text, last_seen_at timestamptz)
    AS 'MODULE_PATHNAME', 'dg_seen_standbys' LANGUAGE c ROWS 10;
COMMENT ON FUNCTION driftguard.seen_standbys IS 'Each standby that has streamed from this server';

-- The primary knows a standby only by its name, which several can share. So they are counted, and
-- a name has been merged only when that many different servers have. A promoted standby finds
-- itself in the table.
CREATE FUNCTION driftguard.known_standbys()
    RETURNS TABLE (name text, servers integer, last_seen_at timestamptz, merged_at timestamptz,
                   observed_since timestamptz)
    LANGUAGE sql
BEGIN ATOMIC
    WITH other AS (
        SELECT * FROM driftguard.standby
        WHERE observer_id IS DISTINCT FROM (SELECT driftguard.observer_id())
    ), seen AS (
        SELECT s.name, count(*) AS servers, max(s.last_seen_at) AS last_seen_at
        FROM (SELECT * FROM driftguard.seen_standbys()
              UNION ALL
              SELECT f.* FROM other,
                     jsonb_to_recordset(followers) f (name text, last_seen_at timestamptz)) s
        LEFT JOIN driftguard.forgotten_standby f USING (name)
        WHERE s.last_seen_at > coalesce(f.forgotten_at, '-infinity')
        GROUP BY s.name
    ), merged AS (
        SELECT o.name, count(*) AS servers, min(o.merged_at) AS merged_at,
               max(o.observed_since) AS observed_since
        FROM other o
        GROUP BY o.name
    )
    SELECT name, greatest(s.servers, m.servers)::integer, s.last_seen_at,
           CASE WHEN m.servers >= coalesce(s.servers, 0) THEN m.merged_at END,
           CASE WHEN m.servers >= coalesce(s.servers, 0) THEN m.observed_since END
    FROM seen s FULL JOIN merged m USING (name);
END;
COMMENT ON FUNCTION driftguard.known_standbys IS 'The standbys that were seen or merged, by name';

CREATE FUNCTION driftguard.visible_standbys()
    RETURNS TABLE (name text, servers integer, last_seen_at timestamptz, merged_at timestamptz,
                   observed_since timestamptz)
    AS 'MODULE_PATHNAME', 'dg_visible_standbys' LANGUAGE c ROWS 10;
COMMENT ON FUNCTION driftguard.visible_standbys IS 'The same, if the current user is a viewer';

CREATE VIEW driftguard.standbys AS
SELECT name, servers, last_seen_at, merged_at, observed_since
FROM driftguard.visible_standbys();
COMMENT ON VIEW driftguard.standbys IS 'The standbys whose uses the rule allow_unused waits for';

CREATE FUNCTION drift_standby_forget(name text)
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_standby_forget IS 'Stops waiting for the uses of a standby that is gone';

CREATE FUNCTION driftguard.all_uses()
    RETURNS TABLE (schema_name text, relation_name text, path text, access text, role text,
                   application text, first_at timestamptz, last_at timestamptz, relation_id oid,
                   column_number integer)
    AS 'MODULE_PATHNAME', 'dg_all_uses' LANGUAGE c;
COMMENT ON FUNCTION driftguard.all_uses IS 'Every use in this database, as it is kept';

CREATE FUNCTION driftguard.add_use(schema_name text, relation_name text, path text, access text,
                                   role text, application text, first_at timestamptz,
                                   last_at timestamptz, relation_id oid, column_number integer)
    RETURNS void
    AS 'MODULE_PATHNAME', 'dg_add_use' LANGUAGE c;
COMMENT ON FUNCTION driftguard.add_use IS 'Takes in a row of a standby''s all_uses';

CREATE FUNCTION driftguard.save_uses() RETURNS void
    AS 'MODULE_PATHNAME', 'dg_save_uses' LANGUAGE c;
COMMENT ON FUNCTION driftguard.save_uses IS 'Writes the uses to disk now';

CREATE FUNCTION driftguard.require_observing() RETURNS void
    AS 'MODULE_PATHNAME', 'dg_require_observing_server' LANGUAGE c;
COMMENT ON FUNCTION driftguard.require_observing IS 'Raises unless the library was preloaded';

-- The name is the one that the primary sees: see primary_conninfo in PostgreSQL's manual.
CREATE FUNCTION driftguard.service_standby_uses() RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    uses jsonb;
BEGIN
    PERFORM driftguard.require_service(), driftguard.require_observing();
    IF NOT pg_is_in_recovery() THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'this server is not a standby';
    END IF;

    -- The uses are read first, so that observed_since allows for any that they have lost.
    uses := (SELECT coalesce(jsonb_agg(u), '[]') FROM driftguard.all_uses() u);
    RETURN jsonb_build_object(
        'system', (pg_control_system()).system_identifier, 'database', current_database(),
        'observer_id', driftguard.observer_id(),
        'name', coalesce(
            (SELECT substring(conninfo FROM '(?:^| )application_name=(.*) fallback_application_name=')
             FROM pg_stat_wal_receiver),
            btrim(substring(current_setting('primary_conninfo')
                            FROM '(?:^|\s)application_name\s*=\s*(''[^'']*''|\S+)'), ''''),
            nullif(current_setting('cluster_name'), ''), 'walreceiver')::name,
        'observed_since', @extschema@.drift_observed_since(),
        'followers', (SELECT coalesce(jsonb_agg(s), '[]') FROM driftguard.seen_standbys() s),
        'uses', uses);
END
$$;
COMMENT ON FUNCTION driftguard.service_standby_uses IS
    'For the program, on a standby: what service_merge_uses takes on the primary';

CREATE FUNCTION driftguard.service_merge_uses(standby jsonb)
    RETURNS TABLE (name text, uses integer)
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_column
BEGIN
    PERFORM driftguard.require_service(), driftguard.require_observing();
    IF ((standby ->> 'system')::bigint, standby ->> 'database')
       IS DISTINCT FROM ((pg_control_system()).system_identifier, current_database()::text) THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            'database "%s" on that server is not a standby of this one', standby ->> 'database');
    END IF;
    INSERT INTO driftguard.standby (observer_id, name, observed_since, followers)
    SELECT * FROM jsonb_to_record($1)
        AS (observer_id bigint, name text, observed_since timestamptz, followers jsonb)
    ON CONFLICT (observer_id) DO UPDATE
    SET name = excluded.name, observed_since = excluded.observed_since,
        followers = excluded.followers, merged_at = excluded.merged_at;

    PERFORM driftguard.add_use(schema_name, relation_name, path, access, role, application,
                               first_at, last_at, relation_id, column_number)
    FROM jsonb_to_recordset($1 -> 'uses')
        AS (schema_name text, relation_name text, path text, access text, role text,
            application text, first_at timestamptz, last_at timestamptz, relation_id oid,
            column_number integer);

    -- Or a crash could keep the row above and lose the uses that it stands for.
    PERFORM driftguard.save_uses();
    RETURN QUERY SELECT $1 ->> 'name', jsonb_array_length($1 -> 'uses');
END
$$;
COMMENT ON FUNCTION driftguard.service_merge_uses IS
    'For the program: takes in a standby''s uses, and notes when it did';
