-- What an import changed, by the export $1 that was taken before it: a row for each contract that
-- is a key of the JSON object $2, and for each other contract or watch that differs.
WITH entry AS (
    SELECT side, section = 'watches' AS is_watch, item::jsonb,
           coalesce(item ->> 'name', item ->> 'schema') AS name
    FROM (VALUES ('old', $1::json), ('new', @extschema@.drift_export()::json)) AS export (side, file),
         unnest('{contracts,watches}'::text[]) AS section, json_array_elements(file -> section) AS item
), pair AS (
    SELECT is_watch, name, old.item #- '{shape,source}' AS old, new.item #- '{shape,source}' AS new
    FROM (SELECT * FROM entry WHERE side = 'old') AS old
    FULL JOIN (SELECT * FROM entry WHERE side = 'new') AS new USING (is_watch, name)
)
SELECT is_watch, pair.name, c.version, c.relation, new ->> 'mode' AS mode,
       CASE WHEN old IS NULL THEN 'new' WHEN new IS NULL THEN 'dropped'
            WHEN old = new THEN 'unchanged' ELSE 'changed' END AS action,
       -- Not by to_regclass(), which needs a right on the schema.
       c.relation IN (SELECT relnamespace::regnamespace || '.' || quote_ident(relname)
                      FROM pg_class)
           OR c.relation IN (SELECT pronamespace::regnamespace || '.' || quote_ident(proname) || '()'
                             FROM pg_proc) AS is_built,
       CASE WHEN old <> new THEN (
           WITH old_column AS (
               SELECT item ->> 'name' AS name, item, place
               FROM jsonb_array_elements(old #> '{shape,columns}') WITH ORDINALITY AS c (item, place)
           ), new_column AS (
               SELECT item ->> 'name' AS name, item, place
               FROM jsonb_array_elements(new #> '{shape,columns}') WITH ORDINALITY AS c (item, place)
           ), part (rank, label, before, after) AS (
               VALUES (1::bigint, '', old - '{shape,rules}'::text[], new - '{shape,rules}'::text[]),
                      (2, 'rule ', coalesce(old #> '{shape,rules}', old -> 'rules', '{}'),
                                   coalesce(new #> '{shape,rules}', new -> 'rules', '{}')),
                      (1e9::bigint, '', coalesce(old -> 'shape', '{}') - '{columns,rules}'::text[],
                                        coalesce(new -> 'shape', '{}') - '{columns,rules}'::text[])
               UNION ALL
               SELECT 2 + coalesce(n.place, o.place), format('column %s: ', name), o.item, n.item
               FROM old_column AS o FULL JOIN new_column AS n USING (name)
           ), setting AS (
               SELECT rank, label, key, before -> key AS before, after -> key AS after,
                      'object' IN (jsonb_typeof(before -> key -> 0),
                                   jsonb_typeof(after -> key -> 0)) AS is_list
               FROM part, jsonb_object_keys(before || after) AS key
               WHERE before <> after AND before -> key IS DISTINCT FROM after -> key
           ), line (rank, text) AS (
               SELECT rank, label || CASE WHEN after IS NULL THEN 'removed'
                                          ELSE concat_ws(', ', 'added', after ->> 'type') END
               FROM part WHERE before IS NULL OR after IS NULL
               UNION ALL
               SELECT rank, format('%s%s from %s to %s', label, key,
                                   coalesce(before #>> '{}', 'none'), coalesce(after #>> '{}', 'none'))
               FROM setting WHERE is_list IS NOT TRUE
               UNION ALL
               SELECT rank, format('%s%s: %s %s', label, key, verb, item)
               FROM setting,
                    LATERAL (VALUES ('added', after, before), ('removed', before, after))
                        AS side (verb, has, lacks),
                    LATERAL (SELECT jsonb_path_query(has, '$[*]')
                             EXCEPT SELECT jsonb_path_query(lacks, '$[*]')) AS difference (item)
               WHERE is_list
           )
           SELECT coalesce(json_agg(text ORDER BY rank, text), '["the order has changed"]') FROM line
       ) END AS details
FROM pair
LEFT JOIN driftguard.contracts AS c ON c.name = pair.name AND NOT is_watch
WHERE old IS DISTINCT FROM new
   OR NOT is_watch AND pair.name IN (SELECT json_object_keys($2::json))
ORDER BY is_watch, pair.name COLLATE "C"
