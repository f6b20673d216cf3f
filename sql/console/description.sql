-- The OpenAPI document, from the routes and their targets' signatures.

CREATE FUNCTION driftguard.api_schema(type regtype) RETURNS jsonb
    LANGUAGE sql STABLE
AS $$
    SELECT CASE WHEN t.typcategory = 'A' THEN jsonb_build_object('type', 'array', 'items', item)
                ELSE item END
    FROM pg_type t
    LEFT JOIN (VALUES ('bool', '{"type": "boolean"}'),
                      ('int4', '{"type": "integer"}'),
                      ('int8', '{"type": "integer", "format": "int64"}'),
                      ('jsonb', '{"type": "object"}'),
                      ('date', '{"type": "string", "format": "date"}'),
                      ('timestamptz', '{"type": "string", "format": "date-time"}'),
                      ('interval', '{"type": "string", "example": "30 days"}')
              ) known (name, schema) ON name = ltrim(t.typname, '_')
    CROSS JOIN LATERAL (SELECT coalesce(schema, '{"type": "string"}')::jsonb) i (item)
    WHERE t.oid = type
$$;
COMMENT ON FUNCTION driftguard.api_schema IS 'A type as a JSON schema';

CREATE FUNCTION driftguard.api_reply_schema(target text, result text) RETURNS jsonb
    LANGUAGE sql STABLE
AS $$
    WITH field (name, type) AS (
        SELECT attname::text, atttypid FROM pg_attribute
        WHERE attrelid = to_regclass(target) AND attnum > 0
        UNION ALL
        SELECT a.name, a.type
        FROM pg_proc p, unnest(p.proargnames, p.proallargtypes, p.proargmodes) a (name, type, mode)
        WHERE p.oid = to_regproc(target) AND a.mode IN ('o', 't')
        UNION ALL
        SELECT result, prorettype FROM pg_proc WHERE oid = to_regproc(target) AND result IS NOT NULL
    ), item (schema) AS (
        SELECT jsonb_build_object('type', 'object', 'properties', coalesce(
            jsonb_object_agg(name, driftguard.api_schema(type) || '{"nullable": true}'), '{}'))
        FROM field
    )
    SELECT CASE WHEN driftguard.api_is_list(target) OR target = 'driftguard.api_events'
                THEN jsonb_build_object('type', 'object', 'properties', jsonb_build_object(
                    'items', jsonb_build_object('type', 'array', 'items', schema),
                    'next', '{"type": "string", "nullable": true}'::jsonb))
                ELSE schema END
    FROM item
$$;
COMMENT ON FUNCTION driftguard.api_reply_schema IS 'What a route returns, as a JSON schema';

CREATE FUNCTION driftguard.api_request_description(method text, path text, target text,
                                                   program_takes jsonb)
    RETURNS jsonb
    LANGUAGE sql STABLE
AS $$
    WITH declared (name, type, is_required) AS (
        SELECT * FROM driftguard.api_parameters(path, target) WHERE name <> 'sealed'
        UNION ALL
        SELECT key, value::regtype, true FROM jsonb_each_text(program_takes)
        UNION ALL
        SELECT btrim(part, '{}'), 'text', true FROM string_to_table(path, '/') part
        WHERE target IS NULL AND part LIKE '{%'
        UNION ALL
        SELECT *, false FROM (VALUES ('limit', 'integer'::regtype), ('after', 'text')) paging
        WHERE method = 'GET' AND driftguard.api_is_list(target)
    ), parameter AS (
        SELECT name, is_required, driftguard.api_schema(type) AS schema,
               CASE WHEN strpos(path, '{' || name || '}') > 0 THEN 'path'
                    WHEN type = 'bytea'::regtype THEN 'file'
                    WHEN method IN ('GET', 'DELETE') OR bool_or(type = 'bytea'::regtype) OVER ()
                        THEN 'query'
                    ELSE 'body' END AS place
        FROM declared
    )
    SELECT jsonb_strip_nulls(jsonb_build_object(
        'parameters', coalesce(
            jsonb_agg(jsonb_build_object('name', name, 'in', place, 'required', is_required)
                      || CASE WHEN schema ->> 'type' = 'object'
                              THEN '{"content": {"application/json": {"schema": {"type": "object"}}}}'
                              ELSE jsonb_build_object('schema', schema) END)
                FILTER (WHERE place IN ('path', 'query')),
            '[]') || '{"$ref": "#/components/parameters/org"}',
        'requestBody', CASE
            WHEN bool_or(place = 'file') THEN
                '{"required": true, "content": {"application/octet-stream":
                    {"schema": {"type": "string", "format": "binary"}}}}'
            WHEN bool_or(place = 'body') THEN jsonb_build_object('content', jsonb_build_object(
                'application/json', jsonb_build_object('schema', jsonb_build_object(
                    'type', 'object',
                    'properties', jsonb_object_agg(name, schema) FILTER (WHERE place = 'body'),
                    'required', jsonb_agg(name) FILTER (WHERE place = 'body' AND is_required)))))
            END))
    FROM parameter
$$;
COMMENT ON FUNCTION driftguard.api_request_description IS 'A route''s parameters and body';

CREATE FUNCTION driftguard.api_description() RETURNS jsonb
    LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp SET jit = off
AS $$
    WITH operation AS (
        SELECT '/' || path AS path, lower(method) AS method,
               driftguard.api_request_description(method, path, target, program_takes)
               || jsonb_strip_nulls(jsonb_build_object(
                   'operationId', lower(method) || '_' || translate(path, '/-{}', '__'),
                   'summary', summary, 'tags', ARRAY[split_part(path, '/', 1)], 'x-level', level,
                   'security', CASE WHEN level IS NULL THEN '[]'::jsonb END,
                   'responses', jsonb_build_object(
                       '200', jsonb_build_object('description', 'Done', 'content',
                           jsonb_build_object('application/json', jsonb_build_object(
                               'schema', driftguard.api_reply_schema(target, result)))),
                       'default', '{"$ref": "#/components/responses/failure"}'::jsonb))) AS body
        FROM driftguard.api_routes()
    )
    SELECT '{
        "openapi": "3.0.3",
        "servers": [{"url": "/api/v1"}],
        "security": [{"token": []}, {"login": []}],
        "components": {
            "securitySchemes": {
                "token": {"type": "http", "scheme": "bearer",
                          "description": "From drift_token_create()"},
                "login": {"type": "apiKey", "in": "cookie", "name": "driftguard_login",
                          "description": "A write also needs the header X-Requested-With"}},
            "parameters": {
                "org": {"name": "org", "in": "query",
                        "schema": {"type": "string", "default": "default"}}},
            "responses": {
                "failure": {
                    "description": "401 with no valid identity, 403 without the x-level, and others",
                    "content": {"application/json": {"schema": {"type": "object", "properties": {
                        "success": {"type": "boolean"}, "code": {"type": "string"},
                        "error": {"type": "string"}}}}}}}}}'::jsonb
        || jsonb_build_object(
            'info', jsonb_build_object(
                'title', 'driftguard',
                'description', 'For a list''s next page, pass its "next" as "after".',
                'version', (SELECT extversion FROM pg_extension WHERE extname = 'driftguard')),
            'paths', jsonb_object_agg(path, operations))
    FROM (SELECT path, jsonb_object_agg(method, body) AS operations FROM operation GROUP BY path) p
$$;
COMMENT ON FUNCTION driftguard.api_description IS 'The API''s OpenAPI document';
