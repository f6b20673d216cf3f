-- Events, the files that showed them, and their reviews.

CREATE TABLE driftguard.event (
    id           bigserial PRIMARY KEY,
    digest       bytea NOT NULL,  -- equal for the same drift against the same version
    org          text COLLATE "C" NOT NULL,
    contract_id  bigint NOT NULL,
    contract     text COLLATE "C" NOT NULL,
    version      integer NOT NULL,
    origin       text NOT NULL CHECK (origin IN ('ddl', 'check', 'monitor', 'connection')),
    source       text,
    target       text,
    blocked      boolean NOT NULL,
    status       text NOT NULL CHECK (status IN ('pending', 'resolved', 'ignored', 'rejected')),
    score        integer NOT NULL,
    result       text NOT NULL,
    severity     text COLLATE "C" NOT NULL,
    violated     boolean NOT NULL,
    summary      text NOT NULL,
    report       jsonb NOT NULL,
    shape        jsonb,  -- what was seen; null if the relation was missing
    actor        text,
    application  text,
    statement    text,
    seen         bigint NOT NULL DEFAULT 1,
    created_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    last_seen_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    reviewed_by  text,
    reviewed_at  timestamptz,
    note         text
);

-- Not unique, since recording must never wait. Drift that returns after a review resolved it is a
-- new event; one that needed no review goes on counting.
CREATE INDEX event_open_digest ON driftguard.event (digest)
    WHERE status <> 'resolved' OR reviewed_at IS NULL;

CREATE INDEX event_status ON driftguard.event (org, status, created_at);
CREATE INDEX event_severity ON driftguard.event (org, severity, created_at);
CREATE INDEX event_contract ON driftguard.event (org, contract, created_at);
CREATE INDEX event_date ON driftguard.event (org, created_at);

CREATE TABLE driftguard.sighting (
    id       bigserial PRIMARY KEY,
    event_id bigint NOT NULL,
    source   text,
    counted  boolean NOT NULL,  -- false if the event's "seen" lacks this one
    seen_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- These are set for a repeat of a refused attempt.
    actor       text,
    application text,
    statement   text
);
CREATE INDEX sighting_event ON driftguard.sighting (event_id, counted);

CREATE TABLE driftguard.review (
    id          bigserial PRIMARY KEY,
    event_id    bigint NOT NULL,
    status      text NOT NULL,
    note        text,
    reviewed_by text NOT NULL,
    reviewed_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX review_event ON driftguard.review (event_id);
