-- API tokens, the console's logins, and attempts to log in.

-- Unlike the rest of the store, a token must not pass to a role or a database that merely has the
-- same name. So it holds OIDs, and is void after a restore.
CREATE TABLE driftguard.token (
    secret_sha256 bytea PRIMARY KEY,
    name          text COLLATE "C",  -- null for a login
    role          text COLLATE "C" NOT NULL,
    role_id       oid NOT NULL,
    store_id      text COLLATE "C" NOT NULL,
    password_mark bytea,  -- of a login: tells that the password changed, and only with the secret
    created_at    timestamptz NOT NULL DEFAULT clock_timestamp(),
    expires_at    timestamptz,
    UNIQUE (role_id, name)
);

-- Those that failed lately, or are under way.
CREATE TABLE driftguard.login_attempt (
    id           uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    role_sha256  bytea NOT NULL,  -- people type passwords into the wrong field
    address      text COLLATE "C" NOT NULL,
    attempted_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
