-- Answering a request. All of it runs as the caller, so it can do nothing that psql could not.
--
-- SQL is put together only from the routes and the catalogs. What the caller sent is a parameter.

CREATE FUNCTION driftguard.api_parameters(path text, target text)
    RETURNS TABLE (name text, type regtype, is_required boolean)
    LANGUAGE sql STABLE
AS $$
    SELECT a.name, a.type, a.place <= p.pronargs - p.pronargdefaults
    FROM pg_proc p, unnest(p.proargtypes::oid[], p.proargnames) WITH ORDINALITY a (type, name, place)
    WHERE p.oid = to_regproc(target) AND a.place <= p.pronargs AND a.name <> 'org'
    UNION ALL
    SELECT attname, atttypid, true FROM pg_attribute
    WHERE attrelid = to_regclass(target) AND strpos(path, '{' || attname || '}') > 0
$$;
COMMENT ON FUNCTION driftguard.api_parameters IS 'What a route takes';

CREATE FUNCTION driftguard.api_is_list(target text) RETURNS boolean
    LANGUAGE sql STABLE
AS $$
    SELECT coalesce((SELECT proretset FROM pg_proc WHERE oid = to_regproc(target)),
                    to_regclass(target) IS NOT NULL)
$$;
COMMENT ON FUNCTION driftguard.api_is_list IS 'Whether a route''s target gives rows';

CREATE FUNCTION driftguard.api_page_size(size integer) RETURNS integer
    LANGUAGE plpgsql IMMUTABLE
AS $$
BEGIN
    IF size NOT BETWEEN 1 AND 1000 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'limit must be from 1 to 1000';
    END IF;
    RETURN coalesce(size, 50);
END
$$;
COMMENT ON FUNCTION driftguard.api_page_size IS 'A list''s "limit", checked';

-- The rows of a target, as "r". $1 is an object of the arguments, and $2 the request's body.
CREATE FUNCTION driftguard.api_from_clause(path text, target text, arguments jsonb) RETURNS text
    LANGUAGE plpgsql STABLE
AS $$
DECLARE
    is_view boolean := to_regclass(target) IS NOT NULL;
    template text := CASE WHEN is_view THEN 'r.%I = %s' ELSE '%I => %s' END;
    parameter record;
    bindings text[] := '{}';
BEGIN
    FOR parameter IN SELECT * FROM driftguard.api_parameters(path, target) LOOP
        IF parameter.type = 'bytea'::regtype THEN
            bindings := bindings || format(template, parameter.name, '$2');
            CONTINUE;
        ELSIF parameter.is_required AND NOT arguments ? parameter.name THEN
            RAISE invalid_parameter_value
                USING MESSAGE = format('parameter "%s" is required', parameter.name);
        ELSIF parameter.is_required OR arguments -> parameter.name <> 'null' THEN
            bindings := bindings || format(template, parameter.name, format(
                '(SELECT %1$I FROM jsonb_to_record($1) AS (%1$I %2$s))',
                parameter.name, parameter.type));
        END IF;
        arguments := arguments - parameter.name;
    END LOOP;
    IF arguments <> '{}' THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            'this route has no parameter "%s"', (SELECT min(key) FROM jsonb_each(arguments)));
    ELSIF is_view THEN
        RETURN format('%s r WHERE %s', target, array_to_string(bindings || 'true'::text, ' AND '));
    END IF;
    RETURN format('%s(%s) r', target, array_to_string(bindings, ', '));
END
$$;
COMMENT ON FUNCTION driftguard.api_from_clause IS 'SQL that reads a route''s target';

-- A request that writes is not paged, since asking for the next page would repeat it.
CREATE FUNCTION driftguard.api_call(method text, path text, target text, result text,
                                    arguments jsonb, body bytea)
    RETURNS jsonb
    LANGUAGE plpgsql
AS $$
DECLARE
    is_view boolean := to_regclass(target) IS NOT NULL;
    is_list boolean := driftguard.api_is_list(target);
    item text := CASE WHEN result IS NULL OR is_view THEN 'to_jsonb(r)'
                      ELSE format('jsonb_build_object(%L, r)', result) END;
    size integer;
    skipped bigint := 0;
    items jsonb[];
BEGIN
    IF is_list AND method = 'GET' THEN
        size := driftguard.api_page_size((arguments ->> 'limit')::integer);
        skipped := coalesce((arguments ->> 'after')::bigint, 0);
        arguments := arguments - '{limit, after}'::text[];
    END IF;
    EXECUTE format('SELECT ARRAY(SELECT %s FROM %s %s LIMIT $3 OFFSET $4)', item,
                   driftguard.api_from_clause(path, target, arguments),
                   CASE WHEN is_view THEN 'ORDER BY ' || result END)
    INTO items USING arguments, body, size + 1, skipped;

    IF is_list THEN
        RETURN jsonb_build_object(
            'items', items[:coalesce(size, cardinality(items))],
            'next', CASE WHEN cardinality(items) > size THEN (skipped + size)::text END);
    ELSIF items[1] IS NULL THEN
        RAISE undefined_object USING MESSAGE = format(
            '%s does not exist', (SELECT string_agg(format('%s "%s"', key, value), ' of ')
                                  FROM jsonb_each_text(arguments)));
    END IF;
    RETURN CASE WHEN jsonb_typeof(items[1]) = 'object' THEN items[1] ELSE '{}' END;
END
$$;
COMMENT ON FUNCTION driftguard.api_call IS 'Runs a route''s target, and gives its result as JSON';

-- A route that takes a file has it as its body, and the other parameters in its query.
CREATE FUNCTION driftguard.api_arguments(path text, target text, segments jsonb, query jsonb,
                                         body bytea)
    RETURNS jsonb
    LANGUAGE plpgsql STABLE
AS $$
DECLARE
    sent jsonb := '{}';
BEGIN
    IF body <> '' AND NOT EXISTS (SELECT FROM driftguard.api_parameters(path, target)
                                  WHERE type = 'bytea'::regtype) THEN
        sent := convert_from(body, 'UTF8');
        IF jsonb_typeof(sent) <> 'object' THEN
            RAISE invalid_parameter_value USING MESSAGE = 'the body must be a JSON object';
        END IF;
    END IF;
    RETURN sent || (
        SELECT coalesce(jsonb_object_agg(key, CASE WHEN type = 'jsonb'::regtype
                                                   THEN (value #>> '{}')::jsonb ELSE value END), '{}')
        FROM (SELECT key, value FROM jsonb_each(query) WHERE value <> '""'
              UNION ALL
              SELECT btrim(part, '{}'), segments -> (place::integer - 1)
              FROM string_to_table(path, '/') WITH ORDINALITY p (part, place)
              WHERE part LIKE '{%') given
        LEFT JOIN driftguard.api_parameters(path, target) ON name = key);
END
$$;
COMMENT ON FUNCTION driftguard.api_arguments IS 'A request''s parameters, from wherever they came';

CREATE FUNCTION driftguard.api_failure(status integer, code text, error text) RETURNS text
    LANGUAGE sql STABLE
    RETURN concat(status, ' ', jsonb_build_object('success', false, 'code', code, 'error', error));
COMMENT ON FUNCTION driftguard.api_failure IS 'A reply in the form of the webhook''s errors';

-- The longest SQLSTATE that fits decides. Other errors are not the caller's doing.
CREATE FUNCTION driftguard.api_error_kinds() RETURNS TABLE (prefix text, status integer, code text)
    LANGUAGE sql IMMUTABLE
AS $$
    VALUES ('42501', 403, 'forbidden'),
           ('42704', 404, 'not_found'), ('42P01', 404, 'not_found'), ('42703', 404, 'not_found'),
           ('3F000', 404, 'not_found'),
           ('42710', 409, 'conflict'), ('23', 409, 'conflict'), ('55000', 409, 'conflict'),
           ('22P02', 422, 'malformed'), ('22', 422, 'invalid'), ('42', 422, 'invalid'),
           ('0A', 422, 'invalid'), ('54', 422, 'past_limit'),
           ('55P03', 503, 'unavailable')
$$;
COMMENT ON FUNCTION driftguard.api_error_kinds IS 'The HTTP status of each kind of error';

-- The reply is the HTTP status, a space and the body.
CREATE FUNCTION driftguard.api_answer(method text, segments jsonb, query jsonb, body bytea,
                                      is_login boolean)
    RETURNS text
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC'
    SET IntervalStyle = postgres SET jit = off
AS $$
DECLARE
    route record;
    reply jsonb := '{}';
    kind record;
    detail text;
    hint text;
    about text;
BEGIN
    SELECT r.* INTO route FROM driftguard.api_routes() r
    WHERE cardinality(string_to_array(r.path, '/')) = jsonb_array_length(segments)
      AND NOT EXISTS (SELECT FROM string_to_table(r.path, '/') WITH ORDINALITY p (part, place)
                      WHERE part NOT LIKE '{%' AND part <> segments ->> (place::integer - 1))
    ORDER BY r.method = $1 DESC LIMIT 1;
    IF NOT FOUND THEN
        RETURN driftguard.api_failure(404, 'unknown_path', 'openapi.json lists the routes');
    ELSIF route.method <> method THEN
        RETURN driftguard.api_failure(405, 'wrong_method', 'this path does not take that method');
    ELSIF route.level = 'login' AND NOT is_login THEN
        RETURN driftguard.api_failure(403, 'forbidden', 'this takes a login, not a token');
    ELSIF route.level NOT IN ('none', 'login') AND driftguard.visible_org(route.level) IS NULL THEN
        RETURN driftguard.api_failure(403, 'forbidden', format(
            'this takes the level %s in organisation "%s"',
            route.level, current_setting('driftguard.org')));
    END IF;

    IF method = 'GET' THEN
        SET LOCAL transaction_read_only = on;
    END IF;
    IF route.target IS NOT NULL THEN
        reply := driftguard.api_call(
            method, route.path, route.target, route.result,
            driftguard.api_arguments(route.path, route.target, segments, query, body), body);
    END IF;
    RETURN concat('200 ', CASE method WHEN 'GET' THEN reply ELSE reply || '{"success": true}' END);
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT,
                            about = TABLE_NAME;
    SELECT * INTO kind FROM driftguard.api_error_kinds()
    WHERE starts_with(SQLSTATE, prefix) ORDER BY length(prefix) DESC LIMIT 1;
    IF NOT FOUND THEN
        RAISE;
    ELSIF about = 'quota' THEN
        RETURN driftguard.api_failure(429, 'over_quota', SQLERRM);
    END IF;
    RETURN driftguard.api_failure(
        kind.status, kind.code,
        concat_ws('. ', SQLERRM, nullif(concat_ws(' ', nullif(detail, ''), nullif(hint, '')), '')));
END
$$;
COMMENT ON FUNCTION driftguard.api_answer IS 'Answers a request of the API, as the current role';
