-- What every update does before its own steps.

-- privileges.sql leaves these objects as they are. An OID is unique only within its catalog.
SELECT set_config('driftguard_update.found', array_agg(d.classid || '.' || d.objid)::text, true)
FROM pg_depend d
JOIN pg_extension e ON e.oid = d.refobjid AND e.extname = 'driftguard'
WHERE d.refclassid = 'pg_extension'::regclass AND d.deptype = 'e';

\ir lock_store.sql
\ir add_arguments.sql
