-- The relations of other databases, and what the program calls after it has read one.

CREATE VIEW driftguard.remote_relations WITH (security_barrier) AS
SELECT n.name AS connection, format('%I.%I', r.schema_name, r.relation_name) AS relation,
       c.name AS contract, r.shape IS NULL AS missing, r.changed_at, n.org
FROM driftguard.remote_relation r
JOIN driftguard.connection n ON n.id = r.connection_id
LEFT JOIN driftguard.contract c ON c.id = r.contract_id AND c.relation_name IS NULL
WHERE n.org = (SELECT driftguard.visible_org('viewer'));
COMMENT ON VIEW driftguard.remote_relations IS
    'Each relation that a connection has seen in another database, with its contract';

CREATE FUNCTION driftguard.take_description(connection_id bigint, description text)
    RETURNS jsonb
    AS 'MODULE_PATHNAME', 'dg_take_connection_description' LANGUAGE c;
COMMENT ON FUNCTION driftguard.take_description IS
    'Does for the relations of another database what a watch does for local ones';

CREATE FUNCTION driftguard.service_take_description(connection_id bigint, holder integer,
                                                    description text)
    RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    PERFORM driftguard.require_service();
    PERFORM FROM driftguard.connection
    WHERE id = connection_id AND leased_by = holder AND kind = 'postgres' FOR KEY SHARE;
    IF NOT FOUND THEN
        RETURN '{}';
    END IF;
    RETURN driftguard.take_description(connection_id, description);
END
$$;
COMMENT ON FUNCTION driftguard.service_take_description IS
    'For the program: takes what a poll read of another database, and counts the outcomes';
