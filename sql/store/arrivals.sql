-- When files are expected, and when they last came.

CREATE TABLE driftguard.expectation (
    contract_id bigint PRIMARY KEY,
    every       interval NOT NULL,
    since       timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- The latest file by each way in. Noting one never waits: if its row is locked, another is added.
CREATE TABLE driftguard.arrival (
    id          bigserial PRIMARY KEY,
    contract_id bigint NOT NULL,
    origin      text NOT NULL,
    name        text COLLATE "C",  -- of the monitor or the connection
    arrived_at  timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX arrival_contract ON driftguard.arrival (contract_id);

-- Each file looks here for an event to close.
CREATE INDEX event_overdue ON driftguard.event (contract_id)
    WHERE status = 'pending' AND summary = 'file overdue';
