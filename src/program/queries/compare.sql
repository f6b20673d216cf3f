-- Findings from two objects of shapes by name: how those of $2 differ from those of $1, by the
-- rules in $3. There is no contract here, so the messages that speak of one are replaced.
WITH pair AS MATERIALIZED (
    SELECT key AS name,
           CASE WHEN b.value IS NULL THEN jsonb_build_object(
                    'result', 'breaking', 'score', 100, 'severity', 'major', 'violated', true,
                    'removed', jsonb_build_array(jsonb_build_object(
                        'code', 'relation_missing', 'path', key, 'expected', key, 'points', 100,
                        'violates', true, 'message', format('relation ''%s'' is missing', key))))
                WHEN a.value IS NULL THEN jsonb_build_object(
                    'result', 'pass', 'score', 0, 'severity', 'trivial', 'violated', false,
                    'added', jsonb_build_array(jsonb_build_object(
                        'code', 'relation_added', 'path', key, 'actual', key, 'points', 0,
                        'violates', false, 'message', format('relation ''%s'' is new', key))))
                ELSE @extschema@.drift_compare(a.value::jsonb, b.value::jsonb, $3::jsonb)
           END AS report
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
