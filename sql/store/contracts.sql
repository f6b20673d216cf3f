-- Contracts, their versions, and watched schemas.

CREATE FUNCTION driftguard.fingerprint(shape jsonb) RETURNS bytea
    AS 'MODULE_PATHNAME', 'dg_shape_fingerprint' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION driftguard.fingerprint IS 'A relation''s shape in a form that is quick to compare';

CREATE TABLE driftguard.contract (
    id            bigserial PRIMARY KEY,
    org           text COLLATE "C" NOT NULL,
    name          text COLLATE "C" NOT NULL,
    schema_name   text COLLATE "C",
    relation_name text COLLATE "C",
    mode          text NOT NULL CHECK (mode IN ('enforce', 'warn', 'track', 'off')),
    version       integer NOT NULL DEFAULT 1,
    retired       boolean NOT NULL DEFAULT false,  -- the loss of its relation was accepted
    watched       boolean NOT NULL DEFAULT false,  -- made by drift_watch
    fingerprint   bytea,  -- see derived_columns.sql
    shape         jsonb NOT NULL,
    tags          text[] NOT NULL DEFAULT '{}',
    vendor        text,
    description   text,
    alias         text COLLATE "C",  -- a versioned model's bare name, on its latest version
    created_at    timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at    timestamptz NOT NULL DEFAULT clock_timestamp(),
    former_relations text[] NOT NULL DEFAULT '{}',  -- names that it followed its relation from
    CONSTRAINT contract_name UNIQUE (org, name),
    CHECK ((schema_name IS NULL) = (relation_name IS NULL))
);
CREATE INDEX contract_relation ON driftguard.contract (relation_name, schema_name);
CREATE INDEX contract_alias ON driftguard.contract (alias) WHERE alias IS NOT NULL;

CREATE TABLE driftguard.version (
    contract_id bigint,
    version     integer,
    shape       jsonb NOT NULL,
    reason      text NOT NULL,
    summary     text NOT NULL,
    note        text,
    created_by  text NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (contract_id, version)
);

CREATE TABLE driftguard.watch (
    schema_name text COLLATE "C",
    org         text COLLATE "C",
    mode        text NOT NULL CHECK (mode IN ('enforce', 'warn', 'track', 'off')),
    rules       jsonb NOT NULL,
    created_by  text NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    exclude     text[] NOT NULL DEFAULT '{}',
    include     text[] NOT NULL DEFAULT '{}',
    PRIMARY KEY (schema_name, org)
);
