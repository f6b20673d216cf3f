-- A database's catalog rows, one to a line, for src/catalog/described/ to interpret. That folder's
-- sections.c lists the same columns in the same order. The one parameter is the selection, as JSON.
--
-- It runs on PostgreSQL 13 to 18, as any role. A line that ends in "since N" or "before N" is sent
-- to those versions alone. The statements go in one message, and so share a transaction that ends
-- by itself. They hold no backslash, since they are parsed before the settings take effect.
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;

-- As in src/catalog/deparse.c.
SET LOCAL search_path = pg_catalog, pg_temp;
SET LOCAL quote_all_identifiers = off;
SET LOCAL standard_conforming_strings = on;
SET LOCAL DateStyle = 'ISO, MDY';
SET LOCAL IntervalStyle = postgres;
SET LOCAL TimeZone = 'UTC';
SET LOCAL extra_float_digits = 1;
SET LOCAL bytea_output = hex;
SET LOCAL lc_monetary = 'C';

-- To print an expression the server locks its relations. Giving up soon keeps us out of deadlocks.
SET LOCAL lock_timeout = '200ms';
SET LOCAL statement_timeout = '2min';
SET LOCAL tcp_user_timeout = '30s'; -- or a client that has vanished would keep its locks

-- The branches must run in order. The catalogs' statistics can be far too low for nested loops.
SET LOCAL max_parallel_workers_per_gather = 0;
SET LOCAL enable_nestloop = off;
SET LOCAL enable_mergejoin = off;
SET LOCAL jit = off;
SET LOCAL work_mem = '32MB';

WITH RECURSIVE
selection AS (
    SELECT * FROM json_to_record($1) AS s (schemas text[], exclude text[], include text[], names text[])
),
included AS (SELECT unnest(include) AS kind FROM selection),
named AS (
    SELECT n.oid AS schema, part[2] COLLATE "C" AS name, spelled ~ '[(][)]$' AS is_function
    FROM (SELECT spelled, parse_ident(spelled, false) AS part
          FROM (SELECT unnest(names) AS spelled FROM selection) AS given) AS parsed
    JOIN pg_namespace AS n ON n.nspname::text = part[1] COLLATE "C" AND n.nspname !~ '^pg_temp'
),
-- The extension applies every pattern. The simple ones are applied here too, to spare the locks.
excluded AS (
    SELECT replace(replace(replace(replace(glob, '!', '!!'), '%', '!%'), '_', '!_'), '*', '%') AS pattern
    FROM (SELECT unnest(exclude) AS glob FROM selection) AS given
    WHERE glob !~ '[[?]' AND strpos(glob, chr(92)) = 0
),
chosen AS (
    SELECT oid, bool_or(is_named) AS is_named
    FROM (SELECT c.oid, c.relkind, false AS is_named
          FROM pg_class AS c
          WHERE c.relnamespace IN (
                    SELECT n.oid FROM pg_namespace AS n, selection AS s
                    WHERE n.nspname !~ '^pg_'
                      AND (n.nspname = ANY (s.schemas)
                           OR cardinality(s.schemas || s.names) = 0 AND n.nspname <> 'information_schema'))
            AND NOT c.relispartition
            AND NOT EXISTS (SELECT FROM excluded WHERE c.relname LIKE pattern ESCAPE '!')
            AND NOT EXISTS (SELECT FROM pg_depend AS d
                            WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'e')
          UNION ALL
          SELECT c.oid, c.relkind, true
          FROM pg_class AS c
          JOIN named ON (schema, name) = (c.relnamespace, c.relname::text) AND NOT is_function
          UNION ALL
          -- A name that is longer in UTF-8 than here was cut at 63 bytes when it was captured.
          SELECT c.oid, c.relkind, true
          FROM pg_class AS c
          JOIN named ON schema = c.relnamespace AND starts_with(c.relname, name) AND NOT is_function
          WHERE getdatabaseencoding() NOT IN ('UTF8', 'SQL_ASCII')
            AND octet_length(convert_to(name, 'UTF8')) >= 60) AS found
    WHERE relkind IN ('r', 'p', 'f', 'v', 'm')
    GROUP BY oid
),
chosen_function AS (
    SELECT * FROM pg_proc
    WHERE (pronamespace, proname::text) IN (SELECT schema, name FROM named WHERE is_function)
),
parent AS (
    SELECT i.* FROM pg_inherits AS i JOIN pg_class AS c ON c.oid = i.inhrelid WHERE c.relispartition
),
-- A partition has its ancestors' publications, and its foreign keys refer to theirs.
covered AS (
    SELECT oid FROM chosen
    UNION
    SELECT inhparent FROM parent JOIN covered ON covered.oid = inhrelid
),
table_constraint AS (
    SELECT * FROM pg_constraint
    WHERE conrelid IN (TABLE covered)
      AND (contype IN ('c', 'f', 'x') OR condeferred OR NOT convalidated)
      AND conenforced -- since 18
),
table_index AS (
    SELECT * FROM pg_index
    WHERE indrelid IN (TABLE covered)
      AND (indisreplident OR indisvalid AND (indisunique OR indisexclusion OR 'indexes' IN (TABLE included)))
),
table_default AS (SELECT * FROM pg_attrdef WHERE adrelid IN (TABLE covered)),
table_trigger AS (
    SELECT * FROM pg_trigger
    WHERE tgrelid IN (TABLE covered) AND NOT tgisinternal AND 'triggers' IN (TABLE included)
),
table_policy AS (
    SELECT * FROM pg_policy WHERE polrelid IN (TABLE covered) AND 'policies' IN (TABLE included)
),
published AS (
    SELECT * FROM pg_publication_rel WHERE prrelid IN (TABLE covered) AND 'replication' IN (TABLE included)
),
partition_key AS (
    SELECT * FROM pg_partitioned_table
    WHERE partrelid IN (TABLE covered) AND 'definition' IN (TABLE included)
),
view_rule AS (
    SELECT oid, ev_class FROM pg_rewrite
    WHERE ev_class IN (TABLE covered) AND ev_type = '1' AND 'definition' IN (TABLE included)
),
with_columns AS (TABLE covered UNION SELECT confrelid FROM table_constraint WHERE contype = 'f'),
used_type (oid, modifier) AS (
    (SELECT atttypid, atttypmod FROM pg_attribute
     WHERE attrelid IN (TABLE with_columns) AND attnum > 0 AND NOT attisdropped
     UNION
     SELECT unnest(coalesce(proallargtypes, proargtypes::oid[]) || prorettype), -1 FROM chosen_function)
    UNION
    SELECT part.oid, part.modifier
    FROM used_type AS u
    JOIN pg_type AS t ON t.oid = u.oid,
    LATERAL (SELECT t.typbasetype, t.typtypmod WHERE t.typtype = 'd'
             UNION ALL
             SELECT t.typelem, u.modifier WHERE t.typelem <> 0 AND t.typlen = -1
             UNION ALL
             SELECT atttypid, atttypmod FROM pg_attribute
             WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped) AS part (oid, modifier)
),
type AS (SELECT * FROM pg_type WHERE oid IN (SELECT oid FROM used_type)),
domain_check AS (SELECT * FROM pg_constraint WHERE contypid IN (SELECT oid FROM type) AND contype = 'c'),
attribute AS (
    SELECT attrelid, attnum, attname, atttypid, atttypmod, attcollation, attnotnull, atthasdef,
           attidentity, attgenerated, attacl
    FROM pg_attribute
    WHERE attrelid IN (TABLE with_columns UNION SELECT typrelid FROM type)
      AND attnum > 0 AND NOT attisdropped
),

-- The server prints with today's names, whatever our snapshot. So the last line says whether a row
-- that a printed text rests on was replaced since the snapshot, by a transaction that committed.
printed (class, oid) AS (
    SELECT 'pg_attrdef'::regclass, oid FROM table_default
    UNION ALL SELECT 'pg_constraint', oid FROM table_constraint WHERE conbin IS NOT NULL
    UNION ALL SELECT 'pg_constraint', oid FROM domain_check
    UNION ALL SELECT 'pg_class', indexrelid FROM table_index WHERE coalesce(indexprs, indpred) IS NOT NULL
    UNION ALL SELECT 'pg_class', partrelid FROM partition_key
    UNION ALL SELECT 'pg_trigger', oid FROM table_trigger WHERE tgqual IS NOT NULL
    UNION ALL SELECT 'pg_policy', oid FROM table_policy
    UNION ALL SELECT 'pg_publication_rel', oid FROM published
    UNION ALL SELECT 'pg_rewrite', oid FROM view_rule
    UNION ALL SELECT 'pg_proc', oid FROM chosen_function
    UNION ALL SELECT 'pg_type', oid FROM type WHERE typdefaultbin IS NOT NULL OR typmodout <> 0
),
oldest AS (SELECT pg_snapshot_xmin(pg_current_snapshot()) AS running),
-- A null class stands for what any text may name with no dependency to show for it.
replaced AS MATERIALIZED (
    SELECT class, oid, part
    FROM oldest,
         (SELECT 'pg_class'::regclass, oid, 0, xmax FROM pg_class
          UNION ALL SELECT 'pg_class', attrelid, attnum, xmax FROM pg_attribute
          UNION ALL SELECT 'pg_type', oid, 0, xmax FROM pg_type
          UNION ALL SELECT 'pg_proc', oid, 0, xmax FROM pg_proc
          UNION ALL SELECT 'pg_trigger', oid, 0, xmax FROM pg_trigger
          UNION ALL SELECT 'pg_operator', oid, 0, xmax FROM pg_operator
          UNION ALL SELECT 'pg_collation', oid, 0, xmax FROM pg_collation
          UNION ALL SELECT 'pg_ts_config', oid, 0, xmax FROM pg_ts_config
          UNION ALL SELECT 'pg_ts_dict', oid, 0, xmax FROM pg_ts_dict
          UNION ALL SELECT 'pg_constraint', oid, 0, xmax FROM pg_constraint
          UNION ALL SELECT NULL, oid, 0, xmax FROM pg_namespace
          UNION ALL SELECT NULL, oid, 0, xmax FROM pg_enum) AS version (class, oid, part, ender)
    WHERE ender <> '0'
      AND CASE WHEN age(ender) BETWEEN 1 AND age(running::xid)
               THEN pg_xact_status((running::text::bigint + age(running::xid) - age(ender))::text::xid8)
          END = 'committed'
)

SELECT ROW('format', 1)::text
UNION ALL
SELECT ROW('selection', include, exclude)::text FROM selection
UNION ALL
(SELECT ROW('relation', oid, is_named)::text FROM chosen ORDER BY oid)
UNION ALL
(SELECT ROW('function', min(oid))::text FROM chosen_function GROUP BY pronamespace, proname ORDER BY 1)
UNION ALL
(SELECT ROW('period', oid)::text FROM table_constraint WHERE conperiod ORDER BY oid) UNION ALL -- since 18
(SELECT ROW('spelling', oid, modifier,
            CASE WHEN oid < 10000 THEN format_type(oid, modifier)
                 ELSE substr(format_type(oid, modifier), length(format_type(oid, NULL)) + 1) END)::text
 FROM used_type WHERE oid < 10000 OR modifier >= 0 ORDER BY oid, modifier)
UNION ALL
(SELECT ROW('pg_namespace', oid, nspname)::text FROM pg_namespace
 WHERE nspname !~ '^pg_(toast_)?temp_' ORDER BY oid)
UNION ALL
(SELECT ROW('pg_authid', oid, rolname)::text FROM pg_roles
 WHERE EXISTS (SELECT FROM included WHERE kind IN ('grants', 'policies')) ORDER BY oid)
UNION ALL
(SELECT ROW('pg_am', oid, amname)::text FROM pg_am ORDER BY oid)
UNION ALL
(SELECT ROW('pg_language', oid, lanname)::text FROM pg_language ORDER BY oid)
UNION ALL
(SELECT ROW('pg_opclass', oid, opcname, opcnamespace, opcdefault)::text FROM pg_opclass ORDER BY oid)
UNION ALL
(SELECT ROW('pg_operator', oid, oprname, oprnamespace)::text FROM pg_operator
 WHERE oid IN (SELECT unnest(conexclop) FROM table_constraint) ORDER BY oid)
UNION ALL
(SELECT ROW('pg_collation', oid, collname, collnamespace)::text FROM pg_collation
 WHERE oid IN (SELECT attcollation FROM attribute
               UNION SELECT unnest(indcollation::oid[]) FROM table_index
               UNION SELECT unnest(partcollation::oid[]) FROM partition_key)
 ORDER BY oid)
UNION ALL
(SELECT ROW('pg_class', oid, relname, relnamespace, relowner, relkind, relpersistence, relispartition,
            relhasindex, relreplident, relrowsecurity, relforcerowsecurity, relam,
            CASE WHEN relkind = 'v' THEN reloptions END,
            CASE WHEN relacl IS NOT NULL AND 'grants' IN (TABLE included) THEN ARRAY(
                SELECT concat_ws(' ', grantee, privilege_type, is_grantable)
                FROM aclexplode(nullif(relacl, '{}')) WHERE privilege_type <> 'MAINTAIN') END)::text
 FROM pg_class
 WHERE oid IN (TABLE with_columns
               UNION SELECT tgconstrrelid FROM table_trigger
               UNION SELECT indexrelid FROM table_index WHERE NOT indisunique)
 ORDER BY oid)
UNION ALL
(SELECT ROW('pg_attribute', attrelid, attnum, attname, atttypid, atttypmod, attcollation, attnotnull,
            atthasdef, attidentity, attgenerated,
            CASE WHEN attacl IS NOT NULL AND 'grants' IN (TABLE included) THEN ARRAY(
                SELECT concat_ws(' ', grantee, privilege_type, is_grantable)
                FROM aclexplode(nullif(attacl, '{}'))) END)::text
 FROM (TABLE attribute ORDER BY attrelid, attnum) AS sorted)
UNION ALL
(SELECT ROW('pg_inherits', inhrelid, inhparent)::text FROM parent
 WHERE inhrelid IN (TABLE covered) ORDER BY inhrelid)
UNION ALL
(SELECT ROW('pg_enum', enumtypid, enumlabel)::text FROM pg_enum
 WHERE enumtypid IN (SELECT oid FROM type) ORDER BY enumtypid, enumsortorder)
UNION ALL
(SELECT ROW('pg_type', oid, typname, typnamespace, typtype, typrelid,
            CASE typlen WHEN -1 THEN typelem ELSE 0 END, typbasetype, typtypmod, typnotnull,
            pg_get_expr(typdefaultbin, 0))::text
 FROM type ORDER BY oid)
UNION ALL
-- What names no column can be printed with no relation, and no lock.
(SELECT ROW('pg_attrdef', adrelid, adnum,
            pg_get_expr(adbin, CASE WHEN adbin::text LIKE '%{VAR %' THEN adrelid ELSE 0 END))::text
 FROM table_default ORDER BY oid)
UNION ALL
(SELECT ROW('pg_constraint', oid, conrelid, contypid, contype, convalidated, condeferrable, condeferred,
            conindid, conparentid, confrelid, confupdtype, confdeltype, confmatchtype, conkey, confkey,
            confdelsetcols, -- since 15
            NULL, -- before 15
            conexclop, pg_get_expr(conbin, conrelid))::text
 FROM (TABLE table_constraint UNION ALL TABLE domain_check) AS both_kinds ORDER BY oid)
UNION ALL
(SELECT ROW('pg_index', indexrelid, indrelid, indnatts, indnkeyatts, indisunique, indisprimary,
            indisexclusion, indimmediate, indisvalid, indisreplident,
            indnullsnotdistinct, -- since 15
            false, -- before 15
            indkey, indcollation, indclass, indoption,
            CASE WHEN indexprs IS NOT NULL
                 THEN '(' || pg_get_expr(indexprs, indrelid) || ') ' || pg_get_indexdef(indexrelid) END,
            pg_get_expr(indpred, indrelid))::text
 FROM table_index ORDER BY indexrelid)
UNION ALL
(SELECT ROW('pg_partitioned_table', partrelid, partstrat, partnatts, partattrs, partcollation, partclass,
            CASE WHEN partexprs IS NOT NULL
                 THEN '(' || pg_get_expr(partexprs, partrelid) || ') ' || pg_get_partkeydef(partrelid) END)::text
 FROM partition_key ORDER BY partrelid)
UNION ALL
(SELECT ROW('pg_trigger', tgrelid, tgname, tgfoid, tgtype, tgenabled, tgconstraint, tgconstrrelid,
            tgdeferrable, tginitdeferred, tgnargs, tgattr,
            ARRAY(SELECT convert_from(decode(argument[1], 'hex'), getdatabaseencoding())
                  FROM regexp_matches(encode(tgargs, 'hex'), '((?:[^0].|0[^0])*)00', 'g') AS argument),
            CASE WHEN tgqual IS NOT NULL THEN pg_get_triggerdef(oid) END, tgoldtable, tgnewtable)::text
 FROM table_trigger ORDER BY oid)
UNION ALL
(SELECT ROW('pg_publication', oid, pubname, puballtables, pubinsert, pubupdate, pubdelete, pubtruncate)::text
 FROM pg_publication WHERE 'replication' IN (TABLE included) ORDER BY oid)
UNION ALL
(SELECT ROW('pg_publication_namespace', pnnspid, pnpubid)::text FROM pg_publication_namespace -- since 15
 WHERE 'replication' IN (TABLE included) ORDER BY oid) UNION ALL -- since 15
(SELECT ROW('pg_publication_rel', prrelid, prpubid,
            prattrs, pg_get_expr(prqual, prrelid) -- since 15
            NULL, NULL -- before 15
            )::text
 FROM published ORDER BY oid)
UNION ALL
-- The locks on the relations in a query last until the end, so queries come last.
(SELECT ROW('pg_proc', oid, proname, pronamespace, prokind, prolang, proretset, prorettype, pronargs,
            proargtypes, proallargtypes, proargmodes, proargnames, pg_get_expr(proargdefaults, 0),
            CASE WHEN has_body THEN prosrc ELSE '' END, probin,
            CASE WHEN has_body THEN pg_get_function_sqlbody(oid) END -- since 14
            NULL -- before 14
            )::text
 FROM (SELECT *, 'definition' IN (TABLE included) AND oid IN (SELECT oid FROM chosen_function) AS has_body
       FROM pg_proc
       WHERE oid IN (SELECT oid FROM chosen_function UNION SELECT tgfoid FROM table_trigger)) AS wanted
 ORDER BY oid)
UNION ALL
(SELECT ROW('pg_policy', polrelid, polname, polcmd, polpermissive, polroles,
            pg_get_expr(polqual, polrelid), pg_get_expr(polwithcheck, polrelid))::text
 FROM table_policy ORDER BY oid)
UNION ALL
(SELECT ROW('pg_rewrite', ev_class, pg_get_viewdef(ev_class))::text FROM view_rule ORDER BY oid)
UNION ALL
-- A check or default names its table's columns, so it outlasts a TRUNCATE, which replaces part 0.
SELECT CASE WHEN NOT EXISTS (TABLE replaced) THEN '(end)'
            WHEN EXISTS (SELECT FROM replaced WHERE class IS NULL)
              OR EXISTS (SELECT FROM replaced JOIN printed USING (class, oid))
              OR EXISTS (SELECT FROM replaced AS r
                         JOIN pg_depend AS d ON (d.refclassid, d.refobjid) = (r.class::oid, r.oid)
                         JOIN printed AS p ON (p.class::oid, p.oid) = (d.classid, d.objid)
                         WHERE r.part <> 0 OR d.refobjsubid = 0
                            OR p.class NOT IN ('pg_attrdef'::regclass, 'pg_constraint'::regclass))
            THEN '(torn)'
            ELSE '(end)' END
