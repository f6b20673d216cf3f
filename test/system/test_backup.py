"""pg_dump and pg_restore bring back every row, add none, and leave the guard enforcing."""

import pytest

from annex import assert_annex_works, open_annex
from shop import assert_guarded, fails, open_shop, stored

GUARD_OFF = {"PGOPTIONS": "-c driftguard.guard=off"}


@pytest.fixture(scope="module")
def source(cluster):
    database = cluster.create_database("backup_source")
    open_shop(database)
    yield database
    cluster.drop_database(database.name)


@pytest.fixture
def target(cluster):
    yield cluster.create_database("backup_target", extension=False)
    cluster.drop_database("backup_target")


@pytest.fixture(scope="module")
def archive(source, tmp_path_factory):
    path = tmp_path_factory.mktemp("backup") / "shop.dump"
    source.run("pg_dump", "--format=custom", "--file", path)
    return path


def load(target, script, *options):
    result = target.run("psql", "-X", "-v", "ON_ERROR_STOP=1", *options, "-f", "-", input=script)
    assert result.stderr == ""


def restore(target, archive, *options, env=None):
    result = target.run("pg_restore", "--dbname", target.name, *options, archive, env=env or {})
    assert result.stderr == ""


def assert_restored(source, target):
    assert stored(target) == stored(source)
    assert_guarded(target)


def test_the_source_has_rows_of_every_kind(source):
    assert [table for table, rows in stored(source).items() if not rows] == []


@pytest.mark.parametrize("options", [[], ["--single-transaction"]], ids=str)
def test_plain(source, target, options):
    load(target, source.run("pg_dump").stdout, *options)
    assert_restored(source, target)


@pytest.mark.parametrize("options", [[], ["--single-transaction"], ["--jobs=4"]], ids=str)
def test_custom(source, archive, target, options):
    restore(target, archive, *options)
    assert_restored(source, target)


def test_parallel_dump_and_restore(source, target, tmp_path):
    source.run("pg_dump", "--format=directory", "--jobs=3", "--file", tmp_path / "shop")
    restore(target, tmp_path / "shop", "--jobs=3")
    assert_restored(source, target)


def test_approvals_inclusions_and_other_databases_work_after_a_restore(db, target, tmp_path):
    open_annex(db)
    db.run("pg_dump", "--format=custom", "--file", tmp_path / "annex.dump")
    restore(target, tmp_path / "annex.dump", "--jobs=3")
    assert stored(target) == stored(db)
    assert_annex_works(target, db)


def test_section_by_section(source, archive, target):
    for section in ("pre-data", "data", "post-data"):
        restore(target, archive, "--section", section)
    assert_restored(source, target)


@pytest.mark.parametrize("options, env", [(["--single-transaction"], {}), ([], GUARD_OFF)], ids=str)
def test_clean(source, archive, target, options, env):
    restore(target, archive)
    assert_guarded(target)
    # pg_restore cannot clean a table that the dump lacks, or the key of a partition.
    target.execute("SET LOCAL driftguard.guard = off; DROP TABLE marts.arrival, payments")
    restore(target, archive, "--clean", "--if-exists", *options, env=env)
    assert_restored(source, target)


def test_clean_is_otherwise_refused(archive, target):
    restore(target, archive)
    result = target.run(
        "pg_restore", "--dbname", target.name, "--clean", "--exit-on-error", archive, check=False
    )
    assert "Contract violation" in result.stderr


def test_backup_role(source, target):
    source.execute("CREATE ROLE backup LOGIN IN ROLE pg_read_all_data")
    load(target, source.run("pg_dump", "--username=backup").stdout)
    assert_restored(source, target)


def test_the_databases_owner_can_dump_the_store(db, target):
    db.execute(f"CREATE ROLE dumper LOGIN; ALTER DATABASE {db.name} OWNER TO dumper")
    db.execute("SET LOCAL ROLE dumper; CREATE TABLE mine (id int); SELECT drift_capture('mine')")
    load(target, db.run("pg_dump", "--username=dumper").stdout)
    assert stored(target) == stored(db)
    with fails("42501"):
        db.execute("SET LOCAL ROLE dumper; DELETE FROM driftguard.contract")


def test_anyone_can_dump_the_schema_and_learns_no_contract(db):
    db.execute("CREATE ROLE migrator LOGIN; GRANT CREATE ON SCHEMA public TO migrator")
    db.execute("SET LOCAL ROLE migrator; CREATE TABLE mine (id serial)")
    db.execute("SELECT drift_capture('mine', 'secret')")
    for options in (["--schema-only"], ["--exclude-schema=driftguard"]):
        script = db.run("pg_dump", "--username=migrator", *options).stdout
        assert "CREATE TABLE public.mine" in script
        assert "secret" not in script
    assert "permission denied" in db.run("pg_dump", "--username=migrator", check=False).stderr
    with fails("42501"):
        db.execute("SET LOCAL ROLE migrator; SELECT nextval('driftguard.event_id_seq')")


def test_a_dump_loaded_into_a_database_in_use_is_guarded(db, target):
    db.execute("CREATE SCHEMA marts; SELECT drift_watch('marts')")
    db.execute("""SELECT drift_define('later', '{"columns": [{"name": "id"}]}', 'public.later')""")
    target.execute("CREATE SCHEMA marts; CREATE TABLE marts.copy (id int); CREATE TABLE later ()")

    load(db, target.run("pg_dump", "--table=marts.copy").stdout)
    assert db.value("SELECT result FROM drift_check('marts.copy')") == "pass"
    with fails():
        db.execute("SET check_function_bodies = off; SET row_security = off; CREATE TABLE later ()")


def test_a_schema_dump_can_leave_the_extension_out(source, target):
    assert "CREATE EXTENSION IF NOT EXISTS driftguard" in source.run("pg_dump", "-s").stdout
    script = source.run("pg_dump", "--schema-only", "--extension=plpgsql").stdout
    assert "driftguard" not in script
    if source.value("SELECT current_setting('server_version_num')::int") >= 170000:
        assert "driftguard" not in source.run("pg_dump", "--exclude-extension=driftguard").stdout
    load(target, script)
    assert target.value("SELECT count(*) FROM orders") == 0
