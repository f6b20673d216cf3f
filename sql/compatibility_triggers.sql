-- The event triggers for replication and for older scripts.

CREATE EVENT TRIGGER driftguard_replication ON ddl_command_end
    WHEN TAG IN ('CREATE PUBLICATION', 'ALTER PUBLICATION', 'CREATE SUBSCRIPTION',
                 'ALTER SUBSCRIPTION')
    EXECUTE FUNCTION driftguard.check_replication();
ALTER EVENT TRIGGER driftguard_replication ENABLE ALWAYS;
COMMENT ON EVENT TRIGGER driftguard_replication IS 'Keeps the store from stalling a subscriber';

CREATE EVENT TRIGGER driftguard_signatures ON ddl_command_start
    WHEN TAG IN ('GRANT', 'REVOKE', 'ALTER FUNCTION', 'ALTER ROUTINE', 'COMMENT')
    EXECUTE FUNCTION driftguard.complete_signatures();
ALTER EVENT TRIGGER driftguard_signatures ENABLE ALWAYS;
COMMENT ON EVENT TRIGGER driftguard_signatures IS
    'Lets an older dump or script name a function that has since gained arguments';
