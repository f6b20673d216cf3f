-- The API's routes on events.

-- An ORDER BY outside a security barrier would sort every event, so each order has a view.
CREATE VIEW driftguard.api_worst_first WITH (security_barrier) AS
SELECT id, driftguard.severity_rank(severity) AS rank, score, status, severity, contract, origin,
       blocked, created_at, last_seen_at, last_seen_on
FROM driftguard.event
WHERE org = (SELECT driftguard.visible_org('viewer')) AND status = 'pending'
ORDER BY driftguard.severity_rank(severity) DESC, score DESC, id DESC;
COMMENT ON VIEW driftguard.api_worst_first IS 'For the API: the pending events, worst first';

CREATE VIEW driftguard.api_newest_first WITH (security_barrier) AS
SELECT id, driftguard.severity_rank(severity) AS rank, score, status, severity, contract, origin,
       blocked, created_at, last_seen_at, last_seen_on
FROM driftguard.event
WHERE org = (SELECT driftguard.visible_org('viewer'))
ORDER BY created_at DESC, id DESC;
COMMENT ON VIEW driftguard.api_newest_first IS 'For the API: every event, newest first';

CREATE FUNCTION driftguard.api_require_choice(parameter text, value text, choices text[])
    RETURNS void
    LANGUAGE plpgsql IMMUTABLE
AS $$
BEGIN
    IF value <> ALL (choices) THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            '%s must be one of %s, not "%s"', parameter, array_to_string(choices, ', '), value);
    END IF;
END
$$;
COMMENT ON FUNCTION driftguard.api_require_choice IS 'Raises unless a value is null or a choice';

-- The events that pass the filters, with the place of each, from the one after a place.
--
-- Where many pass, the quickest way is to read the events in order. Where few do, it is to find them
-- all by a filter's index, and sort them. The planner cannot tell which holds near a given place, so
-- the first way is tried on a limited stretch.
CREATE FUNCTION driftguard.api_event_places(is_worst_first boolean, after text, most integer,
                                            status text, severity text, contracts text[],
                                            origin text, refused boolean, since timestamptz,
                                            until timestamptz, OUT ids bigint[], OUT places text[])
    LANGUAGE plpgsql STABLE SET enable_sort = off
AS $$
DECLARE
    keys text[] := string_to_array(after, '_');
    place text := CASE WHEN is_worst_first THEN 'rank, score'
        ELSE 'to_char(created_at AT TIME ZONE ''UTC'', ''YYYYMMDD"T"HH24MISS.US"Z"'')' END;
    in_both_orders text := format(
        '($1 IS NULL OR %s) AND ($3 IS NULL OR status = $3)'
        ' AND ($4 IS NULL OR severity = $4 AND rank = driftguard.severity_rank($4))',
        CASE WHEN is_worst_first
             THEN '(rank, score, id) < ($1[1]::integer, $1[2]::integer, $1[3]::bigint)'
             ELSE '(created_at, id) < ($2, $1[2]::bigint)' END);
    in_date_order text := in_both_orders
        || ' AND ($5 IS NULL OR cardinality($5) > 1 OR contract = $5[1])'
           ' AND ($6 IS NULL OR origin = $6) AND ($7 IS NULL OR blocked = $7)'
           ' AND ($9 IS NULL OR created_at < $9)';
    every_filter text := in_date_order
        || ' AND ($5 IS NULL OR cardinality($5) = 1 OR contract = ANY ($5))'
           ' AND ($8 IS NULL OR last_seen_at >= $8'
           '                    AND last_seen_on >= ($8 AT TIME ZONE ''UTC'')::date)';
    stretch integer;
BEGIN
    IF cardinality(keys) <> 2 + is_worst_first::integer THEN
        RAISE invalid_parameter_value USING MESSAGE = 'after must be the "next" of this same list';
    END IF;
    FOREACH stretch IN ARRAY ARRAY[5000 + 10 * most, NULL] LOOP
        EXECUTE format(
            'WITH stretch AS MATERIALIZED (SELECT * FROM driftguard.%I WHERE %s LIMIT $10)'
            ' SELECT array_agg(id), array_agg(concat_ws(''_'', %s, id))'
            ' FROM (SELECT * FROM stretch WHERE %s LIMIT $11) passed',
            CASE WHEN is_worst_first THEN 'api_worst_first' ELSE 'api_newest_first' END,
            CASE WHEN stretch IS NULL THEN every_filter
                 WHEN is_worst_first THEN in_both_orders ELSE in_date_order END,
            place, every_filter)
        INTO ids, places
        USING keys, CASE WHEN NOT is_worst_first THEN keys[1]::timestamptz END, status, severity,
              contracts, origin, refused, since, until, stretch, most;
        EXIT WHEN cardinality(ids) = most;
        PERFORM set_config('enable_sort', 'on', true);
    END LOOP;
END
$$;
COMMENT ON FUNCTION driftguard.api_event_places IS 'A stretch of the events that pass the filters';

-- A page starts from the place that "after" holds, and nothing is counted, so its time does not grow
-- with the events. A search reads each event that it passes, and so hands back a short page after
-- 5,000 of them. An event is in a range of dates if that overlaps its first to its last sighting.
CREATE FUNCTION driftguard.api_events(status text = NULL, severity text = NULL, contract text = NULL,
                                      vendor text = NULL, tag text = NULL, origin text = NULL,
                                      refused boolean = NULL, since timestamptz = NULL,
                                      until timestamptz = NULL, q text = NULL, sort text = NULL,
                                      after text = NULL, "limit" integer = NULL)
    RETURNS jsonb
    LANGUAGE plpgsql STABLE
AS $$
#variable_conflict use_variable
DECLARE
    size integer := driftguard.api_page_size("limit");
    most integer := CASE WHEN q IS NULL THEN size + 1 ELSE 5000 END;
    is_worst_first boolean := coalesce(sort = 'worst', status = 'pending', false);
    pattern text := '%' || regexp_replace(btrim(q), '[%_\\]', '\\\&', 'g') || '%';
    contracts text[] := CASE WHEN contract IS NOT NULL THEN ARRAY[contract] END;
    ids bigint[];
    places text[];
    items jsonb[];
    last_id bigint;
BEGIN
    PERFORM driftguard.api_require_choice('status', status, '{pending, resolved, ignored, rejected}'),
            driftguard.api_require_choice('severity', severity, '{major, minor, trivial}'),
            driftguard.api_require_choice('origin', origin, '{ddl, check, monitor, connection}'),
            driftguard.api_require_choice('sort', sort, '{worst, newest}');
    IF is_worst_first AND status IS DISTINCT FROM 'pending' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'sort=worst needs status=pending';
    ELSIF vendor IS NOT NULL OR tag IS NOT NULL THEN
        contracts := ARRAY(SELECT c.name FROM driftguard.contracts c
                           WHERE (contract IS NULL OR c.name = contract)
                             AND (vendor IS NULL OR c.vendor = vendor)
                             AND (tag IS NULL OR tag = ANY (c.tags)));
    END IF;
    SELECT p.ids, p.places INTO ids, places
    FROM driftguard.api_event_places(is_worst_first, after, most, status, severity, contracts,
                                     origin, refused, since, until) p;

    -- OFFSET 0 keeps each a lookup by the event's id, in the order of the ids.
    items := ARRAY(
        SELECT to_jsonb(e) - 'report'
        FROM unnest(ids) wanted, LATERAL (
            SELECT v.id, v.contract, v.version, v.origin, v.source, v.target, v.additions,
                   v.removals, v.changes, v.renames, v.score, v.result, v.severity, v.violated,
                   v.blocked, v.status, v.summary, v.actor, v.application, v.seen, v.created_at,
                   v.last_seen_at, v.reviewed_by, v.reviewed_at, v.note,
                   CASE WHEN q IS NOT NULL THEN v.report END AS report
            FROM driftguard.events v WHERE v.id = wanted OFFSET 0) e
        WHERE q IS NULL OR '#' || e.id = q
           OR concat_ws(E'\n', e.contract, e.source, e.actor, e.application, e.summary) ILIKE pattern
           OR EXISTS (SELECT FROM driftguard.report_items(e.report) change
                      WHERE concat(change ->> 'path', E'\n', change ->> 'actual') ILIKE pattern)
           OR EXISTS (SELECT FROM driftguard.sightings s
                      WHERE s.event_id = wanted AND s.source ILIKE pattern OFFSET 0)
           OR EXISTS (SELECT FROM driftguard.attempts a
                      WHERE e.blocked AND a.event_id = wanted AND a.actor ILIKE pattern OFFSET 0)
        LIMIT size + 1);
    last_id := CASE WHEN cardinality(items) > size THEN (items[size] -> 'id')::bigint
                    ELSE ids[most] END;
    RETURN jsonb_build_object('items', items[:size], 'next', places[array_position(ids, last_id)]);
END
$$;
COMMENT ON FUNCTION driftguard.api_events IS 'A page of events, and the place after it';

-- An event outlives its contract, and a later contract may have the same name.
CREATE FUNCTION driftguard.api_event(event bigint) RETURNS jsonb
    LANGUAGE sql STABLE
AS $$
    SELECT to_jsonb(e) || jsonb_build_object(
        'expected', (SELECT v.shape FROM driftguard.versions v
                     WHERE v.contract = e.contract AND v.version = e.version
                       AND v.created_at <= e.created_at),
        'approval', (SELECT to_jsonb(a) FROM driftguard.approvals a WHERE a.event_id = event))
    FROM driftguard.events e WHERE e.id = event
$$;
COMMENT ON FUNCTION driftguard.api_event IS 'An event, with the shape that it was compared with';

CREATE FUNCTION driftguard.api_review_all(events bigint[], action text, note text = NULL)
    RETURNS void
    LANGUAGE plpgsql
AS $$
DECLARE
    event bigint;
BEGIN
    PERFORM driftguard.api_require_choice(
        'action', coalesce(action, ''), '{resolve, update, learn, approve, ignore, reject, reopen}');
    IF coalesce(cardinality(events), 0) NOT BETWEEN 1 AND 1000 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'events must hold from 1 to 1000 ids';
    END IF;

    -- In one order, so that two reviewers do not deadlock.
    FOR event IN SELECT DISTINCT unnest(events) ORDER BY 1 LOOP
        CASE action
            WHEN 'approve' THEN PERFORM @extschema@.drift_approve(event, note);
            WHEN 'ignore' THEN PERFORM @extschema@.drift_ignore(event, note);
            WHEN 'reject' THEN PERFORM @extschema@.drift_reject(event, note);
            WHEN 'reopen' THEN PERFORM @extschema@.drift_reopen(event, note);
            ELSE PERFORM @extschema@.drift_resolve(event, action = 'update', note, action = 'learn');
        END CASE;
    END LOOP;
END
$$;
COMMENT ON FUNCTION driftguard.api_review_all IS 'Gives several events the same review';

-- Trying a review is the only way to know its outcome that cannot fall out of step with it. One that
-- meets a lock is listed without its outcome.
CREATE FUNCTION driftguard.api_review_options(event bigint)
    RETURNS TABLE (action text, new_version integer, summary text, new_mode text)
    LANGUAGE plpgsql SET lock_timeout = '200ms' SET client_min_messages = error
AS $$
DECLARE
    reviewed record;
    before record;
BEGIN
    SELECT e.contract, e.status INTO reviewed FROM driftguard.events e WHERE e.id = event;
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('event %s does not exist', event);
    END IF;
    SELECT c.version, c.mode INTO before FROM driftguard.contracts c WHERE c.name = reviewed.contract;

    FOREACH action IN ARRAY CASE reviewed.status
        WHEN 'pending' THEN '{approve, learn, update, resolve, ignore, reject}'
        ELSE '{learn, update, reopen}'::text[] END
    LOOP
        BEGIN
            PERFORM driftguard.api_review_all(ARRAY[event], action);
            SELECT nullif(c.version, before.version), nullif(c.mode, before.mode),
                   CASE WHEN c.version <> before.version THEN v.summary END
            INTO new_version, new_mode, summary
            FROM driftguard.contracts c
            JOIN driftguard.versions v ON v.contract = c.name AND v.version = c.version
            WHERE c.name = reviewed.contract;
            RAISE transaction_rollback;
        EXCEPTION
            WHEN lock_not_available THEN
                SELECT NULL, NULL, NULL INTO new_version, new_mode, summary;
                RETURN NEXT;
            WHEN transaction_rollback THEN
                IF action NOT IN ('update', 'learn') OR num_nonnulls(new_version, new_mode) > 0 THEN
                    RETURN NEXT;
                END IF;
            WHEN data_exception OR syntax_error_or_access_rule_violation OR program_limit_exceeded
                 OR object_not_in_prerequisite_state THEN
                NULL;
        END;
    END LOOP;
END
$$;
COMMENT ON FUNCTION driftguard.api_review_options IS
    'The reviews that the current role could give an event, and what each would do to its contract';
