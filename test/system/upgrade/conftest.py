"""Databases that release 0.1.0 made, on a server that has since been given the new files."""

import itertools
from collections.abc import Callable, Iterator

import pytest

from cluster import Cluster, Database, Installation
from old_store import UPDATE, OldStore, fill
from release import Release

copy_numbers = itertools.count(1)


@pytest.fixture(scope="session")
def release() -> Iterator[Release]:
    staged = Release()
    yield staged
    staged.remove()


@pytest.fixture(scope="session")
def upgraded_server(
    release: Release, installation: Installation
) -> Iterator[tuple[Cluster, OldStore]]:
    server = Cluster(release)
    try:
        server.init()
        server.configure({"max_prepared_transactions": 10})
        server.start()
        store = fill(server.create_database("old_shop"))
        server.create_database("old_empty")
        server.create_database("old_elsewhere", extension=False).execute(
            'CREATE SCHEMA "Our Tools"; CREATE EXTENSION driftguard SCHEMA "Our Tools"'
        )
        server.stop()
        server.installation = installation
        server.start()
        yield server, store
        assert "terminated by signal" not in server.log, server.log
    finally:
        server.remove()


@pytest.fixture
def old(upgraded_server: tuple[Cluster, OldStore]) -> OldStore:
    return upgraded_server[1]


@pytest.fixture
def copy_of(upgraded_server: tuple[Cluster, OldStore]) -> Iterator[Callable[[str], Database]]:
    """Copies old_shop, old_empty or old_elsewhere, none of them updated, or else template0."""
    server = upgraded_server[0]
    names = []

    def copy(template: str) -> Database:
        names.append(f"copy_{next(copy_numbers)}")
        server.database().execute(f"CREATE DATABASE {names[-1]} TEMPLATE {template}")
        return server.database(names[-1])

    yield copy
    for name in names:
        server.drop_database(name)


@pytest.fixture
def not_updated(copy_of: Callable[[str], Database]) -> Database:
    return copy_of("old_shop")


@pytest.fixture
def updated(copy_of: Callable[[str], Database]) -> Database:
    database = copy_of("old_shop")
    database.execute(UPDATE)
    return database


@pytest.fixture
def restored(copy_of: Callable[[str], Database], old: OldStore) -> Database:
    """From the dump that was taken under 0.1.0."""
    database = copy_of("template0")
    result = database.run("psql", "-X", "-v", "ON_ERROR_STOP=1", "-f", "-", input=old.dump)
    assert result.stderr == ""
    return database


@pytest.fixture
def fresh(copy_of: Callable[[str], Database]) -> Database:
    database = copy_of("template0")
    database.execute("CREATE EXTENSION driftguard")
    return database


@pytest.fixture(params=["not_updated", "updated", "restored"])
def carried_over(request: pytest.FixtureRequest) -> Database:
    """The shop, after each of the ways in which it can reach the new version."""
    return request.getfixturevalue(request.param)
