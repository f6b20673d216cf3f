-- Findings from two objects of shapes by name: how those of $2 differ from those of $1, by the
-- rules in $3. There is no contract here, so the messages that speak of one are replaced.
WITH pair AS MATERIALIZED (
    SELECT key AS name,
           @extschema@.drift_compare(coalesce(a.value::jsonb, jsonb_build_object('absent', key)),
                                     coalesce(b.value::jsonb, jsonb_build_object('absent', key)),
                                     $3::jsonb) AS report
    FROM json_each($1::json) AS a
    FULL JOIN json_each($2::json) AS b USING (key)
)
SELECT json_build_object(
           'name', name, 'result', report -> 'result', 'score', report -> 'score',
           'severity', report -> 'severity', 'violated', report -> 'violated',
           'changes', ARRAY(
               SELECT json_build_object(
                          'code', item -> 'code', 'category', category, 'path', item -> 'path',
                          'expected', item -> 'expected', 'actual', item -> 'actual',
                          'points', item -> 'points', 'violates', item -> 'violates',
                          'message', CASE item ->> 'code'
                              WHEN 'column_added' THEN format('column ''%s'' is new', item ->> 'path')
                              ELSE item ->> 'message' END)
               FROM unnest(ARRAY['removed', 'changed', 'renamed', 'added']) AS category,
                    jsonb_array_elements(report -> category) AS item))
FROM pair
ORDER BY name COLLATE "C"
