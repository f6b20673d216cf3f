-- Who changed what the guard does, and who may.

CREATE TABLE driftguard.audit_entry (
    id         bigserial PRIMARY KEY,
    org        text COLLATE "C" NOT NULL,
    kind       text NOT NULL,
    subject    text NOT NULL,
    old_value  text,
    new_value  text,
    actor      text NOT NULL,
    changed_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX audit_entry_org ON driftguard.audit_entry (org, id);
