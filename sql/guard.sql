-- The functions of the event triggers.

CREATE FUNCTION driftguard.note_ddl() RETURNS event_trigger
    AS 'MODULE_PATHNAME', 'dg_note_ddl' LANGUAGE c;
COMMENT ON FUNCTION driftguard.note_ddl IS 'Has the transaction''s DDL judged at commit';

CREATE FUNCTION driftguard.limit_rewrite() RETURNS event_trigger
    AS 'MODULE_PATHNAME', 'dg_limit_rewrite' LANGUAGE c;
COMMENT ON FUNCTION driftguard.limit_rewrite IS 'Keeps drift_try from rewriting a large table';
