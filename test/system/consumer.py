"""An application of random_ddl's schema: the statements that it could send, and which fail."""

from psycopg2.extensions import cursor as Cursor

from random_ddl import RELATIONS

CALLS = [
    f"SELECT find FROM s.find({arguments})"
    for arguments in ["3", "a => 3", "3, text '3'", "3, b => text '3'", "b => text '3', a => 3"]
]

RUNNER = """
CREATE FUNCTION public.failures(statements text[])
RETURNS TABLE (statement text, state text, message text, culprit text) LANGUAGE plpgsql AS $$
BEGIN
    FOREACH statement IN ARRAY statements LOOP
        BEGIN
            EXECUTE statement;
            RAISE SQLSTATE 'UNDO1';
        EXCEPTION
            -- The tables stay empty, and a foreign key is the last thing that an INSERT checks.
            WHEN SQLSTATE 'UNDO1' OR foreign_key_violation THEN
            WHEN OTHERS THEN
                GET STACKED DIAGNOSTICS state = RETURNED_SQLSTATE, message = MESSAGE_TEXT,
                    culprit = CONSTRAINT_NAME;
                RETURN NEXT;
        END;
    END LOOP;
END $$
"""

COLUMNS = """
SELECT attname, attgenerated = '' AND attidentity <> 'a', CASE
    WHEN typtype = 'e' THEN
        (SELECT quote_literal(min(enumlabel::text)) FROM pg_enum WHERE enumtypid = t.oid)
    WHEN typtype = 'c' THEN format('json_populate_record(NULL::%%s, ''{}'')', t.oid::regtype)
    WHEN typcategory = 'A' THEN '''{}'''
    ELSE '''3''' END
FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum
"""

KEYS = r"""
SELECT regexp_replace(pg_get_indexdef(indexrelid), '^.* USING \w+ | NULLS NOT DISTINCT', '', 'g')
FROM pg_index WHERE indrelid = %s::regclass AND indisunique ORDER BY 1
"""


def insert(relation: str, values: dict[str, str]) -> str:
    if not values:
        return f"INSERT INTO {relation} DEFAULT VALUES"
    return f"INSERT INTO {relation} ({', '.join(values)}) VALUES ({', '.join(values.values())})"


def statements_on(cursor: Cursor, relation: str) -> list[str]:
    cursor.execute(COLUMNS, [relation])
    columns = cursor.fetchall()
    values = {name: value for name, takes_values, value in columns if takes_values}
    cursor.execute(KEYS, [relation])
    return [
        *(f"SELECT {name} FROM {relation}" for name, _, _ in columns),
        *(insert(relation, values | {name: value}) for name, _, value in columns),
        *(insert(relation, {n: v for n, v in values.items() if n != name}) for name in values),
        insert(relation, {}),
        *(f"{insert(relation, values)} ON CONFLICT {key} DO NOTHING" for (key,) in cursor),
    ]


def failures(cursor: Cursor, statements: list[str]) -> list[tuple[str, str, str, str]]:
    cursor.execute("SELECT * FROM public.failures(%s)", [statements])
    return cursor.fetchall()


def working_statements(cursor: Cursor) -> list[str]:
    statements = [each for name in RELATIONS for each in statements_on(cursor, f"s.{name}")]
    statements += CALLS + [f"SELECT {name} FROM s.rows_of()" for name in "abfgh"]
    failing = {failure[0] for failure in failures(cursor, statements)}
    return [statement for statement in dict.fromkeys(statements) if statement not in failing]
