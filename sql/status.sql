-- Whether the guard is on, and what else needs attention.

CREATE FUNCTION drift_status()
    RETURNS TABLE (subject text, status text, detail text)
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_status IS 'Whether the guard is on, and what else needs attention';

-- only_org is null for every organisation.
CREATE FUNCTION driftguard.status_findings(only_org text)
    RETURNS TABLE (subject text, status text, finding text)
    LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
AS $$
    SELECT 'event triggers',
           CASE WHEN name = 'driftguard_guard' AND evtenabled IS DISTINCT FROM 'O'
                THEN 'critical' ELSE 'warning' END,
           CASE WHEN evtenabled IS NULL THEN format('%s is missing', name)
                ELSE format('%1$s %2$s; run ALTER EVENT TRIGGER %1$s ENABLE ALWAYS', name,
                            CASE evtenabled WHEN 'D' THEN 'is disabled'
                                 ELSE 'depends on session_replication_role' END) END
    FROM unnest('{driftguard_guard, driftguard_try, driftguard_replication}'::name[]) name
    LEFT JOIN pg_event_trigger ON evtname = name
    WHERE evtenabled IS DISTINCT FROM 'A'
    UNION ALL
    SELECT 'event triggers', 'critical', 'the setting event_triggers is off'
    WHERE current_setting('event_triggers', true) = 'off'
    UNION ALL
    SELECT 'driftguard.guard', CASE setting WHEN 'off' THEN 'critical' ELSE 'warning' END,
           format('it is %s, set by the %s, so nothing is refused', setting, source)
    FROM pg_settings WHERE name = 'driftguard.guard' AND setting <> 'on'
    UNION ALL
    SELECT 'driftguard.guard', 'warning',
           format('it is %s for %s', value,
                  CASE setrole WHEN 0 THEN 'new sessions' ELSE 'role ' || setrole::regrole END)
    FROM pg_db_role_setting, unnest(setconfig) item,
         substring(lower(item), '^driftguard\.guard=(.*)') value
    WHERE setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
      AND value NOT IN ('on', 'true')
    UNION ALL
    SELECT 'extension update', 'warning',
           format('version %s is in use and %s is installed; run ALTER EXTENSION driftguard UPDATE',
                  installed_version, default_version)
    FROM pg_available_extensions WHERE name = 'driftguard' AND installed_version <> default_version
    UNION ALL
    SELECT 'worker slots', 'warning',
           format('none of the %s of max_worker_processes is free, so refusals are not recorded',
                  current_setting('max_worker_processes'))
    FROM pg_stat_activity
    -- A worker's type is whatever its extension chose, so these are the types that are not workers.
    WHERE backend_type !~ ('^(archiver|autovacuum.*|background writer|checkpointer|client backend'
                           '|io worker|slotsync worker|standalone backend|startup'
                           '|wal(receiver|sender|summarizer|writer))$')
    HAVING count(*) >= current_setting('max_worker_processes')::integer
    UNION ALL
    SELECT 'publications', 'warning',
           format('%I carries the tables of driftguard, so its subscribers need the extension', name)
    FROM driftguard.store_publications() name
    UNION ALL
    SELECT 'contracts', 'warning',
           format('drift_refresh() is needed by %s%s', min(name),
                  CASE WHEN count(*) > 1 THEN format(' and %s more', count(*) - 1) END)
    FROM driftguard.contract
    WHERE org = coalesce(only_org, org) AND relation_name IS NOT NULL AND NOT retired
      AND shape ->> 'origin' = 'relation' AND NOT shape ? 'shape_version'
    HAVING count(*) > 0
    UNION ALL
    SELECT 'connections', CASE health WHEN 'critical' THEN health ELSE 'warning' END,
           format('%s is failing (%s in a row)', name, failures)
    FROM driftguard.connection WHERE org = coalesce(only_org, org) AND failures > 0 AND NOT paused
    UNION ALL
    SELECT 'connections', 'warning', format('%s could not read its last file', name)
    FROM driftguard.connection n
    WHERE org = coalesce(only_org, org) AND failures = 0 AND NOT paused
      AND EXISTS (
          SELECT FROM (SELECT error, event_id FROM driftguard.taken_file
                       WHERE connection_id = n.id AND taken_at <= (
                           SELECT max(arrived_at) FROM driftguard.arrival a
                           WHERE a.contract_id = n.contract_id AND a.origin = 'connection'
                             AND a.name = n.name AND a.arrived_at >= n.created_at)
                       ORDER BY taken_at DESC LIMIT 1) f
          JOIN driftguard.event e ON e.id = f.event_id AND e.status = 'pending'
          WHERE f.error IS NOT NULL)
    UNION ALL
    SELECT 'channels', CASE WHEN failures >= 5 THEN 'critical' ELSE 'warning' END,
           format('%s is failing (%s in a row)', name, failures)
    FROM driftguard.channel WHERE org = coalesce(only_org, org) AND failures > 0
$$;
COMMENT ON FUNCTION driftguard.status_findings IS 'For drift_status: each thing that is amiss';

CREATE FUNCTION driftguard.status_rows(only_org text)
    RETURNS TABLE (subject text, status text, detail text)
    LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
AS $$
    SELECT subject,
           CASE WHEN bool_or(status = 'critical') THEN 'critical'
                WHEN count(finding) > 0 THEN 'warning' ELSE 'ok' END,
           CASE count(finding) WHEN 0 THEN when_ok ELSE concat(
               array_to_string(
                   (array_agg(finding ORDER BY status = 'critical' DESC, finding))[:5], '; '),
               '; and ' || nullif(greatest(count(finding) - 5, 0), 0) || ' more') END
    FROM (VALUES (1, 'event triggers', 'all are enabled'),
                 (2, 'driftguard.guard', 'it is on'),
                 (3, 'extension update', 'none is pending'),
                 (4, 'worker slots', 'there is one free to record a refusal'),
                 (5, 'publications', 'none carries the tables of driftguard'),
                 (6, 'contracts', 'none needs drift_refresh()'),
                 (7, 'connections', 'none is failing'),
                 (8, 'channels', 'none is failing')) subjects (place, subject, when_ok)
    LEFT JOIN driftguard.status_findings(only_org) USING (subject)
    GROUP BY place, subject, when_ok
    ORDER BY place
$$;
COMMENT ON FUNCTION driftguard.status_rows IS 'For drift_status: a row for each subject';
