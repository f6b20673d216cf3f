"""Fixtures for the tests of the service. Every host that they name is a server started here."""

import os
import socket
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from cluster import Cluster, Database, run
from people import Console, create_people
from receiver import Receiver
from serving import Service
from storage import Azurite, Ftp, Minio, MinioWithKms, Sftp, Store

# The caller's proxy must not see these requests, nor the caller's keys be used.
for variable in list(os.environ):
    if variable.lower().endswith("_proxy") or variable.startswith("DRIFTGUARD_KEY"):
        del os.environ[variable]


@pytest.fixture
def service(db: Database, tmp_path: Path) -> Iterator[Service]:
    made = Service(db, tmp_path)
    yield made
    made.close()


@pytest.fixture
def own_service(new_cluster: Callable[..., Cluster], tmp_path: Path) -> Iterator[Service]:
    """On a cluster that the test may restart, and that logs every statement."""
    made = Service(new_cluster({"log_statement": "all"}).create_database("shop"), tmp_path)
    yield made
    made.close()


@pytest.fixture(scope="session")
def people(cluster: Cluster) -> None:
    create_people(cluster)


@pytest.fixture
def console(service: Service, people: None) -> Console:
    made = Console(service)
    made.open_shop()
    return made


@pytest.fixture
def receiver() -> Iterator[Receiver]:
    made = Receiver()
    yield made
    made.close()


@pytest.fixture
def hung_server() -> Iterator[socket.socket]:
    """It lets clients connect, and never says a word."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        yield listener


@pytest.fixture
def certificate(tmp_path: Path) -> Path:
    """A self-signed certificate for 127.0.0.1, and its key, in one file."""
    path = tmp_path / "certificate.pem"
    path.write_text(run(
        "openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test",
        "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "-",
    ).stdout)
    return path


def store_fixture(kind: type[Store], scope: str):
    @pytest.fixture(scope=scope)
    def running(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Store]:
        store = kind(tmp_path_factory.mktemp(kind.__name__))
        try:
            store.start()
            yield store
        finally:
            store.stop()

    return running


minio = store_fixture(Minio, "module")
kms_minio = store_fixture(MinioWithKms, "module")
azurite = store_fixture(Azurite, "module")
sftp = store_fixture(Sftp, "function")
ftp = store_fixture(Ftp, "function")
