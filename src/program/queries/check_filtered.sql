-- Each contract that a check of everything covers, with what it can be chosen by. It is unsettled if
-- it has drift, or an event that a check might close: the condition is the index event_closable's.
-- The planner knows neither side's size, and a full join is never a nested loop.
WITH paired AS MATERIALIZED (
    SELECT checked.*, relation, tags
    FROM @extschema@.drift_check() AS checked FULL JOIN driftguard.contracts ON name = contract
)
SELECT json_build_object(
           'name', contract, 'schema', (parse_ident(relation, false))[1], 'tags', tags,
           'verdict', json_build_object(
               'name', contract, 'version', version, 'result', result, 'score', score,
               'severity', severity, 'violated', violated, 'event_id', NULL),
           'is_unsettled', severity <> 'none' OR contract IN (
               SELECT contract FROM driftguard.events
               WHERE NOT blocked AND source = target
                 AND (status = 'pending' OR (reviewed_at IS NULL AND shape IS NULL))))
FROM paired
WHERE contract IS NOT NULL AND relation IS NOT NULL
ORDER BY contract
