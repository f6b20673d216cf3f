-- How the description $2 differs from the contracts of the file $1 that the JSON array $3 names.
-- Contracts on overloads share a function's name, and so each is looked up in a round of its own.
WITH contract AS (
    SELECT name, relation, retired, shape,
           CASE WHEN shape ? 'signature'
                THEN row_number() OVER (PARTITION BY relation ORDER BY name) ELSE 1 END AS round,
           bool_or(NOT retired) OVER (PARTITION BY relation) AS has_successor
    FROM driftguard.file_contracts($1)
), live AS (
    SELECT round, relation, shape
    FROM (SELECT round, jsonb_object_agg(relation, shape) FILTER (WHERE shape ? 'signature')
          FROM contract WHERE relation IS NOT NULL GROUP BY round) AS rounds (round, functions),
         driftguard.described_shapes($2, functions)
)
SELECT json_build_object(
           'name', name, 'version', NULL, 'event_id', NULL,
           'report', @extschema@.drift_compare(
               contract.shape, coalesce(live.shape, jsonb_build_object('absent', relation))))
FROM contract
LEFT JOIN live USING (round, relation)
WHERE name IN (SELECT json_array_elements_text($3::json))
  AND NOT (retired AND (live.shape IS NULL OR has_successor))
ORDER BY name COLLATE "C"
