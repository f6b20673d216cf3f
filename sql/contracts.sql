-- Making and changing contracts.

CREATE FUNCTION drift_capture(relation regclass, name text = NULL, mode text = 'enforce',
                              rules jsonb = '{}', columns text[] = NULL, include text[] = '{}')
    RETURNS text
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_capture IS 'Makes a contract from a live relation, and returns its name';

CREATE FUNCTION drift_capture_function(function regprocedure, name text = NULL,
                                       mode text = 'enforce', include text[] = '{}')
    RETURNS text
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_capture_function IS
    'Makes a contract from a live function or procedure, and returns its name';

CREATE FUNCTION drift_capture_schema(schema regnamespace, mode text = 'enforce',
                                     rules jsonb = '{}', include text[] = '{}',
                                     exclude text[] = '{}')
    RETURNS SETOF text
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_capture_schema IS
    'Captures each relation of a schema that has no contract';

CREATE FUNCTION drift_watch(schema regnamespace, mode text = 'track', rules jsonb = '{}',
                            include text[] = '{}', exclude text[] = '{}')
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_watch IS
    'Captures a schema''s relations, now and whenever one is created';

CREATE FUNCTION drift_unwatch(schema regnamespace)
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_unwatch IS 'Stops capturing a schema''s new relations';

CREATE FUNCTION drift_define(name text, shape jsonb, relation text = NULL, mode text = NULL)
    RETURNS integer
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_define IS
    'Declares a contract or its next version, and returns the version';

CREATE FUNCTION drift_learn(contract text, shape jsonb)
    RETURNS integer
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_learn IS 'Merges another sample into a contract';

CREATE FUNCTION drift_accept(contract text, columns text[] = NULL, note text = NULL)
    RETURNS integer
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_accept IS 'Takes the live relation''s changes as a new version';

CREATE FUNCTION drift_alter(contract text, mode text = NULL, rules jsonb = NULL,
                            tags text[] = NULL, vendor text = NULL, description text = NULL,
                            relation text = NULL, new_name text = NULL, reading jsonb = NULL,
                            expect_every interval = NULL)
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_alter IS 'Changes the named properties of a contract';

CREATE FUNCTION drift_alter_column(contract text, path text, settings jsonb)
    RETURNS integer
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_alter_column IS 'Merges keys into one column, as a new version';

CREATE FUNCTION drift_revert(contract text, version integer)
    RETURNS integer
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_revert IS 'Copies an old version as the newest';

CREATE FUNCTION drift_drop(contract text)
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_drop IS 'Removes a contract and its versions; its events stay';

CREATE FUNCTION drift_ddl(contract text, version integer = NULL)
    RETURNS text
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_ddl IS 'DDL that creates a relation meeting the contract';

CREATE FUNCTION drift_repair(contract text)
    RETURNS text
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_repair IS 'DDL that brings a relation back to its contract';

CREATE FUNCTION drift_refresh(contract text = NULL)
    RETURNS TABLE (contract text, version integer)
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_refresh IS
    'Adds to captured contracts what they do not yet state, and takes in no drift';
