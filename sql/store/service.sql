-- The tables of the service: its role, monitors, channels and connections.

-- At most one row.
CREATE TABLE driftguard.service_role (
    name text COLLATE "C" PRIMARY KEY
);

CREATE TABLE driftguard.monitor (
    org          text COLLATE "C",
    name         text COLLATE "C",
    contract_id  bigint NOT NULL,
    token_sha256 bytea NOT NULL UNIQUE,
    paused       boolean NOT NULL DEFAULT false,
    created_by   text NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (org, name)
);

CREATE TABLE driftguard.channel (
    id           bigserial PRIMARY KEY,
    org          text COLLATE "C" NOT NULL,
    name         text COLLATE "C" NOT NULL,
    kind         text NOT NULL CHECK (kind IN ('slack', 'webhook')),
    sealed       text NOT NULL,  -- a Fernet token
    contract_id  bigint,
    monitor      text COLLATE "C",
    min_severity text COLLATE "C" NOT NULL CHECK (min_severity IN ('major', 'minor', 'trivial')),
    failures     integer NOT NULL DEFAULT 0,
    last_error   text,
    last_sent_at timestamptz,
    next_send_at timestamptz NOT NULL DEFAULT '-infinity',
    leased_by    integer,
    leased_until timestamptz,
    created_by   text NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (org, name)
);

CREATE TABLE driftguard.outbox (
    id         bigserial PRIMARY KEY,
    channel_id bigint NOT NULL,
    -- A receiver drops what it has seen, and a serial repeats in another or a restored database.
    public_id  uuid NOT NULL DEFAULT gen_random_uuid(),
    message    jsonb NOT NULL,
    not_before timestamptz NOT NULL DEFAULT '-infinity'
);
CREATE INDEX outbox_channel ON driftguard.outbox (channel_id, id);

CREATE TABLE driftguard.connection (
    id                    bigserial PRIMARY KEY,
    org                   text COLLATE "C" NOT NULL,
    name                  text COLLATE "C" NOT NULL,
    contract_id           bigint,  -- null for the kind postgres, which makes its own contracts
    kind                  text NOT NULL,
    options               jsonb NOT NULL,  -- where to look; the token holds a copy, which must match
    sealed                text NOT NULL,   -- a Fernet token
    file_pattern          text NOT NULL,
    poll_interval_minutes integer NOT NULL CHECK (poll_interval_minutes > 0),
    paused                boolean NOT NULL DEFAULT false,
    failures              integer NOT NULL DEFAULT 0,
    health                text NOT NULL DEFAULT 'healthy',  -- see derived_columns.sql
    last_error            text,
    last_polled_at        timestamptz,
    next_poll_at          timestamptz NOT NULL DEFAULT clock_timestamp(),
    leased_by             integer,
    leased_until          timestamptz,
    created_by            text NOT NULL,
    created_at            timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (org, name)
);

CREATE TABLE driftguard.taken_file (
    connection_id bigint,
    digest        bytea,  -- of the next three, since a name can be too long for an index
    name          text COLLATE "C" NOT NULL,
    size          bigint NOT NULL,
    modified_at   timestamptz NOT NULL,
    event_id      bigint,
    error         text,
    taken_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (connection_id, digest)
);
