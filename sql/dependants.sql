-- What depends on a relation or a column, for drift_impact and the rule allow_unused.
--
-- The guard runs these under the snapshot from before a transaction, so they read catalog rows.

CREATE FUNCTION driftguard.dependent_objects(relations oid[], path text)
    RETURNS TABLE (kind text, name text, detail text, needs_it boolean)
    LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH RECURSIVE dependent (classid, objid, objsubid, deptype, detail) AS (
        -- pg_depend does not say which columns a reference to the whole row needs.
        SELECT d.classid, d.objid, d.objsubid, d.deptype,
               CASE WHEN path IS NULL OR d.refobjsubid = a.attnum THEN 'depends on it'
                    ELSE 'may use the whole row' END
        FROM pg_depend d
        LEFT JOIN pg_attribute a ON a.attrelid = d.refobjid AND a.attname = path::name
        WHERE d.refclassid = 'pg_class'::regclass AND d.refobjid = ANY (relations)
          AND d.classid NOT IN ('pg_type'::regclass, 'pg_publication_rel'::regclass)
          AND (path IS NULL OR d.refobjsubid = a.attnum OR CASE d.classid
              WHEN 'pg_rewrite'::regclass THEN
                  (SELECT concat(ev_qual, ev_action) FROM pg_rewrite WHERE oid = d.objid)
              WHEN 'pg_policy'::regclass THEN
                  (SELECT concat(polqual, polwithcheck) FROM pg_policy WHERE oid = d.objid)
              WHEN 'pg_proc'::regclass THEN
                  (SELECT prosqlbody::text FROM pg_proc WHERE oid = d.objid)
              END LIKE '%:varattno 0 %')
        UNION
        SELECT d.classid, d.objid, d.objsubid, d.deptype, 'uses the row type'
        FROM pg_class c
        JOIN pg_type t ON t.oid = c.reltype
        JOIN pg_depend d ON d.refclassid = t.tableoid AND d.refobjid IN (t.oid, t.typarray)
        WHERE c.oid = ANY (relations) AND d.deptype = 'n'
        UNION
        SELECT d.classid, d.objid, d.objsubid, d.deptype, 'depends on it through a view'
        FROM dependent v
        JOIN pg_rewrite r ON r.tableoid = v.classid AND r.oid = v.objid AND r.rulename = '_RETURN'
        JOIN pg_depend d ON d.refclassid = 'pg_class'::regclass AND d.refobjid = r.ev_class
        WHERE d.deptype = 'n' AND d.objid <> r.oid AND r.ev_class <> ALL (relations)
    ), described AS (
        SELECT coalesce(CASE v.relkind WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized view' END,
                        CASE k.contype WHEN 'f' THEN 'foreign key' END,
                        CASE WHEN k.oid IS NOT NULL THEN 'constraint' END, o.type) AS kind,
               coalesce(quote_ident(n.nspname) || '.' || quote_ident(v.relname), o.identity) AS name,
               d.detail, d.deptype, d.classid,
               coalesce(k.conrelid, r.ev_class, p.polrelid, t.tgrelid, e.adrelid) = ANY (relations)
                   AS is_own
        FROM dependent d
        CROSS JOIN pg_identify_object(d.classid, d.objid, d.objsubid) o
        LEFT JOIN pg_constraint k ON k.tableoid = d.classid AND k.oid = d.objid
        LEFT JOIN pg_policy p ON p.tableoid = d.classid AND p.oid = d.objid
        LEFT JOIN pg_trigger t ON t.tableoid = d.classid AND t.oid = d.objid
        LEFT JOIN pg_attrdef e ON e.tableoid = d.classid AND e.oid = d.objid
        LEFT JOIN pg_rewrite r ON r.tableoid = d.classid AND r.oid = d.objid
        LEFT JOIN pg_class v ON v.oid = r.ev_class AND r.rulename = '_RETURN'
        LEFT JOIN pg_namespace n ON n.oid = v.relnamespace
        WHERE d.deptype IN ('n', 'a') AND t.tgisinternal IS NOT TRUE
          AND k.contype IS DISTINCT FROM 'n'
          AND (v.oid = ANY (relations)) IS NOT TRUE
    )
    -- The relation's own policies, triggers, rules and generated columns outlive a column.
    SELECT kind, name, min(detail),
           bool_or(deptype = 'n' AND (is_own IS NOT TRUE
                                      OR path IS NOT NULL AND classid <> 'pg_constraint'::regclass))
    FROM described
    GROUP BY kind, name;
END;
COMMENT ON FUNCTION driftguard.dependent_objects IS 'What pg_depend knows to depend on relations';

-- No catalog says what a trigger's function reads. It is harmless only if it is PL/pgSQL that does
-- not mention the column, and that uses NEW and OLD only by their fields or to return them.
CREATE FUNCTION driftguard.triggers_using(relations oid[], path text)
    RETURNS TABLE (name text, detail text)
    LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT coalesce((pg_identify_object(t.tableoid, t.oid, 0)).identity, quote_ident(t.tgname)),
           reason
    FROM pg_trigger t
    JOIN pg_proc f ON f.oid = t.tgfoid
    JOIN pg_language l ON l.oid = f.prolang
    CROSS JOIN LATERAL (SELECT CASE
        WHEN lower(f.prosrc) ~ ('(^|\W)' || regexp_replace(lower(replace(path, '"', '""')),
                                                         '\W', '\\\&', 'g') || '($|\W)')
             OR position(textsend(path) IN t.tgargs) > 0
            THEN 'its function mentions the column'
        WHEN l.lanname <> 'plpgsql' OR t.tgoldtable IS NOT NULL OR t.tgnewtable IS NOT NULL
             OR regexp_replace(f.prosrc, '\mreturn\s+(new|old)\s*;', '', 'gi')
                ~* '\m(new|old)\M(?!\s*\.\s*[^*\s])'
            THEN 'its function may use the whole row' END) r (reason)
    WHERE t.tgrelid = ANY (relations) AND NOT t.tgisinternal AND path IS NOT NULL
      AND reason IS NOT NULL;
END;
COMMENT ON FUNCTION driftguard.triggers_using IS 'The triggers whose functions may read a column';

-- pg_publication_tables would answer for the present, whatever the snapshot.
CREATE FUNCTION driftguard.publications_carrying(relations oid[], path text) RETURNS SETOF text
    LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT DISTINCT quote_ident(p.pubname)
    FROM pg_publication p, pg_class c
    WHERE c.oid = ANY (relations) AND c.relkind IN ('r', 'p') AND c.relpersistence = 'p'
      AND (p.puballtables
           OR EXISTS (SELECT FROM pg_publication_namespace
                      WHERE pnpubid = p.oid AND pnnspid = c.relnamespace)
           OR EXISTS (SELECT FROM pg_publication_rel r
                      LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attname = path::name
                      WHERE r.prpubid = p.oid AND r.prrelid = c.oid
                        AND (path IS NULL OR r.prattrs IS NULL
                             OR a.attnum = ANY (r.prattrs::smallint[])
                             OR r.prqual::text LIKE '%:varattno ' || a.attnum || ' %')));
END;
COMMENT ON FUNCTION driftguard.publications_carrying IS 'The publications that send relations';

CREATE FUNCTION driftguard.dependants(relation oid, path text)
    RETURNS TABLE (kind text, name text, detail text, needs_it boolean)
    LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH RECURSIVE ancestor (oid) AS (
        SELECT relation UNION SELECT inhparent FROM pg_inherits JOIN ancestor ON inhrelid = oid
    ), descendant (oid) AS (
        -- An inherited column can go only from the parent, and so from all of its children.
        SELECT oid FROM ancestor
        WHERE oid = relation
           OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = oid AND attname = path::name)
        UNION
        SELECT inhrelid FROM pg_inherits JOIN descendant ON inhparent = oid
    ), family (oids) AS (
        SELECT ARRAY(TABLE descendant UNION TABLE ancestor)
    ), found (kind, name, detail, needs_it) AS (
        SELECT * FROM driftguard.dependent_objects(ARRAY(TABLE descendant), path)
        UNION ALL
        SELECT 'trigger', t.name, t.detail, true
        FROM driftguard.triggers_using(ARRAY(TABLE descendant), path) t
        UNION ALL
        SELECT 'publication', p, 'sends it to subscribers', true
        FROM family, driftguard.publications_carrying(oids, path) p
        UNION ALL
        -- Its worker writes rows without a statement, so that is never observed as a use.
        SELECT 'subscription', quote_ident(s.subname), 'writes to it', true
        FROM family, pg_subscription_rel r JOIN pg_subscription s ON s.oid = r.srsubid
        WHERE r.srrelid = ANY (oids)
    )
    SELECT kind, name, min(detail), bool_or(needs_it) FROM found GROUP BY kind, name;
END;
COMMENT ON FUNCTION driftguard.dependants IS 'Everything that depends on a relation or a column';
