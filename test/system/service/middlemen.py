"""What can stand between the program and its database: PgBouncer, and a network that fails."""

import select
import shutil
import socket
import subprocess
import threading
from contextlib import closing, suppress
from typing import Any

import psycopg2

from cluster import PORT, SERVER_USER, Database, wait_for
from storage import require

SOCKET_NAME = f".s.PGSQL.{PORT}"


class PgBouncer:
    """In transaction mode, with one session for each role, which all of its clients share."""

    def __init__(self, db: Database, roles: list[str]) -> None:
        program = shutil.which("pgbouncer", path="/usr/sbin:/usr/bin:/usr/local/bin")
        require(program, "PgBouncer")
        self.db = db
        self.folder = db.cluster.home / f"pgbouncer-{db.name}"
        self.folder.mkdir()
        self.folder.chmod(0o777)
        (self.folder / "users").write_text("".join(f'"{role}" ""\n' for role in roles))
        (self.folder / "ini").write_text("\n".join([
            "[databases]", f"* = host={db.cluster.home} port={PORT}",
            "[pgbouncer]", f"unix_socket_dir = {self.folder}", f"listen_port = {PORT}",
            "auth_type = trust", f"auth_file = {self.folder}/users",
            "pool_mode = transaction", "default_pool_size = 1", "",
        ]))
        self.process = subprocess.Popen(
            [str(program), "--quiet", self.folder / "ini"],
            user=SERVER_USER.pw_uid if SERVER_USER else None,
        )
        wait_for(self._is_listening, "PgBouncer")

    def _is_listening(self) -> bool:
        assert self.process.poll() is None
        with socket.socket(socket.AF_UNIX) as client:
            return client.connect_ex(str(self.folder / SOCKET_NAME)) == 0

    def execute(self, role: str, sql: str) -> list[tuple[Any, ...]]:
        """Runs a query as an application would."""
        address = {"host": str(self.folder), "port": PORT, "dbname": self.db.name, "user": role}
        with closing(psycopg2.connect(**address)) as connection, connection:
            cursor = connection.cursor()
            cursor.execute(sql)
            return cursor.fetchall()

    def close(self) -> None:
        self.process.kill()
        self.process.wait()


class Relay:
    """Passes bytes on while is_open is set. Otherwise it takes connections, and says nothing."""

    def __init__(self, db: Database) -> None:
        self.is_open = threading.Event()
        self.is_open.set()
        self._target = str(db.cluster.home / SOCKET_NAME)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.options = ("-h", "127.0.0.1", "-p", str(self._listener.getsockname()[1]))
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        with suppress(OSError):
            while client := self._listener.accept()[0]:
                threading.Thread(target=self._carry, args=(client,), daemon=True).start()

    def _carry(self, client: socket.socket) -> None:
        with client, socket.socket(socket.AF_UNIX) as server, suppress(OSError):
            server.connect(self._target)
            while True:
                source = select.select([client, server], [], [])[0][0]
                self.is_open.wait()
                if not (block := source.recv(65536)):
                    return
                (server if source is client else client).sendall(block)

    def close(self) -> None:
        self.is_open.set()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
