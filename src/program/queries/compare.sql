-- How each relation of the description $2 differs from its namesake in $1, by the rules in $3.
SELECT json_build_object(
           'name', relation, 'schema', coalesce(a.schema, b.schema),
           'report', @extschema@.drift_compare(
               coalesce(a.shape, jsonb_build_object('absent', relation)),
               coalesce(b.shape, jsonb_build_object('absent', relation)), $3::jsonb))
FROM driftguard.described_shapes($1) AS a
FULL JOIN driftguard.described_shapes($2) AS b USING (relation)
ORDER BY relation COLLATE "C"
