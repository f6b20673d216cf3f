-- Logical replication: a publication can carry the store's tables, and a subscriber must not stall.
--
-- PostgreSQL cannot leave a table out of FOR ALL TABLES. So the subscriber receives the changes.
-- It takes the tables out of its subscriptions, and triggers discard what a worker still applies.
-- Under driftguard.copy_store the tables stay in, and the triggers make room for the rows.

CREATE FUNCTION driftguard.is_replicated_change() RETURNS boolean
    AS 'MODULE_PATHNAME', 'dg_is_replicated_change' LANGUAGE c STABLE;
COMMENT ON FUNCTION driftguard.is_replicated_change IS
    'Whether a subscription''s worker is applying a change from its publisher';

CREATE FUNCTION driftguard.store_tables() RETURNS SETOF regclass
    LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT c.oid
    FROM pg_extension e
    JOIN pg_class c ON c.oid = ANY (e.extconfig) AND c.relkind = 'r'
    WHERE e.extname = 'driftguard';
END;
COMMENT ON FUNCTION driftguard.store_tables IS 'The tables of the store';

CREATE FUNCTION driftguard.store_publications() RETURNS SETOF name
    LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
AS $$
    SELECT pubname FROM pg_publication p
    WHERE puballtables
       OR EXISTS (SELECT FROM pg_publication_namespace
                  WHERE pnpubid = p.oid AND pnnspid = 'driftguard'::regnamespace)
       OR EXISTS (SELECT FROM pg_publication_rel JOIN pg_class c ON c.oid = prrelid
                  WHERE prpubid = p.oid AND relnamespace = 'driftguard'::regnamespace)
    ORDER BY pubname
$$;
COMMENT ON FUNCTION driftguard.store_publications IS
    'The publications that carry tables of the store';

-- Sequences are not replicated. A dropped contract's id must not be used again either.
CREATE OR REPLACE PROCEDURE driftguard.advance_sequences(only_table regclass)
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    used record;
BEGIN
    FOR used IN
        SELECT * FROM (
            SELECT store_table, attname,
                   pg_get_serial_sequence(store_table::text, attname)::regclass AS sequence
            FROM driftguard.store_tables() store_table
            JOIN pg_attribute ON attrelid = store_table AND attnum > 0 AND NOT attisdropped
            UNION ALL
            SELECT 'driftguard.past_contract', 'id', 'driftguard.contract_id_seq') ids
        WHERE store_table = coalesce(only_table, store_table) AND sequence IS NOT NULL
    LOOP
        EXECUTE format('SELECT setval($1, max(%1$I)) FROM %2$s'
                       ' HAVING max(%1$I) > coalesce(pg_sequence_last_value($1), 0)',
                       used.attname, used.store_table)
        USING used.sequence;
    END LOOP;
END
$$;
COMMENT ON PROCEDURE driftguard.advance_sequences IS
    'Moves sequences past the ids that a table holds; null stands for every table';

-- A copied row replaces any row of the subscriber's own that has one of its unique keys.
CREATE FUNCTION driftguard.receive_row() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    key record;
BEGIN
    IF NOT current_setting('driftguard.copy_store')::boolean THEN
        RETURN NULL;
    ELSIF TG_OP = 'DELETE' THEN
        RETURN OLD;
    ELSIF TG_WHEN = 'AFTER' THEN
        CALL driftguard.advance_sequences(TG_RELID);
        RETURN NULL;
    END IF;
    FOR key IN
        SELECT string_agg(format('%I', attname), ', ' ORDER BY attnum) AS held,
               string_agg(format('($1).%I', attname), ', ' ORDER BY attnum) AS arriving,
               string_agg(format('($2).%I', attname), ', ' ORDER BY attnum) AS updated
        FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey)
        WHERE indrelid = TG_RELID AND indisunique AND indexprs IS NULL AND indpred IS NULL
        GROUP BY indexrelid
    LOOP
        EXECUTE format('DELETE FROM %1$s WHERE (%2$s) = (%3$s) AND (%2$s) IS DISTINCT FROM (%4$s)',
                       TG_RELID::regclass, key.held, key.arriving, key.updated)
        USING NEW, OLD;
    END LOOP;
    RETURN NEW;
END
$$;
COMMENT ON FUNCTION driftguard.receive_row IS
    'Discards a publisher''s change to the store, or makes room for it';

CREATE FUNCTION driftguard.rows_as_text(store_table regclass) RETURNS SETOF text
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN QUERY EXECUTE format('SELECT ROW(t.*)::text FROM %s t', store_table);
END
$$;
COMMENT ON FUNCTION driftguard.rows_as_text IS 'A copy of a table''s rows';

-- A trigger cannot skip TRUNCATE, so the rows wait in a cursor and are put back afterwards. The
-- cursor's first MOVE copies them all.
CREATE FUNCTION driftguard.receive_truncate() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    saved refcursor := 'driftguard_saved_' || TG_RELID;
    saved_row text;
    put_back text;
BEGIN
    IF TG_WHEN = 'BEFORE' THEN
        IF NOT current_setting('driftguard.copy_store')::boolean THEN
            OPEN saved SCROLL FOR SELECT * FROM driftguard.rows_as_text(TG_RELID);
            MOVE NEXT FROM saved;
            MOVE PRIOR FROM saved;
        END IF;
        RETURN NULL;
    END IF;

    IF NOT current_setting('driftguard.copy_store')::boolean THEN
        SELECT format('INSERT INTO %1$s (%2$s) OVERRIDING SYSTEM VALUE'
                      ' SELECT %2$s FROM CAST($1 AS %1$s)',
                      TG_RELID::regclass, string_agg(quote_ident(attname), ', '))
        INTO put_back FROM pg_attribute
        WHERE attrelid = TG_RELID AND attnum > 0 AND NOT attisdropped;
        LOOP
            FETCH saved INTO saved_row;
            EXIT WHEN NOT FOUND;
            EXECUTE put_back USING saved_row;
        END LOOP;
        CLOSE saved;
    END IF;
    CALL driftguard.advance_sequences(NULL);
    RETURN NULL;
END
$$;
COMMENT ON FUNCTION driftguard.receive_truncate IS
    'Keeps a subscriber''s own rows when its publisher truncates a table of the store';

-- Restores set session_replication_role too, so ENABLE REPLICA is not enough of a condition.
CREATE OR REPLACE PROCEDURE driftguard.set_replication_triggers()
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    wanted record;
BEGIN
    FOR wanted IN
        SELECT * FROM driftguard.store_tables() store_table, (VALUES
            ('before_replicated_row', 'BEFORE INSERT OR UPDATE OR DELETE', 'ROW', 'receive_row'),
            ('after_replicated_row', 'AFTER INSERT', 'ROW', 'receive_row'),
            ('before_replicated_truncate', 'BEFORE TRUNCATE', 'STATEMENT', 'receive_truncate'),
            ('after_replicated_truncate', 'AFTER TRUNCATE', 'STATEMENT', 'receive_truncate')
        ) trigger (name, events, level, function)
        WHERE NOT EXISTS (SELECT FROM pg_trigger
                          WHERE tgrelid = store_table AND tgname = name AND tgenabled = 'R')
    LOOP
        EXECUTE format('CREATE OR REPLACE TRIGGER %I %s ON %s FOR EACH %s'
                       ' WHEN (driftguard.is_replicated_change()) EXECUTE FUNCTION driftguard.%I()',
                       wanted.name, wanted.events, wanted.store_table, wanted.level,
                       wanted.function);
        EXECUTE format('ALTER TABLE %s ENABLE REPLICA TRIGGER %I', wanted.store_table, wanted.name);
    END LOOP;
END
$$;
COMMENT ON PROCEDURE driftguard.set_replication_triggers IS
    'Gives every table of the store the triggers that a subscriber needs';

CREATE OR REPLACE PROCEDURE driftguard.warn_of_publication(publication name)
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RAISE WARNING 'publication "%" carries the tables of driftguard', publication USING
        DETAIL = 'A subscriber that lacks one of them stops at the first row written to it.',
        HINT = 'Create or update the extension on every subscriber first. Where that is not '
               'possible, publish FOR TABLES IN SCHEMA, and leave out the schema driftguard.';
END
$$;
COMMENT ON PROCEDURE driftguard.warn_of_publication IS
    'Says what the subscribers of a publication need';

-- A worker checks its owner's rights on a table before any trigger can discard a change, but it
-- passes over a table that its subscription does not list. No command takes one off that list.
-- A table whose first copy is under way stays, since it may have a slot on the publisher.
CREATE OR REPLACE PROCEDURE driftguard.leave_subscriptions()
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    subscription name;
BEGIN
    DELETE FROM pg_subscription_rel USING pg_subscription s
    WHERE s.oid = srsubid AND srrelid IN (SELECT driftguard.store_tables())
      AND srsubstate IN ('i', 'r')
      AND NOT coalesce(
          (SELECT split_part(setting, '=', 2) FROM pg_db_role_setting, unnest(setconfig) setting
           WHERE setdatabase IN (0, subdbid) AND setrole IN (0, subowner)
             AND setting ILIKE 'driftguard.copy\_store=%'
           ORDER BY setrole DESC, setdatabase DESC LIMIT 1),
          current_setting('driftguard.copy_store'))::boolean;

    FOR subscription IN
        SELECT subname FROM pg_subscription s JOIN pg_roles r ON r.oid = subowner
        WHERE NOT rolsuper AND EXISTS (
            SELECT FROM pg_subscription_rel
            WHERE srsubid = s.oid AND srrelid IN (SELECT driftguard.store_tables()))
    LOOP
        RAISE WARNING 'subscription "%" may not write to the tables of driftguard', subscription
        USING DETAIL = 'It copies them, but its owner is not a superuser.',
              HINT = 'Give it to a superuser, or turn driftguard.copy_store off and refresh it.';
    END LOOP;
END
$$;
COMMENT ON PROCEDURE driftguard.leave_subscriptions IS
    'Takes the store out of the subscriptions that are not meant to copy it';

CREATE FUNCTION driftguard.check_replication() RETURNS event_trigger
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    publication name;
BEGIN
    -- A restore with --disable-triggers leaves them enabled for everything but replication.
    IF TG_TAG LIKE '% SUBSCRIPTION' THEN
        CALL driftguard.set_replication_triggers();
        CALL driftguard.leave_subscriptions();
        RETURN;
    END IF;
    FOR publication IN
        SELECT DISTINCT pubname
        FROM pg_event_trigger_ddl_commands() command
        LEFT JOIN pg_publication_rel r ON (r.tableoid, r.oid) = (command.classid, command.objid)
        LEFT JOIN pg_publication_namespace n
               ON (n.tableoid, n.oid) = (command.classid, command.objid)
        JOIN pg_publication p ON p.oid = coalesce(r.prpubid, n.pnpubid, command.objid)
        WHERE pubname IN (SELECT driftguard.store_publications())
          AND (TG_TAG = 'CREATE PUBLICATION' OR r.prrelid IN (SELECT driftguard.store_tables())
               OR n.pnnspid = 'driftguard'::regnamespace)
    LOOP
        CALL driftguard.warn_of_publication(publication);
    END LOOP;
END
$$;
COMMENT ON FUNCTION driftguard.check_replication IS
    'Warns of a publication that carries the store, and readies the store for a subscription';
