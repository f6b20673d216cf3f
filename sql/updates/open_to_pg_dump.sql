-- Gives 0.1.0's tables and sequences the grants that privileges.sql gives new ones.
--
-- A GRANT in this script makes all of a relation's privileges its initial ones, which pg_dump
-- leaves out. So it is run again with users' grants set aside, and they go on being dumped.
DO $$
DECLARE
    object record;
    granted aclitem[];
BEGIN
    FOR object IN
        SELECT c.oid,
               format('GRANT SELECT ON %s TO %s', c.oid::regclass,
                      CASE c.relkind WHEN 'r' THEN 'pg_database_owner' ELSE 'PUBLIC' END) AS command
        FROM pg_class c
        WHERE c.tableoid || '.' || c.oid = ANY (current_setting('driftguard_update.found')::text[])
          AND c.relkind IN ('r', 'S')
    LOOP
        EXECUTE object.command;
        SELECT relacl INTO granted FROM pg_class WHERE oid = object.oid;
        UPDATE pg_class SET relacl = NULL WHERE oid = object.oid;
        EXECUTE object.command;
        UPDATE pg_class SET relacl = granted WHERE oid = object.oid;
    END LOOP;
END
$$;
