-- Findings from the rows of drift_try_report() in $1, for the findings in $2 and, if $3, for any
-- other contract that the rows name.
SELECT json_build_object(
           'name', coalesce(wanted.name, tried.contract), 'version', wanted.version,
           'result', verdict.report -> 'result', 'score', verdict.report -> 'score',
           'severity', verdict.report -> 'severity', 'violated', verdict.report -> 'violated',
           'changes', ARRAY(
               SELECT (item - 'confidence' - 'severity') || jsonb_build_object('category', category)
               FROM unnest(ARRAY['removed', 'changed', 'renamed', 'added']) AS category,
                    jsonb_array_elements(verdict.report -> category) AS item))
FROM json_to_recordset($2::json) AS wanted (name text, version integer)
FULL JOIN json_to_recordset($1::json) AS tried (contract text, report json)
    ON tried.contract = wanted.name
CROSS JOIN LATERAL (
    SELECT coalesce(tried.report::jsonb,
                    @extschema@.drift_compare('{"columns": []}', '{"columns": []}'))
) AS verdict (report)
WHERE wanted.name IS NOT NULL OR $3::boolean
ORDER BY coalesce(wanted.name, tried.contract) COLLATE "C"
