-- Refused attempts that an editor has let through in advance.

CREATE TABLE driftguard.approval (
    event_id    bigint PRIMARY KEY,
    contract_id bigint NOT NULL,
    note        text,
    approved_by text NOT NULL,
    approved_at timestamptz NOT NULL,  -- the event's reviewed_at, until another review withdraws it
    expires_at  timestamptz NOT NULL,
    used_at     timestamptz
);
CREATE INDEX approval_unused ON driftguard.approval (contract_id) WHERE used_at IS NULL;
