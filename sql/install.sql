-- The install script. The build replaces each \ir line with the file that it names.

\echo Use "CREATE EXTENSION driftguard" to load this file. \quit

-- An operator or function in the extension's schema could otherwise stand in for the system's.
SET LOCAL search_path = pg_catalog, pg_temp;

\ir store/schema.sql
\ir store/organisations.sql
\ir store/contracts.sql
\ir store/events.sql
\ir store/inbox_order.sql
\ir store/approvals.sql
\ir store/service.sql
\ir store/derived_columns.sql
\ir store/standbys.sql
\ir store/arrivals.sql
\ir store/audit.sql
\ir store/closing.sql
\ir store/tokens.sql
\ir store/remote_relations.sql

\ir definitions.sql
\ir event_triggers.sql
\ir privileges.sql
\ir replication_triggers.sql
