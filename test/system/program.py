"""Running the driftguard program in the system tests."""

import json
import os
import pty
import subprocess
import threading
from pathlib import Path
from typing import Any

from cluster import Argument, Database, Result

END_MARK = b"<the end>"

ORDERS = """
CREATE TABLE orders (id bigint PRIMARY KEY, customer text NOT NULL, amount numeric(10,2));
SELECT drift_capture('orders');
"""


def driftguard(db: Database, *arguments: Argument, code: int = 0, **options: Any) -> Result:
    """Runs the program, which must exit with the code."""
    result = db.run("driftguard", *arguments, check=False, **options)
    assert result.returncode == code, result.stdout + result.stderr
    return result


def results(db: Database, *arguments: Argument, **options: Any) -> list[dict[str, Any]]:
    """The results of check or compare, from their JSON output."""
    return json.loads(driftguard(db, *arguments, "--format", "json", **options).stdout)["results"]


def changes(result: dict[str, Any]) -> list[tuple[str, str]]:
    return sorted((change["code"], change["path"]) for change in result["changes"])


def error_of(db: Database, *arguments: Argument, **options: Any) -> str:
    """The message of a run that must exit with 2 and write one line, on standard error."""
    result = driftguard(db, *arguments, code=2, **options)
    assert result.stdout == ""
    [line] = result.stderr.splitlines()
    assert line.startswith("driftguard: error: ")
    return line.removeprefix("driftguard: error: ")


def on_terminal(db: Database, *arguments: Argument, typed: str = "", **environment: str) -> str:
    """All that the program writes to a terminal, on which a password is typed if it asks."""
    ours, theirs = pty.openpty()
    output = b""
    with subprocess.Popen(
        [db.cluster.installation.program("driftguard"), *arguments],
        env={**db.env, "TERM": "xterm", "NO_COLOR": "", **environment},
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        start_new_session=True,  # Or it would ask on the terminal of whoever runs the tests.
    ) as program:
        # When a terminal's other end closes, Linux may give EIO before the last of its output. So
        # that end stays open, and a mark written after the program's exit shows that all was read.
        threading.Thread(target=lambda: (program.wait(), os.write(theirs, END_MARK))).start()
        while not output.endswith(END_MARK):
            output += os.read(ours, 4096)
            if output.endswith(b"Password: "):
                os.write(ours, f"{typed}\n".encode())
    os.close(theirs)
    os.close(ours)
    return output.removesuffix(END_MARK).decode()


def unguarded(db: Database, ddl: str) -> None:
    """Makes drift that nothing has recorded yet."""
    db.execute(f"SET LOCAL driftguard.guard = off; {ddl}")


def write(path: Path, text: str, encoding: str = "utf-8") -> Path:
    path.write_bytes(text.encode(encoding))
    return path
