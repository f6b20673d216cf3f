"""Plain facts about random_ddl's schema, read by SQL that shares nothing with driftguard."""

from typing import NamedTuple

import psycopg2
from psycopg2.extensions import cursor as Cursor

from consumer import CALLS


class Fact(NamedTuple):
    subject: str
    kind: str
    text: str


# Planning it takes far longer than running it.
PREPARE = r"""
SET plan_cache_mode = force_generic_plan;
SET jit = off;
PREPARE facts (boolean) AS
WITH relation AS (
    SELECT oid, relname::text, relkind, relrowsecurity, relforcerowsecurity, relacl, relowner,
           relreplident, reloptions
    FROM pg_class WHERE relnamespace = to_regnamespace('s') AND relkind IN ('r', 'p', 'v')
), has_columns AS (
    SELECT oid, relname, relkind <> 'v' AS is_table FROM relation
    UNION ALL
    SELECT typrelid, proname, false FROM pg_proc JOIN pg_type t ON t.oid = prorettype
    WHERE proname = 'rows_of'
), col AS (
    SELECT relname, attname::text AS path, is_table, atttypid, attnotnull, attcollation, attrelid,
           attnum, attidentity, attgenerated, atthasdef, attacl
    FROM has_columns JOIN pg_attribute ON attrelid = oid AND attnum > 0 AND NOT attisdropped
), part AS (
    SELECT relname, path, atttypid, is_table AS can_promise, attnotnull, attcollation FROM col
    UNION ALL
    SELECT relname, t.oid::regtype || ' ' || path || '.' || a.attname, a.atttypid, true, false,
           a.attcollation
    FROM col JOIN pg_type t ON t.oid = col.atttypid
    JOIN pg_attribute a ON a.attrelid = typrelid AND a.attnum > 0 AND NOT attisdropped
), typed AS (
    SELECT part.*, path || ' is ' || t.oid::regtype AS typed_path, t.typnotnull,
           coalesce(nullif(t.typelem, 0), t.oid) AS element
    FROM part JOIN pg_type t ON t.oid = atttypid
), key AS (
    SELECT relname, k.*, pg_get_constraintdef(k.oid) AS text,
           (SELECT string_agg(attname, ',' ORDER BY attname) FROM pg_attribute
            WHERE attrelid = conrelid AND attnum = ANY (conkey)) AS columns
    FROM pg_constraint k JOIN relation ON relation.oid = conrelid WHERE convalidated
), index AS (
    SELECT relname, i.*, indexprs IS NULL AND indpred IS NULL AS is_plain,
           regexp_replace(pg_get_indexdef(indexrelid), '^.* USING ', '') AS text,
           (SELECT string_agg(attname, ',' ORDER BY attname) FROM pg_attribute
            WHERE attrelid = indrelid AND attnum = ANY (indkey)) AS columns,
           coalesce((SELECT condeferred FROM key WHERE conindid = indexrelid AND contype <> 'f'),
                    false) AS is_deferred
    FROM pg_index i JOIN relation ON relation.oid = indrelid
), granted AS (
    SELECT relname, oid, grantee::regrole || ' may ' || privilege_type AS text
    FROM relation, aclexplode(relacl) WHERE grantee <> relowner
)
SELECT relname, 'relation', '' FROM has_columns
UNION SELECT relname, 'column', path FROM typed
UNION SELECT relname, 'column', typed_path FROM typed
UNION SELECT relname, 'column', typed_path || ' collated ' || attcollation FROM typed
UNION SELECT relname, 'column', path || ' is not null' FROM typed
      WHERE can_promise AND (attnotnull OR typnotnull)
UNION SELECT relname, 'column', typed_path || ' with ' || enumlabel
      FROM typed JOIN pg_enum ON enumtypid = element
UNION SELECT relname, 'column', typed_path || ' has x before y' FROM typed
      WHERE EXISTS (SELECT FROM pg_enum WHERE enumtypid = element) AND NOT EXISTS (
          SELECT FROM pg_enum a JOIN pg_enum b USING (enumtypid)
          WHERE enumtypid = element AND a.enumlabel <> 'w' AND a.enumlabel < b.enumlabel
            AND a.enumsortorder > b.enumsortorder)
UNION SELECT relname, 'column', typed_path || ' ' || pg_get_constraintdef(oid)
      FROM typed JOIN pg_constraint ON contypid = element AND contype = 'c' AND convalidated
UNION SELECT relname, 'column', path || ' takes values' FROM col
      WHERE is_table AND attgenerated = '' AND attidentity <> 'a'
UNION SELECT relname, 'column', path || ' is generated as ' || pg_get_expr(adbin, adrelid)
      FROM col JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
      WHERE is_table AND attgenerated <> ''
UNION SELECT relname, 'identity', path FROM col JOIN pg_type t ON t.oid = atttypid
      WHERE is_table AND (attidentity <> '' OR
                          NOT $1 AND (atthasdef OR typdefaultbin IS NOT NULL))
UNION SELECT relname, 'constraint', 'primary ' || columns FROM key WHERE contype = 'p'
UNION SELECT relname, 'constraint', 'unique ' || columns || option
      FROM index, unnest(ARRAY['', ' immediate ' || indimmediate, ' deferred ' || is_deferred,
                               CASE WHEN indnullsnotdistinct THEN ' nulls too' ELSE '' END]) option
      WHERE indisunique AND is_plain
UNION SELECT relname, 'constraint', columns || ' above ' || substring(text FROM '\d')
      FROM key WHERE contype = 'c'
UNION SELECT key.relname, 'constraint',
             columns || ' refers to ' || other.relname || '.' || attname || option
      FROM key JOIN relation other ON other.oid = confrelid
      JOIN pg_attribute ON attrelid = confrelid AND attnum = confkey[1],
      unnest(ARRAY['', ' delete ' || confdeltype::text, ' update ' || confupdtype::text,
                   ' match ' || confmatchtype::text, ' deferrable ' || condeferrable,
                   ' deferred ' || condeferred,
                   concat(confdeltype, confupdtype, confmatchtype, condeferrable, condeferred)
      ]) option
UNION SELECT relname, 'constraint', 'excludes ' || columns || option
      FROM key, unnest(ARRAY['', ' deferrable ' || condeferrable, ' ' || condeferred]) option
      WHERE contype = 'x'
UNION SELECT relname, 'constraint', 'unique ' || text FROM index WHERE indisunique AND NOT is_plain
UNION SELECT relname, 'constraint', 'unique btree (b) WHERE (a > 1)' FROM index
      WHERE NOT $1 AND indisunique AND indimmediate AND is_plain AND columns = 'b'
UNION SELECT relname, 'security', 'enabled' FROM relation WHERE relrowsecurity
UNION SELECT relname, 'security', 'forced' FROM relation
      WHERE relrowsecurity AND relforcerowsecurity
UNION SELECT relname, 'indexes', text FROM index WHERE NOT indisunique AND NOT indisexclusion
UNION SELECT relname, 'triggers', concat_ws(' ', tgname, tgtype, tgfoid::regproc, option)
      FROM pg_trigger JOIN relation ON relation.oid = tgrelid,
      unnest(ARRAY['', tgenabled::text]) option WHERE NOT tgisinternal
UNION SELECT relname, 'policies', unnest(ARRAY['', polroles::text, pg_get_expr(polqual, polrelid)])
      FROM pg_policy JOIN relation ON relation.oid = polrelid
UNION SELECT relname, 'grants', text FROM granted
UNION SELECT relname, 'grants', grantee::regrole || ' may ' || privilege_type || ' ' || path
      FROM col JOIN relation USING (relname), aclexplode(attacl)
UNION SELECT relname, 'grants', text || ' ' || path FROM granted JOIN col USING (relname)
      WHERE NOT $1
UNION SELECT relname, 'replication', relreplident::text FROM relation WHERE relkind <> 'v'
UNION SELECT relname, 'replication', 'published'
      FROM pg_publication_rel JOIN relation ON relation.oid = prrelid
UNION SELECT relname, 'definition',
             unnest(ARRAY[concat(pg_get_viewdef(oid), pg_get_partkeydef(oid)), concat(reloptions)])
      FROM relation WHERE relkind <> 'r'
"""


def call_facts(cursor: Cursor) -> set[Fact]:
    """A call's value tells which body ran."""
    found = set()
    for call in CALLS:
        try:
            cursor.execute(f"SAVEPOINT call; {call}")
        except psycopg2.Error:
            cursor.execute("ROLLBACK TO call")
            continue
        found.add(Fact("find", "call", f"{call} gives type {cursor.description[0].type_code}"))
        found.add(Fact("find", "definition", f"{call} gives {cursor.fetchall()}"))
    return found


def facts(cursor: Cursor, promised: bool = False) -> set[Fact]:
    """Needs PREPARE and a transaction. promised leaves out what only a stand-in provides."""
    cursor.execute("SET LOCAL search_path = pg_catalog; EXECUTE facts (%s)", [promised])
    found = {Fact(*row) for row in cursor.fetchall()}
    cursor.execute("SET LOCAL search_path = s, public")
    return found | call_facts(cursor)
