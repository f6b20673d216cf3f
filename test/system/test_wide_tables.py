"""A migration that changes hundreds of one table's clauses takes memory in proportion to them."""

from memory import capped_cursor

COLUMNS = 400
MEGABYTES = 60


def each_column(template):
    return ", ".join(template.format(n=number) for number in range(COLUMNS))


def commit_under_cap(db, ddl):
    """PostgreSQL's own memory for such DDL grows with the square of the clauses."""
    cursor = capped_cursor(db, MEGABYTES, after=f"BEGIN; {ddl}")
    cursor.execute("COMMIT")
    return cursor


def constraint_count(db):
    return db.value("SELECT jsonb_array_length(shape -> 'constraints') FROM driftguard.contracts")


def test_every_list_of_values_grows(db):
    db.execute(f"CREATE TABLE t ({each_column('c{n} int CHECK (c{n} IN (1, 2))')})")
    db.execute("""SELECT drift_capture('t', rules => '{"allow_widening": true}')""")
    widening = each_column("DROP CONSTRAINT t_c{n}_check, ADD CHECK (c{n} IN (1, 2, 3))")
    cursor = commit_under_cap(db, f"ALTER TABLE t {widening}")
    cursor.execute("SELECT code, actual, count(*) FROM drift_diff('t') GROUP BY 1, 2")
    assert cursor.fetchall() == [("label_added", "3", COLUMNS)]


def test_the_function_of_every_check_is_renamed(db):
    db.execute("CREATE FUNCTION valid(int) RETURNS boolean RETURN true")
    db.execute(f"CREATE TABLE t ({each_column('c{n} int CHECK (valid(c{n}))')})")
    db.execute("SELECT drift_capture('t', mode => 'track')")
    capped_cursor(db, MEGABYTES).execute("ALTER FUNCTION valid RENAME TO is_valid")
    assert db.execute("SELECT * FROM drift_diff('t')") == []
    assert constraint_count(db) == COLUMNS


def test_the_keys_double(db):
    db.execute(f"CREATE TABLE t ({each_column('a{n} int UNIQUE, b{n} int')})")
    db.execute("SELECT drift_capture('t', mode => 'track')")
    commit_under_cap(db, f"ALTER TABLE t {each_column('ADD UNIQUE (b{n})')}")
    assert constraint_count(db) == 2 * COLUMNS


def test_every_column_needs_repair(db):
    db.execute(f"CREATE TABLE t ({each_column('c{n} int')})")
    db.execute("SELECT drift_capture('t', mode => 'off')")
    db.execute(f"DROP TABLE t; CREATE TABLE t ({each_column('c{n} text')})")
    cursor = capped_cursor(db, MEGABYTES)
    cursor.execute("SELECT drift_repair('t')")
    assert cursor.fetchone()[0].count(" TYPE integer ") == COLUMNS
