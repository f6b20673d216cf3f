-- Reviewing events.

CREATE FUNCTION drift_resolve(event bigint, update_contract boolean = false, note text = NULL,
                              learn boolean = false)
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_resolve IS
    'Resolves an event, and can take its changes into the contract';

CREATE FUNCTION drift_ignore(event bigint, note text = NULL)
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_ignore IS
    'Takes an event out of the inbox, however often its drift is seen again';

CREATE FUNCTION drift_reject(event bigint, note text = NULL)
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_reject IS 'Marks an event''s change as not wanted';

CREATE FUNCTION drift_reopen(event bigint, note text = NULL)
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_reopen IS 'Makes an event pending again';

CREATE FUNCTION drift_purge(older_than interval = '90 days', retired_contracts boolean = false)
    RETURNS bigint
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_purge IS
    'Deletes old reviewed events and, on request, contracts long retired; returns how many';
