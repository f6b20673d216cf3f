"""Release 0.1.0, built from the repository's history and kept under build/."""

import os
import runpy
import shutil
import tempfile
from pathlib import Path
from typing import Any

import pytest

from cluster import PG_CONFIG, TOP, Installation, run, scratch_folder

COMMIT = "fe820036ef22616531b8509ee3a246f9ae83bc52"
SOURCE = TOP / "build/release-0.1.0"


def extract_source() -> None:
    if SOURCE.exists():
        return
    if run("git", "-C", TOP, "cat-file", "-e", COMMIT, check=False).returncode != 0:
        pytest.skip("release 0.1.0 is not in this copy's history")
    SOURCE.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=SOURCE.parent) as scratch:
        run("git", "-C", TOP, "archive", "--prefix=tree/", "-o", f"{scratch}/tree.tar", COMMIT)
        run("tar", "-xf", "tree.tar", cwd=scratch)
        Path(scratch, "tree").rename(SOURCE)


def released_test_module(name: str) -> dict[str, Any]:
    """The globals of one of 0.1.0's system tests, which know nothing of later features."""
    return runpy.run_path(str(SOURCE / "test/system" / f"{name}.py"))


class Release(Installation):
    """PG_CONFIG's PostgreSQL, with the extension and the program of 0.1.0."""

    def __init__(self) -> None:
        extract_source()
        self.pg_config = PG_CONFIG
        self.root = scratch_folder()
        staged = run(SOURCE / "test/stage", self.root, env={**os.environ, "DG_BUILD": ""})
        self.bindir = Path(staged.stdout.strip())

    def install_over(self, newer: Installation) -> None:
        """Replaces the files as a package does, so that running servers keep the old library."""
        for file in filter(Path.is_file, newer.root.rglob("driftguard*")):
            target = self.root / file.relative_to(newer.root)
            target.unlink(missing_ok=True)
            shutil.copy(file, target)
