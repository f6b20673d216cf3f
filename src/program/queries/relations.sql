-- The shapes of a database's relations by name, as one object: of those in the schemas that the
-- JSON array $1 lists, or of all if it is empty. Partitions and extensions' members are left out.
SELECT json_object_agg(c.oid::regclass::text, @extschema@.drift_shape(c.oid::regclass)) AS shapes,
       to_json(array_agg(DISTINCT n.nspname)) AS schemas
FROM pg_class AS c
JOIN pg_namespace AS n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND NOT c.relispartition
  AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
  AND ($1::jsonb = '[]' OR $1::jsonb ? n.nspname)
  AND NOT EXISTS (SELECT FROM pg_depend AS d
                  WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'e')
