"""What observing uses adds to pgbench -S. Instructions are counted: 2% is lost in time's noise."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from measure import Result

sys.path.append(str(Path(__file__).resolve().parents[1] / "system"))
from cluster import Cluster, Installation, wait_for  # noqa: E402

# The difference between two runs leaves out what a connection does only once.
FEW, MANY = 200, 2200
MODES = ["simple", "prepared"]


def count_at_exit(cluster: Cluster, pid: str) -> int:
    counts = cluster.home / f"callgrind.out.{pid}"
    return int(wait_for(
        lambda: counts.exists() and re.search(r"^totals: (\d+)\n", counts.read_text(), re.M),
        "callgrind's count")[1])


def instructions(cluster: Cluster, mode: str, transactions: int) -> int:
    """Of pgbench's client. Its backend is the last to start, and the log has its process id."""
    cluster.run("pgbench", "--select-only", "--no-vacuum", f"--protocol={mode}",
                f"--transactions={transactions}", "--random-seed=1")
    backend = re.findall(r"\[(\d+)\] LOG:  connection authorized.*pgbench", cluster.log)[-1]
    return count_at_exit(cluster, backend)


def per_transaction(installation: Installation, libraries: str) -> list[float]:
    cluster = Cluster(installation)
    try:
        cluster.init()
        cluster.configure({"autovacuum": "off", "log_connections": "on"})
        cluster.start()
        cluster.run("pgbench", "--initialize", "--quiet")
        if libraries:
            cluster.database().execute("CREATE EXTENSION driftguard; SELECT drift_watch('public')")
        cluster.configure({"shared_preload_libraries": libraries})
        cluster.stop()

        launcher = cluster.home / "postgres"
        launcher.write_text(
            f'#!/bin/sh\ncd {cluster.home}\nexec valgrind --quiet --tool=callgrind'
            f' {installation.program("postgres")} "$@"\n')
        launcher.chmod(0o755)
        cluster.run_as_owner(
            "pg_ctl", "start", "-D", cluster.data, "-l", cluster.home / "log", "-p", launcher)
        figures = [(instructions(cluster, mode, MANY) - instructions(cluster, mode, FEW))
                   / (MANY - FEW) for mode in MODES]
        assert not libraries or cluster.database().value("SELECT count(*) FROM driftguard.uses")

        # The postmaster writes its count last, and the folder cannot be removed until then.
        postmaster = (cluster.data / "postmaster.pid").read_text().split()[0]
        cluster.stop()
        count_at_exit(cluster, postmaster)
        return figures
    finally:
        cluster.remove()


def run() -> Iterator[Result]:
    installation = Installation()
    try:
        observed, plain = (per_transaction(installation, name) for name in ("driftguard", ""))
    finally:
        installation.remove()
    for mode, ours, theirs in zip(MODES, observed, plain):
        yield Result(f"pgbench -S, {mode}, observing uses", "no library", ours, theirs, "ins", 1.02)
