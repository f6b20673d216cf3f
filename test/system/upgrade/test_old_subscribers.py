"""Replication goes on while a subscriber, and then its publisher, is updated from 0.1.0."""

from cluster import Database
from old_store import UPDATE, assert_guarded
from release import released_test_module
from subscription import SETTINGS, Subscription


def events(db: Database) -> int:
    return db.value("SELECT count(*) FROM driftguard.events")


def test_subscriber_first(new_cluster, release, installation):
    server = new_cluster(SETTINGS, installation=release)
    link = Subscription(server.create_database("publisher"), server.create_database("subscriber"))
    released_test_module("shop")["open_shop"](link.publisher)
    schema = link.publisher.run("pg_dump", "--schema-only").stdout
    link.subscriber.run("psql", "-X", "-v", "ON_ERROR_STOP=1", input=schema)
    link.start()
    copied = events(link.subscriber)
    assert copied == events(link.publisher) > 0

    server.stop()
    server.installation = installation
    server.start()
    link.subscriber.execute(UPDATE)
    link.publisher.execute("ALTER TABLE marts.daily ALTER total SET DEFAULT 1")
    link.catch_up()
    assert events(link.subscriber) == copied < events(link.publisher)

    connection = link.publisher.connect()
    connection.cursor().execute(UPDATE)
    assert any("carries the tables of driftguard" in notice for notice in connection.notices)
    link.publisher.execute("ALTER TABLE marts.daily ALTER total SET DEFAULT 2")
    link.catch_up()

    # The subscriber's next ids follow those that it copied under 0.1.0.
    link.end()
    assert_guarded(link.subscriber)
