"""Logical replication between two databases, of one cluster or of two."""

from cluster import PORT, Database, wait_for

SETTINGS = {
    "wal_level": "logical",
    "max_prepared_transactions": 10,
    "wal_retrieve_retry_interval": "20ms",
    "max_worker_processes": 16,
    "max_logical_replication_workers": 8,
    "max_sync_workers_per_subscription": 4,
    "max_replication_slots": 20,
}

BEACON = "CREATE TABLE IF NOT EXISTS beacon (id serial PRIMARY KEY)"


def tables_of(db: Database) -> list[str]:
    rows = db.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'driftguard'")
    return [f"driftguard.{name}" for (name,) in rows]


class Subscription:
    """It is disabled by its first error, so that a stall fails a test at once."""

    def __init__(self, publisher: Database, subscriber: Database) -> None:
        self.publisher = publisher
        self.subscriber = subscriber
        self.sides = (publisher, subscriber)
        self.name = f"to_{subscriber.name}"

    def start(self, options: str = "", tables: str = "ALL TABLES", creator: str = "") -> None:
        """The creator is a statement to run first, in the session that subscribes."""
        for db in self.sides:
            db.execute(BEACON)
        self.publisher.execute(f"CREATE PUBLICATION everything FOR {tables}")

        # Within one cluster, CREATE SUBSCRIPTION would wait for itself to make the slot.
        self.publisher.execute(
            "SELECT pg_create_logical_replication_slot(%s, 'pgoutput')", [self.name]
        )
        source = f"host={self.publisher.cluster.home} port={PORT} dbname={self.publisher.name}"
        session = self.subscriber.connect().cursor()
        session.execute(creator or "SELECT")
        session.execute(
            f"CREATE SUBSCRIPTION {self.name} CONNECTION '{source} user=postgres'"
            f" PUBLICATION everything WITH (create_slot = false, disable_on_error{options})"
        )
        self.catch_up()

    def catch_up(self) -> None:
        """Waits until every table is copied, and all that was committed is applied."""
        self._wait_for("NOT EXISTS (SELECT FROM pg_subscription_rel WHERE srsubstate <> 'r')")
        self._wait_for(f"EXISTS (SELECT FROM beacon WHERE id = {self._signal()})")

    def end(self) -> None:
        self.subscriber.execute(f"DROP SUBSCRIPTION IF EXISTS {self.name}")

    def _signal(self) -> int:
        return self.publisher.value("INSERT INTO beacon DEFAULT VALUES RETURNING id")

    def _wait_for(self, condition: str) -> None:
        def holds() -> bool:
            self._signal()  # Workers move to their next state when a change arrives.
            [(is_enabled, is_met)] = self.subscriber.execute(
                f"SELECT subenabled, {condition} FROM pg_subscription WHERE subname = '{self.name}'"
            )
            assert is_enabled, self.subscriber.cluster.log[-3000:]
            return is_met

        wait_for(holds, "the subscriber")
