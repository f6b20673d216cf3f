"""A console on a small shop, and the people who use it."""

from __future__ import annotations

import http.client
import json
import re
from typing import Any

import psycopg2
import pytest

from cluster import Argument, Cluster, wait_for
from serving import Reply, Service

PASSWORD = "pa ss'wörd"

# Each one's level in "default". Olga is an admin of "other", and Nell has no level anywhere.
LEVELS = {"vera": "viewer", "eddy": "editor", "ada": "admin", "olga": None, "nell": None}
TEMPORARY = "tom"

# Events 1 to 4: an addition, a refusal, a file's drift, and an ignored addition to a file.
SHOP = [
    f"""
    CREATE TABLE orders (id bigint PRIMARY KEY, customer text NOT NULL, amount numeric);
    CREATE TABLE refunds (id bigint PRIMARY KEY);
    CREATE TABLE ledger (id bigint);
    CREATE TABLE payroll (id bigint);
    ALTER TABLE orders OWNER TO eddy;
    ALTER TABLE refunds OWNER TO eddy;
    GRANT eddy TO ada;
    GRANT SELECT ON ledger TO eddy;
    GRANT SELECT ON orders TO vera;
    SELECT drift_capture('orders'), drift_alter('feed', vendor => 'Acme', tags => '{{feeds}}');
    SELECT drift_org_create('other'), drift_grant('olga', 'admin', 'other');
    {"".join(f"SELECT drift_grant('{r}', '{level}');" for r, level in LEVELS.items() if level)}
    """,
    "ALTER TABLE orders ADD paid boolean",
    None,
    """SELECT drift_check_file('feed', '{"id": "x", "name": "a"}', 'may.json')""",
    """SELECT drift_ignore(event_id)
       FROM drift_check_file('feed', '{"id": 1, "name": "a", "co2": 1}', 'june.json')""",
]


def create_people(cluster: Cluster) -> None:
    """The server asks only them for a password."""
    db = cluster.database()
    rules = cluster.data / "pg_hba.conf"
    rule = f"local all {','.join([*LEVELS, TEMPORARY])} scram-sha-256\n"
    rules.write_text(rule + rules.read_text())
    db.execute("SELECT pg_reload_conf()")
    for role in LEVELS:
        db.execute(f"CREATE ROLE {role} LOGIN PASSWORD %s", [PASSWORD])


class Client:
    """Whoever sends these headers."""

    def __init__(self, port: int, **headers: str) -> None:
        self.port = port
        self.headers = {name.replace("_", "-"): value for name, value in headers.items()}

    def fetch(self, method: str, path: str, body: Any = None) -> tuple[Any, bytes]:
        client = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            client.request(method, path, body, self.headers)
            response = client.getresponse()
            return response, response.read()
        finally:
            client.close()

    def send(self, method: str, path: str, body: Any = None) -> Reply:
        sent = json.dumps(body) if isinstance(body, dict) else body
        response, text = self.fetch(method, f"/api/v1/{path}", sent)
        return Reply(response.status, json.loads(text), response.headers)

    def ok(self, method: str, path: str, body: Any = None) -> dict[str, Any]:
        reply = self.send(method, path, body)
        assert reply.status == 200, reply.body
        return reply.body

    def ids(self, query: str) -> list[int]:
        return [event["id"] for event in self.ok("GET", f"events?{query}")["items"]]

    @property
    def is_known(self) -> bool:
        return {200: True, 401: False}[self.send("GET", "me").status]


class Console:
    """One process of "driftguard serve --console"."""

    def __init__(self, service: Service, *options: Argument) -> None:
        self.service = service
        self.db = service.db
        self.server = service.serve("--console", "127.0.0.1:0", *options)
        found = wait_for(lambda: re.search(r"console is at (\S+:(\d+))", self.server.log), "it")
        self.url, self.port = found[1], int(found[2])
        self.stranger = Client(self.port)

    def open_shop(self) -> None:
        for statement in SHOP:
            if statement:
                self.db.execute(statement)
                continue
            with pytest.raises(psycopg2.IntegrityError):
                self.db.execute("SET LOCAL ROLE eddy; ALTER TABLE orders DROP amount")

    def try_login(self, role: str, password: str = PASSWORD) -> Reply:
        client = Client(self.port, Content_Type="application/json")
        return client.send("POST", "login", {"role": role, "password": password})

    def log_in(self, role: str) -> Client:
        reply = self.try_login(role)
        assert reply.status == 200, reply.body
        cookie = reply.headers["Set-Cookie"].split(";")[0]
        return Client(self.port, Cookie=cookie, X_Requested_With="test")

    def bearer(self, role: str, name: str = "test") -> Client:
        token = self.db.value(f"SET LOCAL ROLE {role}; SELECT drift_token_create(%s)", [name])
        return Client(self.port, Authorization=f"Bearer {token}")
