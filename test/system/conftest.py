"""Fixtures for the system tests. They build and stage driftguard, and start their own servers."""

import itertools
import os
import signal
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path

import pytest

from browser import Chrome, start_chromium
from cluster import PG_CONFIG, Cluster, Database, Installation, run, tool_folder

# The caller's connection settings must not lead a test to a real database.
for variable in [name for name in os.environ if name.startswith("PG") and name != "PG_CONFIG"]:
    del os.environ[variable]

# Servers outlive their parent, so a run that is terminated must still tear its fixtures down.
signal.signal(signal.SIGTERM, signal.default_int_handler)

database_numbers = itertools.count(1)


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """Only Debian packages pg_cron, so on another server its tests are left out, not skipped."""
    if (Path(run(PG_CONFIG, "--bindir").stdout.strip()).parent / "conda-meta").exists():
        left_out = [item for item in items if item.get_closest_marker("pg_cron")]
        config.hook.pytest_deselected(items=left_out)
        items[:] = [item for item in items if item not in left_out]


@pytest.fixture(scope="session")
def installation() -> Iterator[Installation]:
    """PG_CONFIG's PostgreSQL, with driftguard."""
    staged = Installation()
    yield staged
    staged.remove()


@pytest.fixture(scope="session")
def newest_installation() -> Iterator[Installation]:
    """The newest supported PostgreSQL, with driftguard: something to upgrade to."""
    pg_config = tool_folder("pg18") / "bin/pg_config"
    if not pg_config.exists():
        pytest.skip('PostgreSQL 18 is not installed: run "scripts/setup versions"')
    staged = Installation(pg_config)
    yield staged
    staged.remove()


@pytest.fixture(scope="session")
def cluster(installation: Installation) -> Iterator[Cluster]:
    """A running cluster that tests share. A test that stops or reconfigures one makes its own."""
    shared = Cluster(installation)
    try:
        shared.init()
        shared.configure({"max_prepared_transactions": 10})
        shared.start()
        yield shared
        assert "terminated by signal" not in shared.log, shared.log
    finally:
        shared.remove()


@pytest.fixture
def db(cluster: Cluster) -> Iterator[Database]:
    """A fresh database of the shared cluster, with the extension. Roles outlive it."""
    database = cluster.create_database(f"test_{next(database_numbers)}")
    yield database
    cluster.drop_database(database.name)


@pytest.fixture
def new_cluster(installation: Installation) -> Iterator[Callable[..., Cluster]]:
    """Makes clusters for this test alone, running unless start is False."""
    with ExitStack() as cleanup:

        def make(
            settings: Mapping[str, object] | None = None,
            *,
            installation: Installation = installation,
            standby_of: Cluster | None = None,
            initdb_options: tuple[str, ...] = (),
            start: bool = True,
        ) -> Cluster:
            made = Cluster(installation)
            cleanup.callback(made.remove)
            if standby_of:
                made.init_standby(standby_of)
            else:
                made.init(*initdb_options)
            made.configure(settings or {})
            if start:
                made.start()
            return made

        yield make


@pytest.fixture(scope="session")
def chromium() -> Iterator[Chrome]:
    """One for the whole run, since it is slow to start."""
    with start_chromium() as driver:
        yield driver
