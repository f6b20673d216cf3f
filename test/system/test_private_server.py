"""Which database does the comparing, and the throw-away server that stands in for none."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from cluster import SERVER_USER, run, scratch_folder, wait_for
from program import error_of, write


@pytest.fixture
def temporary():
    """A TMPDIR whose path would be too long for a socket, and is no valid list of folders."""
    top = scratch_folder()
    folder = top / ("a, b's " + "c" * 100)
    folder.mkdir()
    folder.chmod(0o1777)
    yield folder
    shutil.rmtree(top)


@pytest.fixture
def files(tmp_path):
    return [write(tmp_path / "a.json", '{"i": 1, "n": 2}'), write(tmp_path / "b.json", '{"i": 1}')]


def processes_in(folder):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if os.readlink(process / "cwd").startswith(str(folder)):
                found.append(process)
        except OSError:
            pass
    return found


def assert_nothing_is_left(folder):
    assert (list(folder.iterdir()), processes_in(folder)) == ([], [])


def test_two_files_need_no_set_up(installation, files, temporary, tmp_path):
    link = tmp_path / "driftguard"
    link.symlink_to(installation.program("driftguard"))
    for_other_servers = {"PGUSER": "ann", "PGOPTIONS": "-c absent=1", "PGCHANNELBINDING": "require"}
    result = run(link, "compare", *files, "--org", "north", check=False,
                 env={**for_other_servers, "TMPDIR": str(temporary), "PATH": ""})
    assert (result.returncode, result.stderr) == (1, "")
    assert "column 'n' is missing" in result.stdout
    assert_nothing_is_left(temporary)


@pytest.mark.one_version
def test_it_is_removed_after_an_error(db, files, temporary):
    db.execute("DROP EXTENSION driftguard")
    message = error_of(db, "compare", *files, "--rules", "{", env={"TMPDIR": str(temporary)})
    assert message.startswith("--rules: ")
    assert_nothing_is_left(temporary)


@pytest.mark.one_version
@pytest.mark.parametrize("number, stage", [
    (signal.SIGINT, "PG_VERSION"), (signal.SIGTERM, ".s.PGSQL.5432"),
    (signal.SIGKILL, "PG_VERSION"), (signal.SIGKILL, ".s.PGSQL.5432"),
])
def test_it_is_private_and_is_removed_on_a_signal(installation, files, temporary, number, stage):
    with subprocess.Popen([installation.program("driftguard"), "compare", *files],
                          env={"TMPDIR": str(temporary), "PGPASSWORD": "hunter2"},
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
                          start_new_session=True) as program:
        try:
            [folder] = wait_for(lambda: list(temporary.iterdir()), "the server's folder")
            program.send_signal(signal.SIGSTOP)
            wait_for((folder / stage).exists, stage)
            assert folder.stat().st_mode & 0o777 == 0o700
            assert folder.stat().st_uid == (SERVER_USER.pw_uid if SERVER_USER else os.geteuid())
            if stage != "PG_VERSION":
                server = (folder / "postmaster.pid").read_text().split("\n")
                assert server[5] == "", "it listens on an address"
                assert b"hunter2" not in Path(f"/proc/{server[0]}/environ").read_bytes()
        finally:
            os.killpg(program.pid, number)
            program.send_signal(signal.SIGCONT)
    assert program.returncode == -number
    if number == signal.SIGKILL:
        wait_for(lambda: not list(temporary.iterdir()), "the folder to go")
    assert_nothing_is_left(temporary)


@pytest.mark.one_version
def test_it_never_replaces_a_named_database_that_is_down(installation, files, tmp_path):
    services = write(tmp_path / "services", f"[down]\nhost={tmp_path}\n")
    for options, variables in [
        (["-d", f"host={tmp_path} password=hunter2"], {}),
        (["-h", tmp_path], {}),
        ([], {"PGHOST": str(tmp_path)}),
        ([], {"PGSERVICE": "down", "PGSERVICEFILE": str(services)}),
    ]:
        result = run(installation.program("driftguard"), "compare", *files, *options,
                     env=variables, check=False)
        assert (result.returncode, result.stdout) == (2, "")
        assert f"{tmp_path}/.s.PGSQL" in result.stderr and "hunter2" not in result.stderr


@pytest.fixture
def broken_program(installation):
    """A copy of the program beside an initdb that fails, which shows whether that is run."""
    folder = scratch_folder()
    shutil.copy(installation.program("driftguard"), folder)
    write(folder / "initdb", "#!/bin/sh\necho 'initdb: error: no room' >&2\nexit 1\n").chmod(0o755)
    yield folder / "driftguard"
    shutil.rmtree(folder)


@pytest.mark.one_version
def test_a_failure_to_start_gives_the_cause(broken_program, files, temporary):
    result = run(broken_program, "compare", *files, env={"TMPDIR": str(temporary)}, check=False)
    assert result.returncode == 2
    assert "did not start: initdb: error: no room; use -d" in result.stderr
    assert_nothing_is_left(temporary)


@pytest.mark.one_version
def test_it_is_not_started_when_a_database_can_compare(db, broken_program, files):
    for arguments in [files, [*files, "-d", db.name], [f"dbname={db.name}"] * 2]:
        db.execute("CREATE TABLE IF NOT EXISTS orders ()")
        result = run(broken_program, "compare", *arguments, env=db.env, check=False)
        assert "1 checked" in result.stdout, result.stderr
