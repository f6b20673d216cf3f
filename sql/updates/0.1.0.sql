-- The update from 0.1.0: changes to the tables and to arguments, then the present definitions.

\echo Use "ALTER EXTENSION driftguard UPDATE" to load this file. \quit

SET LOCAL search_path = pg_catalog, pg_temp;

\ir begin.sql
\ir open_to_pg_dump.sql

DROP INDEX driftguard.event_inbox;
\ir ../store/inbox_order.sql
\ir ../store/standbys.sql

ALTER TABLE driftguard.contract ALTER fingerprint DROP EXPRESSION;
ALTER TABLE driftguard.connection ALTER health DROP EXPRESSION;
ALTER TABLE driftguard.connection ALTER health SET DEFAULT 'healthy';
\ir ../store/derived_columns.sql

\ir ../store/approvals.sql
ALTER TABLE driftguard.contract ADD former_relations text[] NOT NULL DEFAULT '{}';
ALTER TABLE driftguard.watch ADD exclude text[] NOT NULL DEFAULT '{}',
                             ADD include text[] NOT NULL DEFAULT '{}';
CALL driftguard.add_arguments('@extschema@.drift_shape(regclass)', '{include}', '{text[]}');
CALL driftguard.add_arguments('@extschema@.drift_capture(regclass, text, text, jsonb, text[])',
                              '{include}', '{text[]}');
CALL driftguard.add_arguments('@extschema@.drift_import(text, text)', '{list_kept}', '{boolean}');
CALL driftguard.add_arguments('@extschema@.drift_import_model(text, text, text)',
                              '{list_kept}', '{boolean}');
CALL driftguard.add_arguments('@extschema@.drift_watch(regnamespace, text, jsonb)',
                              '{include, exclude}', '{text[], text[]}');
CALL driftguard.add_arguments('@extschema@.drift_capture_schema(regnamespace, text, jsonb)',
                              '{include, exclude}', '{text[], text[]}');

\ir ../store/arrivals.sql
CALL driftguard.add_arguments('@extschema@.drift_infer(bytea, text, text, text)',
                              '{reading}', '{jsonb}');
CALL driftguard.add_arguments(
    '@extschema@.drift_alter(text, text, jsonb, text[], text, text, text, text)',
    '{reading, expect_every}', '{jsonb, interval}');
CALL driftguard.add_arguments('@extschema@.drift_ingest(bytea, bytea, text)',
                              '{charset, error, raise}', '{text, text, boolean}');
CALL driftguard.add_arguments('driftguard.take_document(bigint, text, bytea, text)',
                              '{error}', '{text}');

ALTER TABLE driftguard.sighting ADD actor text, ADD application text, ADD statement text;
\ir ../store/audit.sql
\ir ../store/closing.sql
CALL driftguard.add_arguments('@extschema@.drift_purge(interval)', '{retired_contracts}', '{boolean}');

\ir ../store/tokens.sql

ALTER TABLE driftguard.connection ALTER contract_id DROP NOT NULL;
\ir ../store/remote_relations.sql

\ir ../definitions.sql

\ir finish.sql
