-- Locks all of the extension's tables and views before any is changed.
--
-- Other transactions take them in any order, and a deadlock could fail one of those. So the update
-- waits only with nothing held: when it finds one busy, it lets the rest go and starts from that.
DO $$
DECLARE
    users_timeout text := current_setting('lock_timeout');
    -- It changes nothing. LOCK would also take whatever a view reads.
    commands text[] := ARRAY(
        SELECT format('ALTER TABLE %s OWNER TO %s', oid::regclass, relowner::regrole)
        FROM pg_class
        WHERE tableoid || '.' || oid = ANY (current_setting('driftguard_update.found')::text[])
          AND relkind IN ('r', 'v'));
    command text := commands[1];
    holds_one boolean;
BEGIN
    LOOP
        holds_one := false;
        BEGIN
            EXECUTE command;
            holds_one := true;
            SET LOCAL lock_timeout = '10ms';
            FOREACH command IN ARRAY commands LOOP
                EXECUTE command;
            END LOOP;
            PERFORM set_config('lock_timeout', users_timeout, true);
            RETURN;
        EXCEPTION WHEN lock_not_available THEN
            IF NOT holds_one THEN
                RAISE;
            END IF;
        END;
    END LOOP;
END
$$;
