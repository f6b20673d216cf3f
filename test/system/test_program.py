"""What the program's commands share: the command line, connecting, and the terminal."""

import re

import pytest

from cluster import TOP, run
from program import ORDERS, driftguard, error_of, on_terminal, unguarded, write

COMMANDS = ["check", "compare", "capture", "define", "import", "export", "report"]


@pytest.fixture
def every_command(tmp_path):
    sample = write(tmp_path / "sample.json", '{"id": 1}')
    return [
        ["check"], ["compare", sample, sample], ["define", "name", sample], ["import", sample],
        ["export"], ["report"],
    ]


def test_version_is_the_extensions(db):
    version = db.value("SELECT extversion FROM pg_extension WHERE extname = 'driftguard'")
    assert driftguard(db, "--version").stdout == f"driftguard {version}\n"


@pytest.mark.one_version
def test_help_has_examples_and_the_manual_has_each_option(db):
    manual = (TOP / "docs/program.md").read_text()
    overview = driftguard(db, "--help").stdout
    for command in COMMANDS:
        text = driftguard(db, command, "--help").stdout
        assert f"\n  {command} " in overview
        assert f"Examples:\n  driftguard {command} " in text
        assert driftguard(db, "help", command).stdout == text
        assert [option for option in re.findall(r"--[a-z-]+", text) if option not in manual] == []


@pytest.mark.one_version
def test_mistakes_on_the_command_line(db):
    for arguments, message in [
        ([], "no command given"),
        (["chek"], 'unknown command "chek"'),
        (["check", "--pasword=secret"], "invalid option --pasword;"),
        (["check", "--file"], "option --file needs a value"),
        (["check", "--fail-on", "major"], "--fail-on must be violation, warning, breaking or any"),
        (["check", "--format", "xml"], "--format must be text, json or junit"),
        (["check", "--file", "a.csv"], "--file needs a contract"),
        (["check", "c", "--file", "a.csv", "--migration", "a.sql"], "--file and --migration"),
        (["check", "--allow-rewrite"], "--allow-rewrite and --lock-timeout go with --migration"),
        (["compare", "a.json"], "compare takes two files"),
        (["compare", "a.json", "dbname=shop"], "compare takes two files"),
        (["compare", "a", "b", "--exclude", "*"], "--exclude and --include are for databases"),
        (["check", "--contracts", "a.json"], "--contracts and --against go together"),
        (["check", "--contracts", "a", "--against", "b", "--tests"], "--against reads only"),
        (["capture", "dbname=shop"], "capture takes --from"),
        (["define", "name"], "define takes"),
        (["import"], "import takes"),
        (["export", "--format", "yaml"], "--format must be json, dbt or odcs"),
        (["report", "drift.html"], "report takes no argument"),
        (["report", "--days", "0"], "--days must be a number from 1 to"),
    ]:
        assert error_of(db, *arguments).startswith(message)


@pytest.mark.one_version
def test_unreachable_database(db, tmp_path, every_command):
    for command in every_command:
        message = error_of(db, *command, "--host", tmp_path)
        assert str(tmp_path) in message and "directory. Is the server running" in message
        assert 'database "absent" does not exist' in error_of(db, *command, "-d", "absent")


def test_database_without_the_extension(db, every_command):
    db.execute("DROP EXTENSION driftguard")
    for command in every_command:
        assert 'run "CREATE EXTENSION driftguard"' in error_of(db, *command, "-d", db.name)


def test_an_outsider_never_gets_an_empty_success(db):
    db.execute(ORDERS + "CREATE ROLE program_outsider LOGIN")
    for command in ["check", "export", "report"]:
        assert '"default"' in error_of(db, command, "-U", "program_outsider")
        assert '"absent"' in error_of(db, command, "--org", "absent")


def test_organisation_and_extension_in_another_schema(db):
    db.execute("""
        DROP EXTENSION driftguard;
        CREATE SCHEMA "Our tools";
        CREATE EXTENSION driftguard SCHEMA "Our tools";
        CREATE TABLE ledger (id int);
        SELECT "Our tools".drift_org_create('finance');
        SET LOCAL driftguard.org = 'finance';
        SELECT "Our tools".drift_capture('ledger');
    """)
    assert "ok     ledger" in driftguard(db, "--org", "finance", "check").stdout
    assert "ledger" in driftguard(db, "report", "--org", "finance").stdout
    assert "ledger" not in driftguard(db, "report").stdout


@pytest.mark.one_version
def test_colour_and_progress_only_on_a_terminal(db):
    db.execute(ORDERS)
    piped = driftguard(db, "check", env={"TERM": "xterm"})
    assert "\x1b" not in piped.stdout
    assert piped.stderr == ""

    shown = on_terminal(db, "check")
    assert "\x1b[32mok" in shown
    assert "Checking contracts..." in shown
    assert "\x1b[32m" not in on_terminal(db, "check", NO_COLOR="1")
    assert "\x1b" not in on_terminal(db, "check", TERM="dumb")


@pytest.mark.one_version
def test_names_cannot_steer_the_terminal(db):
    db.execute(ORDERS)
    unguarded(db, 'ALTER TABLE orders ADD "\x1b[2J\nok" int')
    assert r"+ column '\x1b[2J\x0aok' is not" in driftguard(db, "check").stdout
    unguarded(db, 'ALTER TABLE orders ADD "é\u200b\u202e" int')
    assert r"'é\xe2\x80\x8b\xe2\x80\xae'" in driftguard(db, "check").stdout


@pytest.mark.one_version
def test_output_that_cannot_be_written(db, tmp_path):
    db.execute(ORDERS)
    for command in ["export", "report"]:
        assert "No space left" in error_of(db, command, "-o", "/dev/full")
        assert "No such file" in error_of(db, command, "-o", tmp_path / "absent/file")
    program = db.cluster.installation.program("driftguard")
    for command in ["check", "--help"]:
        full = run("sh", "-c", '"$0" "$1" >/dev/full', program, command, env=db.env, check=False)
        assert (full.returncode, "No space left" in full.stderr) == (2, True)


@pytest.mark.one_version
def test_password_is_asked_for_only_on_a_terminal(new_cluster):
    cluster = new_cluster()
    db = cluster.create_database("shop")
    db.execute(ORDERS + "ALTER ROLE postgres PASSWORD 'sesame'")
    (cluster.data / "pg_hba.conf").write_text("local all all scram-sha-256\n")
    cluster.restart()

    shown = on_terminal(db, "check", typed="sesame")
    assert "1 checked" in shown and "sesame" not in shown
    assert "authentication failed" in on_terminal(db, "check", typed="barley")
    assert "Password: " not in on_terminal(db, "check", "--no-password")
    assert "no password supplied" in error_of(db, "check")
