-- Comparing. No function is strict: a check must not pass because an argument was null.

CREATE FUNCTION drift_shape(relation regclass, include text[] = '{}')
    RETURNS jsonb
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_shape IS 'The live shape of a table or view';

CREATE FUNCTION driftguard.described_shapes(description text, functions jsonb = NULL)
    RETURNS TABLE (schema text, name text, relation text, contract_name text, kind text, id oid,
                   shape jsonb)
    AS 'MODULE_PATHNAME', 'dg_described_shapes' LANGUAGE c STABLE;
COMMENT ON FUNCTION driftguard.described_shapes IS
    'The shapes of another database, from the catalog rows that the program read there';

CREATE FUNCTION drift_compare(source jsonb, target jsonb, rules jsonb = '{}')
    RETURNS jsonb
    AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE;
COMMENT ON FUNCTION drift_compare IS 'The report on how one shape differs from another';

CREATE FUNCTION drift_check()
    RETURNS TABLE (contract text, version integer, result text, score integer, severity text,
                   violated boolean, summary text, event_id bigint)
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_check() IS
    'Compares every contract with its relation, and records any drift';

CREATE FUNCTION drift_check(contract text)
    RETURNS TABLE (contract text, version integer, result text, score integer, severity text,
                   violated boolean, summary text, event_id bigint)
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_check(text) IS
    'Compares a contract with its relation, and records any drift';

CREATE FUNCTION drift_check(contract text, incoming jsonb)
    RETURNS TABLE (contract text, version integer, result text, score integer, severity text,
                   violated boolean, summary text, event_id bigint)
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_check(text, jsonb) IS
    'Compares a contract with a shape, and records any drift';

CREATE FUNCTION drift_diff()
    RETURNS TABLE (contract text, code text, category text, path text, expected text, actual text,
                   points integer, violates boolean, message text)
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_diff() IS
    'Compares every contract with its relation, a row for each change';

CREATE FUNCTION drift_diff(contract text)
    RETURNS TABLE (contract text, code text, category text, path text, expected text, actual text,
                   points integer, violates boolean, message text)
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_diff(text) IS
    'Compares a contract with its relation, a row for each change';

CREATE FUNCTION drift_diff(contract text, incoming jsonb)
    RETURNS TABLE (contract text, code text, category text, path text, expected text, actual text,
                   points integer, violates boolean, message text)
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_diff(text, jsonb) IS
    'Compares a contract with a shape, a row for each change';

CREATE FUNCTION drift_assert()
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_assert() IS
    'Compares every contract with its relation, and raises on a violation';

CREATE FUNCTION drift_assert(contract text)
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_assert(text) IS
    'Compares a contract with its relation, and raises on a violation';

CREATE FUNCTION drift_assert(contract text, incoming jsonb)
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_assert(text, jsonb) IS
    'Compares a contract with a shape, and raises on a violation';

CREATE FUNCTION drift_try(sql text, allow_rewrite boolean = false, lock_timeout text = '2s')
    RETURNS TABLE (contract text, code text, category text, path text, expected text, actual text,
                   points integer, violates boolean, message text)
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_try IS
    'Runs a migration, rolls it back, and lists the drift that it would add';

CREATE FUNCTION drift_try_report(sql text, allow_rewrite boolean = false, lock_timeout text = '2s')
    RETURNS TABLE (contract text, report jsonb)
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_try_report IS 'As drift_try, with a report for each contract that drifts';

CREATE FUNCTION drift_test(contract text)
    RETURNS TABLE (path text, test text, failures bigint)
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_test IS 'Runs the columns'' tests on the rows';
