-- Owners, privileges and dump flags, for everything that the files before this one made.
--
-- Levels decide what a role can do, so the views and functions are open to all. pg_dump reads the
-- sequences even for --schema-only, so they are open too, and the database's owner can read the
-- tables. The installer's default privileges are taken away first, whatever they granted.
--
-- An update leaves alone the objects that it found, and so keeps users' grants. It lists them in a
-- setting, because pg_init_privs loses rows in pg_upgrade.

DO $$
DECLARE
    store_owner regrole :=
        (SELECT relowner FROM pg_class WHERE oid = 'driftguard.contract'::regclass);
    found_by_update text[] := nullif(current_setting('driftguard_update.found', true), '');
    object record;
    grantee text;
BEGIN
    FOR object IN
        WITH member AS (
            SELECT d.classid, d.objid
            FROM pg_depend d
            JOIN pg_extension e ON e.oid = d.refobjid AND e.extname = 'driftguard'
            WHERE d.refclassid = 'pg_extension'::regclass AND d.deptype = 'e'
              AND d.classid || '.' || d.objid <> ALL (coalesce(found_by_update, '{}'))
        )
        SELECT 'TABLE' AS kind, oid::regclass::text AS name, relowner AS owner, relacl AS acl,
               relkind <> 'v' AND relname <> 'first_use' AS is_dumped, 'SELECT' AS privilege,
               CASE relkind WHEN 'r' THEN 'pg_database_owner' ELSE 'PUBLIC' END AS holder,
               relkind = 'S' AS follows_table
        FROM pg_class
        WHERE (tableoid, oid) IN (TABLE member) AND relkind IN ('r', 'S', 'v')
        UNION ALL
        SELECT 'ROUTINE', oid::regprocedure::text, proowner, proacl, false, 'EXECUTE',
               CASE WHEN proname LIKE 'drift\_%' OR proname LIKE 'service\_%'
                         OR proname LIKE 'api\_%'
                         OR proname LIKE 'visible\_%'
                         OR proname IN ('report_items', 'severity_rank', 'described_shapes',
                                        'file_contracts', 'compare_contract_files',
                                        'is_replicated_change', 'store_publications')
                    THEN 'PUBLIC' END,
               false
        FROM pg_proc
        WHERE (tableoid, oid) IN (TABLE member)
        UNION ALL
        SELECT 'SCHEMA', nspname, nspowner, nspacl, false, 'USAGE', 'PUBLIC', false
        FROM pg_namespace
        WHERE (tableoid, oid) IN (TABLE member)
        ORDER BY follows_table
    LOOP
        -- The library runs its queries as one owner, whichever superuser runs the update.
        IF object.owner <> store_owner THEN
            EXECUTE format('ALTER %s %s OWNER TO %s', object.kind, object.name, store_owner);
        END IF;
        FOR grantee IN
            SELECT 'PUBLIC'
            UNION
            SELECT a.grantee::regrole::text FROM aclexplode(object.acl) a
            WHERE a.grantee NOT IN (0, object.owner, store_owner)
        LOOP
            EXECUTE format('REVOKE ALL ON %s %s FROM %s', object.kind, object.name, grantee);
        END LOOP;
        IF object.holder IS NOT NULL THEN
            EXECUTE format('GRANT %s ON %s %s TO %s',
                           object.privilege, object.kind, object.name, object.holder);
        END IF;
        IF object.is_dumped THEN
            PERFORM pg_extension_config_dump(object.name::regclass, '');
        END IF;
    END LOOP;
END
$$;
