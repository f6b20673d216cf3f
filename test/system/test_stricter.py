"""Any editor may loosen an enforced contract. Making it stricter takes owning the relation."""

import psycopg2

from shop import fails

DENIED = "42501"


def rules(text):
    return f"drift_alter('t', rules => '{{{text}}}')"


def column(name, text):
    return f"drift_alter_column('t', '{name}', '{{{text}}}')"


STORED = "(SELECT shape FROM driftguard.contracts)"
EXPORT = "(drift_export('t')::jsonb #- '{contracts, 0, mode}')::text"
STRICTER = [
    rules('"constrained_columns": true'),
    rules('"allow_drop": false'),
    rules('"accept_compatible": true'),
    column("b", '"not_null": true'),
    column("b", '"required": true'),
    column("a", '"severity": "breaking"'),
    column("c", '"severity": null'),
    column("a", '"type": "smallint"'),
    column("m", '"labels": ["sad", "glad", "mad"]'),
    "drift_deprecate('t', 'd', '2999-01-02')",
    "drift_deprecate('t', 'd', NULL)",
    f"""drift_define('t', jsonb_insert({STORED}, '{{columns, 0}}', '{{"name": "late"}}'))""",
    f"""drift_define('t', jsonb_set({STORED}, '{{constraints, 0, columns}}', '["a"]'))""",
    f"drift_import(replace({EXPORT}, 'allow_drop', 'allow_rebuild'))",
    "drift_revert('t', 1)",
    "drift_accept('t')",
    "drift_resolve(1, update_contract => true)",
]
LOOSER = [
    rules('"allow_widening": true, "treat_renames_as_breaking": false, "type_match": "family"'),
    rules('"constrained_columns": false'),
    column("a", '"not_null": false'),
    column("a", '"required": false'),
    column("a", '"severity": "ignore"'),
    column("a", '"description": "the first", "tests": ["unique"]'),
    column("m", '"labels": ["sad"]'),
    "drift_deprecate('t', 'a', '2999-01-01')",
    "drift_deprecate('t', 'd', '2998-01-01', 'a')",
    f"drift_define('t', {STORED} #- '{{columns, 1}}')",
    f"drift_define('t', {STORED} #- '{{constraints, 0}}')",
    f"drift_import({EXPORT})",
    "drift_accept('t', '{gone}')",
    "drift_alter('t', tags => '{x}', new_name => 'other')",
    """drift_alter('t', mode => 'warn', rules => '{"constrained_columns": true}')""",
]


def outcome(db, role, call):
    try:
        db.execute(f"BEGIN; SET LOCAL ROLE {role}; SELECT {call}")
        return None
    except psycopg2.Error as error:
        return error.pgcode
    finally:
        db.execute("ROLLBACK")


def test_every_route(db):
    owner, editor = f"owner_{db.name}", f"editor_{db.name}"
    db.execute(
        f"CREATE ROLE {owner}; CREATE ROLE {editor}; CREATE TYPE mood AS ENUM ('sad', 'glad');"
        "CREATE TABLE t (a int NOT NULL, b int, c int, d int, m mood, gone int, UNIQUE (a, c));"
        f"ALTER TABLE t OWNER TO {owner}; GRANT SELECT ON t TO {editor};"
        f"SELECT drift_grant('{owner}', 'editor'), drift_grant('{editor}', 'editor');"
        "SELECT drift_capture('t'), drift_deprecate('t', 'd', '2999-01-01'),"
        + ",".join([
            rules('"allow_drop": true, "protect_writers": true'),
            column("b", '"required": false'),
            column("c", '"severity": "warning"'),
        ])
    )
    db.execute("SET LOCAL driftguard.guard = warn; ALTER TABLE t ADD late int, DROP gone")

    assert {call: outcome(db, editor, call) for call in STRICTER} == dict.fromkeys(STRICTER, DENIED)
    assert [call for call in LOOSER if outcome(db, editor, call)] == []
    assert [call for call in STRICTER if outcome(db, owner, call)] == []

    db.execute("SELECT drift_alter('t', mode => 'warn')")
    assert [call for call in STRICTER if outcome(db, editor, call) == DENIED] == []


def test_a_refresh_takes_the_owner(db):
    editor = f"editor_{db.name}"
    db.execute(
        f"CREATE ROLE {editor}; CREATE TABLE t (a int); GRANT SELECT ON t TO {editor};"
        f"SELECT drift_capture('t'), drift_grant('{editor}', 'editor');"
        f"SELECT drift_define('t', {STORED} - 'shape_version')"
    )
    assert outcome(db, editor, "drift_refresh('t')") == DENIED
    assert outcome(db, editor, "drift_define('t', drift_shape('t'))") == DENIED
    assert outcome(db, editor, "drift_watch('public', 'enforce')") == DENIED


def test_a_watch_does_not_enforce_another_role_s_table(db):
    editor = f"editor_{db.name}"
    db.execute(
        f"CREATE ROLE {editor}; CREATE SCHEMA s AUTHORIZATION {editor}; CREATE TABLE s.t (a int);"
        f"GRANT SELECT ON s.t TO {editor};"
        f"SELECT drift_watch('s'), drift_grant('{editor}', 'editor')"
    )
    assert outcome(db, editor, "drift_watch('s', 'enforce')") == DENIED


def test_a_contract_that_waits_for_its_relation_takes_the_schema(db):
    editor = f"editor_{db.name}"
    db.execute(
        f"CREATE ROLE {editor}; CREATE SCHEMA s; SELECT drift_grant('{editor}', 'editor');"
        """SELECT drift_define('t', '{"columns": [{"name": "a"}]}', 's.t')"""
    )
    learn = """SELECT drift_learn('t', '{"columns": [{"name": "a"}, {"name": "b"}]}')"""
    with fails(DENIED) as refusal:
        db.execute(f"SET LOCAL ROLE {editor}; {learn}")
    assert "must be owner of relation s.t" in str(refusal.value)
    db.execute(f"ALTER SCHEMA s OWNER TO {editor}; SET LOCAL ROLE {editor}; {learn}")


def test_the_guard_is_not_refused_for_what_a_contract_takes_in(db):
    other = f"other_{db.name}"
    db.execute(
        f"CREATE ROLE {other}; CREATE TYPE mood AS ENUM (); ALTER TYPE mood OWNER TO {other};"
        "CREATE TABLE t (m mood); SELECT drift_watch('public', 'enforce')"
    )
    db.execute(f"SET LOCAL ROLE {other}; ALTER TYPE mood ADD VALUE 'new'")
    assert db.value("SELECT version FROM driftguard.contracts") == 2
