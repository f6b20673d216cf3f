-- The functions of the event triggers.

CREATE FUNCTION driftguard.note_ddl() RETURNS event_trigger
    AS 'MODULE_PATHNAME', 'dg_note_ddl' LANGUAGE c;
COMMENT ON FUNCTION driftguard.note_ddl IS 'Has the transaction''s DDL judged at commit';

CREATE FUNCTION driftguard.limit_rewrite() RETURNS event_trigger
    AS 'MODULE_PATHNAME', 'dg_limit_rewrite' LANGUAGE c;
COMMENT ON FUNCTION driftguard.limit_rewrite IS 'Keeps drift_try from rewriting a large table';

CREATE FUNCTION driftguard.complete_signatures() RETURNS event_trigger
    AS 'MODULE_PATHNAME', 'dg_complete_signatures' LANGUAGE c;
COMMENT ON FUNCTION driftguard.complete_signatures IS
    'Adds the newer arguments to a signature from an older release';
