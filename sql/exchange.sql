
-- Contracts to and from files.

CREATE FUNCTION drift_import(document text, schema text DEFAULT NULL, list_kept boolean DEFAULT false)
RETURNS SETOF text
AS 'MODULE_PATHNAME' LANGUAGE c;

COMMENT ON FUNCTION drift_import(text, text, boolean) IS
'Creates or updates the contracts of a driftguard export, or of a file of dbt, KelpMesh, ODCS, JSON Schema or OpenAPI';

CREATE FUNCTION drift_import_model(
    name text, sql text, schema text DEFAULT NULL, list_kept boolean DEFAULT false)
RETURNS SETOF text
AS 'MODULE_PATHNAME' LANGUAGE c;

COMMENT ON FUNCTION drift_import_model(text, text, text, boolean) IS
'Creates or updates a contract from the header and the select list of a model, without running it';

CREATE FUNCTION drift_export(contract text DEFAULT NULL, format text DEFAULT 'json')
RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE c;

COMMENT ON FUNCTION drift_export(text, text) IS
'One contract or all of them as a file: json, which loses only history, dbt or odcs';
