"""Here the shared cluster has the library preloaded."""

import itertools

import pytest

from cluster import Cluster
from observing import PRELOAD

database_numbers = itertools.count(1)


@pytest.fixture(scope="session")
def observing_cluster(installation):
    shared = Cluster(installation)
    try:
        shared.init()
        shared.configure({**PRELOAD, "max_prepared_transactions": 2})
        shared.start()
        shared.database().execute("CREATE ROLE reporting; CREATE ROLE viewer; CREATE ROLE other")
        yield shared
        assert "terminated by signal" not in shared.log, shared.log
    finally:
        shared.remove()


@pytest.fixture
def observed(observing_cluster):
    """A fresh database with the table t, which every role may use."""
    database = observing_cluster.create_database(f"observed_{next(database_numbers)}")
    database.execute("""
        CREATE TABLE t (id int PRIMARY KEY, a int, b int, dead int);
        GRANT ALL ON t TO reporting
    """)
    yield database
    observing_cluster.drop_database(database.name)
