-- The API's routes on contracts and files.

-- Counting a contract's pending events stops at 100.
CREATE FUNCTION driftguard.api_contracts(q text = NULL, vendor text = NULL, tag text = NULL,
                                         mode text = NULL)
    RETURNS TABLE (name text, relation text, mode text, version integer, columns integer,
                   tags text[], vendor text, description text, updated_at timestamptz,
                   pending bigint, remote_relation text)
    LANGUAGE sql STABLE
AS $$
    SELECT c.name, c.relation, c.mode, c.version, jsonb_array_length(c.shape -> 'columns'), c.tags,
           c.vendor, c.description, c.updated_at,
           (SELECT count(*) FROM (SELECT FROM driftguard.events e
                                  WHERE e.contract = c.name AND e.status = 'pending' LIMIT 100) p),
           c.remote_relation
    FROM driftguard.contracts c
    WHERE ($1 IS NULL OR strpos(lower(concat_ws(E'\n', c.name, c.relation, c.vendor, c.tags)
                                      COLLATE "default"), lower($1)) > 0)
      AND ($2 IS NULL OR c.vendor = $2) AND ($3 IS NULL OR $3 = ANY (c.tags))
      AND ($4 IS NULL OR c.mode = $4)
    ORDER BY c.name
$$;
COMMENT ON FUNCTION driftguard.api_contracts IS 'Contracts without their shapes';

CREATE FUNCTION driftguard.api_contract(contract text) RETURNS jsonb
    LANGUAGE sql STABLE
AS $$
    SELECT to_jsonb(c) || jsonb_build_object('can_enforce', (
        SELECT bool_and(pg_has_role(owner, 'USAGE'))
        FROM (SELECT relnamespace, relowner FROM pg_class
              WHERE relname = parts[2]::name AND NOT c.shape ? 'signature'
              UNION ALL
              SELECT pronamespace, proowner FROM pg_proc
              WHERE proname = parts[2]::name AND c.shape ? 'signature') bound (namespace, owner)
        JOIN pg_namespace n ON n.oid = namespace AND n.nspname = parts[1]::name))
    FROM driftguard.contracts c, parse_ident(c.relation, false) parts WHERE c.name = contract
$$;
COMMENT ON FUNCTION driftguard.api_contract IS
    'A contract, and whether the role owns what it is bound to';

CREATE FUNCTION driftguard.api_contract_create(name text, shapes jsonb[]) RETURNS integer
    LANGUAGE plpgsql
AS $$
DECLARE
    version integer;
    shape jsonb;
BEGIN
    IF EXISTS (SELECT FROM driftguard.contracts c WHERE c.name = $1) THEN
        RAISE duplicate_object USING MESSAGE = format('contract "%s" already exists', name);
    END IF;
    version := @extschema@.drift_define(name, shapes[1]);
    FOREACH shape IN ARRAY shapes[2:] LOOP
        version := @extschema@.drift_learn(name, shape);
    END LOOP;
    RETURN version;
END
$$;
COMMENT ON FUNCTION driftguard.api_contract_create IS 'Makes a new contract from samples'' shapes';

CREATE FUNCTION driftguard.api_versions(contract text)
    RETURNS TABLE (version integer, reason text, summary text, note text, created_by text,
                   created_at timestamptz)
    LANGUAGE sql STABLE
AS $$
    SELECT v.version, v.reason, v.summary, v.note, v.created_by, v.created_at
    FROM driftguard.versions v WHERE v.contract = $1 ORDER BY v.version DESC
$$;
COMMENT ON FUNCTION driftguard.api_versions IS 'A contract''s versions without their shapes';

CREATE FUNCTION driftguard.api_version(contract text, version integer) RETURNS jsonb
    LANGUAGE sql STABLE
AS $$
    SELECT to_jsonb(v) FROM driftguard.versions v WHERE v.contract = $1 AND v.version = $2
$$;
COMMENT ON FUNCTION driftguard.api_version IS 'One version of a contract';

CREATE FUNCTION driftguard.api_uses(contract text)
    RETURNS TABLE (path text, access text, role text, application text, first_used_at timestamptz,
                   last_used_at timestamptz)
    LANGUAGE plpgsql
AS $$
BEGIN
    RETURN QUERY
    SELECT u.path, u.access, u.role, u.application, u.first_used_at, u.last_used_at
    FROM driftguard.uses u JOIN driftguard.contracts c ON c.relation = u.relation COLLATE "C"
    WHERE c.name = contract
    ORDER BY u.last_used_at DESC, 1, 2, 3, 4;
END
$$;
COMMENT ON FUNCTION driftguard.api_uses IS 'The uses of a contract''s relation, latest first';

CREATE FUNCTION driftguard.api_relations(q text = NULL)
    RETURNS TABLE (relation text, kind text, can_enforce boolean, has_contract boolean)
    LANGUAGE sql STABLE
AS $$
    SELECT name,
           CASE c.relkind WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized view' ELSE 'table' END,
           pg_has_role(c.relowner, 'USAGE'),
           name IN (SELECT k.relation FROM driftguard.contracts k WHERE k.relation IS NOT NULL)
    FROM pg_class c
    JOIN pg_namespace n ON n.oid = c.relnamespace
    CROSS JOIN format('%I.%I', n.nspname, c.relname) name
    WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND NOT c.relispartition
      AND n.nspname !~ '^(pg_.*|information_schema|driftguard)$'
      AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
      AND (q IS NULL OR strpos(lower(name COLLATE "default"), lower(q)) > 0)
    ORDER BY name
$$;
COMMENT ON FUNCTION driftguard.api_relations IS 'The relations that the role could bind';

CREATE FUNCTION driftguard.api_labels(OUT contracts text[], OUT vendors text[], OUT tags text[])
    LANGUAGE sql STABLE
AS $$
    SELECT ARRAY(SELECT name FROM driftguard.contracts ORDER BY 1 LIMIT 1000),
           ARRAY(SELECT DISTINCT vendor FROM driftguard.contracts WHERE vendor IS NOT NULL
                 ORDER BY 1 LIMIT 1000),
           ARRAY(SELECT DISTINCT unnest(c.tags) FROM driftguard.contracts c ORDER BY 1 LIMIT 1000)
$$;
COMMENT ON FUNCTION driftguard.api_labels IS 'What events and contracts can be filtered by';

-- The next three pick one of the functions that share a name.
CREATE FUNCTION driftguard.api_shape(document bytea, source text = NULL, reading jsonb = NULL)
    RETURNS jsonb
    LANGUAGE plpgsql STABLE
AS $$
BEGIN
    RETURN jsonb_build_object(
        'shape', @extschema@.drift_infer(document, source => source, reading => reading));
END
$$;
COMMENT ON FUNCTION driftguard.api_shape IS 'A file''s shape';

CREATE FUNCTION driftguard.api_check(contract text) RETURNS SETOF jsonb
    LANGUAGE sql
AS $$
    SELECT to_jsonb(c) FROM @extschema@.drift_check(contract) c
$$;
COMMENT ON FUNCTION driftguard.api_check IS 'drift_check, on a contract''s relation';

CREATE FUNCTION driftguard.api_check_file(contract text, document bytea, source text = NULL,
                                          reading jsonb = NULL)
    RETURNS SETOF jsonb
    LANGUAGE plpgsql
AS $$
BEGIN
    RETURN QUERY
    SELECT to_jsonb(c) FROM @extschema@.drift_check_file_report($1, $2, $3, $4) c;
END
$$;
COMMENT ON FUNCTION driftguard.api_check_file IS 'drift_check_file, with the report';
