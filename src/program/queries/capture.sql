-- A contract for each relation of the description $1, as drift_export would write it after
-- drift_capture_schema.
SELECT json_build_object(
           'schema', schema,
           'contract', jsonb_pretty(jsonb_build_object(
               'name', contract_name, 'relation', relation, 'mode', 'enforce',
               'shape', shape || '{"rules": {"accept_compatible": true}}')))
FROM driftguard.described_shapes($1)
ORDER BY contract_name COLLATE "C"
