-- Readies the store for logical replication. It follows privileges.sql, which lists the tables.

CALL driftguard.set_replication_triggers();

DO $$
DECLARE
    publication name;
BEGIN
    FOR publication IN SELECT driftguard.store_publications() LOOP
        CALL driftguard.warn_of_publication(publication);
    END LOOP;
END
$$;
