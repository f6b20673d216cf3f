-- Who uses which column. Uses are observed only if the library is in shared_preload_libraries.

CREATE FUNCTION driftguard.visible_uses()
    RETURNS TABLE (relation text, path text, access text, role text, application text,
                   first_used_at timestamptz, last_used_at timestamptz)
    AS 'MODULE_PATHNAME', 'dg_visible_uses' LANGUAGE c;
COMMENT ON FUNCTION driftguard.visible_uses IS 'The uses that the current user may see';

CREATE VIEW driftguard.uses AS
SELECT relation, path, access, role, application, first_used_at, last_used_at
FROM driftguard.visible_uses();
COMMENT ON VIEW driftguard.uses IS 'Which role and application used which column, and when';

CREATE FUNCTION drift_observed_since()
    RETURNS timestamptz
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_observed_since IS
    'Since when this server has seen every use; null if it does not observe';

CREATE FUNCTION drift_impact(relation regclass, path text = NULL)
    RETURNS TABLE (kind text, name text, detail text, last_used_at timestamptz)
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_impact IS 'What would break if a relation or a column went away';

CREATE FUNCTION drift_capture_uses(role regrole, application text = NULL, mode text = 'warn')
    RETURNS SETOF text
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_capture_uses IS
    'Writes a consumer''s contracts from the columns that it used, and returns their names';
