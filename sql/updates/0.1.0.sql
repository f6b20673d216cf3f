-- The update from 0.1.0: changes to the tables and to arguments, then the present definitions.

\echo Use "ALTER EXTENSION driftguard UPDATE" to load this file. \quit

SET LOCAL search_path = pg_catalog, pg_temp;

\ir add_arguments.sql

\ir ../definitions.sql

DROP PROCEDURE driftguard.add_arguments;
\ir ../privileges.sql
