-- Organisations, their members, quotas and usage.

-- The organisation "default" has no row, and always exists.
CREATE TABLE driftguard.org (
    name       text COLLATE "C" PRIMARY KEY,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE TABLE driftguard.member (
    org   text COLLATE "C",
    role  text COLLATE "C",
    level text NOT NULL CHECK (level IN ('viewer', 'editor', 'admin')),
    PRIMARY KEY (org, role)
);

CREATE TABLE driftguard.quota (
    org       text COLLATE "C" PRIMARY KEY,
    contracts bigint,
    documents bigint
);

-- Documents taken in. A month has several rows, so that transactions need not wait for one.
CREATE TABLE driftguard.tally (
    id        bigserial PRIMARY KEY,
    org       text COLLATE "C" NOT NULL,
    month     date NOT NULL,
    documents bigint NOT NULL
);
CREATE INDEX tally_month ON driftguard.tally (org, month);

-- What the usage of past months needs to know of a dropped contract.
CREATE TABLE driftguard.past_contract (
    id         bigint PRIMARY KEY,
    org        text COLLATE "C" NOT NULL,
    created_at timestamptz NOT NULL,
    dropped_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
