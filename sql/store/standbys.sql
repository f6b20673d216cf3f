-- Standbys whose uses were merged into this server's. The uses themselves are in shared memory.

CREATE TABLE driftguard.standby (
    observer_id    bigint PRIMARY KEY,  -- chosen at random by the standby
    name           text COLLATE "C" NOT NULL,
    observed_since timestamptz NOT NULL,
    followers      jsonb NOT NULL,  -- the standbys that it has fed in turn
    merged_at      timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- Standbys are seen by the whole server, but each database forgets them for itself.
CREATE TABLE driftguard.forgotten_standby (
    name         text COLLATE "C" PRIMARY KEY,
    forgotten_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
