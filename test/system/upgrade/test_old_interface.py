"""A program written against 0.1.0's functions, views and settings goes on working."""

import contextlib
import re
from pathlib import Path

import psycopg2
import pytest

from changes import CORRECTED_OUTCOMES
from cluster import PG_CONFIG, Database, run
from descriptions import interface
from old_store import UPDATE
from release import SOURCE


def test_every_function_keeps_its_arguments_defaults_and_result(fresh, old):
    functions = interface(fresh).functions
    assert [
        function for function in old.interface.functions
        if not any(new.serves_callers_of(function) for new in functions)
    ] == []


def types_of_untyped_calls(db: Database) -> dict[str, str]:
    """What the server makes of each call whose arguments are parameters, as drivers send them."""
    calls = db.execute("""
        SELECT DISTINCT format('%s(%s)', proname,
            (SELECT string_agg('$' || n, ', ') FROM generate_series(1, arity) n))
        FROM pg_proc, generate_series(pronargs - pronargdefaults, pronargs::int) arity
        WHERE starts_with(proname, 'drift_')""")
    for (call,) in calls:
        with contextlib.suppress(psycopg2.errors.AmbiguousFunction):
            db.execute(f'PREPARE "{call}" AS SELECT {call}')
    return dict(db.execute("SELECT name, parameter_types::text FROM pg_prepared_statements"))


def test_every_untyped_call_keeps_its_meaning(fresh, not_updated):
    before = types_of_untyped_calls(not_updated)
    assert before["drift_infer($1, $2, $3, $4)"] == "{bytea,text,text,text}"
    assert before.items() - types_of_untyped_calls(fresh).items() == set()


def test_every_view_keeps_its_columns_in_their_places(fresh, old):
    views = interface(fresh).view_columns
    assert {
        name: views[name][: len(columns)] for name, columns in old.interface.view_columns.items()
    } == old.interface.view_columns


def test_every_setting_keeps_its_type_and_default(fresh, old):
    assert old.interface.settings - interface(fresh).settings == set()


def failed_statements(outputs: Path) -> set[tuple[str, str]]:
    """The script and the last line of each statement that raised an error."""
    failed = set()
    for script in (SOURCE / "test/sql").glob("*.sql"):
        echoed = set(script.read_text().splitlines())
        statement = ""
        for line in (outputs / f"{script.stem}.out").read_text().splitlines():
            if line in echoed and line.strip():
                statement = line.strip()
            elif line.startswith("ERROR: "):
                failed.add((script.stem, statement))
    return failed


def run_old_scripts(db: Database, folder: Path) -> Path:
    """Returns the folder of their outputs, whose wording may well differ from 0.1.0's."""
    (folder / "expected").symlink_to(SOURCE / "expected")
    result = run(
        Path(run(PG_CONFIG, "--pgxs").stdout.strip()).parent / "../test/regress/pg_regress",
        "--use-existing", f"--dbname={db.name}", f"--bindir={db.cluster.installation.bindir}",
        f"--inputdir={SOURCE}/test", f"--outputdir={folder}",
        *sorted(path.stem for path in (SOURCE / "test/sql").glob("*.sql")),
        env=db.env, cwd=folder, check=False,
    )
    assert result.returncode in (0, 1), result.stdout + result.stderr
    return folder / "results"


@pytest.mark.parametrize("is_updated", [False, True], ids=["not_updated", "updated"])
def test_the_old_regression_scripts_fail_only_where_they_did(copy_of, tmp_path, is_updated):
    db = copy_of("old_empty")
    if is_updated:
        db.execute(UPDATE)
    outputs = run_old_scripts(db, tmp_path)

    expected = failed_statements(SOURCE / "expected")
    assert len(expected) > 50
    assert failed_statements(outputs) ^ expected == CORRECTED_OUTCOMES

    # Some scripts catch errors and print them.
    for output in outputs.iterdir():
        text = output.read_text()
        assert UPDATE not in text and not re.search(r'driftguard\.\w+\S* does not exist', text)
