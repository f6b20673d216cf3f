-- The event triggers. They fire whatever session_replication_role says.

CREATE EVENT TRIGGER driftguard_guard ON ddl_command_start EXECUTE FUNCTION driftguard.note_ddl();
ALTER EVENT TRIGGER driftguard_guard ENABLE ALWAYS;
COMMENT ON EVENT TRIGGER driftguard_guard IS 'Refuses DDL that breaks a contract';

CREATE EVENT TRIGGER driftguard_try ON table_rewrite EXECUTE FUNCTION driftguard.limit_rewrite();
ALTER EVENT TRIGGER driftguard_try ENABLE ALWAYS;
COMMENT ON EVENT TRIGGER driftguard_try IS 'Acts only inside drift_try';
