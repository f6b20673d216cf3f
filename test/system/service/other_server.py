"""A server on loopback whose databases lack the extension, as a managed one's do."""

import socket
from typing import Any

import psycopg2

from cluster import Cluster

CREDENTIALS = {"username": "catalog_reader", "password": "s3cr3t 'of\\ the reader"}


class OtherServer:
    """Over TCP it lets in only a role that has no privileges, and asks that for its password."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port = listener.getsockname()[1]
        cluster.configure({"listen_addresses": "127.0.0.1", "port": self.port})
        (cluster.data / "pg_hba.conf").write_text(
            f"local all all trust\nhost all {CREDENTIALS['username']} 127.0.0.1/32 scram-sha-256\n"
        )
        cluster.start()
        OtherDatabase(self, "postgres").execute(
            f"CREATE ROLE {CREDENTIALS['username']} LOGIN PASSWORD %s", [CREDENTIALS["password"]]
        )

    def create_database(self, name: str) -> "OtherDatabase":
        OtherDatabase(self, "postgres").execute(f'CREATE DATABASE "{name}"')
        return OtherDatabase(self, name)


class OtherDatabase:
    def __init__(self, server: OtherServer, name: str) -> None:
        self.server = server
        self.settings = {"host": "127.0.0.1", "port": server.port, "dbname": name}

    def execute(self, sql: str, parameters: list[Any] | None = None) -> None:
        """As a superuser, through the socket."""
        socket_settings = {**self.settings, "host": str(self.server.cluster.home)}
        connection = psycopg2.connect(user="postgres", **socket_settings)
        try:
            connection.autocommit = True
            connection.cursor().execute(sql, parameters)
        finally:
            connection.close()
