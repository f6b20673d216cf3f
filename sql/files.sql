-- Checking files against contracts, and checking that they come.

CREATE FUNCTION drift_check_file(contract text, document bytea, source text = NULL,
                                 reading jsonb = NULL)
    RETURNS TABLE (contract text, version integer, result text, score integer, severity text,
                   violated boolean, summary text, event_id bigint)
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_check_file IS
    'Reads a file as its contract says, and records any drift or that it cannot be read';

CREATE FUNCTION drift_check_file_report(contract text, document bytea, source text = NULL,
                                        reading jsonb = NULL, error text = NULL)
    RETURNS TABLE (contract text, version integer, result text, score integer, severity text,
                   violated boolean, summary text, event_id bigint, report jsonb)
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_check_file_report IS 'As drift_check_file, with the report';

CREATE FUNCTION drift_check_arrivals()
    RETURNS TABLE (contract text, last_file_at timestamptz, due_at timestamptz, event_id bigint)
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_check_arrivals IS
    'The contracts whose file is late. It records an event for each';

CREATE FUNCTION driftguard.service_check_arrivals() RETURNS integer
    AS 'MODULE_PATHNAME', 'dg_check_all_arrivals' LANGUAGE c;
COMMENT ON FUNCTION driftguard.service_check_arrivals IS
    'For the program: drift_check_arrivals for every organisation. Returns how many are late';
