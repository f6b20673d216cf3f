-- Reading documents. An untyped literal resolves to the text form, since text is a preferred type.

CREATE FUNCTION drift_infer(document text, format text = NULL, source text = NULL) RETURNS jsonb
    AS 'MODULE_PATHNAME', 'dg_infer_text' LANGUAGE c STABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION drift_infer(text, text, text) IS
    'The shape of a JSON, XML, X12, CSV or key-value document: its paths and types';

-- No text form may take four arguments: four untyped ones must go on meaning the bytea form.
CREATE FUNCTION drift_infer(document text, reading jsonb, source text = NULL) RETURNS jsonb
    AS 'MODULE_PATHNAME', 'dg_infer_text_with_reading' LANGUAGE c STABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION drift_infer(text, jsonb, text) IS 'The shape of a document, read with settings';

CREATE FUNCTION drift_infer(document text, format text, reading jsonb) RETURNS jsonb
    AS 'MODULE_PATHNAME', 'dg_infer_format_with_reading' LANGUAGE c STABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION drift_infer(text, text, jsonb) IS
    'The shape of a document of a stated format, read with settings';

CREATE FUNCTION drift_infer(document bytea, format text = NULL, source text = NULL,
                            encoding text = NULL, reading jsonb = NULL)
    RETURNS jsonb
    AS 'MODULE_PATHNAME', 'dg_infer_bytes' LANGUAGE c STABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION drift_infer(bytea, text, text, text, jsonb) IS
    'The shape of a file''s bytes, which are UTF-8 unless the file or a setting says otherwise';

CREATE FUNCTION driftguard.infer_row(state internal, document jsonb) RETURNS internal
    AS 'MODULE_PATHNAME', 'dg_infer_row' LANGUAGE c STABLE PARALLEL SAFE;
COMMENT ON FUNCTION driftguard.infer_row(internal, jsonb) IS 'A step of drift_infer_rows';

CREATE FUNCTION driftguard.infer_row(state internal, document jsonb, reading jsonb)
    RETURNS internal
    AS 'MODULE_PATHNAME', 'dg_infer_row' LANGUAGE c STABLE PARALLEL SAFE;
COMMENT ON FUNCTION driftguard.infer_row(internal, jsonb, jsonb) IS 'A step of drift_infer_rows';

CREATE FUNCTION driftguard.shape_of_rows(state internal) RETURNS jsonb
    AS 'MODULE_PATHNAME', 'dg_shape_of_rows' LANGUAGE c STABLE PARALLEL SAFE;
COMMENT ON FUNCTION driftguard.shape_of_rows IS 'The last step of drift_infer_rows';

CREATE AGGREGATE drift_infer_rows(document jsonb) (
    SFUNC = driftguard.infer_row, STYPE = internal, FINALFUNC = driftguard.shape_of_rows,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE drift_infer_rows(jsonb) IS 'The shape of a column''s documents';

CREATE AGGREGATE drift_infer_rows(document jsonb, reading jsonb) (
    SFUNC = driftguard.infer_row, STYPE = internal, FINALFUNC = driftguard.shape_of_rows,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE drift_infer_rows(jsonb, jsonb) IS
    'The shape of a column''s documents, read with settings such as maps';
