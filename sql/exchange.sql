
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

CREATE FUNCTION driftguard.file_contracts(document text)
RETURNS TABLE (name text, alias text, schema text, relation text, tags text[], retired boolean,
               include text[], shape jsonb)
AS 'MODULE_PATHNAME', 'dg_file_contracts' LANGUAGE c STABLE;

COMMENT ON FUNCTION driftguard.file_contracts IS
'For the program: the contracts that drift_import would read from a file';

CREATE FUNCTION driftguard.compare_contract_files(old text, new text, rules jsonb DEFAULT '{}')
RETURNS TABLE (name text, report jsonb)
AS 'MODULE_PATHNAME', 'dg_compare_contract_files' LANGUAGE c STABLE;

COMMENT ON FUNCTION driftguard.compare_contract_files IS
'For the program: what the new file promises less, for each contract and watch of the old one';
