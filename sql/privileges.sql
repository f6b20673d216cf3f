-- Backups and privileges, for everything that the files before this one made.
--
-- Levels decide what a role can do, so the views and functions are open to all and the tables to
-- none. The installer's default privileges are taken away first, whatever they granted. An
-- update leaves alone the objects that an earlier script settled, and so keeps users' grants.

DO $$
DECLARE
    object record;
    grantee text;
BEGIN
    FOR object IN
        WITH member AS (
            SELECT d.classid, d.objid
            FROM pg_catalog.pg_depend d
            JOIN pg_catalog.pg_extension e ON e.oid = d.refobjid AND e.extname = 'driftguard'
            WHERE d.refclassid = 'pg_catalog.pg_extension'::pg_catalog.regclass AND d.deptype = 'e'
        ), settled AS (
            SELECT classoid, objoid FROM pg_catalog.pg_init_privs
        )
        SELECT 'TABLE' AS kind, oid::pg_catalog.regclass::pg_catalog.text AS name,
               relowner AS owner, relacl AS acl,
               relkind <> 'v' AND relname <> 'first_use' AS is_dumped,
               CASE relkind WHEN 'v' THEN 'SELECT' END AS public_privilege
        FROM pg_catalog.pg_class
        WHERE relnamespace = 'driftguard'::pg_catalog.regnamespace AND relkind IN ('r', 'S', 'v')
          AND (tableoid, oid) NOT IN (TABLE settled)
        UNION ALL
        SELECT 'FUNCTION', oid::pg_catalog.regprocedure::pg_catalog.text, proowner, proacl, false,
               CASE WHEN proname LIKE 'drift\_%' OR proname LIKE 'service\_%'
                         OR proname IN ('visible_org', 'report_items')
                    THEN 'EXECUTE' END
        FROM pg_catalog.pg_proc
        JOIN member ON classid = 'pg_catalog.pg_proc'::pg_catalog.regclass AND objid = oid
        WHERE (classid, oid) NOT IN (TABLE settled)
        UNION ALL
        SELECT 'SCHEMA', 'driftguard', nspowner, nspacl, false, 'USAGE'
        FROM pg_catalog.pg_namespace
        WHERE nspname = 'driftguard' AND (tableoid, oid) NOT IN (TABLE settled)
    LOOP
        FOR grantee IN
            SELECT 'PUBLIC'
            UNION
            SELECT a.grantee::pg_catalog.regrole::pg_catalog.text
            FROM pg_catalog.aclexplode(object.acl) a
            WHERE a.grantee NOT IN (0, object.owner)
        LOOP
            EXECUTE pg_catalog.format('REVOKE ALL ON %s %s FROM %s', object.kind, object.name, grantee);
        END LOOP;
        IF object.public_privilege IS NOT NULL THEN
            EXECUTE pg_catalog.format('GRANT %s ON %s %s TO PUBLIC',
                                      object.public_privilege, object.kind, object.name);
        END IF;
        IF object.is_dumped THEN
            PERFORM pg_catalog.pg_extension_config_dump(object.name::pg_catalog.regclass, '');
        END IF;
    END LOOP;
END
$$;
