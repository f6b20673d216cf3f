-- Readies the store for logical replication. It follows privileges.sql, which lists the tables.

CALL driftguard.set_replication_triggers();
CALL driftguard.leave_subscriptions();

DROP EVENT TRIGGER IF EXISTS driftguard_replication;
CREATE EVENT TRIGGER driftguard_replication ON ddl_command_end
    WHEN TAG IN ('CREATE PUBLICATION', 'ALTER PUBLICATION', 'CREATE SUBSCRIPTION',
                 'ALTER SUBSCRIPTION')
    EXECUTE FUNCTION driftguard.check_replication();
ALTER EVENT TRIGGER driftguard_replication ENABLE ALWAYS;
COMMENT ON EVENT TRIGGER driftguard_replication IS 'Keeps the store from stalling a subscriber';

DO $$
DECLARE
    publication name;
BEGIN
    FOR publication IN SELECT driftguard.store_publications() LOOP
        CALL driftguard.warn_of_publication(publication);
    END LOOP;
END
$$;
