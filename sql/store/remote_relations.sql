-- The relations that connections of the kind postgres have seen in other databases.

-- Such a contract has no schema_name or relation_name, so nothing takes it for a local relation's.
-- The row outlasts a contract that a person drops, so that the next poll does not make it again.
CREATE TABLE driftguard.remote_relation (
    connection_id  bigint,
    schema_name    text COLLATE "C",
    relation_name  text COLLATE "C",
    contract_id    bigint NOT NULL,
    -- The next three are as the last poll read them, and null if the relation was missing.
    shape          jsonb,
    relation_id    oid,
    column_numbers text,  -- with the OID, they tell a rename from a drop and an addition
    changed_at     timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (connection_id, schema_name, relation_name)
);
CREATE INDEX remote_relation_contract ON driftguard.remote_relation (contract_id);
