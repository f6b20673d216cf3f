"""The demo does what it prints, and the manual keeps up with the commands."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from cluster import TOP, run, wait_for
from program import driftguard

pytestmark = pytest.mark.one_version


def test_the_demos_commands_work(tmp_path):
    log = tmp_path / "log"
    with open(log, "w") as output:
        demo = subprocess.Popen(
            [TOP / "test/with-server", TOP / "test/demo-serve"], stdout=output, stderr=output,
            start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    try:
        wait_for(lambda: "Ctrl-C" in log.read_text() or demo.poll() is not None, "the demo", 300)
        curl, psql = re.findall(r"^  (.*)", log.read_text(), re.M)
        assert json.loads(run("sh", "-c", curl).stdout)["score"] == 70
        assert "orders_feed" in run("sh", "-c", psql).stdout
    finally:
        os.killpg(demo.pid, signal.SIGINT)
        demo.wait(timeout=60)
    assert not Path(re.findall(r"-h (\S+)", psql)[0]).exists()


def test_the_manual_has_each_option(db):
    manual = (TOP / "docs/program.md").read_text()
    for command in ["serve", "connection", "channel", "key"]:
        options = re.findall(r"--[a-z-]+", driftguard(db, command, "--help").stdout)
        assert "--key-file" in options
        assert [option for option in options if option not in manual] == []
